from pathlib import Path

import pytest

from tieout import TieoutError
from tieout.settings import Settings, load


@pytest.fixture
def project(tmp_path: Path) -> Path:
    (tmp_path / "project/.git").mkdir(parents=True)
    (tmp_path / "project/docs").mkdir()
    return tmp_path / "project"


def test_settings_are_found_from_a_subfolder(project: Path) -> None:
    (project / "tieout.toml").write_text('allow = ["sorted"]\nkeep = ["id"]\nexact = true\nstrict = true\n')
    assert load(project / "docs") == Settings(("sorted",), ("id",), exact=True, strict=True)


def test_tieout_toml_wins_over_pyproject(project: Path) -> None:
    (project / "pyproject.toml").write_text("[tool.tieout]\nstrict = true\n")
    assert load(project) == Settings(strict=True)
    (project / "tieout.toml").write_text("exact = true\n")
    assert load(project) == Settings(exact=True)


def test_the_search_stops_at_the_repository(project: Path) -> None:
    (project.parent / "tieout.toml").write_text("strict = true\n")
    assert load(project) == Settings()


def test_a_pyproject_that_is_not_about_tieout_is_passed_over(project: Path) -> None:
    (project / "docs/pyproject.toml").write_text("[broken")
    (project / "tieout.toml").write_text("strict = true\n", encoding="utf-8-sig")
    assert load(project / "docs") == Settings(strict=True)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"alow = []", "unknown setting 'alow'; the settings are allow, keep, exact, strict"),
        (b'allow = "sorted"', "'allow' must be a list of strings"),
        (b'keep = [""]', "'keep' must be a list of strings"),
        (b'strict = "yes"', "'strict' must be true or false"),
        (b"strict =", "is not valid TOML"),
        (b"\xff", "is not valid TOML"),
    ],
)
def test_a_bad_setting_names_the_file_and_the_cause(project: Path, content: bytes, complaint: str) -> None:
    (project / "tieout.toml").write_bytes(content)
    with pytest.raises(TieoutError, match=f"tieout.toml.*{complaint}"):
        load(project)


def test_flags_win_and_lists_add_up() -> None:
    project = Settings(allow=("sorted", "price"), keep=("id",), exact=True, strict=True)
    assert project.under_flags(["note"], ["price"], exact=False, strict=None) == Settings(
        allow=("note", "sorted"), keep=("price", "id"), exact=False, strict=True
    )
