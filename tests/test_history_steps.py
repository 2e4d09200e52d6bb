"""snapshot, log, check --since, accept and prune, as a user runs them."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from tieout.api.history import accept, log, prune, snapshot, undo
from tieout.cli import main
from tieout.contract import Contract
from tieout.history import Workspace, scan

ITEMS = """kettle teapot saucer ladle whisk grater sieve skillet platter tureen funnel mortar pestle tongs spatula
colander griddle carafe beaker cleaver peeler skewer trivet baster ramekin strainer corer zester mandolin tagine"""
ROWS = {item: f"{100 + at},{item},{10 + at * 3}.{17 + at * 2}\n" for at, item in enumerate(ITEMS.split())}
STOCK = Path("stock.csv")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("COLUMNS", "200")
    STOCK.write_text("id,item,price\n" + "".join(ROWS.values()))


@pytest.fixture
def tieout(capsys):
    def run(*words, status=0):
        capsys.readouterr()
        assert main(words) == status, capsys.readouterr()
        printed = capsys.readouterr()
        return json.loads(printed.out) if "--json" in words else printed.out + printed.err

    return run


def edit(old, new, path=STOCK):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def reprice(item, price, *, fault=None):
    """One delegated edit. `fault` is a text and what the model wrongly puts for it."""
    row = next(line for line in STOCK.read_text().splitlines(keepends=True) if f",{item}," in line)
    edit(row, f"{row.rpartition(',')[0]},{price}\n")
    if fault:
        edit(*fault)
    return snapshot(asked=f"Set the price of the {item} to {price}").step.id


def halve_prices():
    header, *rows = STOCK.read_text().splitlines()
    halved = (f"{row.rpartition(',')[0]},{float(row.rpartition(',')[2]) * 0.5:.3f}" for row in rows)
    STOCK.write_text("\n".join([header, *halved, ""]))
    snapshot(asked="Multiply every price by 0.5")


def standing():
    return [(step.id, finding.kind) for step in log().steps for finding in step.standing]


def test_one_fault_in_twenty_edits_is_laid_at_the_seventh(tieout):
    tieout("snapshot")
    ids = [
        reprice(item, f"{200 + number}.50", fault=(ROWS["zester"], "") if number == 7 else None)
        for number, item in enumerate(list(ROWS)[:20], 1)
    ]
    seventh = ids[6]
    steps = tieout("log", "--json", status=1)["steps"]
    assert [step["id"] for step in steps if step["standing"]] == [seventh]
    assert [step["drift"]["deletion"] for step in steps] == pytest.approx([0] * 7 + [1 / 31] * 14, abs=1e-4)
    text = tieout("log", status=1)
    assert f"1 finding stands, from step {seventh}." in text
    assert "“Set the price of the sieve to 207.50”" in text
    assert f"Step {seventh} lost “zester”. It is in no file now." in tieout("log", "--find", "zester", status=1)

    (finding,) = tieout("check", "--since", "1", "--json", status=1)["findings"]
    assert (finding["kind"], finding["step"], [finding["id"]]) == ("lost", seventh, steps[7]["standing"])
    assert "ties out" in tieout("check", "--since", str(seventh))

    edited = STOCK.read_text()
    tieout("undo", str(seventh))
    restored = edited.replace("106,sieve,207.50\n", ROWS["sieve"]).replace("128,", ROWS["zester"] + "128,")
    assert STOCK.read_text() == restored
    assert "No finding stands" in tieout("log")
    assert "is not lost" in tieout("log", "--find", "zester")
    tieout("undo")
    assert (STOCK.read_text(), standing()) == (edited, [(seventh, "lost")])


def test_a_persons_change_is_neither_blamed_on_the_model_nor_undone_with_it(tieout):
    snapshot()
    reprice("kettle", "11.00")
    edit(ROWS["ladle"], "")
    tieout("snapshot")
    reprice("whisk", "12.00")
    edit("104,whisk", "104,balloon whisk")
    assert [(step.actor, step.recorded) for step in log().steps[2:]] == [
        *[("person", True), ("model", True), ("person", False)]
    ]
    assert standing() == []
    assert "Later changes to stock.csv are kept" in tieout("undo")
    assert "104,balloon whisk,22.25\n" in STOCK.read_text()
    assert "ladle" not in STOCK.read_text()
    assert tieout("check", "--since", "1", "--json")["verdict"] == "ties-out"


FAULTS = {
    "lost": (ROWS["zester"], ""),
    "changed": ("91.71", "19.71"),
    "invented": (ROWS["zester"], ROWS["zester"] + "777,samovar,55.00\n"),
    "duplicated": (ROWS["zester"], ROWS["zester"] * 2),
    "swapped": ("corer,88.69\n127,zester,91.71", "corer,91.71\n127,zester,88.69"),
}


@pytest.mark.parametrize("kind", FAULTS)
def test_damage_stands_until_it_is_mended_and_again_if_the_mend_is_undone(kind):
    snapshot()
    faulty = reprice("kettle", "11.00", fault=FAULTS[kind])
    reprice("teapot", "12.00")
    edit("ladle", "soup ladle")
    STOCK.write_text(STOCK.read_text() + "130,wok,31.00\n")
    snapshot()
    assert standing() == [(faulty, kind)]
    sound, damaged = FAULTS[kind]
    edit(*((damaged, sound) if damaged else ("128,", sound + "128,")))
    mender = snapshot().step.id
    steps = log().steps
    assert (standing(), list(steps[1].mended.values())) == ([], [mender])
    assert [step.drift.preservation < 1 for step in steps] == [False, True, True, True, False]
    undo(mender)
    assert standing() == [(faulty, kind)]


def test_a_mend_is_seen_across_a_bulk_edit():
    snapshot()
    reprice("kettle", "11.00", fault=(ROWS["zester"], ""))
    reprice("teapot", "12.00", fault=("88.69", "68.89"))
    halve_prices()
    assert standing() == [(2, "lost"), (3, "changed")]
    STOCK.write_text(STOCK.read_text() + "127,zester,45.855\n")
    assert standing() == [(3, "changed")]
    edit("34.445", "44.345")
    assert standing() == []


def test_a_model_can_mend_what_it_lost():
    snapshot()
    reprice("kettle", "11.00", fault=(ROWS["zester"], ""))
    edit("128,", ROWS["zester"] + "128,")
    snapshot(asked="Add the zester again: id 127, price 91.71")
    assert standing() == []


def test_a_later_request_does_not_excuse_an_earlier_loss():
    snapshot()
    reprice("kettle", "11.00", fault=(ROWS["zester"], ""))
    edit(ROWS["tagine"], "")
    snapshot(asked="Remove the tagine and the zester")
    edit("ladle", "soup ladle")
    assert standing() == [(2, "lost")]


def test_since_checks_what_is_not_recorded_and_records_nothing(tieout):
    snapshot()
    edit("10.17", "11.00")
    tieout("check", "--since", "1", status=1)
    tieout("check", "--since", "1", "--asked", "Set the price of the kettle to 11.00")
    assert [step.recorded for step in log().steps] == [True, False]


def test_since_holds_each_step_to_its_own_contract_and_to_added_limits(tieout):
    snapshot()
    edit(ROWS["zester"], "")
    tieout("snapshot", "--allow", "remove")
    reprice("kettle", "11.00", fault=(ROWS["ladle"], ""))
    assert [one["step"] for one in tieout("check", "--since", "1", "--json", status=1)["findings"]] == [3]
    findings = tieout("check", "--since", "1", "--keep", "kettle", "--json", status=1)["findings"]
    assert any("kettle" in finding["message"] for finding in findings)


def test_since_gives_lines_of_the_files_as_they_are_now(tieout):
    snapshot()
    edit(ROWS["teapot"], "")
    snapshot()
    reprice("kettle", "11.00", fault=("91.71", "19.71"))
    edit(ROWS["saucer"], "")
    snapshot()
    (finding,) = tieout("check", "--since", "1", "--json", status=1)["findings"]
    assert (finding["before"]["line"], finding["after"]["line"]) == (29, 27)


def test_an_edit_recorded_as_ones_own_is_not_passed_and_can_be_amended(tieout):
    snapshot()
    edit(ROWS["zester"], "")
    snapshot()
    assert tieout("check", "--since", "1", "--json")["verdict"] == "partly-verified"
    assert "--amend" in tieout("snapshot", "--asked", "Sort by id")
    tieout("snapshot", "--asked", "Sort by id", "--amend")
    assert standing() == [(2, "lost")]


def test_settings_bind_a_delegated_step_but_do_not_make_one(tieout):
    Path("tieout.toml").write_text('allow = ["remove"]')
    tieout("snapshot")
    for item, flags in (("zester", []), ("ladle", ["--delegated"])):
        edit(ROWS[item], "")
        tieout("snapshot", *flags)
    assert ([step.actor for step in log().steps], standing()) == (["person", "person", "model"], [])


def test_an_accepted_finding_stops_counting_until_it_is_forgotten(tieout):
    Path("../before.csv").write_text(STOCK.read_text())
    snapshot()
    reprice("kettle", "11.00", fault=(ROWS["zester"], ""))
    (finding,) = tieout("check", "--since", "1", "--json", status=1)["findings"]
    tieout("accept", finding["id"])
    assert finding["id"] in tieout("accept")
    report = tieout("check", "--since", "1", "--json")
    assert (report["accepted"], report["score"]["preservation"]) == ([finding], 1)
    assert "(accepted)" in tieout("log")
    tieout("accept", "--forget", finding["id"])
    assert (accept(), standing()) == ({}, [(2, "lost")])


def test_plain_check_honours_accepted_findings_and_writes_nothing(tieout, monkeypatch):
    Path("../before.csv").write_text(STOCK.read_text())
    edit(ROWS["zester"], "")
    monkeypatch.chdir("..")
    check = ("check", "before.csv", "work/stock.csv", "--json")
    (finding,) = tieout(*check, status=1)["findings"]
    assert not Path("work/.tieout").exists()
    tieout("accept", finding["id"], "--in", "work")

    def stored():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in Path("work/.tieout").iterdir()}

    before = stored()
    assert tieout(*check)["accepted"] == [finding]
    assert stored() == before
    edit("10.17", "71.10", Path("work/stock.csv"))
    assert [one["kind"] for one in tieout(*check, status=1)["findings"]] == ["changed"]


def test_a_check_with_no_history_does_not_load_one():
    code = "import sys; from tieout.cli import main; main(['check', 'stock.csv', 'stock.csv']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"sqlite3", "tieout.history.workspace", "tieout.history.scan"} & set(loaded)


def test_find_takes_whole_values_and_sees_into_workbooks(tieout):
    def save(*rows):
        book, data = openpyxl.Workbook(), io.BytesIO()
        for row in rows:
            book.active.append(row)
        book.save(data)
        Path("book.xlsx").write_bytes(data.getvalue())
        snapshot()

    save(["Ann", 3.75], ["Anne", 13.75])
    save(["Anne", 13.75])
    STOCK.rename("moved.csv")
    for value in ("Ann", "3.75"):
        found = log(find=value)
        assert ([(one.before, one.after) for one in found.sightings], found.lost_in) == ([(0, 1), (1, 0)], 2)
    assert [one.step for one in log(find="kettle").sightings] == [1]
    assert "in no version" in tieout("log", "--find", "samovar", status=1)


def test_ignore_rules():
    files = {
        ".gitignore": "*.log\nbuild/\n!\n",
        ".tieoutignore": "!kept.log\nsecret.txt\n",
        "a/.gitignore": "!x.log\n/y",
    }
    names = "run.log kept.log secret.txt build/out a/x.log a/y a/b/y y node_modules/m.js ~$book.xlsx .git/HEAD"
    for name, text in (files | dict.fromkeys(names.split(), "")).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    assert set(snapshot().step.files) == {*files, "stock.csv", "kept.log", "a/x.log", "a/b/y", "y"}


def test_ignoring_a_recorded_file_does_not_hide_damage_to_it():
    snapshot()
    Path(".gitignore").write_text("*.csv\n")
    snapshot()
    faulty = reprice("kettle", "11.00", fault=(ROWS["zester"], ""))
    assert standing() == [(faulty, "lost")]


def test_a_file_that_is_too_large_is_named(tieout, monkeypatch):
    monkeypatch.setattr(scan, "MAX_FILE_BYTES", 100)
    assert "stock.csv is not recorded" in tieout("snapshot")


def test_a_write_records_only_its_own_files_until_there_is_a_snapshot(tieout):
    Path("private.txt").write_text("not for the history")
    receipt = {"model": "any", "cost": 0.25, "checks": ["ties-out"]}
    Workspace.at(".").write({STOCK: b"id\n"}, {}, actor="model", asked="Empty it", receipt=receipt)
    assert [(step.files, step.receipt) for step in log().steps] == [(("stock.csv",), None), (("stock.csv",), receipt)]
    assert "no snapshot" in tieout("snapshot", "--asked", "Anything", status=2)
    assert snapshot().step.files == ("private.txt",)


def test_pruning_frees_room_and_keeps_recent_steps_whole(tieout):
    for _ in range(3):
        Path("noise.bin").write_bytes(os.urandom(100_000))
        snapshot()
    original = STOCK.read_text()
    step = reprice("kettle", "11.00", fault=(ROWS["zester"], ""))
    assert prune(keep=0, days=1).dropped == 0
    done = tieout("prune", "--keep", "1", "--json")
    assert (done["dropped"], done["first"], done["freed"] > 190_000) == (2, 3, True)
    assert standing() == [(step, "lost")]
    assert "still stands in step 4" in tieout("prune", "--keep", "0", status=2)
    undo()
    assert STOCK.read_text() == original
    undo()
    tieout("prune", "--keep", "0", "--force")
    Path("new.txt").write_text("seen")
    assert [(step.id, step.files) for step in log().steps] == [(6, ("noise.bin", "stock.csv")), (7, ("new.txt",))]


def test_the_log_shows_a_request_as_text(tieout):
    snapshot()
    edit("10.17", "11.00")
    snapshot(asked="\x1b[2J'); DROP TABLE steps; -- \udc80", note="\x07\udc80")
    text = tieout("log", status=1)
    assert "\\x1b[2J'); DROP TABLE steps" in text
    assert "\x1b" not in text and "\x07" not in text


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("undo", "first in the history"),
        ("undo 9", "no step 9"),
        ("check --since 9", "no step 9"),
        ("check --since 1 stock.csv", "takes no path"),
        ("accept lost", "not the id of a finding"),
        ("accept --forget 0123456789", "not an accepted finding"),
        ("prune", "--keep or --days"),
        ("prune --keep -1", "negative"),
        ("snapshot --amend --delegated", "first snapshot"),
        ("snapshot --in nowhere", "cannot read nowhere"),
    ],
)
def test_mistakes_are_explained(tieout, words, said):
    snapshot()
    assert said in tieout(*words.split(), status=2)


@pytest.mark.parametrize("words", ["log", "undo", "check --since 1", "prune --keep 1", "snapshot --asked Sort"])
def test_with_no_history_none_is_made(tieout, words):
    assert "no snapshot" in tieout(*words.split(), status=2)
    assert not Path(".tieout").exists()


def test_a_mend_is_seen_in_a_workbook():
    def save(prices, **options):
        book = openpyxl.Workbook()
        for row in [("item", "price"), *prices.items()]:
            book.active.append(row)
        book.save("book.xlsx")
        snapshot(**options)

    prices = {item: 10 + 3 * at for at, item in enumerate(ROWS)}
    save(prices)
    save(prices | {"kettle": 500, "zester": 19}, asked="Set the price of the kettle to 500")
    save(prices | {"kettle": 500, "zester": 19, "ladle": 7})
    assert standing() == [(2, "changed")]
    save(prices | {"kettle": 500, "ladle": 7})
    assert standing() == []


def test_a_step_keeps_its_whole_contract(tieout):
    snapshot()
    edit("10.17", "11.00")
    tieout("snapshot", "--asked", "Reprice", "--keep", "id", "--exact", "--dates", "mdy", "--decimal", "comma")
    with Workspace.at(".").locked() as history:
        assert history.entries()[-1].contract == Contract("Reprice", (), ("id",), True, "mdy", "comma")


def test_mending_a_split_clears_the_drift():
    examples, asked = Path(__file__).parent.parent / "examples", "Split by month and convert to euros at 0.89"
    before = {"books.ledger": (examples / "books.ledger").read_bytes()}
    after = {path.name: path.read_bytes() for path in (examples / "edited").iterdir()}
    workspace = Workspace.at(".")
    workspace.write({Path(name): data for name, data in before.items()}, {}, actor="person")
    edited = {Path(name): after.get(name) for name in before | after}
    step = workspace.write(edited, {}, actor="model", asked=asked)
    assert standing() == [(step, "lost"), (step, "changed")]
    edit("392.92", "329.92", Path("2025-06.ledger"))
    assert standing() == [(step, "lost")]
    with Path("2025-05.ledger").open("a", encoding="utf-8") as may:
        may.write("\n2025/05/04 * Ridge Hardware\n    Expenses:Repairs  €49.88\n    Liabilities:Credit Card\n")
    assert (standing(), log().steps[-1].drift.preservation) == ([], 1)
