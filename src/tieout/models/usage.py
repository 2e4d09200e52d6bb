"""What calls have cost, and how much they may."""

from __future__ import annotations

import re
from dataclasses import dataclass

from tieout.errors import TieoutError
from tieout.models.base import OverBudget, Reply

_BUDGET = re.compile(r"(?i)\$(?P<dollars>\d*\.?\d+)|(?P<count>\d*\.?\d+) ?(?P<scale>[km])?(?P<unit> ?(?:tokens?|usd))?")


@dataclass(frozen=True, slots=True)
class Usage:
    """Totals over calls. Replies from the cache count only in `cached`."""

    calls: int = 0
    cached: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0  # in US dollars; None once a call had no known price

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.calls + other.calls,
            self.cached + other.cached,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
        )


class Meter:
    """Adds up the calls of one run, which several models may share, and holds them to its budget."""

    def __init__(self, budget: str | None = None) -> None:
        self.usage = Usage()
        self._budget = budget
        self._dollars, self._tokens = _limits(budget) if budget else (None, None)
        self._reserved = 0  # tokens of the calls that are under way

    def reserve(self, prompt: int, reply: int) -> int:
        """Set aside the tokens for a call, and return how many its reply may take. Raises OverBudget."""
        used = self.usage
        if self._dollars is not None:
            if used.cost is None:
                raise OverBudget("this model's price is unknown, so give --budget in tokens, as in --budget 50k")
            rate = used.cost / used.tokens if used.tokens else 0.0
            if used.cost + rate * (self._reserved + prompt) >= self._dollars:
                raise OverBudget(f"the budget of {self._budget} does not cover another call (${used.cost:.4f} spent)")
        if self._tokens is not None:
            reply = min(reply, self._tokens - used.tokens - self._reserved - prompt)
            if reply <= 0:
                raise OverBudget(f"the budget of {self._budget} does not cover another call ({used.tokens:,} used)")
        self._reserved += prompt + reply
        return reply

    def settle(self, reserved: int, reply: Reply | None) -> None:
        """`reply` is None where the call failed."""
        self._reserved -= reserved
        if reply:
            self.usage += Usage(1, 0, reply.input_tokens, reply.output_tokens, reply.cost)


def _limits(budget: str) -> tuple[float | None, int | None]:
    found = _BUDGET.fullmatch(budget.strip().replace(",", ""))
    unit = (found["unit"] or "").strip().lower() if found else ""
    # A bare "5" could be either, and a shell turns an unquoted $5 into nothing.
    if not found or not (found["dollars"] or unit or found["scale"] or float(found["count"]) >= 1000):
        raise TieoutError(f"cannot read the budget {budget!r}: give dollars (0.50usd) or tokens (50k)")
    amount = float(found["dollars"] or found["count"]) * {"k": 1e3, "m": 1e6}.get((found["scale"] or "").lower(), 1)
    return (amount, None) if found["dollars"] or unit == "usd" else (None, int(amount))
