import json
import os
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest

import tieout

ROOT = Path(__file__).parent.parent

installs = pytest.mark.skipif(
    not os.environ.get("TIEOUT_TEST_INSTALL"), reason="downloads packages; set TIEOUT_TEST_INSTALL=1, as .ci/run does"
)


def run(*command: str | Path, folder: Path, status: int = 0) -> str:
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def assert_works(environment: Path) -> None:
    folder, command = environment.parent, environment / "bin/tieout"
    home = run(environment / "bin/python", "-c", "import tieout; print(tieout.__path__[0])", folder=folder).strip()
    assert Path(home).resolve().is_relative_to(environment.resolve())
    assert Path(home, "py.typed").exists()
    assert ".docx" in run(command, "formats", folder=folder)
    (folder / "old.csv").write_text("id,item\n1,kettle\n2,teapot\n3,saucer\n4,ladle\n")
    (folder / "new.csv").write_text("id,item\n1,kettle\n3,saucer\n4,ladle\n")
    asked = ["--asked", "按编号排序"]  # reading Chinese takes data files, which an install could leave out
    report = json.loads(run(command, "check", "old.csv", "new.csv", *asked, "--json", folder=folder, status=1))
    assert [finding["kind"] for finding in report["findings"]] == ["lost"]
    assert "<style>" in run(command, "check", "old.csv", "new.csv", "--format", "html", folder=folder, status=1)
    assert "relay" in run(command, "bench", "--help", folder=folder)


def test_the_version_is_the_same_everywhere(tmp_path: Path) -> None:
    assert tieout.__version__ == version("tieout")
    assert run(sys.executable, "-m", "tieout", "--version", folder=tmp_path) == f"tieout {tieout.__version__}\n"


@installs
def test_a_built_wheel_works_outside_the_checkout(tmp_path: Path) -> None:
    run("uv", "build", "--out-dir", tmp_path, folder=ROOT)
    # The build leaves out whatever .gitignore matches, which could be a benchmark's data or a page's style.
    (wheel,) = tmp_path.glob("*.whl")
    files = (path for path in (ROOT / "src").rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    assert {path.relative_to(ROOT / "src").as_posix() for path in files} <= set(zipfile.ZipFile(wheel).namelist())
    run("uv", "venv", "--python", sys.executable, "venv", folder=tmp_path)
    run("uv", "pip", "install", "--python", "venv", wheel, folder=tmp_path)
    assert_works(tmp_path / "venv")


@installs
def test_pip_installs_from_git(tmp_path: Path) -> None:
    run("uv", "venv", "--seed", "--python", sys.executable, "venv", folder=tmp_path)
    run(tmp_path / "venv/bin/pip", "install", f"git+{ROOT.as_uri()}", folder=tmp_path)
    assert_works(tmp_path / "venv")
