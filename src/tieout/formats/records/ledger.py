"""Plain-text accounting: Ledger, hledger and Beancount."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from tieout.document import Node, Problem, Role
from tieout.formats.records import amounts
from tieout.formats.records.spans import Span, by_groups, folded, group, joined, unquote, whole
from tieout.formats.records.trees import every, record, root, value

_DATE = r"(?:\d{4}[-/.])?\d\d?[-/.]\d\d?"
_STRING = r'"(?:\\.|[^"\\])*+"'
_COMMENT = r"\s*+(?P<comment>;.*)?"
_AMOUNTS = r"(?P<amount>[^;@{=]*+)(?P<cost>\{[^;@=]*+)?(?P<price>@[^;=]*+)?(?:=(?P<assertion>[^;]++))?" + _COMMENT
_HEADING = re.compile(
    rf"(?P<date>{_DATE})(?:=(?P<date2>{_DATE}))?(?!\S)\s*+(?P<status>[*!])?\s*+(?P<code>\([^)]*\))?"
    rf"(?P<payee>[^;]*+){_COMMENT}"
)
# A lone string is called the payee, since it is what Ledger writes in that place.
_QUOTED_HEADING = re.compile(
    rf"(?P<date>{_DATE})\s++(?P<status>[*!A-Z]|txn)\s++(?P<payee>{_STRING})\s*+(?P<narration>{_STRING})?"
    rf"(?P<tags>(?:\s++[#^][^\s;]++|(?<=\s)[#^][^\s;]++)*+){_COMMENT}"
)
_DATED_DIRECTIVE = re.compile(
    rf"(?P<date>{_DATE})\s++(?P<directive>open|close|balance|pad|price|commodity|note|document|event|query|custom)"
    rf'\s++(?=[A-Z][\w-]*:|[A-Z][A-Z\d]+\b|")(?P<account>[A-Z][\w-]*+:[^\s;]++)?\s*+'
    rf"(?:(?P<amount>[-\d][^;]*+)|(?P<value>(?:{_STRING}|[^;])*+)){_COMMENT}"
)
_PRICE = re.compile(
    rf"(?P<directive>P)\s++(?P<date>{_DATE}(?: [\d:]++)?)\s++(?P<commodity>\S++)(?P<price>[^;]*+){_COMMENT}"
)
_DIRECTIVE = re.compile(
    r"(?P<directive>[=~]|[!@]?(?:account|alias|apply|assert|bucket|commodity|decimal-mark|define|end|include|option"
    rf"|payee|plugin|poptag|pushtag|tag|year|[ADNY])(?!\S))(?P<value>(?:{_STRING}|[^;])*+){_COMMENT}"
)
_STATUS = r"\s++(?:(?P<status>[*!])\s*+)?"
# Ledger's account names may hold single spaces, so it takes two to end one.
_POSTING = re.compile(rf"{_STATUS}(?P<account>[^\s;]++(?: [^\s;]++)*+){_AMOUNTS}")
_BEANCOUNT_POSTING = re.compile(rf"{_STATUS}(?P<account>[^\s;]++(?: [^\W\d][^\s;]*+)*+){_AMOUNTS}")
_METADATA = re.compile(rf"\s++([a-z][\w-]*+):(?=[\s\"])((?:{_STRING}|[^;])*+){_COMMENT}")
_SIGN_INSIDE = re.compile(r"(?:  |\t)(?:[$€£¥₹]|[A-Z]{3} ?)-\d")


def read(text: str) -> Node:
    sign_inside = bool(_SIGN_INSIDE.search(text))
    return root(text, (node for block in folded(whole(text)) for node in _block(block, sign_inside)))


def _block(block: list[Span], sign_inside: bool) -> list[Node]:
    first, *rest = block
    span = joined(block)
    if match := first.fullmatch(_DATED_DIRECTIVE) or first.fullmatch(_PRICE) or first.fullmatch(_DIRECTIVE):
        pattern = _POSTING if match["directive"] in "=~" else None
        return [record("directive", by_groups(match) + _details(rest, pattern), span)]
    if match := first.fullmatch(_QUOTED_HEADING):
        children = by_groups(match, unquote) + _details(rest, _BEANCOUNT_POSTING)
    elif match := first.fullmatch(_HEADING):
        children = by_groups(match) + _details(rest, _POSTING)
    else:
        return [line.comment() if line.text.lstrip()[0] in ";#%|*" else line.loose() for line in block]
    return [record("transaction", _with_elided_amount(children, sign_inside), span, ordered=False)]


def _details(details: list[Span], posting: re.Pattern[str] | None) -> list[Node]:
    nodes: list[Node] = []
    for line in details:
        if line.text.lstrip()[0] in ";#":
            nodes.append(line.comment())
        elif posting is not _POSTING and (match := line.fullmatch(_METADATA)):
            nodes += [group(match, 2).leaf(match[1], read=unquote), *by_groups(match)]
        elif posting and (match := line.fullmatch(posting)):
            nodes.append(record("posting", by_groups(match), line))
        else:
            nodes.append(line.loose())
    return nodes


def _real_postings(nodes: Sequence[Node]) -> list[Node]:
    """Those that must balance: an account in parentheses need not."""
    return [node for node in nodes if node.kind == "posting" and not value(node.children, "account").startswith("(")]


def _weights(postings: Sequence[Node]) -> dict[str, list[amounts.Amount]] | None:
    """By commodity; nothing if any cannot be worked out."""
    found: dict[str, list[amounts.Amount]] = {}
    for posting in postings:
        weight = amounts.weight(*(value(posting.children, name) for name in ("amount", "cost", "price")))
        if weight is None:
            return None
        found.setdefault(weight.unit, []).append(weight)
    return found


def _total(weights: Sequence[amounts.Amount]) -> Decimal:
    return sum((weight.quantity for weight in weights), Decimal())


def _with_elided_amount(nodes: list[Node], sign_inside: bool) -> list[Node]:
    postings = _real_postings(nodes)
    bare = [posting for posting in postings if not value(posting.children, "amount")]
    if len(bare) != 1 or value(bare[0].children, "assertion"):
        return nodes
    weights = _weights([posting for posting in postings if posting is not bare[0]])
    if not weights:
        return nodes
    owed = [same for same in weights.values() if _total(same)] or list(weights.values())[:1]
    text = ", ".join(
        max(same, key=lambda weight: weight.grouped).spell(-_total(same), sign_inside=sign_inside) for same in owed
    )
    fields = list(bare[0].children)
    after = next(index for index, field in enumerate(fields) if field.name == "account")
    fields.insert(after + 1, Node("field", fields[after].end, fields[after].end, "amount", text, Role.DERIVED))
    return [node._replace(children=tuple(fields)) if node is bare[0] else node for node in nodes]


def validate(text: str, tree: Node) -> Iterator[Problem]:
    for transaction in every(tree, "transaction"):
        label = f"transaction {value(transaction.children, 'date')} {value(transaction.children, 'payee')}".strip()
        postings = _real_postings(transaction.children)
        if sum(not (value(p.children, "amount") or value(p.children, "assertion")) for p in postings) > 1:
            yield Problem(f"{label} has more than one posting without an amount", transaction.start)
        if any(field.role is Role.DERIVED for posting in postings for field in posting.children):
            continue
        off = [_total(same) for same in (_weights(postings) or {}).values() if _out_of_balance(same)]
        # Two commodities that are off in opposite directions are an exchange at an implied rate.
        if off and not (len(off) == 2 and off[0] * off[1] < 0):
            yield Problem(f"{label} does not balance", transaction.start)


def _out_of_balance(weights: Sequence[amounts.Amount]) -> bool:
    # A product of amount and price has more digits than was paid: allow half of the coarsest fraction written.
    steps = [weight.step for weight in weights if weight.step < 1]
    priced = len(set(steps)) > 1
    return abs(_total(weights)) > (min(max(steps), Decimal("0.01")) / 2 if priced else 0)
