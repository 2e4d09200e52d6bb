"""Serve a report on this computer, with a choice for each finding."""

from tieout.reviewer.server import serve
from tieout.reviewer.sitting import Outcome, Subject, View

__all__ = ["Outcome", "Subject", "View", "serve"]
