"""Undo the damage that a check finds, and keep the edit. No model and no I/O."""

from tieout.mender.results import Hunk, Mend, Mending, Unmended
from tieout.mender.search import mend

__all__ = ["Hunk", "Mend", "Mending", "Unmended", "mend"]
