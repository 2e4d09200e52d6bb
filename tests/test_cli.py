import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, NoReturn

import pytest

import tieout
from tieout import sources
from tieout.cli import main

Capture = pytest.CaptureFixture[str]

EXAMPLES = Path(__file__).parent.parent / "examples"
TIEOUT = [sys.executable, "-m", "tieout"]
STOCK = "id,item,price\n1,kettle,24.50\n2,teapot,18.00\n3,saucer,3.75\n4,ladle,6.20\n5,whisk,4.10\n"
LOST_ROW = STOCK.replace("3,saucer,3.75\n", "")
CHANGED_CELL = STOCK.replace("18.00", "81.00")


@pytest.fixture(autouse=True)
def workspace(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("COLUMNS", raising=False)
    write({"stock.csv": STOCK, "tieout.toml": ""})


def write(files: dict[str, str]) -> None:
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def test_identical_files_tie_out(capsys: Capture) -> None:
    write({"copy.csv": STOCK})
    assert main(["check", "stock.csv", "copy.csv"]) == 0
    assert "ties out" in capsys.readouterr().out


def test_a_lost_row_is_placed_in_the_original(capsys: Capture) -> None:
    write({"out/stock.csv": LOST_ROW})
    assert main(["check", "stock.csv", "out/"]) == 1
    output = capsys.readouterr().out
    assert output.startswith("stock.csv → out/")
    assert "✗ lost  stock.csv:4" in output
    assert "\x1b" not in output


def test_json_is_the_report_of_the_library(capsys: Capture) -> None:
    write({"edited.csv": CHANGED_CELL})
    assert main(["check", "stock.csv", "--json", "edited.csv"]) == 1
    printed = json.loads(capsys.readouterr().out)
    assert [finding["kind"] for finding in printed["findings"]] == ["changed"]
    assert printed == tieout.check(Path("stock.csv"), Path("edited.csv")).to_dict()


def test_settings_bind_the_command_but_not_the_library() -> None:
    write({"edited.csv": CHANGED_CELL})
    assert main(["check", "stock.csv", "edited.csv", "--allow", "price"]) == 0
    write({"tieout.toml": 'allow = ["price"]\n'})
    assert main(["check", "stock.csv", "edited.csv"]) == 0
    assert main(["check", "stock.csv", "edited.csv", "--keep", "price"]) == 1
    assert tieout.check("stock.csv", "edited.csv").verdict == "findings"
    assert tieout.check("stock.csv", "edited.csv", allow="price").verdict == "ties-out"


def test_strict_fails_a_rewrite_that_is_only_partly_verified(capsys: Capture) -> None:
    write({"old.md": "# Hours\n\nThe shop opens its doors at 9 on each and every weekday.\n"})
    write({"new.md": "# Hours\n\nOn every weekday the shop opens at 9.\n"})
    command = ["check", "old.md", "new.md", "--asked", "Rewrite this to be more concise"]
    assert main(command) == 0
    assert "Not verified:" in capsys.readouterr().out
    assert main([*command, "--strict"]) == 1


def test_the_example_hides_two_faults() -> None:
    asked = "Split by month and convert to euros at 0.89"
    report = tieout.check(EXAMPLES / "books.ledger", EXAMPLES / "edited", asked=asked)
    found = {finding.kind: finding.message for finding in report.findings}
    assert len(report.findings) == 2
    assert "Ridge Hardware" in found["lost"]
    assert "329.92" in found["changed"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["stock.csv", "missing.csv"], "cannot read missing.csv: No such file or directory"),
        (["stock.csv/inner", "stock.csv"], "cannot read stock.csv/inner: Not a directory"),
        (["stock.csv", "/dev/zero"], "cannot read /dev/zero: not a file, a folder or a pipe"),
        (["stock.csv", "\x1b[2J"], r"cannot read \x1b[2J: No such file or directory"),
        (["stock.csv", ""], "a path is empty"),
        (["stock.csv", "stock.csv", "--staged"], "--staged and --revision take one path at most"),
        (["stock.csv", "stock.csv", "--allow", ""], "an entry of allow is empty"),
    ],
)
def test_what_cannot_run_exits_2_with_its_cause(arguments: list[str], complaint: str, capsys: Capture) -> None:
    assert main(["check", *arguments]) == 2
    assert capsys.readouterr() == ("", f"tieout: {complaint}\n")


def test_a_crash_is_not_taken_for_findings(monkeypatch: pytest.MonkeyPatch, capsys: Capture) -> None:
    def crash(*arguments: object, **options: object) -> NoReturn:
        raise RecursionError("too deep")

    monkeypatch.setattr("tieout.checker.compare", crash)
    monkeypatch.delenv("TIEOUT_DEBUG", raising=False)
    assert main(["check", "stock.csv", "stock.csv"]) == 2
    assert capsys.readouterr().err.startswith("tieout: internal error: RecursionError: too deep")


def test_a_folder_is_read_without_litter_pipes_or_what_links_point_at() -> None:
    write({"out/deep/a.txt": "a", "out/.git/config": "", "out/~$a.docx": "", "out/.~lock.a.odt#": "", "out/.env": "e"})
    os.mkfifo("out/pipe")
    os.symlink(".", "out/loop")
    os.symlink("../stock.csv", "out/link")
    files = sources.load("stock.csv", "out").after.files
    assert files == {".env": b"e", "deep/a.txt": b"a", "link": b"../stock.csv", "loop": b"."}


def test_an_output_folder_is_no_part_of_the_folder_around_it() -> None:
    write({"out/stock.csv": STOCK})
    assert list(sources.load(".", "out").before.files) == ["stock.csv", "tieout.toml"]


