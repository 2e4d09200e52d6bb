"""What stands around every page's body: its style, its script, and a policy under which nothing else loads."""

from __future__ import annotations

import base64
import hashlib
from functools import cache
from importlib import resources

from tieout.render.page.markup import Content, Html, plain, tag


@cache
def asset(package: str, name: str) -> Html:
    return Html(resources.files(package).joinpath(name).read_text(encoding="utf-8"))


def policy(style: Html, script: Html | None = None, *, has_forms: bool = False) -> str:
    """The page's own style and script may run, and nothing may be loaded."""
    allowed = "".join(
        f"{kind}-src 'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'; "
        for kind, text in (("style", style), ("script", script))
        if text
    )
    return f"default-src 'none'; {allowed}base-uri 'none'; form-action '{'self' if has_forms else 'none'}'"


def page(title: str, body: Content, style: Html, script: Html | None = None, *, has_forms: bool = False) -> str:
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy(style, script, has_forms=has_forms)),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", plain(title)),
        tag("style", style),
    )
    whole = tag("html", head, tag("body", body, tag("script", script) if script else None), lang="en")
    return f"<!doctype html>\n{whole}\n"
