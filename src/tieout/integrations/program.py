"""How another program, or the user, can start this tieout."""

import os
import shlex
import shutil
import sys
import sysconfig


def command(*, lasting: bool = False) -> str:
    """Its plain name where the path has it. A `lasting` command cannot count on a virtual environment being active."""
    scripts = sysconfig.get_path("scripts")
    own = shutil.which("tieout", path=os.path.dirname(os.path.abspath(sys.argv[0])) + os.pathsep + scripts)
    found = shutil.which("tieout")
    if found and own and os.path.samefile(found, own):
        activated = sys.prefix != sys.base_prefix and os.path.samefile(os.path.dirname(found), scripts)
        if not (lasting and activated):
            return "tieout"
    words = [own] if own else [sys.executable, "-P", "-m", "tieout"]
    return shlex.join(word.replace(os.sep, "/") for word in words)
