"""Play a coding agent's part: send its documented payloads to the commands in a project's settings."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from tieout.cli import main

SETTINGS = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
}
EVENTS = {
    "claude-code": ("UserPromptSubmit", "PreToolUse", "Stop"),
    "codex": ("UserPromptSubmit", "PreToolUse", "Stop"),
    "gemini": ("BeforeAgent", "BeforeTool", "AfterAgent"),
    "cursor": ("beforeSubmitPrompt", "preToolUse", "stop"),
}
SHELLS = {"claude-code": "Bash", "codex": "Bash", "gemini": "run_shell_command", "cursor": "Shell"}
ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{
        f"GIT_{role}_{key}": value
        for role in ("AUTHOR", "COMMITTER")
        for key, value in (("NAME", "t"), ("EMAIL", "t@t"))
    },
}

ITEMS = ["kettle", "teapot", "saucer", "ladle", "whisk", "grater", "sieve", "skillet", "tongs", "zester"]
STOCK = "id,item,price\n" + "".join(
    f"{101 + at},{item},{13 + 7 * at}.{11 * at % 90:02}\n" for at, item in enumerate(ITEMS)
)
ASKED = "Set the price of the teapot to 202.50 in stock.csv"
FAITHFUL = STOCK.replace("20.11", "202.50")
DAMAGED = FAITHFUL.replace("107,sieve,55.66\n", "")
SURPRISE = FAITHFUL.replace("55.66", "58.10")


def shell(folder, command, status=0):
    environment = os.environ | ENVIRONMENT
    done = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def make_project(folder, files=None, *, git=True):
    for name, text in ({"stock.csv": STOCK} if files is None else files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    if git:
        shell(folder, "git init -q -b main && git add -A && git commit -q --allow-empty -m start")
    return folder


class Heard(NamedTuple):
    """A hook's answer, as the agent's own documentation says to read it."""

    block: str = ""
    ask: str = ""
    context: str = ""
    notice: str = ""


class Agent:
    """`installed` runs the command lines in the settings. Otherwise the hook runs in this process, which is quicker."""

    def __init__(self, folder, name="claude-code", *, session="s-1", installed=False, mode="default"):
        self.folder, self.name, self.session, self.installed, self.mode = Path(folder), name, session, installed, mode
        self.cwd = self.folder

    def prompt(self, text):
        return self.send(EVENTS[self.name][0], prompt=text)

    def tool(self, name, **arguments):
        return self.send(EVENTS[self.name][1], tool_name=name, tool_input=arguments, tool_use_id="call-1")

    def run(self, command):
        """Runs it, unless the hook stops it."""
        heard = self.tool(SHELLS[self.name], command=command)
        if not (heard.block or heard.ask):
            shell(self.cwd, command)
        return heard

    def write(self, name, text):
        path = self.folder / name
        if self.name == "codex":
            added = "".join(f"+{line}\n" for line in text.splitlines())
            heard = self.tool(
                "apply_patch", command=f"*** Begin Patch\n*** Update File: {name}\n@@\n{added}*** End Patch"
            )
        else:
            heard = self.tool("write_file" if self.name == "gemini" else "Write", file_path=str(path), content=text)
        if not (heard.block or heard.ask):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        return heard

    def stop(self, said="Done.", *, again=False, status="completed"):
        if self.name == "cursor":
            return self.send("stop", status=status, loop_count=int(again))
        words = {"prompt": "", "prompt_response": said} if self.name == "gemini" else {"last_assistant_message": said}
        return self.send(EVENTS[self.name][2], stop_hook_active=again, **words)

    def send(self, event, **fields):
        if self.name == "cursor":
            common = {"conversation_id": self.session, "generation_id": "g-1", "workspace_roots": [str(self.folder)]}
        else:
            common = {"session_id": self.session, "transcript_path": None, "cwd": str(self.cwd)}
            common |= {"timestamp": "2026-01-01T00:00:00Z"} if self.name == "gemini" else {"permission_mode": self.mode}
            common |= {"turn_id": "t-1"} if self.name == "codex" else {}
        payload = json.dumps({**common, "hook_event_name": event, **fields})
        printed = self._through_settings(event, payload) if self.installed else hook(payload, self.name)
        return self._read(event, json.loads(printed))

    def _through_settings(self, event, payload):
        (entry,) = json.loads((self.folder / SETTINGS[self.name]).read_text())["hooks"][event]
        command = entry["command"] if self.name == "cursor" else entry["hooks"][0]["command"]
        # As an agent that was started from the desktop has it, with no virtual environment.
        environment = {"PATH": os.defpath, "HOME": str(self.folder.parent), **ENVIRONMENT}
        done = subprocess.run(
            command, shell=True, cwd=self.cwd, env=environment, input=payload.encode(), capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def _read(self, event, said):
        if self.name == "cursor":
            assert said.get("continue", True)
            denied = said["agent_message"] if said.get("permission") == "deny" else ""
            block = denied or said.get("followup_message", "")
            return Heard(block, "", said.get("additional_context", ""), said.get("user_message", ""))
        specific = said.get("hookSpecificOutput", {"hookEventName": event})
        assert specific["hookEventName"] == event
        decision, reason = specific.get("permissionDecision"), specific.get("permissionDecisionReason", "")
        assert decision in {"claude-code": (None, "deny", "ask"), "codex": (None, "deny"), "gemini": (None,)}[self.name]
        assert said.get("decision") in (None, "deny" if self.name == "gemini" else "block")
        block = reason if decision == "deny" else said["reason"] if "decision" in said else ""
        return Heard(
            block, reason * (decision == "ask"), specific.get("additionalContext", ""), said.get("systemMessage", "")
        )


def hook(payload, *arguments):
    printed = io.StringIO()
    with mock.patch.multiple(sys, stdin=io.TextIOWrapper(io.BytesIO(payload.encode())), stdout=printed):
        assert main(["hook", *arguments]) == 0
    return printed.getvalue()
