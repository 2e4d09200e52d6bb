"""An expression, as it was read."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from tieout.auditor.arithmetic.units import Unit

TIGHT_SLASH = "⁄"  # between two whole numbers with no space, where it may be a fraction's bar
BESIDE = "·"  # a product that may be one quantity, as 2π and 3 × 10^8 are


@dataclass(frozen=True, slots=True)
class Figure:
    value: Fraction  # as written, with any "million": 12 for 12%
    place: Fraction  # what its last digit counts. Zero for a mixed number, which is not rounded
    digits: str = ""  # the significant ones
    by_comma: Fraction | None = None  # its value if the comma is the decimal mark, where that differs
    written: str = ""  # empty where it was put together from parts
    currency: str = ""
    scale: int = 1
    scale_word: str = ""
    percent: bool = False
    label: tuple[str, ...] = ()  # the words after it
    unit: Unit | None = None
    per: Unit | None = None
    unclear: bool = False  # "3,5" may be two numbers


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    meaning: Tree | None  # what it stood for at that point


@dataclass(frozen=True, slots=True)
class Row:
    """Operands of one precedence, with an operator between each two."""

    operands: tuple[Tree, ...]
    operators: tuple[str, ...]

    @property
    def is_sum(self) -> bool:
        return self.operators[0] in "+-"


@dataclass(frozen=True, slots=True)
class Call:
    function: str  # ( - | ! √ % π or ^
    operands: tuple[Tree, ...] = ()


Tree = Figure | Name | Row | Call


def walk(tree: Tree) -> Iterator[Tree]:
    """The tree and all in it, from left to right, with what its names stand for."""
    stack = [tree]
    while stack:
        yield (node := stack.pop())
        if isinstance(node, Row | Call):
            stack += reversed(node.operands)
        elif isinstance(node, Name) and node.meaning:
            stack.append(node.meaning)


def figures(tree: Tree) -> list[Figure]:
    return [node for node in walk(tree) if isinstance(node, Figure)]


def names(tree: Tree) -> list[Name]:
    return [node for node in walk(tree) if isinstance(node, Name)]


def sums(tree: Tree) -> list[Row]:
    return [node for node in walk(tree) if isinstance(node, Row) and node.is_sum]


def operators(tree: Tree) -> list[str]:
    return [operator for node in walk(tree) if isinstance(node, Row) for operator in node.operators]


def lone(tree: Tree) -> Figure | None:
    """The figure, if the tree is only that, with its sign and brackets."""
    while isinstance(tree, Call) and tree.function in "(-":
        tree = tree.operands[0]
    return tree if isinstance(tree, Figure) else None


def terms(tree: Tree) -> tuple[Tree, ...]:
    return tree.operands if isinstance(tree, Row) and tree.is_sum else (tree,)
