"""IFScale: how many rules a model keeps at once."""

from tieout.studies.density.analysis import analyse
from tieout.studies.density.task import Options, cases, estimate, perform
from tieout.studies.study import Study

STUDY = Study("density", "Many rules at once", "IFScale, arXiv 2507.11538", Options, cases, estimate, perform, analyse)
