"""`tieout hook`. It runs before each of an agent's tool calls, so it does without argparse."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Sequence
from typing import TextIO

from tieout.errors import TieoutError
from tieout.integrations import agents, hooks, messages

_HELP = """\
usage: tieout hook [claude-code | codex | gemini | cursor]

Answer one event of a coding agent, given as JSON on standard input. The agent
runs this itself, once `tieout install` has put it in the project's settings.

  at a prompt     take a snapshot, and give the policy's standing instructions
  before a tool   apply the policy
  at the end      check all that changed, and send damage back

The answer is JSON. The exit status is always 0, as agents take 2 for a block.
"""


def run(argv: Sequence[str]) -> int:
    if "--help" in argv or "-h" in argv or sys.stdin.isatty():
        _say(sys.stdout, _HELP)
        return 0
    event = None
    try:
        event = agents.read(_payload(), next((word for word in argv if word != "--json"), ""))
        reply = hooks.handle(event)
    except Exception as error:  # whatever it is, it must not stop the agent
        reply = agents.Reply(notice=messages.failure(error))
    if reply.notice:
        _say(sys.stderr, f"{reply.notice}\n")
    _say(sys.stdout, json.dumps(agents.answer(event, reply) if event else {"systemMessage": reply.notice}) + "\n")
    return 0


def _say(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
        stream.flush()
    except OSError:  # the agent has left; Python's last flush must not fail too
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _payload() -> object:
    try:
        return json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace"))
    except ValueError as error:
        raise TieoutError(f"the hook's input is not JSON: {error}") from error
