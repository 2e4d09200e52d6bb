"""Two sets of files in, a report out. No model and no I/O."""

from collections.abc import Mapping

from tieout import progress
from tieout.checker.examination import Examination, finish, investigate
from tieout.checker.limits import KINDS
from tieout.contract import Contract
from tieout.report import Report

__all__ = ["KINDS", "Examination", "compare", "examine"]


def compare(
    before: Mapping[str, bytes], after: Mapping[str, bytes], contract: Contract, *, details: bool = False
) -> Report:
    """Account for every change. Files that are the same on both sides serve only as sources for new content."""
    return examine(before, after, contract, details=details).report


def examine(
    before: Mapping[str, bytes], after: Mapping[str, bytes], contract: Contract, *, details: bool = False
) -> Examination:
    """As `compare`, keeping the workings: there is an item for every value, however large the files."""
    with progress.stage("checking"):
        return finish(investigate(before, after, contract), contract, details)
