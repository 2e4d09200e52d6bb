"""Labels, citations and inputs, across the files of a LaTeX document."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from tieout.document import Document
from tieout.formats.validators.links import Link, Side, beside, blanked

_INERT = re.compile(
    r"\\[\\%]|%.*|\\verb\*?(?P<mark>[^\w\s]).{0,200}?(?P=mark)"
    r"|(?P<opening>\\begin\{(?P<name>verbatim|lstlisting|minted|comment)\}(?:\[[^\n]*)?)(?s:.*?)(?:\\end\{(?P=name)\}|\Z)"
)
_OPTIONS = r"\*?(?:\s*\[[^\[\]]*+\]){0,2}\s*"
_ARGUMENT = r"\{(?P<names>[^{}]*+)\}"
_LABEL = re.compile(rf"\\label{_OPTIONS}{_ARGUMENT}|\blabel\s*=\s*\{{?(?P<option>[^\s,{{}}\]]++)")
_REF = re.compile(
    rf"\\(?:(?:eq|page|auto|name|sub|[cCvV]|cpage)?ref\*?\s*{_ARGUMENT}|hyperref\[(?P<option>[^\[\]]*+)\])"
)
_ITEM = re.compile(rf"\\bibitem{_OPTIONS}{_ARGUMENT}|@\w++\s*\{{\s*(?P<option>[^\s,{{}}]++)\s*,")
_CITE = re.compile(
    rf"\\(?:[cC]ite(?:al[pt]|[pt]|author|year|yearpar|title|num)?|(?:[pP]aren|[tT]ext|[aA]uto|foot|full|no)cite)"
    rf"{_OPTIONS}{_ARGUMENT}"
)
_INPUT = re.compile(rf"\\(?:input|include|subfile)\s*{_ARGUMENT}")
_DATABASE = re.compile(rf"\\(?:bibliography|addbibresource){_OPTIONS}{_ARGUMENT}")
# With these, a label may come from another document or from a macro's argument.
_UNSEEN_LABELS = re.compile(r"\\(?:externaldocument|import|subimport)\b|\\label\{[^{}#]*+#|\{subfiles\}|\{lastpage\}")


def links(side: Side) -> Iterator[Link]:
    documents = [*side.edited("latex", "bibtex"), *side.unchanged(".tex", ".ltx", ".bib")]
    texts = {each.name: _INERT.sub(_without, each.text) if each.format == "latex" else each.text for each in documents}
    labels, entries = (
        {name: home for home, text in texts.items() for name, _ in _named(pattern, text)} for pattern in (_LABEL, _ITEM)
    )
    sources = [each for each in documents if each.format == "latex"]
    inputs = _files(sources, texts, _INPUT, ".tex", side)
    databases = _files(sources, texts, _DATABASE, ".bib", side)
    yield from (*inputs, *databases)
    whole = (
        any("\\begin{document}" in text for text in texts.values())
        and all(link.found for link in inputs)
        and not any(_UNSEEN_LABELS.search(text) for text in texts.values())
    )
    cited = whole and bool(entries) and all(link.found for link in databases)
    for source in sources:
        for pattern, kind, homes, certain in ((_REF, "label", labels, whole), (_CITE, "citation", entries, cited)):
            for name, offset in _named(pattern, texts[source.name]):
                yield Link(source, offset, kind, name, name in homes, certain, homes.get(name, ""))


def _without(found: re.Match[str]) -> str:
    """A listing's options may give it a label."""
    opening = found["opening"] or ""
    return opening + blanked(found[0][len(opening) :])


def _named(pattern: re.Pattern[str], text: str) -> Iterator[tuple[str, int]]:
    for found in pattern.finditer(text):
        for name in (found["names"] or found.groupdict().get("option") or "").split(","):
            if name.strip(" \n*") and not re.search(r"[#\\]", name):
                yield name.strip(), found.start()


def _files(
    sources: Sequence[Document], texts: dict[str, str], pattern: re.Pattern[str], suffix: str, side: Side
) -> list[Link]:
    # A path starts from the main file's folder, whichever file it is written in.
    mains = {posixpath.dirname(each.name): each for each in sources if "\\documentclass" in texts[each.name]}
    found = []
    for source in sources:
        for name, offset in _named(pattern, texts[source.name]):
            paths = (beside(base, name + end) for base in (source, *mains.values()) for end in (suffix, ""))
            home = next((path for path in paths if path in side), "")
            found.append(Link(source, offset, "file", name, bool(home), False, home))
    return found
