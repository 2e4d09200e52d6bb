"""Account for every record and value after a language model edits a document."""

from tieout.api.checking import check
from tieout.errors import TieoutError
from tieout.report import Change, Finding, Location, Pattern, Report, Score, Tally, Unverified

# A literal, because importing importlib.metadata takes longer than a small check does.
__version__ = "0.1.0"

__all__ = [
    "Change",
    "Finding",
    "Location",
    "Pattern",
    "Report",
    "Score",
    "Tally",
    "TieoutError",
    "Unverified",
    "__version__",
    "check",
]
