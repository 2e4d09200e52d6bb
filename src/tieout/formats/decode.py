"""Bytes → text, with a record of how it was stored."""

import codecs
import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

# UTF-32's little-endian mark begins with UTF-16's, so it goes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_SAMPLE = 65536
_CONTROLS = bytes([*range(8), *range(14, 26), 127])
_DECLARED = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["']([A-Za-z][\w.-]*)["']""")
# These can be free of control bytes, and still must not be taken for text.
_BINARY_SIGNATURES = (b"%PDF-", b"PK\x03\x04", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b")


class Decoded(NamedTuple):
    text: str  # with "\n" line ends and no byte-order mark
    encoding: str  # a name that Python's codecs accept
    bom: bool
    line_ends: tuple[tuple[int, str], ...]  # empty where the text has no line end at all


def decode(data: bytes) -> Decoded | None:
    """The text in `data`, or None if it is not text."""
    for mark, marked in _MARKS:
        if data.startswith(mark):
            return _with_line_ends(data[len(mark) :].decode(marked, "replace"), marked, bom=True)
    if data.startswith(_BINARY_SIGNATURES):
        return None
    encoding = _unmarked_utf16(data) or (None if _is_binary(data) else _byte_encoding(data))
    if encoding is None:
        return None
    return _with_line_ends(data.decode(encoding, "replace"), encoding, bom=False)


def _with_line_ends(text: str, encoding: str, *, bom: bool) -> Decoded:
    if "\r" not in text:
        return Decoded(text, encoding, bom, ((1, "\n"),) if "\n" in text else ())
    runs: list[tuple[int, str]] = []
    for line, ending in enumerate(re.findall(r"\r\n?|\n", text), 1):
        if not runs or runs[-1][1] != ending:
            runs.append((line, ending))
    return Decoded(text.replace("\r\n", "\n").replace("\r", "\n"), encoding, bom, tuple(runs))


def _is_binary(data: bytes) -> bool:
    """One stray control byte is damage to a text file, and should be found there; many mean it never was one."""
    sample = data[:_SAMPLE]
    controls = len(sample) - len(sample.translate(None, _CONTROLS))
    return controls > 1 and controls * 50 > len(sample)


def _unmarked_utf16(data: bytes) -> str | None:
    """In any language, spaces, digits and line ends put zero bytes on one side of each pair."""
    sample = data[:_SAMPLE]
    if len(data) % 2 or b"\0" not in sample:
        return None
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) < max(2, 3 * min(even, odd), len(sample) // 100):
        return None
    encoding = "utf-16-le" if odd > even else "utf-16-be"
    # The last character may be half of a pair that the sample cut.
    text = "".join(sample.decode(encoding, "replace")[:-1].split())
    return encoding if text.isprintable() and "\ufffd" not in text else None


def _byte_encoding(data: bytes) -> str:
    declared = _declared(data)
    if _decodes(data, "utf-8"):
        # A declaration often outlives a conversion to UTF-8, and other encodings are hardly ever valid as UTF-8.
        return declared if declared and data.isascii() else "utf-8"
    if declared and _decodes(data, declared):
        return declared
    lenient = data.decode("utf-8", "ignore")
    invalid = len(data) - len(lenient.encode())
    valid = len(lenient) - len(lenient.encode("ascii", "ignore"))
    if valid > 2 * invalid:
        return "utf-8"
    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())[:_SAMPLE]
    scores = {name: score(sample.decode(name, "replace")) for name, score in _LEGACY.items() if _decodes(data, name)}
    # Latin-1 is the last resort because it keeps every byte distinct, so that a wrong guess hides no change.
    best = max(scores, key=scores.__getitem__, default="latin-1")
    return "utf-8" if valid >= invalid and scores.get(best, 0) < 1 else best


def _declared(data: bytes) -> str | None:
    match = _DECLARED.match(data[:200])
    if not match:
        return None
    try:
        name = codecs.lookup(match[1].decode()).name
        # The declaration was just read as ASCII, so an encoding in which it reads otherwise is not the file's.
        return name if match[0].decode(name, "replace") == match[0].decode("latin-1") else None
    except (LookupError, ValueError):
        return None


def _decodes(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except ValueError:
        return False
    return True


def _share(plausible: int, text: str) -> float:
    return plausible / max(1, len(text) - len(text.encode("ascii", "ignore")))


def _western(text: str) -> float:
    """Western languages put their accents and signs one or two at a time among ASCII."""
    runs = re.findall(r"[^\x00-\x7f]+", text)
    usual = re.compile(r"[À-ÿŒœŠšŽž€£¥©®™°±µ²³¼½¾§·ªº¡¿«»‘’“”„–—…•´\xa0]{1,2}|[\xa0«»“”„‘’–—…€£]+[À-ÿ]{0,2}")
    return _share(sum(len(run) for run in runs if usual.fullmatch(run) and not re.search("Ã[^À-ÿ]", run)), text)


def _cyrillic(text: str) -> float:
    """Cyrillic comes in whole words, cased as words are."""
    words = re.findall(r"(?<![^\W\d_])(?:[А-ЯЁІЇЄҐЎ]?[а-яёіїєґў]+|[А-ЯЁІЇЄҐЎ]+)(?![^\W\d_])", text)
    return _share(sum(map(len, words)) + len(re.findall(r"[«»№–—…“”„\xa0]", text)), text)


def _everyday(encoding: str, ranges: tuple[tuple[int, int], ...], lowest_trail: int, text: str) -> float:
    """Each East Asian standard keeps its punctuation and everyday characters in a few blocks."""
    codes = (int.from_bytes(character.encode(encoding, "replace")) for character in text if not character.isascii())
    return _share(sum(code & 0xFF >= lowest_trail and any(a <= code <= b for a, b in ranges) for code in codes), text)


# charset-normalizer would be the usual choice, but short tables give it too little to go on. Of 2,400 in Windows-1252,
# GBK and Big5 it misread 603, or 104 when told the candidates, and these scores misread 13 (benchmarks/legacy_text.py).
# Each gives the share of characters beyond ASCII that are usual in its encoding. The first wins a tie.
_LEGACY: dict[str, Callable[[str], float]] = {
    "cp1252": _western,
    "cp1251": _cyrillic,
    "gb18030": partial(_everyday, "gb18030", ((0xA1A1, 0xA3FE), (0xB0A1, 0xD7F9)), 0xA1),
    "cp950": partial(_everyday, "cp950", ((0xA140, 0xC67E),), 0x40),
    "cp932": partial(_everyday, "cp932", ((0x8140, 0x8396), (0x889F, 0x9872)), 0x40),
}
