"""How often a short table in a legacy encoding is read rightly, by tieout and by charset-normalizer.

The text is other people's: names and messages from the translation catalogues of a Linux system.

    uv run --with charset-normalizer python benchmarks/legacy_text.py [/usr/share/locale]
"""

import gettext
import importlib
import random
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from tieout.formats.decode import decode

LANGUAGES = {"cp1252": ("de", "fr", "es", "pt", "sv"), "gbk": ("zh_CN",), "cp950": ("zh_TW",)}
CANDIDATES = ["cp1252", "cp1251", "gb18030", "cp950", "cp932"]
ROWS = (1, 3, 10, 30)
TABLES = 200
LONGEST_CELL = 30


def phrases(locales: Path, encoding: str) -> list[str]:
    """Short translated strings that go beyond ASCII and fit the encoding."""
    found: set[str] = set()
    for language in LANGUAGES[encoding]:
        for path in (locales / language / "LC_MESSAGES").glob("*.mo"):
            with suppress(ValueError, IndexError), path.open("rb") as file:
                found.update(vars(gettext.GNUTranslations(file))["_catalog"].values())
    short = (text for text in found if len(text) <= LONGEST_CELL and text.isprintable() and not text.isascii())
    return sorted(text for text in short if text.encode(encoding, "replace").decode(encoding) == text)


def table(cells: list[str], chance: random.Random) -> str:
    rows = (f"{number},{cell},{chance.uniform(1, 999):.2f}\n" for number, cell in enumerate(cells, 1))
    return "id,name,amount\n" + "".join(rows)


def by_tieout(data: bytes) -> str:
    decoded = decode(data)
    return decoded.text if decoded else ""


def by_library(candidates: list[str] | None, data: bytes) -> str:
    library = importlib.import_module("charset_normalizer")
    return str(library.from_bytes(data, cp_isolation=candidates).best())


def main() -> None:
    locales = Path(sys.argv[1] if sys.argv[1:] else "/usr/share/locale")
    readers: dict[str, Callable[[bytes], str]] = {
        "tieout": by_tieout,
        "charset-normalizer": partial(by_library, None),
        "the same, given tieout's five encodings": partial(by_library, CANDIDATES),
    }
    print(f"Tables read rightly, of {TABLES} each with {', '.join(map(str, ROWS))} rows")
    for encoding in LANGUAGES:
        chance, pool = random.Random(0), phrases(locales, encoding)
        sets = [[table(chance.sample(pool, rows), chance) for _ in range(TABLES)] for rows in ROWS]
        for name, read in readers.items():
            right = [sum(read(text.encode(encoding)) == text for text in texts) for texts in sets]
            print(f"{encoding:8}{name:42}{sum(right):5}  {right}")


if __name__ == "__main__":
    main()
