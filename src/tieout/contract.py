"""What an edit may change."""

from dataclasses import dataclass

DATE_ORDERS = ("dmy", "mdy", "ymd")
DECIMAL_MARKS = ("point", "comma")
NOTATIONS = {"dates": DATE_ORDERS, "decimal": DECIMAL_MARKS}  # by the flag that chooses one; the usual one first


@dataclass(frozen=True, slots=True)
class Contract:
    """The user's words and flags.

    An entry of `allow` or `keep` is a kind of change, a field, a file pattern, an address, or text in the document.
    Under `exact`, only what `allow` names may change, however regular the change is.

    `dates` (dmy, mdy or ymd) and `decimal` (point or comma) say how to read 03/04/2025 and 1,234 where the files
    themselves do not show it.
    """

    asked: str = ""
    allow: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    exact: bool = False
    dates: str = ""
    decimal: str = ""
    implied: tuple[str, ...] = ()  # kinds of change that a model or a person read into `asked`
