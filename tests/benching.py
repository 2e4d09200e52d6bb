"""Run a study on scripted models, without Inspect, which takes seconds to import."""

import asyncio
import json

from tieout.studies.options import filled
from tieout.studies.study import Case, Row
from tieout.studies.trial import Shared, Trial


class Run:
    """`Run(STUDY, Scripted(...), arm="bare", helpers={"judge": Scripted(...)}, sizes=(10,))`.

    It runs each model on each case, in turn, in both arms unless one is given. With no model, it runs once with none.
    An outage raises Outage. It has `options`, `cases`, `rows`, `scores`, `edits` and `analysis`.
    """

    def __init__(self, study, *models, arm=None, samples=None, helpers=None, **options):
        helpers = helpers or {}
        self.options = filled(study.options, {**{key: model.name for key, model in helpers.items()}, **options})
        self.cases = [Case(case.id, _as_logged(case.data)) for case in study.cases(self.options)[:samples]]
        assert len({case.id for case in self.cases}) == len(self.cases), "the cases' ids must be unique"
        self.rows, self.scores, self.edits = [], [], []
        asyncio.run(self._perform(study, models or [None], [arm] if arm else study.arms, helpers))
        self.analysis = study.analyse(self.rows, self.options)

    async def _perform(self, study, models, arms, helpers):
        shared = Shared()
        for model, arm, case in ((m, a, c) for m in models for a in arms for c in self.cases):
            assert all(load.calls >= 0 for load in study.estimate(case, arm, self.options))
            trial = Trial(arm, model, helpers, shared)
            outcome = await trial.perform(study, case, self.options)
            usage, seconds = trial.spent()
            self.rows.append(Row(model.name if model else "", arm, case.id, _as_logged(outcome.data), seconds, usage))
            self.scores.append(outcome.score)
            self.edits += trial.edits


def _as_logged(data):
    return json.loads(json.dumps(data, allow_nan=False))
