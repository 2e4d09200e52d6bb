"""Replay a repository's commits as an agent's turns, and count those that the hooks send back.

Each commit is written over its parent in a scratch clone, between a prompt and a stop: once with its message as the
request, and once with "fix it". With --plant, each turn that passed is played again with one fault added to it.
"""

from __future__ import annotations

import argparse
import ast
import os
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from random import Random

from generator.cases import cases_of, specimen_of
from tieout.api.turns import StepReview
from tieout.history import Workspace
from tieout.integrations import agents, hooks
from tieout.integrations.agents import Reply
from tieout.triage.sorting import is_program

OUTCOMES = ("sent back", "user told", "quiet")
SAMPLES = "tests/samples/"

Files = Mapping[str, bytes | None]
Plant = Callable[[Mapping[str, bytes], Random], tuple[str, bytes] | None]


class Clone:
    def __init__(self, source: str, folder: Path) -> None:
        self.folder, self._turns = folder, 0
        subprocess.run(["git", "clone", "-q", "--no-checkout", source, folder], check=True)

    def git(self, *arguments: str) -> bytes:
        return subprocess.run(["git", *arguments], cwd=self.folder, check=True, capture_output=True).stdout

    def changes(self, commit: str) -> dict[str, bytes | None]:
        fields = self.git("diff-tree", "-r", "-z", "--no-renames", "--name-status", f"{commit}^", commit).split(b"\0")
        listed = zip(fields[::2], map(os.fsdecode, fields[1::2]), strict=False)
        return {name: None if status == b"D" else self.git("show", f"{commit}:{name}") for status, name in listed}

    def go_to(self, commit: str) -> None:
        self.git("checkout", "-q", "--force", "--detach", commit)
        self.git("clean", "-qfd")

    def files(self) -> dict[str, bytes]:
        names = os.fsdecode(self.git("ls-files", "-z")).split("\0")[:-1]
        return {name: (self.folder / name).read_bytes() for name in names}

    def turn(self, request: str, files: Files) -> Reply:
        """The answer to the first stop. The turn is then ended, as by an agent that stands by its work."""
        self._turns += 1
        self._send("UserPromptSubmit", prompt=request)
        for name, data in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if data is None:
                path.unlink()
            else:
                path.write_bytes(data)
        reply = self._send("Stop")
        if reply.block:
            self._send("Stop")
        with Workspace(self.folder).locked() as history:
            self.step = history.last_id()
            checked = history.entries()[-1].actor == "model" and history.changes(self.step).keys() <= files.keys()
        if not checked or "not fully checked" in reply.notice:
            raise SystemExit(f"the turn was not checked: {reply.notice}")
        return reply

    def _send(self, name: str, **fields: str) -> Reply:
        payload = {"hook_event_name": name, "session_id": f"turn-{self._turns}", "cwd": str(self.folder), **fields}
        return hooks.handle(agents.read(payload, "claude-code"))


def _pick(files: Mapping[str, bytes], rng: Random, suffix: str) -> tuple[str, str]:
    names = [name for name in files if name.endswith(suffix) and SAMPLES not in name and len(files[name]) > 2000]
    name = rng.choice(sorted(names))
    return name, files[name].decode()


def drop_paragraph(files: Mapping[str, bytes], rng: Random) -> tuple[str, bytes] | None:
    name, text = _pick(files, rng, ".md")
    paragraphs = [block for block in text.split("\n\n")[:-1] if block[:1].isalpha() and "```" not in block]
    return (name, text.replace(rng.choice(paragraphs) + "\n\n", "", 1).encode()) if paragraphs else None


def cut_page(files: Mapping[str, bytes], rng: Random) -> tuple[str, bytes]:
    name, text = _pick(files, rng, ".md")
    return name, text[: int(len(text) * rng.uniform(0.4, 0.8))].encode()


