"""Damage to a file as a whole: its encoding, byte-order mark and line ends."""

import re
from collections.abc import Sequence

from tieout.checker.account import Account, Claim, Flag
from tieout.checker.items import place_in
from tieout.document import Document
from tieout.nouns import counted
from tieout.report import Location

_ENDINGS = {"\n": "LF", "\r\n": "CRLF", "\r": "CR"}
_TRAILING = "\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ"
_MOJIBAKE = re.compile(f"[\xc2-\xdf][{_TRAILING}]|[\xe0-\xef][{_TRAILING}]{{2}}|[\xf0-\xf4][{_TRAILING}]{{3}}")


def _restored(match: re.Match[str]) -> str:
    data = b"".join(char.encode("latin-1" if ord(char) < 256 else "cp1252") for char in match[0])
    return data.decode("utf-8", "ignore") or match[0]


def unmangled(new: Document, olds: Sequence[Document], account: Account) -> str | None:
    """The text with double-encoded characters put right, if the edit brought any. They are flagged, once."""
    if new.text.isascii() or not new.encoding:
        return None
    found = [match for match in _MOJIBAKE.finditer(new.text) if _restored(match) != match[0]]
    known = {text: any(text in old.text for old in olds) for text in dict.fromkeys(match[0] for match in found)}
    found = [match for match in found if not known[match[0]]]
    if not any(_restored(match) in old.text for match in found[:50] for old in olds):
        return None
    first = found[0]
    example = f"{_restored(first)} → {first[0]}"
    message = f"UTF-8 was read as Latin-1 and encoded again: {example}, in {counted(len(found), 'place')}"
    account.flags.append(Flag("bytes", "damage", message, after=place_in(new, first.start())))
    return _MOJIBAKE.sub(lambda match: match[0] if known.get(match[0], True) else _restored(match), new.text)


def _line(document: Document, number: int) -> Location:
    return place_in(document, sum(len(line) + 1 for line in document.text.split("\n", number)[: number - 1]))


def _odd_ends_stayed(old: Document, new: Document) -> bool:
    """Whether a line that ended otherwise is still there. If all were removed, no line end changed."""
    lines, kept, ending = old.text.split("\n"), set(new.text.split("\n")), new.line_ends[0][1]
    stops = [*(line for line, _ in old.line_ends[1:]), len(lines)]
    odd = ((start, stop) for (start, was), stop in zip(old.line_ends, stops, strict=True) if was != ending)
    mixed = len(old.line_ends) > 1
    return not mixed or any(line in kept for start, stop in odd for line in lines[start - 1 : stop - 1])


def compare_bytes(old: Document | None, new: Document, olds: Sequence[Document], account: Account) -> None:
    """`old` is the same file before the edit, if there was one."""
    if not new.encoding or (old and not old.encoding):
        return
    found: list[tuple[str, Location]] = []
    endings = list(dict.fromkeys(ending for _, ending in new.line_ends))
    was = [{ending for _, ending in document.line_ends} for document in ([old] if old else olds)]
    if len(endings) > 1 and all(len(kinds) < 2 for kinds in was):
        usual = min(was[0]) if old and was[0] else endings[0]
        line, ending = next(run for run in new.line_ends if run[1] != usual)
        message = f"line ends are now mixed: {_ENDINGS[ending]} from here, {_ENDINGS[usual]} elsewhere"
        account.flags.append(Flag("bytes", "damage", message, after=_line(new, line)))
    elif old and was[0] and endings and set(endings) != was[0] and len(endings) == 1 and _odd_ends_stayed(old, new):
        names = " and ".join(sorted(_ENDINGS[ending] for ending in was[0]))
        found.append((f"line ends changed from {names} to {_ENDINGS[endings[0]]}", place_in(new, 0)))
    if old and new.family != "prose" and "\t" in new.text:
        lines = set(new.text.split("\n"))
        spaced = {" ".join(line.split()): line for line in lines if "\t" not in line}
        untabbed = [
            spaced[key]
            for line in old.text.split("\n")
            if "\t" in line and line not in lines and (key := " ".join(line.split())) and key in spaced
        ]
        if untabbed and f"\n{untabbed[0]}\n" not in old.text:
            found.append(
                (f"tabs became spaces in {counted(len(untabbed), 'line')}", place_in(new, new.text.find(untabbed[0])))
            )
    odd = re.search(r"[^\x00-\x7f]", new.text)
    known = {document.encoding for document in ([old] if old else olds)}
    if new.encoding not in known and (old or new.encoding != "utf-8") and (odd or "utf-16" in f"{new.encoding}{known}"):
        if old is None or not old.text.isascii() or new.encoding != "utf-8":
            source = f" from {old.encoding}" if old else ""
            found.append((f"encoding changed{source} to {new.encoding}", place_in(new, odd.start() if odd else 0)))
    elif old and old.bom != new.bom:
        found.append((f"the byte-order mark was {'added' if new.bom else 'removed'}", place_in(new, 0)))
    for message, place in found:
        if account.request.permits("bytes"):
            account.claims.append(Claim("encoded", f"{new.name}: {message}", [], tied=True, total=0))
        else:
            account.flags.append(
                Flag("bytes", "damage", message, before=place_in(old, 0) if old else None, after=place)
            )
