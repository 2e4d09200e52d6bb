"""Tables of terms, from CSV or Markdown. The header says what each column holds."""

from __future__ import annotations

import csv
import io
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tieout.checker.tokens import simplified
from tieout.rulebook import grammar
from tieout.rulebook.checks import Ban, Check, Rule, Term, Use

Row = tuple[int, list[str]]  # its line, and its cells

BANNED = (
    r"\b(?:do ?n[o']t|not|never|avoid\w*|instead of|bann?(?:ed)?|forbidden|prohibited|disallowed|deprecated|incorrect"
    r"|wrong|bad|old|block ?list|deny ?list|blacklist)\b|禁|避免|不要|不推荐|不建议|错误|误用|❌"
)
REQUIRED = r"\b(?:required?|mandatory|must (?:use|include|appear)|include|keywords?)\b|必须|必含|必用|关键词"
_COLUMNS = {
    "note": r"\b(?:notes?|comments?|reasons?|why|definitions?|descriptions?|meaning|examples?|context)\b"
    r"|说明|备注|定义",
    "ban": BANNED,
    "require": REQUIRED,
    "use": r"\b(?:use|say|write|try|prefer\w*|replacements?|with|instead|correct|right|good|new|approved|recommended"
    r"|suggest\w+|alternatives?|substitutes?)\b|推荐|建议|正确|改为|替换|使用|规范|✅",
    "rule": r"^(?:rules?|instructions?|guidelines?)$|规则",
    "term": r"\b(?:terms?|words?|phrases?|names?|replace|find)\b|术语|词",
    "priority": r"^priority$|优先级",
}
_MAIN_ROLES = {"ban", "require", "rule", "term"}
_DEEPEST_HEADER = 10  # rows
_OMIT = re.compile(r"(?i)\((?:omit|delete|remove|cut|删除|删去)\)")
_ASIDE = re.compile(r"\s*[(（][^()（）]*[)）]")
_TEMPLATE = re.compile(r"_{2,}|…|\.{3}|^\W*$")
# A table that often offers a choice of words is advice on style: which one fits, if any, depends on the sentence.
_SHARE_OF_CHOICES = 0.25
_ENOUGH_ROWS = 20


def read_csv(name: str, source: str) -> list[Rule]:
    first_line = source.partition("\n")[0]
    likeliest, *others = sorted(",\t;", key=first_line.count, reverse=True)
    rows = _rows(source, likeliest)
    headed = (_from_header(_rows(source, delimiter)) for delimiter in others)
    rows = _from_header(rows) or next(filter(None, headed), rows)
    if rows and all(len(cells) == 1 for _, cells in rows) and not _is_heading(rows[0][1][0]):
        rows.insert(0, (0, [re.sub(r"[\W_]+", " ", os.path.basename(name))]))  # as in banned-words.csv
        if not _roles(rows[0][1]).keys() & {"ban", "require"}:
            raise ValueError("it does not say what its terms are: add a first line that reads required, or banned")
    rules = read_table(name, rows) if rows else []
    if rules is None:
        raise ValueError("its header does not say what the columns hold; name them, as in: avoid,use")
    return rules


def _rows(source: str, delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO(source), delimiter=delimiter)
    try:
        return [(reader.line_num, cells) for cells in reader if any(map(str.strip, cells))]
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: {error}") from error


def _from_header(rows: list[Row]) -> list[Row]:
    """The rows less any title or export details. Below the first row, it takes two known columns to be a header."""
    for at, (_, cells) in enumerate(rows[:_DEEPEST_HEADER]):
        roles = _roles(cells)
        columns = len(roles) if at else sum(bool(cell.strip()) for cell in cells)
        if columns > 1 and roles.keys() & _MAIN_ROLES:
            return rows[at:]
    return []


def _is_heading(cell: str) -> bool:
    return len(cell.split()) <= 3 and bool(_roles([cell]))


def _roles(header: Sequence[str]) -> dict[str, int]:
    roles: dict[str, int] = {}
    for index, cell in enumerate(header):
        label = simplified(cell).replace("’", "'").replace("_", " ").strip("*` ")
        if role := next((role for role, words in _COLUMNS.items() if re.search(words, label, re.IGNORECASE)), None):
            roles.setdefault(role, index)
    if "term" in roles and ("use" in roles) != ("ban" in roles):  # it is whichever of the pair is missing
        roles["ban" if "use" in roles else "use"] = roles.pop("term")
    return roles


def read_table(name: str, rows: Sequence[Row]) -> list[Rule] | None:
    """None if the header is not that of a glossary."""
    roles = _roles(rows[0][1])
    if not roles.keys() & _MAIN_ROLES:
        return None
    cells = [(line, {role: row[at].strip() for role, at in roles.items() if at < len(row)}) for line, row in rows[1:]]
    rules = [rule for line, row in cells if (rule := _rule(name, line, row))]
    choices = sum(any(isinstance(check, Ban) and len(check.instead) > 1 for check in rule.checks) for rule in rules)
    if len(rules) >= _ENOUGH_ROWS and choices > _SHARE_OF_CHOICES * len(rules):
        return [replace(rule, advice=True) for rule in rules]
    return rules


def _rule(name: str, line: int, row: dict[str, str]) -> Rule | None:
    priority = int(row["priority"]) if re.fullmatch(r"-?\d{1,9}", row.get("priority", "")) else 0
    if row.get("rule"):
        checks, is_whole = grammar.read_rule(row["rule"])
        return Rule(row["rule"], name, line, checks, not is_whole, priority=priority)
    banned = row.get("ban", "")
    # An aside narrows the term, as in "impact (as a verb)", and a blank or a whole sentence makes it an example.
    if (
        _ASIDE.search(banned)
        or (banned and _TEMPLATE.search(banned.replace("\\", "").strip("*_")))
        or _is_sentence(banned)
    ):
        text = f"Avoid “{banned}”" + f", and prefer “{row.get('use')}”" * bool(row.get("use"))
        return Rule(text, name, line, needs_judge=True, priority=priority)
    checks = tuple(_checks(row))
    return Rule("; ".join(map(str, checks)), name, line, checks, priority=priority) if checks else None


def _is_sentence(cell: str) -> bool:
    return cell.endswith((".", "!", "?")) and len(cell.split()) > 3


def _checks(row: dict[str, str]) -> Iterator[Check]:
    wanted = row.get("use", "")
    instead = (*entries(_ASIDE.sub("", wanted)), *[""] * bool(_OMIT.search(wanted)))
    for term in entries(row.get("ban", "")):
        yield Ban(Term(term, cased=_is_initials(term)), instead)
    yield from (Use((Term(term),)) for term in entries(row.get("require", "")))
    # A glossary that only lists names settles their spelling, where the capitals cannot be those of a common word.
    for name in entries(row.get("term", "")):
        if re.search(r"[a-z][A-Z]", name):
            yield Ban(Term(name), (name,), exceptions=(Term(name.upper(), cased=True),))


def _is_initials(term: str) -> bool:
    """A ban on "IT" or "US" is none on "it" and "us"."""
    return term.isupper() and len(term) > 1


def entries(cell: str) -> list[str]:
    if not cell or cell.isalnum():
        return [cell] * bool(cell)
    parts = (part.strip('*_`"“”「」 \t') for part in re.split(r"[,;|，、；]| / ", cell))
    return [part for part in parts if part and part not in "-–—"]
