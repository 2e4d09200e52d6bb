"""Vale's rule files: substitution and existence. Its other kinds are listed as not checked."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import yaml

from tieout.rulebook.checks import Ban, Rule, Term, Where
from tieout.rulebook.terms import compiled

_SCOPES: dict[str, Where] = {"text": "prose", "heading": "headings", "raw": "all", "code": "code"}
_SCOPES |= {"sentence": "prose", "paragraph": "prose", "summary": "prose"}
_FAST_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_SAFE_NESTING = 2000  # the fast loader recurses in C, where too deep a file would end the process
_SYNTAX = re.compile(r"[\\.^$*+?()\[\]{}]|^\s|\s$|\s\||\|\s")


def read(name: str, source: str) -> list[Rule]:
    try:
        # As plain strings: YAML would turn the words "no" and "on" into booleans.
        shallow = sum(map(source.count, ("[", "{", "- ", "? "))) < _SAFE_NESTING
        root, settings = yaml.compose(source, _FAST_LOADER if shallow else yaml.BaseLoader), {}
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(f"it is not valid YAML: {' '.join(str(error).split())}") from error
    if isinstance(root, yaml.MappingNode):
        settings = {key.value: value for key, value in root.value if isinstance(key, yaml.ScalarNode)}
    if "extends" not in settings:
        raise ValueError("it is not a Vale rule, as it has no `extends`")
    return list(_Style(name, settings).rules())


def _scalars(node: Any) -> list[yaml.ScalarNode]:
    nodes = node.value if isinstance(node, yaml.SequenceNode) else [] if node is None else [node]
    if odd := next((each for each in nodes if not isinstance(each, yaml.ScalarNode)), None):
        raise ValueError(f"line {odd.start_mark.line + 1}: expected text")
    return [each for each in nodes if each.value]


class _Style:
    def __init__(self, name: str, settings: dict[str, Any]) -> None:
        self._name, self._settings = name, settings
        self._scope, self._message = self._text("scope") or "text", self._text("message")
        self._advice = self._text("level") == "suggestion"
        self._cased, self._whole_words = not self._is_on("ignorecase"), not self._is_on("nonword")
        exceptions = _scalars(settings.get("exceptions"))
        self._exceptions = tuple(Term(node.value, True, self._cased, whole_words=False) for node in exceptions)

    def _text(self, key: str) -> str:
        return " & ".join(node.value for node in _scalars(self._settings.get(key)))

    def _is_on(self, key: str) -> bool:
        return self._text(key).lower() in ("true", "yes")

    def rules(self) -> Iterator[Rule]:
        kind = self._text("extends")
        if kind not in ("substitution", "existence") or self._scope not in _SCOPES or "pos" in self._settings:
            yield Rule(f"Vale's {kind} rule for {self._scope}: {self._message}", self._name, advice=self._advice)
        elif kind == "substitution":
            yield from self._substitutions()
        else:
            yield from self._existences()

    def _substitutions(self) -> Iterator[Rule]:
        swap: Any = self._settings.get("swap")
        tables = swap.value if isinstance(swap, yaml.SequenceNode) else [swap]
        if not all(isinstance(table, yaml.MappingNode) for table in tables):
            raise ValueError("a substitution needs `swap`, a map from each pattern to its replacement")
        for key, value in (pair for table in tables for pair in table.value):
            wanted = "|".join(node.value for node in _scalars(value))
            for node in _scalars(key):
                if self._message.strip() == "%s":  # then each value is a whole message
                    yield self._rule(node, node.value, (), wanted)
                else:
                    options = tuple(option.replace(r"\|", "|") for option in re.split(r"(?<!\\)\|", wanted))
                    yield self._rule(node, node.value, options, "")

    def _existences(self) -> Iterator[Rule]:
        raw, tokens = (_scalars(self._settings.get(key)) for key in ("raw", "tokens"))
        joined = "".join(node.value for node in raw)
        if raw and not tokens:
            self._whole_words = False
            yield self._rule(raw[0], joined, (), self._message)
        for node in tokens:
            token = f"(?:{node.value})" if raw else node.value
            if raw and self._whole_words:
                token = rf"\b{token}\b"
            source = token + joined if self._is_on("append") else joined + token
            yield self._rule(node, source, (), self._message, whole_words=not raw)

    def _rule(
        self, node: yaml.ScalarNode, source: str, instead: tuple[str, ...], note: str, *, whole_words: bool = True
    ) -> Rule:
        term = Term(source, True, self._cased, self._whole_words and whole_words, _SCOPES[self._scope])
        line = node.start_mark.line + 1
        if not _SYNTAX.search(source):
            terms = [Term(text, False, term.cased, term.whole_words, term.where) for text in source.split("|") if text]
        else:
            terms = [term]
        try:
            for each in (*self._exceptions, *(term for term in terms if term.is_pattern)):
                compiled(each)
        except ValueError as error:
            raise ValueError(f"line {line}: cannot use the pattern {each}: {error}") from error
        bans = tuple(Ban(term, instead, self._exceptions, note) for term in terms)
        return Rule(note or "; ".join(map(str, bans)), self._name, line, bans, advice=self._advice)
