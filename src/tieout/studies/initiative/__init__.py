"""Cognitive delegation: what a model takes on unasked, and what its users make of that."""

from tieout.studies.initiative.analysis import analyse
from tieout.studies.initiative.task import Options, cases, estimate, perform
from tieout.studies.study import Study

STUDY = Study(
    "initiative",
    "What it takes on unasked",
    "Cognitive delegation, arXiv 2610.06328",
    Options,
    cases,
    estimate,
    perform,
    analyse,
    arms=("bare",),  # the policy governs an agent's calls, and there are none to stop in a reply or a finished log
    needs_model=False,
)
