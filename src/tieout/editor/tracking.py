"""An edit of Word documents as tracked changes."""

from collections.abc import Mapping

from tieout.errors import TieoutError
from tieout.render.redline import redline

_AUTHOR = "tieout"


def require_word(files: Mapping[str, bytes]) -> None:
    if not any(map(_is_word, files)):
        raise TieoutError("--track-changes needs a docx file")


def tracked(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> dict[str, bytes]:
    return {
        name: redline(before[name], data, _AUTHOR) if _is_word(name) and before.get(name, data) != data else data
        for name, data in after.items()
    }


def _is_word(name: str) -> bool:
    return name.lower().endswith((".docx", ".docm", ".dotx"))
