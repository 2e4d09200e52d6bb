"""The self-correction illusion: whether a model rejects a wrong step more readily when it is someone else's."""

from tieout.studies.roles.analysis import analyse
from tieout.studies.roles.task import Options, cases, estimate, perform
from tieout.studies.study import Study

STUDY = Study(
    "roles",
    "Finding a wrong step",
    "The self-correction illusion, arXiv 2606.05976",
    Options,
    cases,
    estimate,
    perform,
    analyse,
)
