"""docs/formats.md says what the code does. Run this file as a script to write its table again."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tieout.formats import known, validators

PAGE = Path(__file__).parents[1] / "docs" / "formats.md"
HEADER = "| Format | Family | Record | Key | Validator |\n|---|---|---|---|---|\n"


def current_page():
    rows = []
    for entry in sorted(known(), key=lambda entry: (entry.family, entry.name)):
        checks = "; ".join(each.text + " †" * each.optional for each in validators.checks_of(entry))
        rows.append(f"| {entry.name} | {entry.family} | {entry.record} | {entry.key} | {checks} |\n")
    above, header, rest = PAGE.read_text(encoding="utf-8").partition(HEADER)
    assert header, "the page has lost its table"
    return above + header + "".join(rows) + re.sub(r"\A(?:\|.*\n)*", "", rest)


def test_the_table_is_that_of_the_registry():
    assert PAGE.read_text(encoding="utf-8") == current_page(), f"run: uv run python tests/{Path(__file__).name}"


def test_every_validator_belongs_to_a_format_and_says_what_it_checks():
    names = {entry.name for entry in known()}
    for validator in (*validators.ALONE, *validators.WITH_LIBRARY, *validators.PAIRED, *validators.LINKED):
        assert names >= set(validator.formats.split())
    assert [entry.name for entry in known() if "its own rules" in str(validators.checks_of(entry))] == []


def test_the_plugin_example_runs(tmp_path):
    page = PAGE.read_text(encoding="utf-8")
    group, name, target = re.search(r'\[project.entry-points."(.*)"\]\n(\w+) = "(.*)"', page).groups()
    (tmp_path / f"{target.partition(':')[0]}.py").write_text(re.search(r"(?s)```python\n(.*?)```", page)[1])
    (info := tmp_path / "example-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: example\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[{group}]\n{name} = {target}\n")
    (tmp_path / "a.stock").write_text("bolt 40\nnut 12\nwasher 7\n")
    (tmp_path / "b.stock").write_text("bolt 40\nnut many\nwasher 7\n")
    command = [sys.executable, "-m", "tieout", "check", "a.stock", "b.stock", "--allow", "count"]
    result = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)}, capture_output=True)
    assert result.returncode == 1, result.stderr
    assert b"3 items" in result.stdout
    assert b"nut has no count" in result.stdout


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
