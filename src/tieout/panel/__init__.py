"""Put a document's claims to a panel of models, each of which votes alone and may abstain."""

from tieout.panel.hearing import Panel, stage
from tieout.panel.results import ClaimReport, Ruling, SetAside, Vote

__all__ = ["ClaimReport", "Panel", "Ruling", "SetAside", "Vote", "stage"]
