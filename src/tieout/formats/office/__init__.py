"""Word, Excel and PowerPoint files, read from their package parts."""

from collections.abc import Callable
from importlib import import_module

from tieout.formats.base import Format, Unpacked


def _reader(module: str) -> Callable[[bytes, frozenset[str]], Unpacked]:
    """The module's `unpack`, imported on first use, since lxml is slow to load."""

    def unpack(data: bytes, reject: frozenset[str]) -> Unpacked:
        unpacked: Unpacked = import_module(f"{__name__}.{module}").unpack(data, reject)
        return unpacked

    return unpack


FORMATS: tuple[Format, ...] = (
    Format("docx", "office", "paragraph", suffixes=(".docx", ".docm", ".dotx", ".dotm"), unpack=_reader("docx")),
    Format("xlsx", "office", "row", suffixes=(".xlsx", ".xlsm", ".xltx", ".xltm"), unpack=_reader("xlsx")),
    Format(
        "pptx",
        "office",
        "slide",
        key="its title",
        suffixes=(".pptx", ".pptm", ".potx", ".potm", ".ppsx", ".ppsm"),
        unpack=_reader("pptx"),
    ),
)
