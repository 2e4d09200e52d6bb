"""Verified edits, and rejected beside accepted attempts, as JSON Lines for fine-tuning."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tieout.api.editing import delegate
from tieout.errors import TieoutError
from tieout.history import Workspace, write_file
from tieout.history.store import Entry, Store
from tieout.report import SCHEMA
from tieout.studies.relay import fences
from tieout.studies.study import Json

Files = Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Exported:
    folder: str
    edits: int  # lines of chat.jsonl
    pairs: int  # lines of each preference file

    def to_dict(self) -> dict[str, Any]:
        return {"schema": SCHEMA, **asdict(self)}


def write(attempts: Sequence[Json], folder: str) -> Exported:
    """`attempts` are as `Trial.keep_edit` stores them. The same edit is written once, however often it was made."""
    chats, pairs = [], []
    for prompt, (accepted, rejected) in _by_prompt(attempts).items():
        asked = [{"role": "user", "content": prompt}]
        chats += [{"messages": asked + _said(reply)} for reply in accepted]
        pairs += [(asked, _said(accepted[0]), _said(reply)) for reply in rejected]
    if not chats:
        raise TieoutError(
            "there is no verified edit to export: those come from relay, or from tieout edit with --history"
        )
    forms: dict[str, Sequence[Json]] = {
        "chat": chats,
        "preference": [{"prompt": asked, "chosen": good, "rejected": bad} for asked, good, bad in pairs],
        "preference-openai": [
            {"input": {"messages": asked}, "preferred_output": good, "non_preferred_output": bad}
            for asked, good, bad in pairs
        ],
    }
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise TieoutError(f"cannot make {folder}: {error.strerror}") from error
    for name, lines in forms.items():
        write_file(Path(folder, f"{name}.jsonl"), "".join(f"{json.dumps(line)}\n" for line in lines).encode())
    return Exported(folder, len(chats), len(pairs))


def from_history(path: str) -> list[Json]:
    """The edits of `tieout edit` that tied out and still stand, and the refused attempts at the same requests."""
    workspace = Workspace.find(path) if os.path.exists(path) else None
    if workspace is None:
        raise TieoutError(f"there is no history at or above {path}")
    with workspace.locked() as history:
        entries = history.entries()
        undone = _undone(entries)
        edits = [edit for entry in entries if entry.id not in undone and (edit := _edit_of(entry, history))]
    return [*edits, *(refused for edit in edits for refused in _refused(edit, workspace.folder / "attempts"))]


def _by_prompt(attempts: Sequence[Json]) -> dict[str, tuple[list[str], list[str]]]:
    """The accepted and the rejected replies to each prompt that has an accepted one."""
    groups: dict[tuple[str, str], list[Json]] = {}
    for attempt in attempts:
        groups.setdefault((attempt["request"], json.dumps(attempt["before"], sort_keys=True)), []).append(attempt)
    replies = {}
    for group in groups.values():
        rejected = _replies(attempt for attempt in group if not attempt["accepted"])
        # A reply that was judged both ways teaches nothing.
        disputed = set(rejected) & set(_replies(attempt for attempt in group if attempt["accepted"]))
        if good := [each for each in group if each["accepted"] and _reply(each["after"]) not in disputed]:
            names = sorted(good[0]["after"])
            prompt = fences.prompt(good[0]["before"], good[0]["request"], names)
            fitting = (attempt for attempt in good if sorted(attempt["after"]) == names)  # the prompt names the files
            replies[prompt] = _replies(fitting), [reply for reply in rejected if reply not in disputed]
    return replies


def _replies(attempts: Iterable[Json]) -> list[str]:
    return list(dict.fromkeys(_reply(attempt["after"]) for attempt in attempts if attempt["after"]))


def _reply(files: Files) -> str:
    return "\n\n".join(fences.fenced(name, text) for name, text in sorted(files.items()))


def _said(reply: str) -> list[dict[str, str]]:
    return [{"role": "assistant", "content": reply}]


def _undone(entries: Sequence[Entry]) -> set[int | None]:
    undone: set[int | None] = set()
    for entry in reversed(entries):  # an undo can be undone
        if entry.id not in undone:
            undone.add(entry.undoes)
    return undone


def _edit_of(entry: Entry, history: Store) -> Json | None:
    receipt = entry.receipt or {}
    # A receipt holds only the hashes of the files that were given as context, so that prompt cannot be rebuilt.
    if receipt.get("checks", {}).get("verdict") != "ties-out" or receipt.get("context"):
        return None
    try:
        before, after = (
            {name: history.get(sides[side]).decode() for name, sides in receipt["files"].items() if sides[side]}
            for side in ("before", "after")
        )
    except (UnicodeDecodeError, TieoutError):  # an Office file, or content that was pruned
        return None
    return {"request": receipt["request"], "before": before, "after": after, "accepted": True} if before else None


def _refused(edit: Json, home: Path) -> Iterator[Json]:
    """An attempt does not say what it began from, so it counts only if it is refused for this edit's files too."""
    for folder in sorted(home.glob("*/files")):
        try:
            if json.loads((folder.parent / "edit.json").read_bytes())["request"] != edit["request"]:
                continue
            kept = {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if not p.is_symlink()}
            after = {name: kept[name].read_bytes().decode() for name in edit["after"]}
        except (OSError, ValueError, KeyError):
            continue
        if not delegate(lambda *_: after, edit["before"], edit["request"], rounds=1).ok:
            yield {**edit, "after": after, "accepted": False}
