"""What makes a file valid, by the name of its format. A validator is imported only when such a file has changed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Generic, NamedTuple, TypeVar, cast

from tieout.document import Document, Problem
from tieout.formats.base import Format
from tieout.formats.validators.links import Link, Side

EXTRA = "validators"  # the extra that installs every library named here

Function = TypeVar("Function")


@dataclass(frozen=True)
class Validator(Generic[Function]):
    path: str  # module.function, in this package
    formats: str  # their names, with spaces between
    checks: str  # what holds in a file that passes
    files: tuple[str, ...] = ()  # if any, how a file's name must end
    cues: tuple[str, ...] = ()  # if any, the text must hold one. That spares most checks the import
    fallible: bool = False  # it rejects some valid files, so it is believed only where it passed the original
    by_record: bool = False  # it judges each record alone, so it is spared those that did not change
    reaches_files: bool = False  # a file of any format may be what a reference points at

    def is_for(self, format: str) -> bool:
        return format in self.formats.split()

    def suits(self, document: Document) -> bool:
        if not self.is_for(document.format) or (self.files and not document.name.lower().endswith(self.files)):
            return False
        text = document.text.lower() if self.cues else ""
        return not self.cues or any(cue in text for cue in self.cues)

    def load(self) -> Function:
        """Raises ImportError, now or when the function is called, if a library is missing."""
        module, function = self.path.split(".")
        return cast(Function, getattr(import_module(f"{__name__}.{module}"), function))


class Check(NamedTuple):
    """One thing that is checked in a format."""

    text: str
    optional: bool  # it needs the extra


TOTAL_WORDS = ("total", "sum", "合计", "小计", "总计", "总额", "总价", "合計", "小計", "總計", "總額", "總價")
CLAUSE_WORDS = (
    *("section", "clause", "article", "paragraph", "schedule", "exhibit", "annex", "appendix"),
    *("§", "条", "條", "章", "附件", "附录", "附錄"),
)
_DEFINING = ("mean", "refers", '")', "”)", "*)", "”）", "」", "指", "称", "稱")
_CONTRACTS = "markdown text docx"
_GTFS = (
    "agency.txt stops.txt routes.txt trips.txt stop_times.txt calendar.txt calendar_dates.txt shapes.txt levels.txt "
    "frequencies.txt transfers.txt pathways.txt fare_attributes.txt fare_rules.txt"
)

# What is wrong with one file.
ALONE: tuple[Validator[Callable[[Document], Iterable[Problem]]], ...] = (
    Validator("records.treebank", "conllu", "heads form one tree"),
    Validator("records.bonds", "sdf", "bonds join atoms that exist"),
    Validator("records.envelopes", "edifact x12", "trailers repeat their header's reference"),
    Validator("records.events", "icalendar", "events end after they start"),
    Validator("records.aliases", "zone", "a CNAME stands alone"),
    Validator("pgn.moves", "pgn", "moves are legal", by_record=True),
    Validator("workbook.errors", "xlsx", "no formula holds #REF! or takes in its own cell"),
)

# The same, through the field's own library.
WITH_LIBRARY: tuple[Validator[Callable[[Document], Iterable[Problem]]], ...] = (
    Validator("values.calendar", "icalendar", "dates and rules parse"),
    Validator("values.zone", "zone", "records parse", by_record=True),
    Validator("syntax.statements", "sql", "statements parse", fallible=True, by_record=True),
    Validator("syntax.program", "go rust javascript terraform", "the code parses", fallible=True),
    Validator("syntax.program", "c", "Java parses", files=(".java",), fallible=True),
)

# What held in the old file and does not in the new.
PAIRED: tuple[Validator[Callable[[Document, Document], Iterable[Problem]]], ...] = (
    Validator("totals.stale", "csv tsv psv markdown html docx xlsx pptx", "totals add up", cues=TOTAL_WORDS),
    Validator("lilypond.bars", "lilypond", "bars keep their length"),
    Validator("clauses.drifted", _CONTRACTS, "clause references follow a renumbering", cues=CLAUSE_WORDS),
)

# References, which may lead from one file into another.
LINKED: tuple[Validator[Callable[[Side], Iterable[Link]]], ...] = (
    Validator("pointers.gedcom", "gedcom", "pointers resolve"),
    Validator("pointers.urdf", "urdf", "joints, links and materials resolve"),
    Validator("pointers.materials", "obj mtl", "materials resolve"),
    Validator("pointers.accounts", "beancount", "accounts are opened"),
    Validator("gtfs.links", "csv", "GTFS ids resolve", files=tuple(_GTFS.split())),
    Validator("sql.links", "sql", "keys and indexes name tables and columns that exist"),
    Validator("dot.links", "dot", "edges join declared nodes and clusters"),
    Validator("latex.links", "latex bibtex", "labels, citations and inputs resolve"),
    Validator("markdown.links", "markdown", "anchors, links and footnotes resolve", reaches_files=True),
    Validator("clauses.links", _CONTRACTS, "clause references resolve", cues=CLAUSE_WORDS),
    Validator("terms.links", _CONTRACTS, "terms in use stay defined", cues=_DEFINING),
    Validator("workbook.links", "xlsx", "formulas point at sheets, names and cells that exist"),
)

# The problems that these readers find are dangling references, and are weighed with the others.
READ_AS_LINKS = ("gedcom",)

# What the readers' own `validate` checks. Other code has its brackets and blocks matched.
_BY_READERS = {
    "adif": "field lengths are right",
    "beancount ledger": "transactions balance",
    "cif": "loop rows are full",
    "conllu": "heads exist",
    "csv tsv psv": "no row is longer than the header",
    "edifact x12": "segment and message counts are right",
    "html": "elements close",
    "json geojson jsonl jsonc": "no key repeats",
    "latex": "braces and environments close",
    "makefile": "blocks close and recipes are indented with tabs",
    "markdown": "fences close and table rows fit",
    "obj": "faces use vertices that exist",
    "po": "placeholders match",
    "python": "the code parses",
    "sdf": "atom and bond counts are right",
    "srt webvtt": "times ascend",
    "tle": "checksums are right",
    "yaml": "no key repeats and aliases resolve",
}


def checks_of(entry: Format) -> list[Check]:
    """What is checked in a format, beyond its being readable."""
    found = []
    if entry.validate and entry.name not in READ_AS_LINKS:
        usual = "brackets and blocks close" if entry.family == "code" else "its own rules hold"
        found.append(next((said for names, said in _BY_READERS.items() if entry.name in names.split()), usual))
    found += [each.checks for table in (ALONE, PAIRED, LINKED) for each in table if each.is_for(entry.name)]
    optional = [Check(each.checks, True) for each in WITH_LIBRARY if each.is_for(entry.name)]
    return [*(Check(said, False) for said in found), *optional]
