"""Documents made of paragraphs, and the reader for text of no known format."""

from tieout.formats.base import Format, deferred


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
        read=deferred(__name__, "markdown.read"),
        validate=deferred(__name__, "markdown.validate"),
    ),
    Format("rst", "prose", "paragraph", suffixes=(".rst",), read=deferred(__name__, "rst.read")),
    Format(
        "latex",
        "prose",
        "paragraph",
        suffixes=(".tex", ".ltx", ".latex"),
        sniff=_is_latex,
        read=deferred(__name__, "latex.read"),
        validate=deferred(__name__, "latex.validate"),
    ),
    Format(
        "html",
        "prose",
        "element",
        key="its id",
        suffixes=(".html", ".htm", ".xhtml"),
        sniff=_is_html,
        read=deferred(__name__, "html.read"),
        validate=deferred(__name__, "html.validate"),
    ),
    Format(
        "fountain",
        "prose",
        "scene",
        key="its heading",
        suffixes=(".fountain",),
        read=deferred(__name__, "fountain.read"),
    ),
    Format("notebook", "prose", "cell", suffixes=(".ipynb",), read=deferred(__name__, "notebook.read")),
    Format("text", "prose", "paragraph", suffixes=(".txt", ".text"), read=deferred(__name__, "plain.read")),
)
