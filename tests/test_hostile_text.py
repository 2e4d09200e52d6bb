"""Inputs that once crashed a reader, or took time or memory out of all proportion to their size."""

import base64
import json
import random
import runpy
import sys
from pathlib import Path

import pytest
from checking import check, only

from tieout import TieoutError
from tieout.formats import read
from tieout.formats.office.xlsx_formulas import canonical
from tieout.formats.trees import json as json_reader
from tieout.render.screen import wrap

ROOT = Path(__file__).parent.parent
LONG = 300_000  # at this length, work by the square takes minutes and work in proportion takes a moment


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("open docstring.py", '"""' + "\\d " * 60),
        ("long tag.csd", "<Cs" + "a" * LONG),
        ("folded envelope.eml", "From " + "12:00" * (LONG // 5) + "\n x"),
        ("long number.html", "<p>&#" + "9" * 5000 + ";"),
    ],
    ids=lambda value: value[:20],
)
def test_a_long_run_is_read(name, text):
    document = read(name, text.encode())
    assert not document.unreadable
    assert max(node.end for node in document.root.walk() if not node.children) == len(text.rstrip())


@pytest.mark.parametrize("unit", ["'", "''x", "1.", "[", "[["])
def test_a_long_run_in_a_formula_is_kept(unit):
    assert canonical("'" * (unit[0] == "'") + unit * LONG).count(unit[0]) >= LONG


def test_a_key_of_very_many_parts_is_refused_before_it_is_parsed():
    with pytest.raises(TieoutError, match="nests deeper"):
        read("a.toml", b"a." * 3000 + b"b = not TOML")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("columns.rst", "= " * 500 + "\n" + "x\n" * 500),
        ("folder.txt", "d" * 5000 + ":\n" + "-rw-r--r-- 1 a b 1 Jan 1 2020 x\n" * 500),
        ("parameters.ics", "N" * 5000 + ";a=1" * 500 + ":x\n"),
        ("problems.ged", f"0 @{'I' * 5000}@ INDI\n" + "1 FAMS @missing-family@\n" * 500),
    ],
    ids=lambda value: value[:14],
)
def test_one_long_thing_is_not_copied_for_each_short_one(name, text):
    document = read(name, text.encode(), format="ls" if name == "folder.txt" else None)
    size = sum(1 + len(node.name) + len(node.key) for node in document.root.walk())
    assert size + sum(len(problem.message) for problem in document.problems) < 20 * len(text)


def test_trailing_spaces_are_wrapped():
    assert wrap("word" + " " * LONG, 40) == ["word"]


def test_a_picture_in_a_notebook_is_compared_by_hash():
    def notebook(seed):
        picture = base64.b64encode(random.Random(seed).randbytes(LONG)).decode()
        output = {"output_type": "display_data", "data": {"image/png": picture}}
        return json.dumps({"cells": [{"cell_type": "code", "source": ["plot()"], "outputs": [output]}]})

    assert "picture" in only(check("a.ipynb", notebook(1), notebook(2))).message


@pytest.fixture
def fuzz(monkeypatch, capsys):
    def fuzz(*options):
        monkeypatch.setattr(sys, "argv", ["fuzz", str(ROOT / "tests/samples/json"), "--cases", "40", *options])
        return runpy.run_path(str(ROOT / "benchmarks/fuzz.py"))["main"](), capsys.readouterr().out

    return fuzz


def test_the_fuzzer_passes_a_sound_reader(fuzz):
    status, out = fuzz()
    assert status == 0 and out.startswith("40 reads")


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        (lambda root: root._replace(children=root.children[1:]), "text belongs to no node"),
        (lambda root: root._replace(children=root.children[::-1]), "spans do not nest"),
    ],
)
def test_the_fuzzer_catches_a_reader_that_breaks_a_law(fault, told, fuzz, monkeypatch):
    sound = json_reader.read
    monkeypatch.setattr(json_reader, "read", lambda text: fault(sound(text)))
    status, out = fuzz()
    assert status == 1 and told in out
