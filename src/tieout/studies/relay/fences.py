"""Whole files in named code fences: the bare arm's prompt, and the reading of its reply."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from tieout.models.thoughts import without_thought
from tieout.studies.relay.environments import Files

_PROMPT = """\
These are the files of a project. Each is in a code fence that opens with its name.

{files}

Task: {instruction}

Reply with the whole of {names}, each file in a code fence that opens with its name, as above. Send no other file.\
"""
_OPENING = re.compile(r"^[ \t]*(`{3,})([^`\n]*)\n", re.MULTILINE)
_NAME = re.compile(r"[\w.&+@-]+(?:/[\w.&+@-]+)*")


def prompt(files: Files, instruction: str, wanted: Sequence[str]) -> str:
    shown = "\n\n".join(fenced(name, text) for name, text in files.items())
    return _PROMPT.format(files=shown, instruction=instruction, names=listing(wanted))


def listing(wanted: Sequence[str]) -> str:
    return ", ".join(f"files named like `{name}`" if _is_pattern(name) else f"`{name}`" for name in wanted)


def fenced(name: str, text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{name}\n{text.removesuffix(chr(10))}\n{fence}"


def fits(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern) if _is_pattern(pattern) else name == pattern


def files_in(reply: str, wanted: Sequence[str], others: Sequence[str]) -> dict[str, str] | None:
    """The wanted files in a reply, or None if it stops inside a fence. `others` are files that it may repeat.

    The study measures what becomes of the content, so a name may also stand on the line before the fence or on its
    first line, and where one file is wanted, a lone block needs none.
    """
    reply = without_thought(reply).replace("\r\n", "\n").rstrip()
    known = [*wanted, *others]
    files: dict[str, str] = {}
    unnamed: list[str] = []
    at = 0
    while opening := _OPENING.search(reply, at):
        if not (closing := _closing(reply, opening)):
            return None
        lead = reply[at : opening.start()].strip().rpartition("\n")[2]
        text, at = reply[opening.end() : closing.start()].rstrip(" \t").removesuffix("\n") + "\n", closing.end()
        name, text = _named(opening[2].strip(), text, known)
        if name:
            files[name] = text  # the last counts: a model may quote the old file before it gives the new
        elif mentioned := _names_in(lead, known):
            files.setdefault(mentioned[-1], text)  # the first counts: a later one may be an excerpt, to explain it
        else:
            unnamed.append(text)
    files = {name: text for name, text in files.items() if name not in others}
    if not files and len(unnamed) == len(wanted) == 1 and not _is_pattern(wanted[0]):
        return {wanted[0]: unnamed[0]}
    return files


def _is_pattern(name: str) -> bool:
    return "*" in name or "?" in name


def _closing(reply: str, opening: re.Match[str]) -> re.Match[str] | None:
    """A fence that names a language inside the file opens a block of the file's own."""
    depth = 1
    marks = re.compile(rf"^[ \t]*{opening[1]}([\w+-]+)[ \t]*$|{opening[1]}`*[ \t]*$", re.MULTILINE)
    for mark in marks.finditer(reply, opening.end()):
        depth += 1 if mark[1] else -1
        if not depth:
            return mark
    return None


def _named(label: str, text: str, known: Sequence[str]) -> tuple[str, str]:
    """A block's name, if it has one, and its text without the name."""
    first, _, rest = text.partition("\n")
    if label in known:
        return label, text
    if in_label := _names_in(label, known):
        return in_label[-1], text
    return (first.strip(), rest) if _names_in(first, known) == [first.strip()] else ("", text)


def _names_in(line: str, known: Sequence[str]) -> list[str]:
    words = (word.rstrip(".") for word in _NAME.findall(line))
    return [word for word in words if any(fits(word, pattern) for pattern in known)]
