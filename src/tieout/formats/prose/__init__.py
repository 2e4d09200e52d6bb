"""Documents made of paragraphs, and the reader for text of no known format."""

from collections.abc import Iterable
from functools import partial
from importlib import import_module

from tieout.document import Node, Problem
from tieout.formats.base import Format


def _read(module: str, text: str) -> Node:
    root: Node = import_module(f"{__name__}.{module}").read(text)
    return root


def _validate(module: str, text: str, root: Node) -> Iterable[Problem]:
    return list(import_module(f"{__name__}.{module}").validate(text, root))


def _is_html(text: str) -> bool:
    return text.lstrip()[:14].lower().startswith(("<!doctype html", "<html"))


def _is_latex(text: str) -> bool:
    return text.startswith("\\documentclass") or "\n\\documentclass" in text


FORMATS: tuple[Format, ...] = (
    Format(
        "markdown",
        "prose",
        "paragraph",
        suffixes=(".md", ".markdown", ".mdx", ".qmd", ".rmd"),
        read=partial(_read, "markdown"),
        validate=partial(_validate, "markdown"),
    ),
    Format("rst", "prose", "paragraph", suffixes=(".rst",), read=partial(_read, "rst")),
    Format(
        "latex",
        "prose",
        "paragraph",
        suffixes=(".tex", ".ltx", ".latex"),
        sniff=_is_latex,
        read=partial(_read, "latex"),
        validate=partial(_validate, "latex"),
    ),
    Format(
        "html",
        "prose",
        "element",
        key="its id",
        suffixes=(".html", ".htm", ".xhtml"),
        sniff=_is_html,
        read=partial(_read, "html"),
        validate=partial(_validate, "html"),
    ),
    Format("fountain", "prose", "scene", key="its heading", suffixes=(".fountain",), read=partial(_read, "fountain")),
    Format("notebook", "prose", "cell", suffixes=(".ipynb",), read=partial(_read, "notebook")),
    Format("text", "prose", "paragraph", suffixes=(".txt", ".text"), read=partial(_read, "plain")),
)
