"""Hold text to a rule book of any length: exactly where a rule can be compiled, and by a model where it cannot."""

from tieout.rulebook.books import read_book
from tieout.rulebook.checking import RuleReport, check, stage
from tieout.rulebook.checks import Rule
from tieout.rulebook.grammar import brief_rules

__all__ = ["Rule", "RuleReport", "brief_rules", "check", "read_book", "stage"]
