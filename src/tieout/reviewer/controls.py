"""The forms that a served page sends back."""

from __future__ import annotations

from tieout.render.page.markup import Content, Html, tag


def form(*content: Content) -> Html:
    return tag("form.choices", content, method="post", action="decide")


def button(choice: str, label: str, *, key: str | None = None, is_main: bool = False) -> Html:
    return tag("button.main" if is_main else "button", label, name="choice", value=choice, aria_keyshortcuts=key)


def toolbar(news: str, *buttons: Content) -> Html:
    return tag("div.toolbar", tag("div", form(tag("p", news, role="status"), buttons)))