def test_a_pipe_borrows_the_name_of_the_other_side() -> None:
    reader, writer = os.pipe()
    with open(reader, "rb"):
        with open(writer, "wb") as pipe:
            pipe.write(b"piped")
        assert sources.load("stock.csv", f"/dev/fd/{reader}").after.files == {"stock.csv": b"piped"}


def test_a_closed_pipe_leaves_the_exit_status_alone() -> None:
    write({"edited.csv": LOST_ROW})
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = subprocess.run([*TIEOUT, "check", "stock.csv", "edited.csv"], stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.parametrize("closing", ["<&-", ">&-", "2>&-"])
def test_a_stream_that_was_never_open_leaves_the_exit_status_alone(closing: str) -> None:
    line = ["sh", "-c", f'"$@" {closing}', "sh", *TIEOUT, "repair", "stock.csv", "stock.csv"]
    done = subprocess.run(line, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize(
    "line",
    ["check stock.csv stock.csv --asked Sort --output", "audit stock.csv --output", "audit stock.csv --fix --out"],
)
def test_an_output_that_cannot_be_written_is_refused_before_a_model_is_paid(line: str, capsys: Capture) -> None:
    assert main([*line.split(), "gone/report", "--model", "cmd:touch called", "--no-cache"]) == 2
    assert capsys.readouterr().err == "tieout: cannot write gone/report: No such file or directory\n"
    assert not Path("called").exists()


@pytest.mark.parametrize("guard", ["rules check {} --rules book.md", "claims {} --panel cmd:false"])
def test_a_damaged_document_is_not_passed_over_in_silence(guard: str, capsys: Capture) -> None:
    write({"book.md": '- Never say "synergy".\n', "docs/a.md": "Who built the mill?\n"})
    for name in ("docs/cut.docx", "docs/logo.png"):
        Path(name).write_bytes(b"PK\x03\x04\0\0\0\0")
    assert main(guard.format("docs/cut.docx").split()) == 2
    assert "docs/cut.docx: there is no text to check (not read: it is not a zip" in capsys.readouterr().err
    assert main([*guard.format("docs").split(), "--strict"]) == 1
    said = capsys.readouterr().out
    assert "docs/cut.docx  not read: it is not a zip" in said and "logo" not in said


def test_an_accepted_finding_stands_in_every_guard() -> None:
    write({"a.md": "The mill has 6 * 7 = 48 windows.\n", "book.md": '- Never say "windows".\n'})
    write({"vote.json": '{"quotes": [], "reason": "It has fewer.", "label": "false"}'})
    for guard in (
        lambda: tieout.audit("a.md"),
        lambda: tieout.check_rules("a.md", "book.md"),
        lambda: tieout.claims("a.md", panel=["cmd:cat vote.json"], cache=False),
    ):
        (finding,) = guard().findings
        assert main(["accept", finding.id]) == 0
        assert (guard().findings, guard().accepted) == ((), (finding,))


def test_a_damaged_history_does_not_cost_an_audit() -> None:
    write({"a.md": "So 6 * 7 = 48.\n", ".tieout/history.db": "not a database, " * 99})
    report = tieout.audit("a.md")
    assert len(report.findings) == 1 and "no finding counts as accepted" in report.unverified[-1].message


def test_a_hook_whose_agent_has_left_still_exits_0() -> None:
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        assert subprocess.run([*TIEOUT, "hook"], input=b"?", stdout=pipe, stderr=pipe).returncode == 0


def test_the_library_says_what_an_argument_should_be() -> None:
    wrong: Any = ["Sort it"]
    with pytest.raises(TypeError, match="the request must be a string, not list"):
        tieout.check("stock.csv", "stock.csv", asked=wrong)
    with pytest.raises(TypeError, match="a model is a name, or an object with"):
        tieout.check("stock.csv", "stock.csv", model=wrong)


def test_an_ascii_terminal_gets_a_report() -> None:
    write({"账本.csv": LOST_ROW})
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = subprocess.run([*TIEOUT, "check", "stock.csv", "账本.csv"], capture_output=True, env=environment)
    assert (done.returncode, done.stderr) == (1, b"")
    assert done.stdout.startswith(rb"stock.csv -> \u8d26\u672c.csv")


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_it_is_refused(no_color: str, coloured: bool) -> None:
    screen, terminal = os.openpty()
    environment = {**os.environ, "NO_COLOR": no_color, "TERM": "xterm"}
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as output:
        subprocess.run([*TIEOUT, "check", "stock.csv", "stock.csv"], stdout=output, env=environment, check=True)
        assert (b"\x1b[" in shown.read(4096)) is coloured


def test_formats_are_listed(capsys: Capture) -> None:
    assert main(["formats"]) == 0
    assert ".docx" in capsys.readouterr().out
    assert main(["formats", "--json"]) == 0
    assert any(".csv" in entry["suffixes"] for entry in json.loads(capsys.readouterr().out))


def test_help_lists_the_kinds_of_change(capsys: Capture) -> None:
    from tieout.checker import KINDS

    with pytest.raises(SystemExit, match="0"):
        main(["check", "--help"])
    listed = capsys.readouterr().out.partition("kinds of change:")[2]
    assert all(f"\n  {kind} " in listed for kind in KINDS)


def test_starting_up_loads_no_reader() -> None:
    script = "import sys, tieout.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"tieout.checker", "tieout.formats", "lxml", "yaml", "subprocess", "tomllib"} & set(loaded)
