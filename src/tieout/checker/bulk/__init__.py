"""Check a large table without making a node of every cell.

Columns are compared as a whole, which shows the rows that follow the edit's main behaviour. The full check then sees
only an excerpt: the other rows, and witnesses for these. Its report stands only if `proof` can show that what it says
holds for every row that it did not see. If not, the whole table takes the long way.
"""

from collections.abc import Mapping

from tieout import progress
from tieout.checker.bulk.excerpt import Excerpt
from tieout.checker.bulk.proof import Proof, Unproven
from tieout.checker.bulk.table import Table, cut
from tieout.checker.examination import Examination, finish, investigate
from tieout.checker.request import Request
from tieout.contract import Contract
from tieout.report import Report


def compare(
    before: Mapping[str, bytes], after: Mapping[str, bytes], names: tuple[str, str], contract: Contract, details: bool
) -> Report | None:
    """`names` are those of the one file that changed. None where the full check is needed."""
    with progress.stage("comparing columns"):
        old = cut(names[0], before[names[0]])
        new = cut(names[1], after[names[1]], old) if old else None
        if not old or not new or not _saved_alike(old, new):
            return None
        excerpt = Excerpt(old, new, Request(contract.asked))
        try:
            return _through(excerpt, before, after, contract, details).report if excerpt.choose() else None
        except Unproven:
            return None


def _saved_alike(old: Table, new: Table) -> bool:
    """A finding about a new encoding, or line ends that became mixed, may have to quote any row."""
    mixed = len(old.decoded.line_ends) == 1 < len(new.decoded.line_ends)
    return old.width == new.width and old.decoded.encoding == new.decoded.encoding and not mixed


def _through(
    excerpt: Excerpt, before: Mapping[str, bytes], after: Mapping[str, bytes], contract: Contract, details: bool
) -> Examination:
    # The first look shows what the rows were sorted by, and so which of the others are out of order.
    for first in (True, False):
        shorter = (
            {**files, table.name: table.with_only(excerpt.rows(side))}
            for side, (files, table) in enumerate(zip((before, after), excerpt.tables, strict=True))
        )
        work = investigate(next(shorter), next(shorter), contract)
        proof = Proof(excerpt, work.olds, work.news, work.account)
        if not first or not proof.take_strays():
            break
    proof.hold(contract, details)
    examination = finish(work, contract, details)
    proof.hold_findings(examination.flags)
    return examination
