"""Proposals for a file that is stored another way: its encoding, byte-order mark, line ends and tabs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from tieout.checker import guards
from tieout.checker.account import Account, Flag
from tieout.document import Document
from tieout.formats.decode import decode
from tieout.formats.writing import encoded
from tieout.mender.draft import Draft
from tieout.mender.patch import Cannot, Cut, Patch, Whole

_LINE_END = re.compile(r"\r\n?|\n")


def restored(flag: Flag, draft: Draft) -> Iterator[Patch]:
    """The file, stored as its old self was in the respect that the flag names."""
    name = flag.after.file if flag.after else ""
    data = draft.files.get(name, b"")
    now = decode(data)
    olds = [part.document for part in draft.olds if part.document.encoding]
    old = next((document for document in olds if document.name == name), next(iter(olds), None))
    if not now or not old or name not in draft.documents:
        raise Cannot("there is no earlier text to tell how the file was stored")
    try:
        raw = data.decode(now.encoding).removeprefix("\ufeff" * now.bom)
    except UnicodeDecodeError as error:
        raise Cannot(f"the file is not valid {now.encoding}") from error
    # The checker's own test of what was mangled, over the text with its line ends as they are stored.
    unmangled = guards.unmangled(replace(draft.documents[name], text=raw), olds, Account(draft.account.request))
    if "Latin-1" in flag.message and unmangled:
        yield Patch((Whole(name, encoded(unmangled, now.encoding, bom=now.bom)),))
    elif "line ends" in flag.message:
        yield Patch((Whole(name, encoded(_with_line_ends(raw, old), now.encoding, bom=now.bom)),))
    elif "tabs" in flag.message:
        yield Patch(tuple(_retabbed(name, now.text, old.text)))
    else:
        yield Patch((Whole(name, encoded(raw, old.encoding, bom=old.bom)),))


def _with_line_ends(raw: str, old: Document) -> str:
    """A line that the old file held gets the ending that it had there; a new one gets that of the line above."""
    runs = dict(old.line_ends)
    ending, endings = runs.get(1, "\n"), {}
    for number, line in enumerate(old.text.split("\n"), 1):
        ending = runs.get(number, ending)
        endings[line] = ending
    *lines, last = _LINE_END.split(raw)
    ending, pieces = runs.get(1, "\n"), []
    for line in lines:
        ending = endings.get(line, ending)
        pieces.append(line + ending)
    return "".join(pieces) + last


def _retabbed(name: str, text: str, old: str) -> Iterator[Cut]:
    tabbed = {" ".join(line.split()): line for line in old.split("\n") if "\t" in line}
    known = set(old.split("\n"))
    for match in re.finditer(r"^[^\t\n]+$", text, re.MULTILINE):
        if match[0] not in known and (line := tabbed.get(" ".join(match[0].split()))):
            yield Cut(name, *match.span(), line)
