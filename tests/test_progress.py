"""A long run says what it is doing, on a terminal only, and leaves nothing behind."""

import io
import time

from checking import ORDERS, check, without

from tieout import progress
from tieout.cli import meter


class Terminal(io.StringIO):
    encoding = "utf-8"


def test_a_check_names_its_stages_and_says_when_it_is_over():
    heard = []
    with progress.listening(heard.append):
        check("orders.csv", ORDERS, without(ORDERS, "A-105"))
    assert "reading" in heard
    assert heard.index("") == len(heard) - 1


def test_a_count_rises_and_gives_way_to_its_stage():
    heard = []
    with progress.listening(heard.append), progress.stage("checking"):
        assert list(progress.counted(range(1000), "pairing")) == list(range(1000))
    assert heard[1:3] == ["pairing, 0 of 1,000", "pairing, 10 of 1,000"]
    assert heard[-2:] == ["checking", ""]


def test_quick_work_shows_nothing(monkeypatch):
    monkeypatch.setattr(meter, "_PATIENCE", 60)
    monkeypatch.setattr(meter, "_TICK", 0.001)
    terminal = Terminal()
    with meter.shown_on(terminal), progress.stage("reading"):
        time.sleep(0.02)
    assert terminal.getvalue() == ""


def test_long_work_is_shown_escaped_and_wiped_before_the_results(monkeypatch):
    monkeypatch.setattr(meter, "_PATIENCE", 0)
    monkeypatch.setattr(meter, "_TICK", 0.001)
    terminal, deadline = Terminal(), time.monotonic() + 30
    with meter.shown_on(terminal):
        with progress.stage("reading \x1b[2J"):
            while not terminal.getvalue() and time.monotonic() < deadline:
                time.sleep(0.001)
        *_, line, blank, rest = terminal.getvalue().split("\r")
    assert line.startswith("tieout: reading ")
    assert "\x1b" not in line
    assert (blank, rest) == (" " * len(line), "")
