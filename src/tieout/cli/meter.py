"""A line on the terminal that says what a long run is doing."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Lock, Thread
from typing import TextIO

from tieout import progress
from tieout.cli.streams import screen_of, write

_PATIENCE = 1.0  # seconds; quicker work shows nothing
_TICK = 0.2


class Meter:
    """Draws from a thread of its own, so that the clock runs on through work that has nothing new to say."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._screen = stream, screen_of(stream)
        self._lock = Lock()
        self._doing, self._drawn, self._started = "", "", 0.0

    def __call__(self, doing: str) -> None:
        with self._lock:
            if not self._doing:
                self._started = time.monotonic()
            self._doing = doing
            if not doing:
                self._draw("")  # at once, since results are about to be printed

    def run(self, stop: Event) -> None:
        while not stop.wait(_TICK):
            with self._lock:
                seconds = time.monotonic() - self._started
                if self._doing and seconds >= _PATIENCE:
                    self._draw(f"tieout: {self._doing} ({seconds:.0f} s)")

    def _draw(self, text: str) -> None:
        # A line that wrapped could not be taken back.
        text = self._screen.escape(text)[: self._screen.width - 1]
        if text != self._drawn:
            write(self._stream, f"\r{text:<{len(self._drawn)}}" + ("" if text else "\r"))
            self._drawn = text


@contextmanager
def shown_on(stream: TextIO) -> Iterator[None]:
    """Show the progress of the work inside the block."""
    meter, stop = Meter(stream), Event()
    thread = Thread(target=meter.run, args=(stop,), daemon=True)
    thread.start()
    try:
        with progress.listening(meter):
            yield
    finally:
        stop.set()
        thread.join()
        meter("")
