"""Gettext catalogues and templates."""

import re
from collections import Counter
from collections.abc import Iterator

from tieout.document import Node, Problem, Role
from tieout.formats.records.spans import Span, follows, group, joined, lines, runs, whole, words
from tieout.formats.records.trees import every, record, root, value

_STRING = re.compile(r'"((?:\\.|[^"\\\n])*+)"')
_STRINGS = re.compile(rf"(?:\s*+{_STRING.pattern})++\s*+")
_KEYWORD = re.compile(r"\s*+(msgctxt|msgid_plural|msgid|msgstr(?:\[\d+\])?)(?![\w\[])")
_ESCAPES = {"n": "\n", "t": "\t", '"': '"', "\\": "\\"}
_PLACEHOLDER = re.compile(
    r"%%|%(?:\(\w+\)|\d+\$)?[-+#0]*\d*(?:\.\d+)?(?:hh?|ll?|z)?[sdiufgexXcpr]|\{\w*(?:[:!][^{}]*)?\}"
)


def read(text: str) -> Node:
    statements = runs(lines(whole(text)), lambda run, line: bool(run[0].match(_KEYWORD) and line.fullmatch(_STRINGS)))
    entries = runs(map(joined, statements), _same_entry)
    return root(text, (node for entry in entries for node in _entry(entry)), ordered=False)


def _keyword(statement: Span) -> str:
    match = statement.match(_KEYWORD)
    return match[1] if match else ""


def _same_entry(entry: list[Span], statement: Span) -> bool:
    keyword = _keyword(statement)
    if keyword.startswith(("msgstr", "msgid_plural")):
        return True
    opens = bool(keyword) or statement.text.startswith("#")
    return follows(entry, statement) and not (opens and _keyword(entry[-1]).startswith("msgstr"))


def _entry(statements: list[Span]) -> list[Node]:
    fields = [node for statement in statements for node in _statement(statement)]
    if not any(map(_keyword, statements)):
        return fields
    key = "|".join(filter(None, (value(fields, "msgctxt"), value(fields, "msgid"))))
    if not key and any(field.name == "msgid" for field in fields):
        source = statements[0].source
        fields = [_settings(Span(source, f.start, f.end), f) if f.name == "msgstr" else f for f in fields]
        return [record("preamble", fields, joined(statements), ordered=False)]
    return [record("entry", fields, joined(statements), key=key, ordered=False)]


def _statement(statement: Span) -> list[Node]:
    if match := statement.match(_KEYWORD):
        strings = statement.at(match.end())
        if strings.fullmatch(_STRINGS):
            return [strings.leaf(match[1], Role.PROSE if match[1].startswith("msgstr") else Role.DATA, _unquote)]
    text, rest = statement.text, statement.at(statement.start + 2)
    # One value each, since tools rewrap these lists freely.
    if text.startswith("#:") and not rest.blank:
        return [word.leaf("reference") for word in words(rest)]
    if text.startswith("#,") and not rest.blank:
        return [flag.leaf("flag") for flag in rest.split(",")]
    return [statement.comment() if text.lstrip().startswith("#") else statement.loose()]


def _unquote(strings: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[0]), "".join(_STRING.findall(strings)))


def _settings(span: Span, unsplit: Node) -> Node:
    """The first entry's translation is a list of `Name: value` lines."""
    strings = [group(match) for match in span.finditer(_STRING) if match[1]]
    fields = []
    for setting in map(joined, runs(strings, lambda run, _: not run[-1].text.endswith('\\n"'))):
        name, colon, content = _unquote(setting.text).partition(":")
        name, content = (name, content) if colon else ("", name)
        fields.append(Node("field", setting.start, setting.end, name, content.strip()))
    return record("settings", fields, span, name="msgstr", ordered=False) if fields else unsplit


def _placeholders(text: str) -> Counter[str]:
    # A translation may number its placeholders to reorder them.
    return Counter(re.sub(r"^%\d+\$", "%", found) for found in _PLACEHOLDER.findall(text) if found != "%%")


def validate(text: str, tree: Node) -> Iterator[Problem]:
    for entry in every(tree, "entry"):
        singular, plural = value(entry.children, "msgid"), value(entry.children, "msgid_plural")
        wanted = _placeholders(singular) | _placeholders(plural)
        translations = [field for field in entry.children if field.name.startswith("msgstr")]
        if not translations or all(field.name != "msgid" for field in entry.children):
            yield Problem(f'entry "{entry.key[:40]}" lacks its msgid or msgstr', entry.start)
        for field in translations:
            used = _placeholders(field.text)
            # A plural form may spell its number out.
            if field.text and (set(used) - set(wanted) if plural else set(used) != set(wanted) or _short(used, wanted)):
                yield Problem(f'{field.name} of "{singular[:40]}" has other placeholders than its msgid', field.start)


def _short(used: Counter[str], wanted: Counter[str]) -> bool:
    """Whether the two differ in how many arguments they take by position."""
    return any(used[mark] != count for mark, count in wanted.items() if mark == "{}" or re.match(r"%[^(]", mark))
