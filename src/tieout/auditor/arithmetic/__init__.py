"""Recompute the arithmetic in a text, exactly and with no model.

A calculation is called wrong only if no fair reading makes it right, and nothing around it casts doubt on the reading.
"""

from tieout.auditor.arithmetic.recompute import Outcome, recompute

__all__ = ["Outcome", "recompute"]
