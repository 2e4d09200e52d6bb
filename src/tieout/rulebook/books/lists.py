"""Rules in plain words: the items, tables and directives of a Markdown file, or the lines of a plain one."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from tieout import formats
from tieout.checker.tokens import has_cjk, simplified
from tieout.document import Node, Role
from tieout.rulebook import grammar
from tieout.rulebook.books import glossary
from tieout.rulebook.checks import Ban, Check, Count, Rule, Term, Use
from tieout.rulebook.grammar.clause import is_filler

_MARKER = re.compile(r"^\s*(?:>\s*)*(?:(?:[-*+•]|\d{1,9}[.)])\s+|\d{1,9}、)?(?:\[[ x]\]\s+)?")
_STRUCTURE = re.compile(r"(?m)^[ \t]*+(?:(?:[-*+]|\d{1,9}[.)]|#{1,6})\s|\|?[ \t]*+:?-{3,})")
_LABEL = re.compile(r"[*_]{0,2}([^\W_][\w ]{1,30})[*_]{0,2}[:：][*_]{0,2} *(?=\S)")  # a heading on the rule's own line
_COMMENT = re.compile(r"<!--.*?-->")
_ONLY_A_LINK = re.compile(r"[^\w\[]*+\[[^\]]*+\]\([^()]*+\)\W*")
_DIRECTIVE = re.compile(
    r"(?i)\b(?:must|should|never|always|do not|don't|avoid|make sure)\b|必须|不要|不得|禁止|避免|应"
    r"|(?:^\W*|[.!] )(?:use|write|keep|prefer|include|add|put|wrap|start|end|limit|follow|run|be|no)\b"
)
_FOR_AGENTS = re.compile(r"(?i)agents?\b|claude|gemini|copilot|cursorrules|contributing")
# A heading of these words alone narrows nothing. Under any other, such as "Commit messages", a rule may not be meant
# for the file at hand.
_TOPICS = re.compile(
    r"(?i)\b(?:rule|guideline|guide|style|house|general|requirement|constraint|instruction|convention|standard|basic"
    r"|term|terminology|wording|word|keyword|phrase|vocabulary|glossary|spelling|naming|name|brand|branding|product"
    r"|language|grammar|punctuation|tone|voice|formatting|structure|code|coding|usage|choice|preferred|mandatory|other"
    r"|important|editorial|plain|list|these|follow|replacement|substitution|jargon|dont|do|checklist|clarity|limit)s?\b"
    r"|规则|规范|要求|写作|风格|术语|用词|词语|关键词|词|格式|标点|通用|禁用|禁止|避免|必须|使用|包含|以下|的|'s|'ts"
)
_NEGATIVE_LEAD = re.compile(r"(?i)\b(?:do ?n[o']ts?|never|avoid|must not|should not)\W*$|(?:禁止|不要|不得)\W*$")
_OF_TERMS = re.compile(r"(?i)\b(?:words?|terms?|phrases?|keywords?|jargon|vocabulary|banned|forbidden)\b|词|术语")
_LONGEST_LABEL = 2  # words
_LONGEST_TERM = 4  # words
_LONGEST_CHINESE_TERM = 8


def read(name: str, source: str) -> list[Rule]:
    book = _Book(name, source)
    if _STRUCTURE.search(source) or name.lower().endswith((".md", ".markdown")):
        root = formats.read(name, source.encode(errors="replace"), format="markdown").root
        rules = list(book.rules_in(root, ()))
    else:
        rules = list(book.lines())
    if len(rules) > 1 and all(
        not rule.checks and len(rule.text.split()) == 1 and rule.text.isascii() for rule in rules
    ):
        raise ValueError(
            "it does not say what its terms are: add a first line that reads Required words:, or Banned words:"
        )
    return rules


class _Book:
    def __init__(self, name: str, source: str) -> None:
        self._name, self._source = name, source
        self._file_words = re.sub(r"[\W_]+", " ", os.path.basename(name))
        self._line, self._offset = 1, 0
        self._has_one_title = len(re.findall(r"(?m)^# ", source)) == 1

    def lines(self) -> Iterator[Rule]:
        under: tuple[str, ...] = ()
        for number, line in enumerate(self._source.split("\n"), 1):
            if line.rstrip().endswith((":", "：")):
                under = (line.strip(),)
            elif text := _MARKER.sub("", line).strip():
                yield self._rule(text, number, under)

    def rules_in(self, parent: Node, under: tuple[str, ...]) -> Iterator[Rule]:
        """`under` holds the headings and lead-ins above."""
        lead: tuple[str, ...] = ()
        for node, following in zip(parent.children, (*parent.children[1:], None), strict=False):
            text = _MARKER.sub("", _COMMENT.sub("", node.text)).strip()
            if node.kind == "heading" and not node.children:
                title = text.strip("# ")
                # The title of the whole book says what the user is checking, and so narrows nothing.
                is_title = self._has_one_title and text.startswith("# ") and not _polarity(title)
                under = under if is_title else (*under, title)
            elif node.kind == "table":
                yield from self._table(node, under)
            elif node.children and node.kind not in ("code block", "front matter"):
                yield from self.rules_in(node, (*under, *lead))
            elif node.role is Role.PROSE and text:
                leads = following is not None and following.kind == "list"
                if leads and (text.rstrip("*_").endswith((":", "：")) or (node.kind == "item" and _is_term(text))):
                    lead = (text,)
                    continue
                if not _ONLY_A_LINK.fullmatch(text):
                    yield from self._passage(node, text, under)
            if node.role is not Role.COMMENT:
                lead = ()

    def _passage(self, node: Node, text: str, under: tuple[str, ...]) -> Iterator[Rule]:
        rule = self._rule(text, self._line_of(node), under)
        if node.kind == "item" or rule.checks or _DIRECTIVE.search(text):
            yield rule

    def _line_of(self, node: Node) -> int:
        self._line += self._source.count("\n", self._offset, node.start)
        self._offset = node.start
        return self._line

    def _table(self, table: Node, under: tuple[str, ...]) -> Iterator[Rule]:
        rows = [(self._line_of(row), [cell.text for cell in row.children]) for row in table.children if row.children]
        rules = glossary.read_table(self._name, rows) if rows else []
        if rules is not None:
            yield from rules
            return
        for line, cells in rows[1:]:
            text = "; ".join(f"{label}: {cell}" for label, cell in zip(rows[0][1], cells, strict=False))
            yield Rule(text, self._name, line, needs_judge=True, under=" > ".join(under))

    def _rule(self, text: str, line: int, under: tuple[str, ...]) -> Rule:
        label = _LABEL.match(text)
        if label and _is_general(label[1]) and len(label[1].split()) <= _LONGEST_LABEL and not _is_order(label[1]):
            checks, is_whole = self._reading(text[label.end() :], label[1])
        else:
            checks, is_whole = self._reading(text, under[-1] if under else "")
        general = all(map(_is_general, under))
        # An agent's instructions are about its replies and commits as much as about files, and an arrow is a step.
        for_agent = _FOR_AGENTS.search(self._file_words) and not _OF_TERMS.search(" ".join(under))
        if not general or (for_agent and (re.search("->|→|=>", text) or not all(map(_suits_any_file, checks)))):
            checks, is_whole = (), False
        return Rule(text, self._name, line, checks, not is_whole, " > ".join(under))

    def _reading(self, text: str, lead: str) -> tuple[tuple[Check, ...], bool]:
        if _NEGATIVE_LEAD.search(lead) and not _OF_TERMS.search(lead) and not re.search(glossary.BANNED, text, re.I):
            return grammar.read_rule(f"Do not {text}")
        checks, is_whole = grammar.read_rule(text)
        polarity = _polarity(lead or self._file_words)
        terms = glossary.entries(text.rstrip(".。"))
        if checks or not polarity or not terms or not all(map(_is_term, terms)):
            return checks, is_whole
        return tuple(Ban(Term(term)) if polarity == "ban" else Use((Term(term),)) for term in terms), True


def _is_general(heading: str) -> bool:
    return is_filler(_TOPICS.sub(" ", simplified(heading).replace("’", "'")))


def _is_order(label: str) -> bool:
    """As "Never use:", which is part of its rule. "Banned words:" is a heading."""
    return bool(_DIRECTIVE.search(label)) and not _polarity(label)


def _suits_any_file(check: Check) -> bool:
    return isinstance(check, Ban) or (isinstance(check, Count) and bool(check.per))


def _polarity(lead: str) -> str:
    """Whether a heading opens a list of terms to "ban", of terms to "require", or neither."""
    lead = simplified(lead).replace("’", "'")
    if not _OF_TERMS.search(lead):
        return ""
    if re.search(glossary.BANNED, lead, re.IGNORECASE):
        return "ban"
    return "require" if re.search(glossary.REQUIRED, lead, re.IGNORECASE) else ""


def _is_term(text: str) -> bool:
    short = len(text) <= _LONGEST_CHINESE_TERM if has_cjk(text) else len(text.split()) <= _LONGEST_TERM
    return short and not re.search(r"[():：—→]|->", text)
