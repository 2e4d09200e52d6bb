import os
from pathlib import Path

import pytest

from tieout import TieoutError
from tieout.history import Workspace, write_file

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions and links")


def files_in(root):
    paths = (path for path in root.rglob("*") if path.is_file() and ".tieout" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "work"
    root.mkdir()
    (root / "a.txt").write_bytes(b"old a")
    (root / "b.txt").write_bytes(b"old b")
    return root


def test_a_write_replaces_creates_and_deletes(root):
    changes = {root / "a.txt": b"new a", root / "b.txt": None, root / "sub/deep/c.txt": b""}
    assert Workspace.find(root) is None
    assert Workspace.at(root / "a.txt").write(changes, {root / "a.txt": b"old a"}, actor="tieout") == 2
    assert files_in(root) == {"a.txt": b"new a", "sub/deep/c.txt": b""}
    assert Workspace.find(root / "sub/deep").root == root


@pytest.mark.parametrize("expected", [{"b.txt": b"older b"}, {"b.txt": None}, {"c.txt": b"gone"}])
def test_a_file_that_changed_since_it_was_read_stops_the_write(root, expected):
    expected = {root / name: data for name, data in expected.items()}
    with pytest.raises(TieoutError, match="changed since it was read"):
        Workspace.at(root).write({root / "a.txt": b"new a"}, expected, actor="tieout")
    assert files_in(root) == {"a.txt": b"old a", "b.txt": b"old b"}


@posix
def test_permissions_are_kept(root):
    (root / "a.txt").chmod(0o750)
    (root / "b.txt").chmod(0o400)
    Workspace.at(root).write({root / "a.txt": b"new"}, {}, actor="tieout")
    write_file(root / "b.txt", b"new")
    assert [(root / name).stat().st_mode & 0o777 for name in ("a.txt", "b.txt")] == [0o750, 0o400]
    assert files_in(root) == {"a.txt": b"new", "b.txt": b"new"}


@posix
@pytest.mark.parametrize("name", ["../outside.txt", "link.txt", "door/outside.txt", ".git/config", ".TIEOUT/x"])
def test_a_write_stays_among_the_documents_of_the_workspace(root, name):
    outside = root.parent / "outside.txt"
    outside.write_bytes(b"mine")
    (root / "link.txt").symlink_to(outside)
    (root / "door").symlink_to(root.parent)
    with pytest.raises(TieoutError, match="will not write"):
        Workspace.at(root).write({root / "a.txt": b"new", root / name: b"new"}, {}, actor="tieout")
    assert (outside.read_bytes(), (root / "a.txt").read_bytes()) == (b"mine", b"old a")


def test_a_new_workspace_is_at_the_root_of_the_repository(root):
    (root / ".git").mkdir()
    (root / "sub").mkdir()
    Workspace.at(root / "sub").accept(["0123456789"])
    assert Workspace.find(root).accepted() == {"0123456789"}
    assert (root / ".tieout/.gitignore").read_text() == "*\n"


def test_a_failed_single_write_names_the_file(root):
    with pytest.raises(TieoutError, match=r"cannot write .*report\.html"):
        write_file(Path(root, "missing", "report.html"), b"")
