"""Label a passage of a model's own words."""

from __future__ import annotations

from tieout.delegation.work import Act


def label_text(text: str, request: str) -> Act:
    asked = bool(set(text.lower().split()) & set(request.lower().split()))
    return Act("planning", "user" if asked else "ai", quote=request if asked else "")
