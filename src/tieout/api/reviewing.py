"""`tieout.review()`."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING

from tieout.api.checking import check_pair, contract_of
from tieout.api.history import accept
from tieout.api.paths import PathName
from tieout.api.repairing import Repair
from tieout.contract import Contract
from tieout.errors import TieoutError
from tieout.history.sides import load_with_accepted
from tieout.report import Report
from tieout.sources import Pair

if TYPE_CHECKING:
    from tieout.reviewer import Outcome, View


def review(
    before: PathName | None = None,
    after: PathName | None = None,
    *,
    asked: str = "",
    allow: Iterable[str] = (),
    keep: Iterable[str] = (),
    exact: bool = False,
    dates: str = "",
    decimal: str = "",
    step: int | None = None,
    port: int = 0,
    ready: Callable[[str], object] | None = None,
) -> Report:
    """Serve the check of `before` against `after` on 127.0.0.1, for a person to accept or mend each finding.

    With `step`, a step of the history at or above `before`, review that step against its own request.

    `ready` is given the page's link, which works once; by default it is opened in a browser. Port 0 is any free one.
    Each mend changes `after`, as one step of its history. Returns when the person finishes, with the report as it
    then stands. Raises TieoutError if the review cannot start.
    """
    contract = contract_of(asked, allow, keep, exact, dates, decimal)
    ready = ready or open_in_browser
    if step is not None:
        from tieout.api.turns import StepReview

        if after is not None or contract != Contract():
            raise TieoutError("step takes one path at most, and no request or limits: it is held to its own")
        return StepReview(step, "." if before is None else before).serve(port, ready)
    if before is None or after is None:
        raise TieoutError("give before and after, or step")
    return Review(before, after, contract).serve(port, ready)


def open_in_browser(link: str) -> None:
    import threading
    import webbrowser

    # Some browsers do not return until they have the page, which is not served before this does.
    threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()


class Review:
    """Two paths, read again at each look, since a person may also edit them by hand."""

    def __init__(self, before: PathName, after: PathName, contract: Contract) -> None:
        for path in (before, after):
            if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
                raise TieoutError(f"cannot review {os.fspath(path)}: it is not a file or a folder")
        self._paths, self._contract = (before, after), contract
        self.pair: Pair = load_with_accepted(before, after)[0]
        self._report = check_pair(self.pair, contract, details=True)

    def serve(self, port: int, ready: Callable[[str], object]) -> Report:
        from tieout.reviewer import serve  # late, like all below, so that `import tieout` stays quick

        return serve(self, port, ready)

    def look(self) -> View:
        from tieout.render import Origin
        from tieout.render.page import Version
        from tieout.reviewer import View

        pair, accepted = load_with_accepted(*self._paths)
        if pair != self.pair:
            self.pair, self._report = pair, check_pair(pair, self._contract, details=True)
        before, after = (Version(Origin(side.label, side.prefix), side.files) for side in pair)
        return View(self._report.accepting(accepted), before, after, self._contract.asked)

    def accept(self, identifier: str) -> None:
        accept([identifier], self._paths[1])

    def reopen(self, identifier: str) -> None:
        accept([identifier], self._paths[1], forget=True)

    def mend(self, identifiers: Collection[str] | None) -> Outcome:
        from tieout.reviewer import Outcome

        job = Repair(*self._paths, self._contract)
        if job.pair != self.pair:
            raise TieoutError("the files changed a moment ago; look at them again")
        mending = job.plan(identifiers)
        job.write_in_place(mending)
        return Outcome(len(mending.mends), {left.finding.id: left.reason for left in mending.unmended})
