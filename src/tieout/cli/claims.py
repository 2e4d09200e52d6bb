"""`tieout claims`."""

from __future__ import annotations

import argparse
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from tieout import formats, settings
from tieout.api.claims import claims_in, read_subject
from tieout.cli import modelling, output
from tieout.cli.parser import Parser, share
from tieout.cli.streams import FINDINGS, TIES_OUT, fail, read_input, screen_of, write
from tieout.errors import TieoutError
from tieout.panel import ClaimReport
from tieout.panel.ballots import to_ballots
from tieout.panel.fetching import is_url
from tieout.panel.reporting import with_votes_listed
from tieout.render import Origin
from tieout.sources import Pair, Side

_DESCRIPTION = """\
Put each claim in a document to a panel of models, which vote alone and may
abstain.

  tieout claims report.md --panel entailment --evidence sources/
  tieout claims "Oslo is in Sweden." --panel openai:NAME google:NAME

Exit status: 0 no claim is refuted or disputed, 1 one is, 2 it could not run."""
# So that a mistyped name is reported, and not put to the panel: one word, or words that end in a suffix.
_LIKE_A_PATH = re.compile(r"[!-~]+|[^\n]*\.(?:md|txt|html?|rst|tex|docx|pptx|xlsx|pdf|ipynb)", re.IGNORECASE)


def run(argv: Sequence[str]) -> int:
    arguments = _parser().parse_args(argv)
    strict = settings.load().strict if arguments.strict is None else arguments.strict
    subject = _subject(arguments.subject)
    _spare_evidence(arguments)
    options = {name: getattr(arguments, name) for name in ("web", "timeout", "concurrency", "cache")}
    report = claims_in(subject, arguments.panel, arguments.evidence, arguments.model, arguments.budget, **options)
    _show(report, subject, arguments)
    if report.usage.calls or report.usage.cached:
        write(sys.stderr, f"{modelling.spent(report.usage)}\n")
    if report.claims and all(vote.answer == "abstained" for ruling in report.claims for vote in ruling.votes):
        return fail(f"no member of the panel answered: {report.claims[0].votes[0].reason}")
    return TIES_OUT if report.passes(strict=strict) else FINDINGS


def _subject(given: str) -> Side:
    if given == "-":
        return read_subject(None, _piped())
    if is_url(given) and " " not in given:
        raise TieoutError("only evidence is fetched; save the page, and name the file")
    is_path = os.path.lexists(given) or _LIKE_A_PATH.fullmatch(given)
    return read_subject(given, None) if is_path else read_subject(None, given)


def _piped() -> str:
    document = formats.read("text.md", read_input())
    if document.family == "binary":
        raise TieoutError("cannot read stdin: it is not text")
    return document.text


def _spare_evidence(arguments: argparse.Namespace) -> None:
    if arguments.output and os.path.isfile(arguments.output):
        target = Path(arguments.output).resolve()
        if any(target.is_relative_to(Path(source).resolve()) for source in arguments.evidence if not is_url(source)):
            raise TieoutError(f"will not write over {arguments.output}: it is part of the evidence")


def _show(report: ClaimReport, subject: Side, arguments: argparse.Namespace) -> None:
    if arguments.format == "terminal" and arguments.output is None:
        origin = Origin(subject.label, subject.prefix)
        write(sys.stdout, to_ballots(report, origin, screen_of(sys.stdout), everything=arguments.all))
    elif output.wants_details(arguments) and not arguments.json:
        report = with_votes_listed(report)
    output.show(report, Pair(subject, subject), arguments)


def _parser() -> argparse.ArgumentParser:
    parser = Parser("claims", "FILE-OR-TEXT --panel MODEL...", _DESCRIPTION)
    add = parser.add_argument
    add("subject", metavar="FILE-OR-TEXT", help="a file, a folder, the text itself, or - for standard input")
    share(parser, "--panel", required=True)
    sources = "files, folders and pages to judge by; no other address is fetched"
    add("--evidence", action="extend", nargs="+", default=[], metavar="PATH-OR-URL", help=sources)
    add("--web", action="store_true", help="let members search the web, where their provider offers it")
    modelling.add_options(parser, "have this model divide sentences into single facts")
    output.add_guard_options(parser, "every claim, with its votes", reads_settings=True)
    return parser
