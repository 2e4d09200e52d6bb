import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

import pytest

import tieout
from tieout import TieoutError, sources
from tieout.sources.git import MAX_SIBLING_BYTES, MAX_SIBLINGS

Sides = tuple[Mapping[str, bytes], Mapping[str, bytes]]


def git(*arguments: str) -> None:
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


def write(files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)


def commit(files: Mapping[str, bytes]) -> None:
    write(files)
    git("add", "--all")
    git("commit", "--message", "Edit")


def sides(target: str | None = None, *, staged: bool = False, revision: str | None = None) -> Sides:
    pair = sources.load(target, None, staged=staged, revision=revision)
    return pair.before.files, pair.after.files


@pytest.fixture(autouse=True)
def repository(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    # A hook that runs these tests would otherwise point them at its own repository.
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    (tmp_path / "repository").mkdir()
    monkeypatch.chdir(tmp_path / "repository")
    git("init", "--initial-branch", "main")
    return tmp_path / "repository"


def test_only_changed_and_deleted_files_are_read() -> None:
    commit({"changed.txt": b"one", "deleted.txt": b"gone", "same.txt": b"same", "touched.txt": b"same"})
    write({"changed.txt": b"two"})
    os.remove("deleted.txt")
    os.utime("touched.txt", (1, 1))
    assert sides() == ({"changed.txt": b"one", "deleted.txt": b"gone"}, {"changed.txt": b"two"})


def test_untracked_files_count_unless_ignored() -> None:
    commit({".gitignore": b"*.log\n"})
    write({"新 file.txt": b"new", "run.log": b"noise", "~$draft.docx": b"lock"})
    assert sides() == ({}, {"新 file.txt": b"new"})


def test_an_added_file_brings_a_few_small_neighbours() -> None:
    crowd = {f"data/{number}.txt": b"x" for number in range(MAX_SIBLINGS * 2)}
    commit(crowd | {"stock.csv": b"a,b\n", "data/stock.bin": b"x" * (MAX_SIBLING_BYTES + 1), "far/stock.txt": b"x"})
    write({"data/stock.json": b"[]"})
    before, after = sides()
    assert before["stock.csv"] == after["stock.csv"] == b"a,b\n"
    assert len(before) == MAX_SIBLINGS
    assert not {"data/stock.bin", "far/stock.txt"} & before.keys()


def test_a_repository_without_commits() -> None:
    write({"staged.txt": b"one"})
    git("add", "staged.txt")
    write({"untracked.txt": b"two"})
    assert sides() == ({}, {"staged.txt": b"one", "untracked.txt": b"two"})
    assert sides(staged=True) == ({}, {"staged.txt": b"one"})


def test_staged_reads_the_index() -> None:
    commit({"a.txt": b"one"})
    write({"a.txt": b"two"})
    git("add", "a.txt")
    write({"a.txt": b"three"})
    assert sides(staged=True) == ({"a.txt": b"one"}, {"a.txt": b"two"})
    assert sides() == ({"a.txt": b"one"}, {"a.txt": b"three"})


def test_revisions_and_ranges() -> None:
    commit({"a.txt": b"one"})
    git("checkout", "-b", "side")
    commit({"a.txt": b"side"})
    git("checkout", "main")
    commit({"a.txt": b"two"})
    write({"a.txt": b"three"})
    assert sides("HEAD~1") == sides(revision="HEAD~1") == ({"a.txt": b"one"}, {"a.txt": b"three"})
    assert sides("HEAD~1..HEAD") == sides("HEAD~1..") == ({"a.txt": b"one"}, {"a.txt": b"two"})
    assert sides("main..side") == ({"a.txt": b"two"}, {"a.txt": b"side"})
    assert sides("main...side") == ({"a.txt": b"one"}, {"a.txt": b"side"})
    with pytest.raises(TieoutError, match="cannot take a range"):
        sides("main..side", staged=True)


def test_a_path_limits_the_comparison_from_a_subfolder(monkeypatch: pytest.MonkeyPatch) -> None:
    commit({"top.txt": b"1", "sub/[a].txt": b"1", "sub/a.txt": b"1", "sub/gone.txt": b"1"})
    write({"top.txt": b"2", "sub/[a].txt": b"2", "sub/a.txt": b"2"})
    os.remove("sub/gone.txt")
    monkeypatch.chdir("sub")
    assert list(sides()[1]) == ["sub/[a].txt", "sub/a.txt", "top.txt"]
    assert list(sides(".")[1]) == ["sub/[a].txt", "sub/a.txt"]
    assert list(sides("[a].txt")[1]) == ["sub/[a].txt"]
    assert list(sides("../top.txt")[1]) == ["top.txt"]
    assert sides("gone.txt") == ({"sub/gone.txt": b"1"}, {})


@pytest.mark.parametrize("setting", ["true", "input", "* text=auto", "*.txt eol=crlf"])
def test_line_ends_that_git_converts_are_not_a_change(setting: str) -> None:
    if setting.startswith("*"):
        commit({".gitattributes": setting.encode()})
    else:
        git("config", "core.autocrlf", setting)
    commit({"a.txt": b"one\ntwo\n", "b.txt": b"same\n"})
    write({"a.txt": b"one\r\nthree\r\n", "b.txt": b"same\r\n"})
    assert sides() == ({"a.txt": b"one\ntwo\n"}, {"a.txt": b"one\nthree\n"})


def test_line_ends_that_git_would_commit_are_a_change() -> None:
    commit({"a.txt": b"one\n"})
    write({"a.txt": b"one\r\n"})
    assert sides() == ({"a.txt": b"one\n"}, {"a.txt": b"one\r\n"})


def test_filtered_files_are_compared_as_checked_out() -> None:
    git("config", "filter.case.clean", "tr a-z A-Z")
    git("config", "filter.case.smudge", "tr A-Z a-z")
    commit({".gitattributes": b"*.txt filter=case\n", "a.txt": b"one\n"})
    write({"a.txt": b"two\n"})
    assert sides() == ({"a.txt": b"one\n"}, {"a.txt": b"two\n"})


def test_a_symbolic_link_is_its_target() -> None:
    os.symlink("one", "link")
    commit({})
    os.remove("link")
    os.symlink("two", "link")
    assert sides() == ({"link": b"one"}, {"link": b"two"})


def test_nothing_in_the_repository_is_written() -> None:
    def state() -> dict[Path, tuple[bytes, int]]:
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in Path().rglob("*") if path.is_file()}

    commit({"a.txt": b"one", "b.txt": b"same"})
    write({"a.txt": b"two", "c.txt": b"new"})
    os.utime("b.txt", (1, 1))
    earlier = state()
    sides()
    sides(staged=True)
    assert state() == earlier


