"""Word, Excel and PowerPoint files, read from their package parts. Each reader is imported late, as lxml is slow."""

from tieout.formats.base import Format, deferred

FORMATS: tuple[Format, ...] = (
    Format(
        "docx",
        "office",
        "paragraph",
        suffixes=(".docx", ".docm", ".dotx", ".dotm"),
        unpack=deferred(__name__, "docx.unpack"),
    ),
    Format(
        "xlsx", "office", "row", suffixes=(".xlsx", ".xlsm", ".xltx", ".xltm"), unpack=deferred(__name__, "xlsx.unpack")
    ),
    Format(
        "pptx",
        "office",
        "slide",
        key="its title",
        suffixes=(".pptx", ".pptm", ".potx", ".potm", ".ppsx", ".ppsm"),
        unpack=deferred(__name__, "pptx.unpack"),
    ),
)
