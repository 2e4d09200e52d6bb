"""Delimited tables: CSV and its kin, as people and spreadsheets save them."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice, pairwise
from typing import NamedTuple

from tieout.document import Node, Problem, Role
from tieout.formats.base import Format, ParseError

_SEPARATORS = ",;\t|"
_SAMPLE_ROWS = 60
_MOST_SNIFFED_TITLES = 4
_DIRECTIVE = re.compile(r'"?sep=([^\w\n"])"?[,;\t]*$', re.IGNORECASE | re.MULTILINE)
_SHAPES = re.compile(
    r"(?P<date>\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:[ T].*)?|\d{4}-\d\d|\d\d?:\d\d.*)"
    r"|(?P<number>[-+−(]?[$€£¥]? ?-?[.,]?\d[\d.,' \xa0]*(?:[eE][-+]?\d+)?[%$€£)]?)"
    r"|(?P<address>[^@\s]+@\S+|https?://\S+)"
    r"|(?P<code>[A-Za-z]{1,5}[-_]?\d{2,})"
)
_YEAR = re.compile(r"(?:19|20)\d\d")
_COLUMN_NAME = re.compile(r"[^\W\d][\w./%#()-]*(?: [\w./%#()-]+){0,3}(?<!\.)")


class _Line(NamedTuple):
    """One record as it was cut, before its cells have names."""

    start: int
    end: int
    values: list[str]
    spans: list[tuple[int, int]] | None  # None where the values lie end to end, just as they were written

    def filled(self) -> int:
        return sum(bool(value.strip()) for value in self.values)


@cache
def _field(separator: str) -> re.Pattern[str]:
    """A quoted field, or else everything up to the next separator: a quote in the middle of a field is just a quote."""
    stop = re.escape(separator)
    return re.compile(rf' *"([^"]*(?:""[^"]*)*)" *(?![^{stop}\n])|[^{stop}\n]*')


def _lines(text: str, separator: str, start: int = 0, *, strict: bool = False) -> Iterator[_Line]:
    """Every record that is not blank."""
    field, blank, size = _field(separator).match, separator + " \t", len(text)
    while start < size:
        end = text.find("\n", start)
        if end < 0:
            end = size
        source = text[start:end]
        if '"' not in source:
            if source.strip(blank):
                yield _Line(start, end, source.split(separator), None)
        else:
            values, spans, at = [], [], start
            while True:
                match = field(text, at)
                assert match
                end, quoted = match.end(), match[1]
                if strict and quoted is None and match[0].startswith('"') and match[0].count('"') == 1:
                    _require_closing_quote(text, at)
                values.append(match[0] if quoted is None else quoted.replace('""', '"'))
                spans.append((at, end))
                if not text.startswith(separator, end):
                    break
                at = end + 1
            if any(values):
                yield _Line(start, end, values, spans)
        start = end + 1


def _require_closing_quote(text: str, at: int) -> None:
    """A quote that is left open runs on to the end of the file, or to the quote that opens some later cell."""
    following = text.find('"', at + 1)
    if following < 0 or "\n" in text[at:following]:
        raise ParseError("a quoted cell is never closed", at)


def _separator(text: str, preferred: str) -> str:
    """The separator that cuts the most lines, and cuts them most evenly."""
    head = text[:65536]
    # Beside another separator, a comma between digits is most likely a decimal comma.
    without_decimals = "\n".join(
        re.sub(r"(?<=\d),(?=\d)", ".", line) if re.search(r"[;\t|]", line) else line
        for line in head.split("\n")[: 4 * _SAMPLE_ROWS]
    )

    def fit(separator: str) -> tuple[int, int, bool, int]:
        sample = without_decimals if separator == "," else head
        widths = [len(line.values) for line in islice(_lines(sample, separator), _SAMPLE_ROWS)]
        cut = Counter(width for width in widths if width > 1)
        if cut.total() * 3 < len(widths) or not cut:
            return 0, 0, separator == preferred, 0
        width, agreeing = cut.most_common(1)[0]
        return cut.total(), agreeing, separator == preferred, width

    return max(_SEPARATORS, key=fit)


def _shape(value: str) -> str | None:
    match = _SHAPES.fullmatch(value) if len(value) < 200 else None
    return match.lastgroup if match else None


def _is_header(first: _Line, rest: list[_Line]) -> bool:
    """The first row is a header unless it looks like the rows under it."""
    votes = 0
    body = [line.values for line in rest if line.values != first.values]
    for index, cell in enumerate(value.strip() for value in first.values):
        column = [value for values in body if index < len(values) and (value := values[index].strip())]
        if not cell or not column:
            continue
        shape = Counter(map(_shape, column)).most_common(1)[0][0]
        years = sum(bool(_YEAR.fullmatch(value)) for value in column)
        if shape is None:
            votes -= column.count(cell) > 1
        elif _shape(cell) != shape or (_YEAR.fullmatch(cell) and years * 2 < len(column)):
            votes += 2
        else:
            votes -= 2
    return votes >= 0


def _title_count(text: str, lines: list[_Line]) -> int:
    """How many lines stand above the table proper."""
    widths = Counter(len(line.values) for line in lines if len(line.values) > 1)
    if not widths:
        return 0
    width = max(widths, key=lambda width: (widths[width], width))
    count = 0
    for line, following in pairwise(lines):
        filled, set_apart = line.filled(), text.count("\n", line.end, following.start) > 1
        alone = filled == 1 and bool(line.values[0].strip())
        short = filled < width and (set_apart or line.values[0].startswith("#") or filled * 2 <= width)
        if not (alone or (short and (len(line.values) < width or not line.values[-1].strip()))):
            break
        count += 1
    if count and not _is_header(lines[count], lines[count + 1 :]):
        # With data straight below it, the last of them was a header that leaves some columns unnamed.
        last = lines[count - 1]
        if len(last.values) > 1 and last.end + 1 == lines[count].start:
            return count - 1
    return count


def _column_names(headings: list[str], width: int) -> list[str]:
    names: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for index in range(width):
        name = base = (headings[index].strip() if index < len(headings) else "") or f"column {index + 1}"
        while name in names:
            seen[base] += 1
            name = f"{base} ({seen[base] + 1})"
        names[name] = None
    return list(names)


def _spans(line: _Line) -> list[tuple[int, int]]:
    if line.spans is not None:
        return line.spans
    spans, at = [], line.start
    for value in line.values:
        spans.append((at, at + len(value)))
        at += len(value) + 1
    return spans


def _title(line: _Line, separator: str) -> Node:
    text = separator.join(line.values).strip(separator + " ")
    if text.startswith("#"):
        return Node("comment", line.start, line.end, text=text, role=Role.COMMENT)
    return Node("title", line.start, line.end, text=text, role=Role.PROSE)


def _header(line: _Line) -> Node:
    cells = tuple(
        Node("column", start, end, text=value.strip(), role=Role.HEADER)
        for value, (start, end) in zip(line.values, _spans(line), strict=True)
    )
    return Node("header", line.start, line.end, children=cells)


def _rows(lines: list[_Line], names: list[str], *, padded: bool) -> Iterator[Node]:
    # Node's own constructor is a Python function; going round it halves the time for a large table.
    new, data = tuple.__new__, Role.DATA
    for line in lines:
        values = [value.strip(" ") for value in line.values] if padded else line.values
        cells = [
            new(Node, ("cell", start, end, name, value, data, (), True, "", ""))
            for name, value, (start, end) in zip(names, values, _spans(line), strict=False)
        ]
        yield new(Node, ("row", line.start, line.end, "", "", data, tuple(cells), False, "", ""))


def _read(preferred: str, text: str) -> Node:
    children: list[Node] = []
    if directive := _DIRECTIVE.match(text):
        separator, start = directive[1], directive.end()
        children.append(Node("separator", 0, start, text=directive[0], role=Role.SYNTAX))
    else:
        separator, start = _separator(text, preferred), 0
    # Tab-separated files mostly have no quoting, so a lone quote in one is no fault.
    lines = list(_lines(text, separator, start, strict=separator != "\t"))
    titles = _title_count(text, lines[:_SAMPLE_ROWS])
    children += (_title(line, separator) for line in lines[:titles])
    del lines[:titles]
    if lines:
        first, headings = lines[0], []
        padded = len(first.values) > 1 and all(value.startswith(" ") for value in first.values[1:])
        width = max(len(line.values) for line in lines)
        if _is_header(first, lines[1:_SAMPLE_ROWS]):
            headings = first.values
            children.append(_header(lines.pop(0)))
        children += _rows(lines, _column_names(headings, width), padded=padded)
    return Node("table", 0, len(text), children=tuple(children))


def _is_table(head: str) -> bool:
    """Only for names that do not tell, so it asks for much: a row of plain column names over rows of that width."""
    if _DIRECTIVE.match(head):
        return True
    separator = _separator(head, ",")
    lines = list(islice(_lines(head, separator), _SAMPLE_ROWS))
    if titles := _title_count(head, lines):
        # Running text can lead up to a few lines with commas, so a table under a title must be most of the file.
        lines = lines[titles:] if titles <= _MOST_SNIFFED_TITLES and len(lines) > 3 * titles + 2 else []
    if len(lines) > 2 and not head.endswith("\n") and len(lines[-1].values) < len(lines[0].values):
        lines.pop()  # the sample may have cut it short
    if len(lines) < 2:
        return False
    names = [value.strip() for value in lines[0].values]
    if len(names) < 2 or len(set(names)) < len(names) or any(len(line.values) != len(names) for line in lines):
        return False
    if not all(len(name) <= 40 and _COLUMN_NAME.fullmatch(name) for name in names):
        return False
    later_cells = [value for line in lines for value in line.values[1:]]
    if separator in ",;" and sum(value.startswith(" ") for value in later_cells) * 3 > len(later_cells):
        return False  # sentences put a space after their commas
    return len(lines) * len(names) >= 6


def _overlong(text: str, root: Node) -> Iterator[Problem]:
    width = next((len(node.children) for node in root.children if node.kind == "header"), 0)
    for row in root.children if width else ():
        if len(row.children) > width and any(cell.text for cell in row.children[width:]):
            yield Problem(f"the row of {row.children[0].text[:40]} has more cells than the header's {width}", row.start)


FORMATS = (
    Format("csv", "table", "row", suffixes=(".csv",), sniff=_is_table, read=partial(_read, ","), validate=_overlong),
    Format("tsv", "table", "row", suffixes=(".tsv", ".tab"), read=partial(_read, "\t"), validate=_overlong),
    Format("psv", "table", "row", suffixes=(".psv",), read=partial(_read, "|"), validate=_overlong),
)