@pytest.mark.parametrize("revision", ["nowhere", "HEAD..nowhere", "--output=written", "HEAD..--all", "^HEAD", ""])
def test_an_unknown_revision(revision: str) -> None:
    commit({"a.txt": b"one"})
    with pytest.raises(TieoutError, match="unknown revision"):
        sides(revision=revision)
    assert sorted(os.listdir()) == [".git", "a.txt"]


def test_a_path_that_git_knows_nothing_of_does_not_pass() -> None:
    commit({".gitignore": b"*.log\n", "run.log": b"noise"})
    with pytest.raises(TieoutError, match="typo: no such file or revision"):
        sides("typo")
    with pytest.raises(TieoutError, match=r"git does not track run\.log"):
        sides("run.log")


def test_outside_a_repository(repository: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (repository.parent / "plain").mkdir()
    monkeypatch.chdir("../plain")
    with pytest.raises(TieoutError, match="not in a git repository"):
        sides()
    with pytest.raises(TieoutError, match="cannot read typo: No such file"):
        sides("typo")


def test_check_finds_a_row_lost_since_the_last_commit() -> None:
    commit({"stock.csv": b"id,item\n1,kettle\n2,teapot\n3,saucer\n4,ladle\n"})
    assert tieout.check().verdict == "ties-out"
    write({"stock.csv": b"id,item\n1,kettle\n3,saucer\n4,ladle\n"})
    assert [finding.kind for finding in tieout.check().findings] == ["lost"]
    assert tieout.check(staged=True).verdict == "ties-out"
