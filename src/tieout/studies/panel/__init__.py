"""Lenz: how far models disagree on the same claims. The panel is every model that has run, and each votes alone."""

from tieout.studies.panel.analysis import analyse
from tieout.studies.panel.task import Options, cases, estimate, perform
from tieout.studies.study import Study

STUDY = Study(
    "panel",
    "Checking facts",
    "Lenz, version 1.0, doi 10.5281/zenodo.20344847",
    Options,
    cases,
    estimate,
    perform,
    analyse,
)
