"""What an edit may change."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Contract:
    """The user's words and flags.

    An entry of `allow` or `keep` is a kind of change, a field, a file pattern, an address, or text in the document.
    Under `exact`, only what `allow` names may change, however regular the change is.
    """

    asked: str = ""
    allow: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    exact: bool = False
