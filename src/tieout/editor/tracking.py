"""An edit of Word documents as tracked changes."""

from collections.abc import Mapping

from tieout.errors import TieoutError
from tieout.render.redline import is_word_file, redline

_AUTHOR = "tieout"


def require_word(files: Mapping[str, bytes]) -> None:
    if not any(map(is_word_file, files)):
        raise TieoutError("--track-changes needs a docx file")


def tracked(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> dict[str, bytes]:
    return {
        name: redline(before[name], data, _AUTHOR) if is_word_file(name) and before.get(name, data) != data else data
        for name, data in after.items()
    }
