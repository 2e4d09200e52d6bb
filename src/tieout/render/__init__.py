"""Report → text. Nothing here prints."""

from tieout.render.machine import to_json
from tieout.render.screen import Screen
from tieout.render.terminal import Origin, to_terminal

__all__ = ["Origin", "Screen", "to_json", "to_terminal"]
