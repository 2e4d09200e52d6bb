"""Report → text. Nothing here prints.

The other formats are imported by name, so that a terminal report loads none of them: `page`, `markdown`, `sarif` and
`redline`.
"""

from tieout.render.machine import to_json
from tieout.render.screen import Screen
from tieout.render.terminal import to_terminal
from tieout.render.wording import Origin

__all__ = ["Origin", "Screen", "to_json", "to_terminal"]
