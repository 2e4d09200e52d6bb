"""Standard output, standard error and the exit status."""

from __future__ import annotations

import os
import sys
from typing import TextIO

from tieout import limits
from tieout.errors import TieoutError
from tieout.render import Screen

TIES_OUT, FINDINGS, COULD_NOT_RUN = 0, 1, 2
INTERRUPTED = 130  # what shells report for Ctrl-C


def screen_of(stream: TextIO) -> Screen:
    terminal = stream.isatty()
    columns = os.environ.get("COLUMNS", "")
    width = int(columns) if columns.isdecimal() else 0
    if terminal and not width:
        try:
            width = os.get_terminal_size(stream.fileno()).columns
        except OSError:
            width = 0
    colour = terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Screen(max(width, 40) if width else Screen().width, colour, stream.encoding or "utf-8")


def read_input() -> bytes:
    data = sys.stdin.buffer.read(limits.MAX_FILE_BYTES + 1)
    if len(data) > limits.MAX_FILE_BYTES:
        raise limits.over_size("it is", limits.MAX_FILE_BYTES).about("stdin")
    return data


def write(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        # Python flushes again at exit, and a second failure there would replace the exit status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # A reader such as `head` may leave early. The verdict stands.
        if not isinstance(error, BrokenPipeError) and stream is not sys.stderr:
            raise TieoutError(f"cannot write the report: {error.strerror}") from error


def confirmed(question: str) -> bool:
    write(sys.stderr, f"{question} [y/N] ")
    answer = sys.stdin.readline()
    write(sys.stderr, "" if answer else "\n")  # Ctrl-D leaves the cursor behind the question
    return answer.strip().lower() in ("y", "yes")


def warn(message: str) -> None:
    write(sys.stderr, f"tieout: {screen_of(sys.stderr).escape(message)}\n")


def fail(message: str) -> int:
    warn(message)
    return COULD_NOT_RUN
