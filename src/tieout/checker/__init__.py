"""Two sets of files in, a report out. No model and no I/O."""

from collections.abc import Mapping

from tieout import progress
from tieout.checker.examination import Examination, finish, investigate
from tieout.checker.limits import KINDS
from tieout.contract import Contract
from tieout.report import Report

__all__ = ["KINDS", "Examination", "compare", "examine"]

_MANY_LINES = 2500  # a table of fewer gains nothing from being checked in bulk


def compare(
    before: Mapping[str, bytes], after: Mapping[str, bytes], contract: Contract, *, details: bool = False
) -> Report:
    """Account for every change. Files that are the same on both sides serve only as sources for new content."""
    olds = [name for name, data in before.items() if after.get(name) != data]
    news = [name for name, data in after.items() if before.get(name) != data]
    with progress.stage("checking"):
        if len(olds) == len(news) == 1 and before[olds[0]].count(b"\n") >= _MANY_LINES:
            from tieout.checker import bulk  # late: most checks are small

            if report := bulk.compare(before, after, (olds[0], news[0]), contract, details):
                return report
        return examine(before, after, contract, details=details).report


def examine(
    before: Mapping[str, bytes], after: Mapping[str, bytes], contract: Contract, *, details: bool = False
) -> Examination:
    """As `compare`, keeping the workings: there is an item for every value, however large the files."""
    with progress.stage("checking"):
        return finish(investigate(before, after, contract), contract, details)
