"""Ledger amounts: reading them, and writing a computed one the way its neighbours are written."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import NamedTuple

_UNIT = r'(?:"[^"]*"|[^\s\d.,+\-*/()"@{}=]+)'
_AMOUNT = re.compile(
    rf"(?P<sign>[-+]?)(?P<prefix>{_UNIT} *)?(?P<inner>[-+]?)"
    rf"(?P<digits>\d[\d.,]{{0,24}}|\.\d{{1,12}})(?P<suffix> *{_UNIT}| +[A-Z][\w.'-]*)?"
)
# A comma before exactly three digits groups thousands, unless a dot or a lone zero came first.
_DECIMAL_COMMA = re.compile(r"[\d.]+,(?:\d{1,2}|\d{4,})|(?:0|\d+\.[\d.]+),\d{3}|\d+(?:\.\d{3}){2,}")


class Amount(NamedTuple):
    quantity: Decimal
    prefix: str
    suffix: str
    decimal_comma: bool
    grouped: bool

    @property
    def unit(self) -> str:
        return (self.prefix + self.suffix).strip()

    @property
    def step(self) -> Decimal:
        """The worth of its last digit."""
        return Decimal(1).scaleb(int(self.quantity.as_tuple().exponent))

    def spell(self, quantity: Decimal, *, sign_inside: bool) -> str:
        """Another quantity in this style. `sign_inside` chooses $-5 over -$5."""
        digits = format(abs(quantity), ",f" if self.grouped else "f")
        if self.decimal_comma:
            digits = digits.translate(str.maketrans(",.", ".,"))
        sign = "-" if quantity < 0 else ""
        return (self.prefix + sign if sign_inside else sign + self.prefix) + digits + self.suffix


def parse(text: str) -> Amount | None:
    """Nothing for an expression, or anything else that is not one plain amount."""
    match = _AMOUNT.fullmatch(text.strip())
    if not match:
        return None
    comma = bool(_DECIMAL_COMMA.fullmatch(match["digits"]))
    thousands, point = ".," if comma else ",."
    digits = match["digits"].replace(thousands, "").replace(point, ".")
    if digits.count(".") > 1:
        return None
    sign = "-" if "-" in match["sign"] + match["inner"] else ""
    grouped = thousands in match["digits"]
    return Amount(Decimal(sign + digits), match["prefix"] or "", match["suffix"] or "", comma, grouped)


def weight(amount: str, cost: str, price: str) -> Amount | None:
    """What a posting adds to its transaction's balance: its amount, at its {cost} or else its @ price."""
    held = parse(amount)
    rate = cost or price
    if held is None or not rate:
        return held
    each = parse(re.split(r",\s", rate.strip("{}@= "))[0])
    if each is None:
        return None
    if rate.startswith(("@@", "{{")):
        return each._replace(quantity=each.quantity.copy_sign(held.quantity))
    return each._replace(quantity=each.quantity * held.quantity)
