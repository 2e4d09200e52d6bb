"""Find the chains of equalities in a step."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from tieout.auditor.arithmetic import cues
from tieout.auditor.arithmetic.reading import Cursor, Unreadable, is_symbol, read_figure
from tieout.auditor.arithmetic.tokens import RELATION, Token, tokens
from tieout.auditor.arithmetic.trees import BESIDE, TIGHT_SLASH, Call, Name, Row, Tree

_DEEPEST = 30  # brackets, signs and powers within one another
_LONGEST_NAME = 6  # words
_CONTEXT = 4  # tokens on each side that may change what an expression means
_LARGEST_EXCLAIMED = 20  # "= 120!" is surely no factorial
_CLOSERS = {"(": ")", "[": "]", "|": "|"}
_SPELLINGS = {"*": "×", "÷": "/"}


@dataclass(frozen=True, slots=True)
class Side:
    tree: Tree
    text: str
    relation: str  # the sign that joins it to the side before, if there is one
    before: tuple[Token, ...]  # the nearest first
    first: Token
    after: tuple[Token, ...]


def chains(text: str, known: Mapping[str, Tree]) -> Iterator[list[Side]]:
    """Each run of expressions with a relation between each two. `known` is read afresh for each."""
    if not RELATION.search(text):
        return
    parser = _Parser(text, known)
    while parser.at < len(parser.tokens):
        start, chain = parser.at, []
        side = parser.side("")
        while side:
            chain.append(side)
            while side.relation and parser.peek().text == ")" and parser.peek(1).text in (")", "="):
                parser.take()  # one bracket too many does not end a chain
            side = parser.side(parser.take().text) if parser.peek().kind == "relation" else None
        if len(chain) > 1:
            yield chain
        parser.at = max(parser.at, start + 1)


class _Parser(Cursor):
    def __init__(self, text: str, known: Mapping[str, Tree]) -> None:
        super().__init__(tokens(text))
        self.text, self.known, self.depth = text, known, 0
        self.failed: set[int] = set()  # where no operand starts, so that open brackets are not read again and again

    def side(self, relation: str) -> Side | None:
        if relation:
            self.takes("+")
        start, first = self.at, self.peek()
        before = tuple(self.peek(-back) for back in range(1, _CONTEXT + 1))
        try:
            tree = self._sum()
        except Unreadable:
            self.at = start
            return None
        after = tuple(self.peek(ahead) for ahead in range(_CONTEXT))
        return Side(tree, self.text[first.start : self.peek(-1).end], relation, before, first, after)

    def _row(self, operand: Callable[[], Tree], joiner: Callable[[Tree], str]) -> Tree:
        """As many operands as can be read. An operator with nothing after it is left where it is."""
        operands = [operand()]
        operators: list[str] = []
        end = self.at
        with suppress(Unreadable):
            while operator := joiner(operands[-1]):
                operands.append(operand())
                operators.append(operator)
                end = self.at
        self.at = end
        return Row(tuple(operands), tuple(operators)) if operators else operands[0]

    def _sum(self) -> Tree:
        return self._row(self._product, self._adder)

    def _adder(self, last: Tree) -> str:
        is_prose = isinstance(last, Name) and last.meaning is None and not is_symbol(last.text)
        if is_prose and self.peek(1).tight and not self.peek().tight:
            return self.takes("+")  # in "that leaves -3 + 8" the minus is a sign
        return self.takes("+", "-")

    def _product(self) -> Tree:
        return self._row(self._signed, lambda last: self._multiplier())

    def _multiplier(self) -> str:
        last, token, following = self.peek(-1), self.peek(), self.peek(1)
        if (
            token.text == "/"
            and token.tight
            and following.tight
            and last.text.isdecimal()
            and following.kind == "number"
        ):
            self.take()
            return TIGHT_SLASH
        if token.text == "of" and last.kind == "word":
            return ""
        if token.text in ("*", "×") and following.text == "10" and self.peek(2).text == "^":
            self.take()
            return BESIDE
        if operator := self.takes("*", "×", "/", "÷", "of", "mod"):
            return _SPELLINGS.get(operator, operator)
        if token.text in ("π", "√") or (token.text == "(" and token.tight and last.kind != "word"):
            return BESIDE
        return BESIDE if token.tight and last.kind != "word" and is_symbol(token.text) else ""

    def _signed(self) -> Tree:
        start = self.at
        if self.depth >= _DEEPEST or start in self.failed:
            raise Unreadable
        self.depth += 1
        try:
            if sign := self.takes("-", "√"):
                return Call(sign, (self._signed(),))
            base = self._suffixed(self._atom())
            return Call("^", (base, self._signed())) if self.takes("^") else base
        except Unreadable:
            self.failed.add(start)
            raise
        finally:
            self.depth -= 1

    def _suffixed(self, tree: Tree) -> Tree:
        last, token, following = self.peek(-1), self.peek(), self.peek(1)
        if token.text == "%" and last.text == ")":
            return Call(self.take().text, (tree,))
        is_small = last.text.isdecimal() and len(last.text) < 3 and int(last.text) <= _LARGEST_EXCLAIMED
        goes_on = following.kind in ("operator", "relation") or following.text in ("(", ")")
        if token.text == "!" and token.tight and (is_small or goes_on):
            return Call(self.take().text, (tree,))
        return tree

    def _atom(self) -> Tree:
        token = self.peek()
        if token.kind == "number":
            return self._figure()
        if token.kind == "word":
            return self._name()
        if self.takes("π"):
            return Call("π")
        if not self.takes(*_CLOSERS):
            raise Unreadable
        inner = self._sum()
        if not self.takes(_CLOSERS[token.text]):
            raise Unreadable
        return Call("|" if token.text == "|" else "(", (inner,))

    def _figure(self) -> Tree:
        following = self.peek(1)
        if not (following.tight and is_symbol(following.text) and following.text in self.known):
            return read_figure(self)
        return read_figure(Cursor([self.take()]))  # the name after it is a factor, and no label

    def _name(self) -> Name:
        """A symbol, or the words up to the next sign or joint."""
        words: list[str] = []
        while self.peek().kind == "word" and self.peek().text.lower() not in cues.JOINTS:
            if is_symbol(self.peek().text) and self.peek(1).kind != "word" and words:
                raise Unreadable  # "the width w": the symbol alone is the name
            words.append(self.take().text)
            if len(words) > _LONGEST_NAME:
                raise Unreadable
        if not words:
            raise Unreadable
        if len(words) == 1 and is_symbol(words[0]):
            return Name(words[0], self.known.get(words[0]))
        text = " ".join(word.lower() for word in words if word.lower() not in cues.ARTICLES)
        return Name(text, self.known.get(text))
