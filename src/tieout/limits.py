"""How much tieout reads. Each limit is well above what real files need, and past it tieout refuses to run."""

from tieout.errors import TieoutError

MB = 1 << 20
GB = 1 << 30

MAX_FILE_BYTES = 256 * MB  # a file that is read. A table of a million rows is a quarter of this
MAX_TOTAL_BYTES = 2 * GB  # all the files that one check holds in memory
MAX_HASHED_BYTES = 64 * GB  # a file that needs only its hash, which takes about a minute at this size
MAX_FILES = 100_000  # on each side
MAX_LINE_CHARACTERS = 64_000_000  # minified JSON, or a notebook's picture, is one line
MAX_DEPTH = 200  # trees are walked by recursion, at up to four of Python's 1,000 frames for each level

MAX_UNZIPPED_BYTES = 1 * GB
# Real sheets shrink some twentyfold. A small package may shrink far more and do no harm.
MAX_ZIP_RATIO = 200
HARMLESS_UNZIPPED_BYTES = 16 * MB
MAX_XML_NODES = 5_000_000  # the elements and attributes of one part of a package that are held at once
MAX_PACKAGE_CHARACTERS = 256_000_000  # a package's text, in which one stored string may fill any number of cells

PIPE_WAIT_SECONDS = 5  # for a program to open the other end


class LimitError(TieoutError):
    """The input is past a limit. Readers, which know no file names, raise it with the cause alone."""

    def about(self, name: str) -> "LimitError":
        return LimitError(f"{name}: {self}")


class Unread(bytes):
    """Stands in for a file too large to hold, which needs only its hash. It must never be written as that file."""

    @classmethod
    def of(cls, sha256: bytes) -> "Unread":
        return cls(bytes(len(sha256)) + sha256)  # the zeros keep it from being taken for text

    @property
    def sha256(self) -> str:
        return self[len(self) // 2 :].hex()


def over_size(what: str, limit: int) -> LimitError:
    size = f"{limit // GB} GB" if limit >= GB else f"{limit // MB} MB" if limit >= MB else f"{limit:,} bytes"
    return LimitError(f"{what} more than the limit of {size}")


def too_deep() -> LimitError:
    return LimitError(f"it nests deeper than the limit of {MAX_DEPTH} levels")


def check_depth(depth: int) -> None:
    """`depth` counts from 1, at the outermost level."""
    if depth > MAX_DEPTH:
        raise too_deep()


def check_file_count(count: int, label: str) -> None:
    if count > MAX_FILES:
        raise LimitError(f"{label}: it has more than the limit of {MAX_FILES:,} files")


def check_lines(text: str) -> None:
    start = 0
    while len(text) - start > MAX_LINE_CHARACTERS:
        end = text.rfind("\n", start, start + MAX_LINE_CHARACTERS + 1)
        if end < 0:
            line = text.count("\n", 0, start) + 1
            raise LimitError(f"line {line:,} is longer than the limit of {MAX_LINE_CHARACTERS:,} characters")
        start = end + 1
