"""`tieout repair`: what it writes, and when it asks."""

import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from checking import ORDERS, edit, without

from tieout.cli import main
from tieout.history import Workspace

BAD = without(without(ORDERS, "Tanaka"), "Brandt")
REPAIR = ["repair", "old.csv", "new.csv"]
NEW = Path("new.csv")


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tieout.toml").touch()
    Path("old.csv").write_text(ORDERS)
    NEW.write_text(BAD)


def at_terminal(monkeypatch, answers):
    monkeypatch.setattr(sys, "stdin", io.StringIO(answers))
    for stream in (sys.stdin, sys.stdout):
        monkeypatch.setattr(stream, "isatty", lambda: True)


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_with_nobody_to_ask_it_shows_the_mends_and_writes_nothing(capsys, flags):
    assert main([*REPAIR, *flags]) == 1
    assert "+ A-106,Tanaka Optics" in capsys.readouterr().out
    assert NEW.read_text() == BAD
    assert not Path(".tieout").exists()


def test_yes_writes_a_step_that_undo_takes_back():
    assert main([*REPAIR, "--yes"]) == 0
    assert NEW.read_text() == ORDERS
    assert main(["undo"]) == 0
    assert NEW.read_text() == BAD


@pytest.mark.parametrize(
    ("answers", "result"), [("a\n", ORDERS), ("what\nn\ny\n", without(ORDERS, "Brandt")), ("q\n", BAD), ("", BAD)]
)
def test_it_asks_about_each_mend(monkeypatch, capsys, answers, result):
    at_terminal(monkeypatch, answers)
    assert main(REPAIR) == (result != ORDERS)
    assert NEW.read_text() == result


def test_out_takes_the_whole_of_after_and_overwrites_nothing(capsys):
    for side, text in (("a", ORDERS), ("b", BAD)):
        Path(side, "sub").mkdir(parents=True)
        Path(side, "orders.csv").write_text(text)
        Path(side, "sub/run.sh").write_text("echo hello\n")
        Path(side, "sub/run.sh").chmod(0o755)
        Path(side, "link").symlink_to("orders.csv")
    assert main(["repair", "a", "b", "--out", "c"]) == 0
    assert sorted(path.as_posix() for path in Path("c").rglob("*")) == [
        "c/link",
        "c/orders.csv",
        "c/sub",
        "c/sub/run.sh",
    ]
    assert (Path("c/orders.csv").read_text(), Path("b/orders.csv").read_text()) == (ORDERS, BAD)
    assert Path("c/link").is_symlink()
    assert Path("c/sub/run.sh").stat().st_mode & 0o111
    assert main(["repair", "a", "b", "--out", "b"]) == 2
    assert "not empty" in capsys.readouterr().err


def test_a_lost_link_is_not_written_as_a_file(capsys):
    for side in "ab":
        Path(side).mkdir()
    Path("a/notes.txt").symlink_to("../old.csv")
    assert main(["repair", "a", "b", "--yes", "--pick", "all"]) == 1
    assert "is a link" in capsys.readouterr().out
    assert not Path("b/notes.txt").exists()


def test_an_accepted_finding_is_left_alone(capsys):
    main([*REPAIR, "--json"])
    plan = json.loads(capsys.readouterr().out)
    assert not plan["written"]
    Workspace.at(Path()).accept([plan["mends"][0]["finding"]["id"]])
    assert main([*REPAIR, "--yes"]) == 0
    assert NEW.read_text() == without(ORDERS, "Brandt")


def test_an_unknown_id_is_an_error(capsys):
    assert main([*REPAIR, "--yes", "--pick", "0123456789"]) == 2
    assert "0123456789" in capsys.readouterr().err
    assert NEW.read_text() == BAD


def test_a_document_cannot_drive_the_terminal(capsys):
    Path("old.csv").write_text(edit(ORDERS, "Tanaka", "Tan\x1b[2Jaka"))
    main(REPAIR)
    output = capsys.readouterr().out
    assert "\\x1b[2J" in output
    assert "\x1b" not in output


def test_in_git_it_mends_the_work_tree():
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for words in (["init", "-q"], ["add", "."], [*who, "commit", "-qm", "Start"]):
        subprocess.run(["git", *words], check=True)
    Path("old.csv").write_text(without(ORDERS, "Novak"))
    assert main(["repair", "--yes"]) == 0
    assert Path("old.csv").read_text() == ORDERS


@pytest.mark.parametrize("lost", [2, 4])
def test_mends_on_neighbouring_lines_each_show_their_own_line(lost, capsys):
    names = ("kettle", "teapot", "saucer", "colander", "ladle", "whisk", "grater", "sieve")
    old, new = ([f"{n},{name},{(n + 3) * 10 * rate}\n" for n, name in enumerate(names)] for rate in (1, 2))
    edited = [row.replace(",120", ",210") for row in new if row != new[lost]]
    Path("old.csv").write_text("".join(["id,item,price\n", *old]))
    NEW.write_text("".join(["id,item,price\n", *edited]))
    main([*REPAIR, "--asked", "Double the prices", "--json"])
    mends = json.loads(capsys.readouterr().out)["mends"]
    shown = {mend["finding"]["kind"]: [line for hunk in mend["hunks"] for line in hunk["added"]] for mend in mends}
    assert shown == {"lost": [new[lost].strip()], "changed": ["3,colander,120"]}
