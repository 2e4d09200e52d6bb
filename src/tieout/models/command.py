"""A program as a model: the prompt goes to its standard input, and its standard output is the reply."""

from __future__ import annotations

import asyncio
import os
import shlex
import shutil
import signal
import sys
from contextlib import suppress

from tieout.errors import TieoutError
from tieout.models.base import ModelError, Query, Reply
from tieout.models.sizes import tokens_in

_MOST_OUTPUT = 16 * 2**20  # bytes; a program that prints more is not answering
_LABELS = {"system": "Instructions", "user": "User", "assistant": "Your earlier reply", "tool": "Tool result"}


class CommandModel:
    def __init__(self, command: str) -> None:
        try:
            self._words = shlex.split(command, posix=sys.platform != "win32")
        except ValueError as error:
            raise TieoutError(f"cannot read the command after cmd: ({error})") from error
        if not self._words:
            raise TieoutError('cmd: needs a command, as in --model "cmd:claude -p"')
        program = shutil.which(os.path.expanduser(self._words[0]))
        if not program:
            raise TieoutError(f"cannot run {self._words[0]}: no such program (cmd: runs no shell)")
        self._words[0] = program
        self.name = f"cmd:{command}"

    async def complete(self, query: Query) -> Reply:
        if query.web_search:
            raise ModelError("a command cannot be asked to search the web")
        prompt = prompt_of(query)
        pipe = asyncio.subprocess.PIPE
        try:
            # In a session of its own, so that a timeout stops whatever it started too.
            process = await asyncio.create_subprocess_exec(
                *self._words, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            raise ModelError(f"cannot run {self._words[0]}: {error.strerror}") from error
        assert process.stdin and process.stdout and process.stderr
        tasks = [asyncio.create_task(_drain(stream, process)) for stream in (process.stdout, process.stderr)]
        try:
            await _feed(process.stdin, prompt)
            await asyncio.wait(tasks)
            status = await process.wait()
        except BaseException:
            _kill(process)
            await asyncio.wait(tasks)
            await process.wait()
            raise
        output, errors = (task.result() for task in tasks)
        if output is None or errors is None:
            raise ModelError(f"the command printed more than {_MOST_OUTPUT // 2**20} MB")
        if status:
            said = " ".join((errors.strip() or output.strip())[-300:].split())
            raise ModelError(f"the command exited with status {status}: {said or 'no message'}", transient=True)
        return Reply(output, input_tokens=tokens_in(prompt), output_tokens=tokens_in(output))


def prompt_of(query: Query) -> str:
    """A conversation as one text."""
    if all(message.role in ("system", "user") for message in query.messages):
        return "\n\n".join(message.text for message in query.messages) + "\n"
    return "\n\n".join(f"=== {_LABELS[message.role]} ===\n{message.text}" for message in query.messages) + "\n"


async def _feed(stream: asyncio.StreamWriter, text: str) -> None:
    with suppress(BrokenPipeError, ConnectionResetError):  # it may answer, or fail, without reading
        stream.write(text.encode(errors="replace"))
        await stream.drain()
    stream.close()


async def _drain(stream: asyncio.StreamReader, process: asyncio.subprocess.Process) -> str | None:
    """None if there was too much."""
    data = bytearray()
    while piece := await stream.read(65536):
        if len(data) > _MOST_OUTPUT:
            _kill(process)
        else:
            data += piece
    return data.decode(errors="replace").replace("\r\n", "\n") if len(data) <= _MOST_OUTPUT else None


def _kill(process: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
