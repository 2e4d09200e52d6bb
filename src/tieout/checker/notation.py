"""Text that knows how its dates or numbers are written.

"03/04/2025" and "1,234" mean nothing for sure on their own. `columns` settles them from their neighbours, and gives
each such value one of the types here. It still compares and prints as the text that it is, so every rule goes on
working with strings, and only `tokens` looks at the type. Text in the plainest notation stays a plain `str`.
"""

from typing import ClassVar, Self, SupportsIndex

_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: 0x20, 0xFFE5: 0xA5}


class Written(str):
    """A piece of it is written the way the whole is. A cache of what it means must be `typed`."""

    __slots__ = ()
    notation: ClassVar[str]
    negated: ClassVar[bool] = False  # its sign stands apart from it, as in -$5 and (5)

    def __getitem__(self, key: SupportsIndex | slice) -> Self:
        return type(self)(str.__getitem__(self, key))

    def replace(self, old: str, new: str, /, count: SupportsIndex = -1) -> Self:
        return type(self)(str.replace(self, old, new, count))


class _DayFirst(Written):
    __slots__ = ()
    notation = "dmy"


class _MonthFirst(Written):
    __slots__ = ()
    notation = "mdy"


class _YearFirst(Written):
    __slots__ = ()
    notation = "ymd"


class _DecimalPoint(Written):
    __slots__ = ()
    notation = "point"


class _DecimalComma(Written):
    __slots__ = ()
    notation = "comma"


class _NegatedPoint(Written):
    __slots__ = ()
    notation, negated = "point", True


class _NegatedComma(Written):
    __slots__ = ()
    notation, negated = "comma", True


_TYPES = {(kind.notation, kind.negated): kind for kind in Written.__subclasses__()}


def written(text: str, notation: str, *, negated: bool = False) -> str:
    """`text`, to be read in a notation. With none, it is plain text."""
    return _TYPES[notation, negated](text) if notation else str(text)


def notation_of(text: str) -> str:
    return text.notation if isinstance(text, Written) else ""


def is_negated(token: str) -> bool:
    return isinstance(token, Written) and token.negated


def narrow(text: str) -> str:
    """Plain text of the same length, with full-width digits, letters and marks as their ASCII twins."""
    return str(text) if text.isascii() else text.translate(_FULL_WIDTH)
