"""Compare `tieout edit` with a bare whole-file rewrite, on small edits whose right result is known.

Each result is appended to the log, and a task that is in the log already is not run again.
"""

import argparse
import asyncio
import json
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import tieout
from tieout.checker import compare
from tieout.contract import Contract
from tieout.models import Message, Query
from tieout.models.naming import resolve

_TIMEOUT = 1800.0  # a local model on a few cores is slow
_BARE = "Here is {file}:\n```\n{before}```\n\n{request}\n\nReply with the whole edited file in one code block."


class Task(NamedTuple):
    name: str
    file: str
    before: str
    request: str
    after: str


def _is_right(text: str, task: Task) -> bool:
    """Blank space at the ends of the file and of its lines is forgiven, as a code block does not keep it."""
    return [line.rstrip() for line in text.strip().split("\n")] == task.after.strip().split("\n")


async def _bare(model: str, task: Task) -> dict[str, Any]:
    query = Query((Message("user", _BARE.format(**task._asdict())),), max_tokens=600, temperature=0.0)
    reply = await resolve(model).complete(query)
    fenced = re.search(r"```[^\n]*\n(.*?)```", reply.text, re.DOTALL)
    text = fenced[1] if fenced else reply.text.strip() + "\n"
    outcome = "refused" if reply.truncated else "right" if _is_right(text, task) else "silently wrong"
    return {"outcome": outcome, "tokens": reply.input_tokens + reply.output_tokens, "text": text}


async def _guarded(model: str, task: Task) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, task.file)
        path.write_text(task.before, encoding="utf-8", newline="")
        edit = await tieout.edit_async(path, task.request, model=model, cache=False, timeout=_TIMEOUT)
        text = path.read_text(encoding="utf-8") if path.exists() else ""
    right = _is_right(text, task) and edit.files.keys() == {task.file}
    outcome = "refused" if not edit.ok else "right" if right else "silently wrong"
    attempt = (edit.attempt or {}).get(task.file, b"").decode()
    details = {"reason": edit.reason, "attempt": attempt, "rounds": edit.rounds}
    return {"outcome": outcome, "tokens": edit.usage.tokens, "text": text, **details}


def _natural_faults(results: list[dict[str, Any]], known: dict[str, Task]) -> None:
    """What `check`, and the loop around it, make of the bare outputs."""
    wrong = [result for result in results if result["arm"] == "bare" and result["outcome"] == "silently wrong"]
    counts: Counter[str] = Counter()
    for result in wrong:
        task = known[result["task"]]
        before, after = {task.file: task.before.encode()}, {task.file: result["text"].encode()}
        if before == after:
            counts["unchanged"] += 1
        elif compare(before, after, Contract(task.request)).passes():
            counts["missed"] += 1
            print(f"check passes the wrong output of {task.name}: {task.request}")
        else:
            counts["caught"] += 1
    print(f"wrong bare outputs: {len(wrong)}; {dict(counts)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("log", type=Path)
    parser.add_argument("--arm", choices=["bare", "edit"], action="append")
    parser.add_argument("--tasks", type=Path, default=Path(__file__).with_name("small-edits.jsonl"))
    arguments = parser.parse_args()
    tasks = (Task(**json.loads(line)) for line in arguments.tasks.read_text(encoding="utf-8").splitlines())
    known = {task.name: task for task in tasks}
    lines = arguments.log.read_text(encoding="utf-8").splitlines() if arguments.log.exists() else []
    results = [result for result in map(json.loads, lines) if result["task"] in known]
    for arm in arguments.arm or ["bare", "edit"]:
        for task in known.values():
            if not any((result["arm"], result["task"]) == (arm, task.name) for result in results):
                outcome = asyncio.run((_bare if arm == "bare" else _guarded)(arguments.model, task))
                results.append({"arm": arm, "task": task.name, **outcome})
                with arguments.log.open("a", encoding="utf-8") as log:
                    print(json.dumps(results[-1]), file=log)
        own = [result for result in results if result["arm"] == arm]
        print(f"{arm}: {dict(Counter(r['outcome'] for r in own))}, {sum(r['tokens'] for r in own):,} tokens")
    _natural_faults(results, known)


if __name__ == "__main__":
    main()
