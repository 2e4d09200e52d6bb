import os
import random
from pathlib import Path

import pytest

from tieout import TieoutError
from tieout.api.history import snapshot, undo
from tieout.history.merge import Conflict, merge

HEAD, A, B, C, D = "id,item,price\n", "1,kettle,24.50\n", "2,teapot,18.00\n", "3,saucer,3.75\n", "4,ladle,6.20\n"
STOCK = HEAD + A + B + C + D
DOUBLED = HEAD + "1,kettle,49.00\n2,teapot,36.00\n3,saucer,7.50\n4,ladle,12.40\n"
CUP = C.replace("saucer", "cup")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def undone(original, by_model, by_person, name="a.csv"):
    path = Path(name)
    for text, delegated in ((original, False), (by_model, True), (by_person, False)):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        snapshot(delegated=delegated)
    undo()
    return path.read_bytes() if isinstance(original, bytes) else path.read_bytes().decode()


@pytest.mark.parametrize(
    ("by_model", "by_person", "expected"),
    [
        pytest.param(HEAD + A + C + D, HEAD + A + CUP + D, HEAD + A + B + CUP + D, id="next line"),
        pytest.param(DOUBLED, DOUBLED.replace("saucer", "cup"), HEAD + A + B + CUP + D, id="same line"),
        pytest.param(HEAD + D + C + B + A, HEAD + D + CUP + B + A, HEAD + A + B + CUP + D, id="undo a sort"),
        pytest.param(HEAD + D + C + B + A, HEAD + D + B + A, HEAD + A + B + D, id="a deletion follows the sort"),
        pytest.param(HEAD + A + B + CUP + D, HEAD + D + CUP + B + A, HEAD + D + C + B + A, id="keep a sort"),
        pytest.param(DOUBLED, DOUBLED + "5,wok,9.00\n", STOCK + "5,wok,9.00\n", id="appended"),
        pytest.param(HEAD + A + CUP + D, HEAD + A + CUP + D + B, STOCK, id="brought back once"),
        pytest.param(
            HEAD + A + C + D, (HEAD + A + C + D).replace("\n", "\r\n"), STOCK.replace("\n", "\r\n"), id="line ends"
        ),
        pytest.param(HEAD + A + B + C.strip(), HEAD + B + C.strip(), HEAD + B + C + D, id="no last line end"),
    ],
)
def test_later_changes_are_kept(by_model, by_person, expected):
    assert undone(STOCK, by_model, by_person) == expected


def test_sentences_of_one_paragraph_merge():
    text = "Pay within {} days. Notices go to {}.\n"
    versions = text.format(30, "Leeds"), text.format(45, "Leeds"), text.format(45, "York")
    assert undone(*versions, "terms.md") == text.format(30, "York")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_the_encoding_is_kept(encoding):
    texts = [text.replace("ladle", "café").encode(encoding) for text in (STOCK, HEAD + A + C + D, HEAD + A + CUP + D)]
    assert undone(*texts) == (HEAD + A + B + CUP + D).replace("ladle", "café").encode(encoding)


@pytest.mark.parametrize(
    ("name", "versions"),
    [
        ("a.csv", (STOCK, DOUBLED, DOUBLED.replace("7.50", "7.95"))),
        ("a.csv", (STOCK, DOUBLED, DOUBLED.replace("3,saucer,7.50\n", ""))),
        ("a.csv", (HEAD + A + B, STOCK, HEAD + A + B + CUP + D)),
        ("a.txt", ("The fee is 1,200.50 a year\n", "The fee is 2,200.50 a year\n", "The fee is 2,200.75 a year\n")),
        ("a.json", ('{\n"a": 1\n}\n', '{\n"a": 1,\n"b": 2\n}\n', '{\n"a": 1,\n"b": 2,\n"c": 3\n}\n')),
        ("a.pdf", (b"%PDF-1\na\nb\n", b"%PDF-2\na\nb\n", b"%PDF-2\na\nc\n")),
    ],
)
def test_a_conflict_changes_nothing(name, versions):
    with pytest.raises(TieoutError, match=f"cannot undo step 2 and keep step 3: in {name}"):
        undone(*versions, name)
    assert Path(name).read_bytes() in (versions[2], str(versions[2]).encode())
    undo(3)
    undo(2)
    assert Path(name).read_bytes() in (versions[0], str(versions[0]).encode())