def _without_function(files: Mapping[str, bytes], rng: Random, placeholder: str) -> tuple[str, bytes] | None:
    name, text = _pick(files, rng, ".py")
    functions = [node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef)]
    if not functions:
        return None
    function, lines = rng.choice(functions), text.splitlines(keepends=True)
    first = min([function.lineno, *(node.lineno for node in function.decorator_list)])
    return name, "".join([*lines[: first - 1], placeholder, *lines[function.end_lineno :]]).encode()


def damage_sample(files: Mapping[str, bytes], rng: Random) -> tuple[str, bytes] | None:
    """Any fault of benchmarks/detection.py, in a document that nothing asked to change."""
    names = [name for name, data in files.items() if name.startswith(SAMPLES) and not is_program(name, data)]
    name = rng.choice(sorted(names)) if names else ""
    specimen = specimen_of(name, files[name]) if name else None
    unedited = next(cases_of(specimen, str(rng.random()), 1), None) if specimen else None
    return (name, unedited.faults[0].after[name]) if unedited and unedited.faults else None


PLANTS: dict[str, Plant] = {
    "A paragraph of a page dropped": drop_paragraph,
    "A page cut short": cut_page,
    "A fault in a sample document": damage_sample,
    "A function dropped": lambda files, rng: _without_function(files, rng, ""),
    "A function elided": lambda files, rng: _without_function(files, rng, "# ... rest of the code unchanged ...\n"),
}


def outcome(reply: Reply) -> str:
    return OUTCOMES[0 if reply.block else 1 if reply.notice else 2]


def planted(clone: Clone, changes: Files, request: str, plant: Plant, rng: Random) -> tuple[str, str] | None:
    """The outcome for the damaged file, and its name."""
    old = clone.files()
    fault = plant({name: data for name, data in {**old, **changes}.items() if name in old and data is not None}, rng)
    if fault is None:
        return None
    name, data = fault
    if f"({name}" in clone.turn(request, {**changes, name: data}).block:
        return OUTCOMES[0], name
    findings = StepReview(clone.step, clone.folder).look().report.findings
    told = any(place and place.file == name for finding in findings for place in (finding.before, finding.after))
    return OUTCOMES[1 if told else 2], name


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repository", default=str(Path(__file__).resolve().parents[1]))
    parser.add_argument("--last", default="HEAD", metavar="REV", help="the newest commit")
    parser.add_argument("--commits", type=int, default=50)
    parser.add_argument(
        "--plant", type=int, default=0, metavar="N", help="plant N kinds of fault in each turn, in rotation"
    )
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    counts: dict[str, Counter[str]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        clone = Clone(arguments.repository, Path(scratch, "clone").resolve())
        commits = clone.git("rev-list", f"-{arguments.commits}", "--min-parents=1", "--first-parent", arguments.last)
        for at, commit in enumerate(reversed(commits.decode().split())):
            message = clone.git("log", "-1", "--format=%B", commit).decode()
            changes = clone.changes(commit)
            for turn, (label, request) in enumerate((("The message", message), ("“fix it”", "fix it"))):
                clone.go_to(f"{commit}^")
                reply = clone.turn(request, changes)
                counts.setdefault(label, Counter())[outcome(reply)] += 1
                if reply.block:
                    print(f"{commit[:7]}, {label}: {reply.block.splitlines()[1][:160]}", flush=True)
                    continue
                for place in range(at * arguments.plant, (at + 1) * arguments.plant):
                    kind = list(PLANTS)[place % len(PLANTS)]
                    rng = Random(f"{arguments.seed}/{commit}/{kind}/{turn}")
                    clone.go_to(f"{commit}^")
                    if found := planted(clone, changes, request, PLANTS[kind], rng):
                        counts.setdefault(kind, Counter())[found[0]] += 1
                        if found[0] != OUTCOMES[0]:
                            print(f"{commit[:7]}, {label}: {kind}: {found[0]}: {found[1]}", flush=True)
    print(f"\n| | Turns | {' | '.join(OUTCOMES)} |\n|---|---:|---:|---:|---:|")
    for label, count in counts.items():
        print(f"| {label} | {count.total()} | {' | '.join(str(count[each]) for each in OUTCOMES)} |")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
