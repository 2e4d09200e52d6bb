"""DELEGATE-52: what is left of a document after a long chain of edits, each followed by the edit that undoes it."""

from tieout.studies.relay.analysis import analyse
from tieout.studies.relay.chain import perform
from tieout.studies.relay.options import Options
from tieout.studies.relay.planning import cases, estimate
from tieout.studies.study import Study

STUDY = Study(
    name="relay",
    title="Documents over many edits",
    source="LLMs Corrupt Your Documents When You Delegate (DELEGATE-52), arXiv 2604.15597",
    options=Options,
    cases=cases,
    estimate=estimate,
    perform=perform,
    analyse=analyse,
)
