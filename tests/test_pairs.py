import json
import os
import signal
import subprocess
import sys
import tracemalloc
from itertools import islice
from pathlib import Path

import psutil
import pytest
from corpora import CHANGED, LOST, SAME, STOCK, by_line, holder, rows_of, wait_for, write_corpus, write_sabotage

import tieout
from tieout.api.pairs import check_pairs
from tieout.cli.pairs import run

COMMAND = [sys.executable, "-m", "tieout", "check", "--pairs"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and pipes")


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tieout.toml").touch()
    return tmp_path / "corpus"


@pytest.fixture
def sabotage(tmp_path, monkeypatch):
    folder = write_sabotage(tmp_path / "sabotage")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder))
    return folder


def audit(manifest, **options):
    return by_line(check_pairs(manifest, **{"jobs": 1, **options}))


def heed_interrupts():
    """A test run that a shell put in the background would otherwise hand down its deafness to Ctrl-C."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_each_pair_gets_the_report_of_a_lone_check(corpus):
    pairs = [SAME, LOST, CHANGED] * 3
    results = audit(write_corpus(corpus, *({**pair, "id": n} for n, pair in enumerate(pairs))), jobs=2)
    assert [result.id for result in results] == list(range(9))
    assert [result.report for result in results] == [
        tieout.check(corpus / pair["before"], corpus / pair["after"]) for pair in pairs
    ]


def test_a_line_overrides_the_defaults_and_its_lists_add_up(corpus):
    lines = [CHANGED, {**CHANGED, "allow": ["item"]}, {**CHANGED, "keep": "price"}, {**CHANGED, "keep": None}]
    verdicts = [result.verdict for result in audit(write_corpus(corpus, *lines), allow=["price"])]
    assert verdicts == ["ties-out", "ties-out", "findings", "ties-out"]
    manifest = write_corpus(corpus, CHANGED, {**CHANGED, "asked": ""}, {**CHANGED, "exact": True})
    verdicts = [result.verdict for result in audit(manifest, asked="Set the price of the teapot to 81.00")]
    assert verdicts == ["ties-out", "findings", "findings"]


def test_a_line_can_say_how_its_dates_are_written(corpus):
    pair = {"before": "old.csv", "after": "new.csv", "asked": "Write the dates as ISO 8601"}
    manifest = write_corpus(corpus, pair, {**pair, "dates": "mdy"})
    (corpus / "old.csv").write_text("id,due\n" + "".join(f"{n},0{n}/09/2025\n" for n in range(1, 7)))
    (corpus / "new.csv").write_text("id,due\n" + "".join(f"{n},2025-09-0{n}\n" for n in range(1, 7)))
    assert [result.verdict for result in audit(manifest, dates="dmy")] == ["ties-out", "findings"]


def test_a_bad_line_costs_only_itself(corpus):
    bad = {
        "{oops": "not valid JSON at column 2",
        "[1]": "expected an object",
        "[" * 100_000: "not valid JSON",
        "x" * 2_500_000: "longer than 1,000,000",
        '{"before": "stock.csv"}': "'after' is missing",
        json.dumps({**SAME, "after": "gone.csv"}): "gone.csv: No such file",
        json.dumps({**SAME, "after": "a\0b"}): "'after' must be the path",
        json.dumps({**SAME, "after": "\ud800"}): "'after' must be the path",
        json.dumps({**SAME, "kepe": ["price"]}): "unknown key 'kepe'",
        json.dumps({**SAME, "exact": "no"}): "'exact' must be true or false",
        json.dumps({**SAME, "asked": 3}): "'asked' must be a string",
        json.dumps({**SAME, "allow": [""]}): "none of them empty",
        json.dumps({**SAME, "dates": "uk"}): "'dates' must be one of dmy",
        json.dumps({**SAME, "id": [1]}): "'id' must be",
    }
    *errors, good = audit(write_corpus(corpus, *bad, " ", SAME), out="results.jsonl")
    for result, cause in zip(errors, bad.values(), strict=True):
        assert cause in result.error
    assert (good.line, good.verdict) == (len(bad) + 2, "ties-out")
    assert rows_of("results.jsonl") == [result.to_dict() for result in (*errors, good)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_saved_on_windows(corpus, encoding):
    manifest = write_corpus(corpus)
    manifest.write_bytes((json.dumps({**SAME, "id": "账本"}, ensure_ascii=False) + "\r\n").encode(encoding))
    assert [(result.id, result.verdict) for result in audit(manifest)] == [("账本", "ties-out")]


def test_a_crash_or_a_death_costs_only_its_pair(corpus, sabotage):
    manifest = write_corpus(corpus, *({**SAME, "asked": act} for act in ("raise", "die once", "die", "")))
    assert [result.error for result in audit(manifest)] == [
        "internal error: ZeroDivisionError: planted",
        None,
        "the process that checked it died twice, last with status 9",
        None,
    ]


def test_a_pair_past_its_timeout_is_ended(corpus, sabotage):
    results = audit(write_corpus(corpus, {**SAME, "asked": "hold"}, SAME), timeout=2)
    assert [result.error for result in results] == ["timed out after 2 s", None]
    assert is_gone(holder(sabotage)[1])


def test_closing_the_generator_ends_the_checks(corpus, sabotage):
    results = check_pairs(write_corpus(corpus, SAME, {**SAME, "asked": "hold"}), jobs=1)
    next(results)
    _, child = holder(sabotage)
    results.close()
    assert is_gone(child)


def test_python_files_in_the_current_folder_are_not_imported(corpus):
    Path("pickle.py").write_text("raise SystemExit(3)")
    assert audit(write_corpus(corpus, SAME))[0].verdict == "ties-out"


def test_a_long_manifest_is_not_held_in_memory(corpus):
    audit(write_corpus(corpus, SAME))  # imports are no part of the measure
    manifest = write_corpus(corpus, *[json.dumps({**SAME, "id": "x" * 200})] * 40_000)
    tracemalloc.start()
    try:
        assert len(list(islice(check_pairs(manifest, jobs=1), 3))) == 3
        assert tracemalloc.get_traced_memory()[1] < manifest.stat().st_size / 10
    finally:
        tracemalloc.stop()


def test_a_run_resumes_wherever_its_file_was_cut(corpus):
    manifest, out = write_corpus(corpus, SAME, LOST, LOST, CHANGED), Path("results.jsonl")
    whole = audit(manifest, out=out, details=True)
    data = out.read_bytes()
    first = data.index(b"\n")
    for cut, kept in [(5, 0), (first, 1), (len(data) - 9, 3), (len(data), 4)]:
        out.write_bytes(data[:cut])
        results = audit(manifest, out=out, details=True)
        assert sum(result.resumed for result in results) == kept
        assert [result.report for result in results] == [result.report for result in whole]
        assert rows_of(out) == [result.to_dict() for result in whole]
    assert not Path("results.jsonl.old").exists()


def test_only_what_changed_in_the_manifest_runs_again(corpus):
    audit(write_corpus(corpus, SAME, LOST, CHANGED), out="results.jsonl")
    manifest = write_corpus(corpus, {**CHANGED, "allow": ["price"]}, LOST, LOST, SAME)
    results = audit(manifest, out="results.jsonl")
    assert [result.resumed for result in results] == [False, True, False, True]
    assert [result.verdict for result in results] == ["ties-out", "findings", "findings", "ties-out"]
    assert rows_of("results.jsonl") == [result.to_dict() for result in results]
    assert [row["after"] for row in rows_of("results.jsonl.old")] == ["changed.csv"]
    assert not any(result.resumed for result in audit(manifest, out="results.jsonl", keep=["item"]))


def test_a_changed_file_and_an_error_run_again(corpus):
    manifest = write_corpus(corpus, {**SAME, "after": "edited"}, {**SAME, "after": "late.csv"}, SAME)
    (corpus / "edited").mkdir()
    (corpus / "edited/stock.csv").write_text(STOCK)
    assert [result.verdict for result in audit(manifest, out="results.jsonl")] == ["ties-out", "error", "ties-out"]
    (corpus / "edited/stock.csv").write_text(STOCK.replace("18.00", "81.00"))
    (corpus / "late.csv").write_text(STOCK)
    assert [result.resumed for result in audit(manifest, out="results.jsonl")] == [False, False, True]
    assert [row["verdict"] for row in rows_of("results.jsonl")] == ["findings", "ties-out", "ties-out"]


def test_a_damaged_result_is_set_aside(corpus):
    manifest, out = write_corpus(corpus, SAME, LOST, CHANGED), Path("results.jsonl")
    audit(manifest, out=out)
    first, _, last = out.read_bytes().splitlines(keepends=True)
    out.write_bytes(first + b"\0\xff\n" + last)
    assert sum(result.resumed for result in audit(manifest, out=out)) == 2
    assert [row["line"] for row in rows_of(out)] == [1, 2, 3]
    assert Path("results.jsonl.old").read_bytes() == b"\0\xff\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(SAME) + "\n", "not a results file"),
        ("notes", "not a results file"),
        ('{"schema": 2, "line": 1, "key": "", "report": null}\n', "has format 2"),
    ],
)
def test_another_kind_of_file_is_not_overwritten(corpus, content, cause):
    Path("other").write_text(content)
    with pytest.raises(tieout.TieoutError, match=cause):
        audit(write_corpus(corpus, SAME), out="other")
    assert Path("other").read_text() == content


@posix
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_run_holds_its_file_until_it_is_stopped_and_then_resumes(corpus, sabotage, stop):
    manifest, out = write_corpus(corpus, SAME, LOST, {**SAME, "asked": "hold"}, CHANGED), Path("results.jsonl")
    command = [*COMMAND, manifest, "--out", out, "--jobs", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=heed_interrupts) as first:
        try:
            _, child = holder(sabotage)
            wait_for(lambda: out.read_bytes().count(b"\n") == 2)
            with pytest.raises(tieout.TieoutError, match=r"another run is writing results\.jsonl"):
                audit(manifest, out=out)
            first.send_signal(getattr(signal, stop))
            said = first.communicate(timeout=60)[1]
        finally:
            first.kill()
    if stop == "SIGINT":
        assert first.returncode == 130
        assert b"Run it again to resume" in said
    wait_for(lambda: is_gone(child))
    (sabotage / "release").touch()
    assert [result.resumed for result in audit(manifest, out=out)] == [True, True, False, False]
    assert [row["verdict"] for row in rows_of(out)] == ["ties-out", "findings", "ties-out", "findings"]


@pytest.mark.parametrize(
    ("lines", "status", "summary"),
    [
        ([SAME], 0, "1 pair: 1 tied out"),
        ([LOST, SAME], 1, "2 pairs: 1 tied out, 1 with findings"),
        (["?", LOST], 2, "2 pairs: 1 with findings, 1 could not run"),
    ],
)
def test_the_command_sums_up(corpus, capsys, lines, status, summary):
    assert run(["--pairs", str(write_corpus(corpus, *lines)), "--jobs", "1"]) == status
    printed = capsys.readouterr()
    assert sorted(json.loads(line)["line"] for line in printed.out.splitlines()) == list(range(1, len(lines) + 1))
    assert printed.err.splitlines()[-1] == summary


def test_resumed_findings_still_fail_the_run_and_settings_apply(corpus, capsys):
    argv = ["--pairs", str(write_corpus(corpus, CHANGED)), "--out", "results.jsonl"]
    assert [run(argv), run(argv)] == [1, 1]
    printed = capsys.readouterr()
    assert (printed.out, printed.err.splitlines()[-1]) == ("", "1 resumed from results.jsonl")
    Path("tieout.toml").write_text('allow = ["price"]')
    assert run(argv) == 0


def test_strict_fails_what_is_partly_verified(corpus, capsys):
    manifest = write_corpus(corpus, {"before": "a.md", "after": "b.md", "asked": "Rewrite it in plain English"})
    (corpus / "a.md").write_text("The tenant pays 900 euros each month.\n")
    (corpus / "b.md").write_text("Each month, the tenant pays 900 euros in rent.\n")
    argv = ["--pairs", str(manifest), "--out", "results.jsonl"]
    assert [run(argv), run([*argv, "--strict"])] == [0, 1]
    assert "1 of the partly verified failed under --strict" in capsys.readouterr().err


def test_a_manifest_cannot_drive_the_terminal(corpus, capsys):
    name = "\x1b[2J\x9b\u2028"
    assert run(["--pairs", str(write_corpus(corpus, {**SAME, "after": name}))]) == 2
    printed = capsys.readouterr()
    assert json.loads(printed.out)["after"] == name
    assert (printed.out + printed.err).replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"manifest": "gone.jsonl"}, "cannot read gone.jsonl: No such file"),
        ({"manifest": "corpus"}, "not a file or a pipe"),
        ({"manifest": "tieout.toml"}, "lists no pairs"),
        ({"out": "corpus"}, "not a file"),
        ({"out": "gone/results.jsonl"}, "cannot write gone/results.jsonl: No such file"),
        ({"jobs": 0}, "1 or more"),
        ({"timeout": float("nan")}, "more than 0"),
        ({"scheduler": "tcp://127.0.0.1:0"}, "does not go with"),
    ],
)
def test_a_run_that_cannot_start_says_why(corpus, options, cause):
    with pytest.raises(tieout.TieoutError, match=cause):
        audit(**{"manifest": write_corpus(corpus, SAME), **options})