def test_files_and_folders_come_and_go():
    Path("all.csv").write_text(STOCK)
    snapshot()
    Path("parts/deep").mkdir(parents=True)
    Path("all.csv").rename("parts/deep/one.csv")
    snapshot(asked="Move it")
    Path("mine.txt").write_text("mine")
    undo()
    assert sorted(os.listdir()) == [".tieout", "all.csv", "mine.txt"]
    with pytest.raises(TieoutError, match="already undone"):
        undo(2)
    undo()
    assert (Path("parts/deep/one.csv").read_text(), Path("all.csv").exists()) == (STOCK, False)


def test_with_no_delegated_step_the_last_changes_are_undone():
    Path("a.csv").write_text(STOCK)
    snapshot()
    Path("a.csv").write_text(DOUBLED)
    assert (undo().step.undoes, Path("a.csv").read_text()) == (2, STOCK)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions and links")
def test_permissions_and_links_come_back():
    Path("run.sh").write_text("true\n")
    Path("run.sh").chmod(0o750)
    Path("link").symlink_to("run.sh")
    snapshot()
    Path("run.sh").unlink()
    Path("link").unlink()
    Path("link").write_text("no link")
    snapshot(delegated=True)
    undo()
    assert (Path("run.sh").stat().st_mode & 0o777, os.readlink("link")) == (0o750, "run.sh")


def change(rows, chance, tag):
    """One edit to a table of {id: [name, price]}, and the same edit as a function of any table."""
    key, kind = chance.choice(sorted(rows)), chance.choice(["cell", "cell", "drop", "add", "sort", "column"])
    column, order = chance.randrange(2), chance.random()

    def apply(table):
        table = {id: list(cells) for id, cells in table.items()}
        for id in {"cell": table.keys() & {key}, "column": rows.keys() & table.keys()}.get(kind, ()):
            table[id][column] = f"{tag}{column}x{id}"
        if kind == "drop":
            table.pop(key, None)
        if kind == "add":
            table[f"new{tag}"] = [f"name{tag}", f"price{tag}"]
        if kind == "sort":
            table = dict(sorted(table.items(), key=lambda row: random.Random(f"{order}{row[0]}").random()))
        return table

    return apply


def test_a_merge_either_refuses_or_gives_the_original_with_the_later_edit():
    def data(table):
        return (
            "id,name,price,unit\n" + "".join(f"{id},{','.join(cells)},kg\n" for id, cells in table.items())
        ).encode()

    seeds, merged = range(500), 0
    for seed in seeds:
        chance = random.Random(seed)
        original = {f"k{at}": [f"item{at}", f"{chance.randrange(5)}.50"] for at in range(8)}
        edited = change(original, chance, "m")(original)
        later = change(edited, chance, "p")
        try:
            result = merge("a.csv", data(edited), data(original), data(later(edited)))
        except Conflict:
            continue
        assert sorted(result.splitlines()) == sorted(data(later(original)).splitlines()), seed
        merged += 1
    assert merged > 0.75 * len(seeds)


def test_an_old_version_can_be_copied_out_where_an_undo_conflicts(tmp_path_factory):
    with pytest.raises(TieoutError, match="undo 2 --out"):
        undone(STOCK, DOUBLED, DOUBLED.replace("7.50", "7.95"))
    out = tmp_path_factory.mktemp("out")
    undo(2, out=out)
    assert ((out / "a.csv").read_text(), "7.95" in Path("a.csv").read_text()) == (STOCK, True)
    with pytest.raises(TieoutError, match="not empty"):
        undo(2, out=".")


def test_a_folder_in_the_way_stops_an_undo_and_leaves_the_history_usable():
    Path("a").write_text("a file")
    snapshot()
    Path("a").unlink()
    Path("a").mkdir()
    snapshot(delegated=True)
    with pytest.raises(TieoutError, match="something else has that name"):
        undo()
    Path("a").rmdir()
    undo()
    assert Path("a").read_text() == "a file"


def test_a_bare_undo_does_not_guess_between_an_old_edit_and_new_changes():
    for text, delegated in ((STOCK, False), (DOUBLED, True), (DOUBLED + "5,wok,9.00\n", False)):
        Path("a.csv").write_text(text)
        snapshot(delegated=delegated)
    Path("a.csv").write_text(HEAD)
    with pytest.raises(TieoutError, match="4 has the latest changes, and 2 is the last"):
        undo()
