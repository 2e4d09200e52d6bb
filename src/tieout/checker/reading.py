"""Read the changed files of both sides, each new one the way its old self was read."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from tieout import formats
from tieout.checker import ambiguity, guards
from tieout.checker.account import Account
from tieout.contract import Contract
from tieout.document import Document
from tieout.limits import LimitError

Named = dict[str, Document]

_SAMPLED_WORDS = 50


def read_changed(before: Mapping[str, bytes], after: Mapping[str, bytes], account: Account) -> tuple[Named, Named]:
    """The files that differ, by name. Damage to their bytes goes into `account`."""
    olds = {name: formats.read(name, data) for name, data in sorted(before.items()) if after.get(name) != data}
    names = [name for name in sorted(after) if after[name] != before.get(name)]
    lone = next(iter(olds.values())) if len(olds) == len(names) == 1 else None
    news = {}
    for name in names:
        old = olds.get(name) or (lone if lone and _suffix(name) in (_suffix(lone.name), "") else None)
        old_data = before[old.name] if old else b""
        old_read, news[name] = _read_pair(old, old_data, name, after[name], list(olds.values()), account)
        if old_read:
            olds[old_read.name] = old_read
    return olds, news


def settled(
    olds: Named, news: Named, unchanged: Sequence[Document], contract: Contract, account: Account
) -> tuple[Named, Named, list[Document]]:
    """The same documents, with each column's dates and numbers read in its own notation."""
    sides = ambiguity.settle(ambiguity.Sides(list(olds.values()), list(news.values()), unchanged), contract, account)
    return dict(zip(olds, sides.olds, strict=True)), dict(zip(news, sides.news, strict=True)), list(sides.unchanged)


def read_unchanged(name: str, data: bytes) -> Document:
    """A file that is past a limit, but that the edit left alone, is no reason to stop."""
    try:
        return formats.read(name, data)
    except LimitError:
        return formats.read(name, data, format="binary")


def stem_of(name: str) -> str:
    return name.rpartition("/")[2].partition(".")[0]


def _suffix(name: str) -> str:
    return name.rpartition("/")[2].partition(".")[2].rpartition(".")[2].lower()


def _is_piece(new: Document, old: Document) -> bool:
    if _suffix(new.name) == _suffix(old.name):
        return new.format == "text"
    lines = {line.strip() for line in new.text.splitlines()[:2000]} - {""}
    return (
        new.family in ("code", "prose")
        and old.family != "prose"
        and len(lines & {line.strip() for line in old.text.splitlines()}) > 0.7 * len(lines)
    )


def _inherited_encoding(new: Document, data: bytes, olds: Sequence[Document]) -> str:
    """An original's legacy encoding, if that was guessed otherwise for a new file that has its words.

    A few rows may be too little to tell GBK from Big5, and the two sides must not be guessed apart.
    """
    if not new.encoding or new.bom or data.isascii():
        return ""
    for old in olds:
        if old.encoding not in ("", new.encoding) and not old.encoding.startswith("utf"):
            with suppress(UnicodeError):
                words = re.findall(r"[^\x00-\x7f]+", data.decode(old.encoding))[:_SAMPLED_WORDS]
                if 2 * sum(word in old.text for word in words) > len(words):
                    return old.encoding
    return ""


def _read_pair(
    old: Document | None, old_data: bytes, name: str, data: bytes, olds: Sequence[Document], account: Account
) -> tuple[Document | None, Document]:
    """Read a new file the way its old self was read, and check its bytes."""
    same_way = (old.expected or old.format) if old and old.family != "binary" else None
    new = formats.read(name, data, format=same_way)
    encoding = _inherited_encoding(new, data, [old] if old else olds)
    if encoding:
        data = data.decode(encoding).encode()
        new = formats.read(name, data, format=same_way)
    if not old and new.encoding and not new.unreadable:
        # A piece of a file may be too short, or too oddly named, to recognise on its own.
        kin = next(
            (other for other in olds if other.encoding and other.format != new.format and _is_piece(new, other)), None
        )
        piece = formats.read(name, data, format=kin.format) if kin else new
        new = new if piece.unreadable else piece
    new = replace(new, encoding=encoding) if encoding else new
    guards.compare_bytes(old, new, olds, account)
    if (text := guards.unmangled(new, olds, account)) is not None:
        data = text.encode()
        new = replace(formats.read(name, data, format=new.expected or new.format), encoding=new.encoding)
    if old and old.encoding and new.encoding and old.format != new.format:
        return formats.read(old.name, old_data, format="text"), replace(
            formats.read(name, data, format="text"), unreadable=new.unreadable, expected=new.expected
        )
    return old, new
