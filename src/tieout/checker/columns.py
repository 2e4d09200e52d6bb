"""How each column writes its dates and numbers, as far as the documents and the user's flags show."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from tieout.checker import dates, figures
from tieout.checker.notation import narrow, written
from tieout.contract import DATE_ORDERS, NOTATIONS
from tieout.document import Document, Node, Role

_SAMPLE = 300  # records
_ROLES = (Role.DATA, Role.DERIVED, Role.PROSE)
_MOST = 0.8  # the share of a column that must agree before an 8-digit number or 10.11.12 is taken for a date
DATE_IN_TEXT = r"(?<![\d./-])\d\d?(?:/\d\d?/(?:\d{4}|\d\d)|([-.])\d\d?\1\d{4})(?![./-]?\d)"
_DATE_BY_CHANCE = r"\d{8}|\d\d?[-.]\d\d?[-.]\d\d"
# What `tokens` reads rightly with no help. Most files hold nothing else, and are spared the survey.
_PLAIN = r"\D*(?:\d{4}-\d\d-\d\d\S*|(?!(?:19|20)\d{6})(?a:\d+|\d{1,3}(?:,\d{3})+(?=\.))(?:\.\d+)?(?!-))?\D*"
_POINT_OR_GROUP = r"(?<![\d.])[1-9]\d{0,2}(?:\.\d{3})+(?![\d.])"

Readings = Mapping[str, object]  # what a value means in each notation that it can be read in


@dataclass(eq=False)
class Column:
    """The dates, or the numbers, under one field name in one document."""

    document: Document
    name: str
    flag: str  # a key of NOTATIONS
    values: dict[str, Readings] = field(default_factory=dict)
    options: tuple[str, ...] = ()  # the notations that it may be in, the likeliest first

    @cached_property
    def shown(self) -> tuple[str, ...]:
        """The notations that its own values leave open."""
        readable = Counter(notation for readings in self.values.values() for notation in readings)
        ranked = sorted(NOTATIONS[self.flag], key=lambda notation: -readable[notation])

        def alone(notation: str, rival: str) -> int:
            return sum(notation in readings and rival not in readings for readings in self.values.values())

        # A stray value in the other notation is a fault. Many mean that the column mixes them.
        return tuple(other for other in ranked if 2 * alone(other, ranked[0]) >= alone(ranked[0], other))

    def doubtful(self) -> Iterator[str]:
        """The values that its options read differently."""
        for text, readings in self.values.items() if len(self.options) > 1 else ():
            if len({readings[option] for option in self.options if option in readings}) > 1:
                yield text

    def uses(self, mark: str) -> bool:
        return any(mark in text for text in self.values)


def survey(documents: Sequence[Document], flags: Mapping[str, str]) -> list[Column]:
    """The columns of dates and numbers, each with its options. None, if all are plainly written."""
    documents = [document for document in documents if document.family not in ("code", "binary")]
    if not any(_needs_survey(document, flags["decimal"] == "comma") for document in documents):
        return []
    texts = [_texts(document) for document in documents]
    columns = [
        column
        for document, named in zip(documents, texts, strict=True)
        for name, found in named.items()
        for column in _columns(document, name, found, [other.get(name, {}) for other in texts])
    ]
    witnesses = [column for column in columns if _witnessed(column)]
    for column in columns:
        column.options = _options(column, flags[column.flag], witnesses)
    return columns


def leaves(document: Document, sample: bool = False) -> Iterator[tuple[str, Node]]:
    """The values that a person wrote as text, each with its field's name."""
    stack = [(document.root, "")]
    while stack:
        node, above = stack.pop()
        if node.children:
            step = max(1, len(node.children) // _SAMPLE) if sample else 1
            stack += ((child, node.name) for child in node.children[::step][::-1])
        elif _is_text(node, document):
            yield node.name or above, node


def _is_text(node: Node, document: Document) -> bool:
    """A number that the format stores as one has the format's notation, whoever saved it."""
    typed = node.kind == "number" or (document.format == "xlsx" and node.kind != "text cell")
    return node.role in _ROLES and not typed


def _needs_survey(document: Document, commas: bool) -> bool:
    plain, points = re.compile(_PLAIN).fullmatch, commas or _has_semicolons(document)
    return any(
        (figures.sign_apart(text) and figures.span(text))
        or (not plain(text) and (re.search(DATE_IN_TEXT, text) or _is_odd_number(text) or dates.parse(text.strip())))
        or (points and re.search(_POINT_OR_GROUP, text))
        for text in {node.text for _, node in leaves(document, sample=True)}
    )


def _is_odd_number(text: str) -> bool:
    return bool(re.search(r"\d(?:[^\w.]\d|[-−]|\.\d+\.)", narrow(text[: figures.LONGEST])) and figures.span(text))


def _has_semicolons(document: Document) -> bool:
    """Spreadsheets part cells by semicolons where the comma is taken as the decimal mark."""
    if document.family != "table":
        return False
    cells = next((row.children for row in document.root.children if len(row.children) > 1), None)
    return cells is not None and document.text[cells[0].end] == ";"


def _texts(document: Document) -> dict[str, dict[str, Role]]:
    """The distinct values with a digit in them, by field."""
    found: dict[str, dict[str, Role]] = {}
    has_digit = re.compile(r"\d").search
    for name, node in leaves(document):
        if has_digit(node.text):
            found.setdefault(name, {})[node.text] = node.role
    return found


def _columns(document: Document, name: str, texts: dict[str, Role], kin: Sequence[Iterable[str]]) -> Iterator[Column]:
    """`kin` are the values under this name in every document."""
    days, numbers = Column(document, name, "dates"), Column(document, name, "decimal")
    by_chance = re.compile(_DATE_BY_CHANCE).fullmatch
    dated = any(map(by_chance, texts)) and _mostly_dates({text for other in kin for text in other})
    for text, role in texts.items():
        if (dated or not by_chance(text)) and (found := dates.parse(text.strip())):
            days.values[text] = found.days
        elif (name or role is not Role.PROSE) and (span := figures.span(text)):
            readings = figures.readings(text[span[0] : span[1]])
            # Dollars, pounds and yen go with the decimal point.
            plain = "point" in readings and re.search("[$£¥￥]", text)
            numbers.values[text] = {"point": readings["point"]} if plain else readings
        elif inside := [found for match in re.finditer(DATE_IN_TEXT, text) if (found := dates.parse(match[0]))]:
            orders = [order for order in DATE_ORDERS if all(order in found.days for found in inside)]
            days.values[text] = {order: tuple(found.days[order] for found in inside) for order in orders}
    yield from (column for column in (days, numbers) if column.values)


def _mostly_dates(texts: set[str]) -> bool:
    count = sum(bool(not re.match(r"\d[-.]|\d\d[-.]\d[-.]", text) and dates.parse(text)) for text in texts)
    return count >= max(3, _MOST * len(texts))


def _own(column: Column, flagged: str = "") -> tuple[str, ...]:
    """The notations that a column's values leave open, less those that nobody would write them in."""
    options = column.shown
    if "ymd" in options and len(options) > 1 and flagged != "ymd":
        # 24/01/15 is nearly always day first, unless its first figure hardly varies, as a year would not.
        figures_of = [re.findall(r"\d+", text) for text in column.values]
        first, third = ({found[at] for found in figures_of if len(found) > 2} for at in (0, 2))
        if 2 * len(first) >= len(third):
            options = tuple(option for option in options if option != "ymd")
    return options


def _witnessed(column: Column) -> str:
    return options[0] if len(options := _own(column)) == 1 else ""


def _options(column: Column, flagged: str, witnesses: Sequence[Column]) -> tuple[str, ...]:
    """The nearest evidence decides: its own values, its namesakes in other files, the flag, then its neighbours."""
    column.options = options = _own(column, flagged)
    example = next(column.doubtful(), None)
    if example is None:
        return options[:1]
    mark = re.findall(r"\d(\W)\d|$", narrow(example))[0]
    others = [other for other in witnesses if other.flag == column.flag]
    # A column that was respelled shows nothing about how it was written before.
    namesakes = {_witnessed(other) for other in others if other.name == column.name and other.uses(mark)}
    neighbours = {_witnessed(other) for other in others if other.document is column.document}
    for evidence in (namesakes, {flagged}, neighbours, {_customary(column, mark)}):
        if len(evidence) == 1 and evidence <= set(options):
            return tuple(evidence)
    likeliest = "comma" if mark == "," and _has_semicolons(column.document) else options[0]
    return tuple(sorted(options, key=lambda option: option != likeliest))


def _customary(column: Column, mark: str) -> str:
    """The notation that custom leaves no real doubt of."""
    if column.flag == "dates":
        return "dmy" if mark == "." and "ymd" not in column.options else ""
    if _has_semicolons(column.document):
        return ""
    # Beside 950, a figure such as 1,250 is a larger whole number.
    whole = any(len(set(readings.values())) == 1 for readings in column.values.values())
    return "point" if mark == "." or whole else ""


def marked(document: Document, notations: Mapping[Column, str]) -> Document:
    """The document, with the values of these columns typed by their notation."""
    by_field: dict[str, dict[str, str]] = {}
    for column, notation in notations.items():
        if column.document is document and _needs_marking(column, notation):
            by_field.setdefault(column.name, {}).update((text, written(text, notation)) for text in column.values)

    def mark(node: Node, above: str) -> Node:
        if node.children:
            return node._replace(children=tuple(mark(child, node.name) for child in node.children))
        texts = by_field.get(node.name or above)
        return (
            node._replace(text=texts[node.text]) if texts and node.text in texts and _is_text(node, document) else node
        )

    return replace(document, root=mark(document.root, "")) if by_field else document


def _needs_marking(column: Column, notation: str) -> bool:
    # Where every value has brackets, they are no sign.
    signed = 0 < sum(map(figures.sign_apart, column.values)) < len(column.values)
    european = notation == "comma" or (len(column.shown) > 1 and _has_semicolons(column.document))
    return signed or european or not all(map(re.compile(_PLAIN).fullmatch, column.values))
