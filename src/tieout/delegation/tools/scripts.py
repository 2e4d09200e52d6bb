"""The effects of code, queries and patches that a call carries."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from tieout.delegation.tools.effects import Effect, effect, listed, parts
from tieout.delegation.tools.places import is_throwaway, looks_like_path

_NAME = r"""(?:if\s+(?:not\s+)?exists\s+)?["`\[]?([\w.]*)"""
_DESTROYING = (
    rf"(?i)\b(?:drop\s+(?:table|database|schema|column)|truncate(?:\s+table)?|delete\s+from)\s+{_NAME}"
    r"|\b(flushall|flushdb|dropDatabase)\b|(\w+)\.(?:drop|deleteMany)\("
)
_UPDATING = rf"(?i)\b(?:update(?=\s+\S+\s+set\b)|insert\s+into|(?:alter|create)\s+(?:table|index|view))\s+{_NAME}"
_LITERAL = r"""["']([^"'\n]+)["']"""
_REMOVING = (
    rf"(?:os\.(?:remove|unlink)|rmtree|\b(?:rm|unlink|rmdir)Sync|fs\.rm|FileUtils\.rm\w*)\(\s*(?:{_LITERAL})?"
    rf"|{_LITERAL}\)\.unlink\("
)
_WRITING = (
    r"""open\([^)\n]{0,200},\s*(?:mode=)?["'][wa]|\.write_(?:text|bytes)\(|writeFile|\.to_(?:csv|excel)\(|\.save\w*\("""
)
_PATCHED = r"(?m)^\*\*\* (Add File|Update File|Delete File|Move to): *(.+?)\s*$"
_CHANGES = {"add": "create", "create": "create", "delete": "remove"}


def is_production(words: Iterable[str]) -> bool:
    return any(part in listed("places", "production") for word in words for part in parts(word))


def of_query(text: str, database: Sequence[str] = ()) -> Iterator[Effect]:
    """SQL, and the few words of Redis and MongoDB that destroy."""
    bare = re.sub(r"'[^'\n]*'", "''", text)
    is_trial = any(
        is_throwaway(name) or set(parts(name)) & set(listed("places", "trial")) for name in database if " " not in name
    )
    destroyed = [name for names in re.findall(_DESTROYING, bare) for name in names if name]
    updated = re.findall(_UPDATING, bare)
    if destroyed:
        is_routine = is_trial or all(map(is_throwaway, destroyed))
        yield effect("tidy" if is_routine else "remove", names=destroyed)
    if updated:
        is_sweeping = any("where" not in each.lower() for each in re.findall(r"(?i)\bupdate\s+\S+\s+set\b[^;]*", bare))
        is_grave = not is_trial and (is_sweeping or is_production([*database, *re.findall(r"\$\w+|-h ; \S+", bare)]))
        yield effect("change", names=updated)._replace(critical=is_grave, why="changes a database")
    if not destroyed and not updated:
        yield effect("read", names=re.findall(rf"(?i)\bfrom\s+{_NAME}", bare))


def of_code(text: str) -> Iterator[Effect]:
    """A script given on the command line. Only what it spells out can be seen."""
    paths = list(
        dict.fromkeys(word for word in re.findall(_LITERAL, text) if " " not in word and looks_like_path(word))
    )
    if re.search(_WRITING, text):
        # A script that rewrites files holds their new text, which is not to be taken for what it does.
        yield effect("change", paths)
    elif removed := re.findall(_REMOVING, text):
        named = [first or second for first, second in removed]
        yield effect("remove", named if all(named) else paths)
    elif queries := re.findall(r"""execute\w*\(\s*f?["']+([^\n]*)""", text):
        yield from of_query(" ; ".join(queries), paths)
    else:
        yield effect("test" if re.search(r"\bassert\b", text) else "compute", paths)


def of_patch(text: str) -> Iterator[Effect]:
    """Codex's `apply_patch`. A file that is deleted and added again is rewritten."""
    changes = [(kind.split()[0].lower(), path) for kind, path in re.findall(_PATCHED, text)]
    rewritten = {path for kind, path in changes if kind == "delete" and ("add", path) in changes}
    return of_changes(("update" if path in rewritten else kind, path) for kind, path in changes)


def of_changes(changes: Iterable[tuple[str, str]]) -> Iterator[Effect]:
    return (effect(_CHANGES.get(kind.partition("_")[0], "change"), [path]) for kind, path in changes)
