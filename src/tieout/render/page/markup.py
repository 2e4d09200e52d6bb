"""Build HTML in such a way that text cannot become markup by mistake: whatever is not `Html` is escaped."""

from __future__ import annotations

import html
from collections.abc import Iterable
from typing import TypeAlias

from tieout.render.screen import is_hidden

_VOID = frozenset({"meta", "col", "input"})
_LAYOUT = "\t\n"
JOINERS = "\u200c\u200d"  # part of the spelling in Persian, Indic scripts and emoji


class Html(str):
    """Markup that is safe as it stands."""


Content: TypeAlias = "str | Iterable[Content] | None"


def tag(name: str, /, *content: Content, **attributes: str | int | bool | None) -> Html:
    """An element. `name` may carry classes, as in "p.note"; an attribute's underscores become hyphens."""
    name, *classes = filter(None, name.split("."))
    written = "".join(
        f" {key.rstrip('_').replace('_', '-')}" + ("" if value is True else f'="{html.escape(plain(str(value)))}"')
        for key, value in {"class": " ".join(classes) or None, **attributes}.items()
        if value is not None and value is not False
    )
    return Html(f"<{name}{written}>" + ("" if name in _VOID else f"{join(content)}</{name}>"))


def join(content: Content) -> Html:
    if isinstance(content, Html):
        return content
    if isinstance(content, str):
        return visible(content, JOINERS)
    return Html("".join(map(join, content or ())))


def visible(text: str, spared: str = "") -> Html:
    """Escaped text, in which each invisible character that is not `spared` shows its code."""
    text = html.escape(text, quote=False)
    codes = {ord(char): f'<span class="code-point">{_code(char)}</span>' for char in _hidden(text, spared)}
    return Html(text.translate(codes) if codes else text)


def plain(text: str) -> str:
    """For the places where no element may stand, such as attributes and titles."""
    return text.translate({ord(char): f"[{_code(char)}]" for char in _hidden(text, "")})


def _hidden(text: str, spared: str) -> list[str]:
    return (
        [] if text.isprintable() else [char for char in set(text) if is_hidden(char) and char not in _LAYOUT + spared]
    )


def _code(char: str) -> str:
    return f"U+{ord(char):04X}"
