"""Documents in a new form: another format, a pivot, an export. Values are traced back to their sources."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["follow", "follow_overlay", "follow_settings", "summary_of"]

if TYPE_CHECKING:
    from tieout.checker.conversion.convert import follow, follow_overlay, follow_settings, summary_of
else:

    def __getattr__(name: str) -> object:
        """Imported on first use, as most edits convert nothing."""
        if name not in __all__:
            raise AttributeError(name)
        return getattr(import_module(f"{__name__}.convert"), name)
