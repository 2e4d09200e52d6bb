"""The manual's pages, read as Markdown."""

import re
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]


class Example(NamedTuple):
    language: str
    code: str
    output: str | None  # a text block that comes straight after it


class Page:
    def __init__(self, path):
        self.path, self.name = path, path.relative_to(ROOT).as_posix()
        self.text = path.read_text(encoding="utf-8")
        self._blocks = MarkdownIt().enable("table").parse(self.text)

    def examples(self):
        for block, after in zip(self._blocks, [*self._blocks[1:], None], strict=True):
            if block.type == "fence" and block.info != "text":
                yield Example(block.info, block.content, after.content if after and after.info == "text" else None)

    def spans(self):
        """What stands in backticks."""
        return [token.content for token in self._inline() if token.type == "code_inline"]

    def links(self):
        found = (token.attrGet("href") or token.attrGet("src") for token in self._inline())
        return [link for link in found if link and "://" not in link]

    def anchors(self):
        """As GitHub makes them."""
        pairs = zip(self._blocks, self._blocks[1:], strict=False)
        titles = [title.content for block, title in pairs if block.type == "heading_open"]
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    def _inline(self):
        return [token for block in self._blocks for token in block.children or ()]


PAGES = [Page(path) for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "benchmarks/README.md")]


def page_named(name):
    return next(page for page in PAGES if page.name == name)
