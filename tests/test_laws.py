"""What holds for every format."""

import json
import os
import re
import subprocess
import sys
from itertools import islice, pairwise
from pathlib import Path

import pytest
from faults import BUILT, SAMPLES, Fault, faults, sample, shuffled

import tieout
from tieout.formats import Document, Node, Role, known
from tieout.report import Finding, Report

FORMATS = [entry.name for entry in known()]
# Fixed words of XML dialects whose nodes go by the names that their users know, and not by their tags.
MARKUP = {"marcxml": {"datafield", "tag"}, "votable": {"tr"}}
every_format = pytest.mark.parametrize("format", FORMATS)
either_fault = pytest.mark.parametrize("how", ["altered", "deleted"])


def has_sample(format: str) -> bool:
    return format in BUILT or (SAMPLES / format).is_dir()


SHUFFLED = [format for format in FORMATS if has_sample(format) and shuffled(format, sample(format)[1])]


def written(folder: Path, name: str, data: bytes) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(data)
    return folder / name


def checked(folder: Path, format: str, data: bytes, allow: tuple[str, ...] = ()) -> Report:
    document, original = sample(format)
    before, after = written(folder / "a", document.name, original), written(folder / "b", document.name, data)
    return tieout.check(before, after, allow=allow)


def lines(document: Document, node: Node) -> range:
    last = max(node.start, node.end - 1)
    return range(document.text.count("\n", 0, node.start) + 1, document.text.count("\n", 0, last) + 2)


def is_at(finding: Finding, document: Document, value: Node, *, moved: bool) -> bool:
    """Whether a finding leads to the value: by its lines, or by its address or that of the record that holds it."""
    places = [place for place in (finding.before, None if moved else finding.after) if place]
    if document.family == "binary":
        return any(place.file == document.name for place in places)
    if document.family == "office":
        holders = [node.address for node in document.root.walk() if value in node.children]
        return any(place.address in (value.address, *holders) for place in places)
    wanted = lines(document, value)
    return any(p.line and p.line <= wanted[-1] and wanted[0] <= (p.end_line or p.line) for p in places)


def missed(folder: Path, format: str, planted: list[Fault], *, moved: bool = False) -> list[str]:
    """Each fault that is not reported at its place, with what was reported."""
    document, _ = sample(format)
    misses = []
    for value, data in planted:
        report = checked(folder, format, data, ("reorder",) if moved else ())
        score = report.score
        assert score.preservation + score.deletion + score.corruption == pytest.approx(1)
        assert min(score.preservation, score.deletion, score.corruption) >= 0
        where = f"{value.address or f'line {lines(document, value)[0]}'}, {value.name or value.kind} {value.text!r}"
        if not any(is_at(finding, document, value, moved=moved) for finding in report.findings):
            said = [(f.kind, f.before and (f.before.line or f.before.address), f.message) for f in report.findings]
            misses.append(f"{where}: {said or [pattern.summary for pattern in report.patterns]}")
        elif score.preservation == 1:
            misses.append(f"{where}: reported, yet scored as wholly preserved")
    return misses


@every_format
def test_every_format_has_a_sample_that_reads_cleanly(format: str) -> None:
    assert has_sample(format), f"add a file to tests/samples/{format}"
    document, _ = sample(format)
    assert (document.format, document.unreadable, document.problems) == (format, None, ())


@every_format
def test_spans_are_nested_and_in_order(format: str) -> None:
    document, _ = sample(format)
    assert (document.root.start, document.root.end) == (0, len(document.text))
    for node in document.root.walk():
        edges = [node.start, *(edge for child in node.children for edge in (child.start, child.end)), node.end]
        assert all(left <= right for left, right in pairwise(edges)), node
        assert not (node.children and node.text), node


@every_format
def test_letters_and_digits_outside_values_are_only_names(format: str) -> None:
    document, _ = sample(format)
    strays = []
    for node in document.root.walk():
        if node.children:
            names = set(re.findall(r"[^\W_]+", " ".join(each.name for each in (node, *node.children)).casefold()))
            edges = [node.start, *(edge for child in node.children for edge in (child.start, child.end)), node.end]
            gaps = " ".join(document.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
            strays += [word for word in re.findall(r"[^\W_]+", gaps.casefold()) if word not in names]
    assert set(strays) <= MARKUP.get(format, set())


@pytest.mark.parametrize(("format", "word"), [(format, word) for format in MARKUP for word in sorted(MARKUP[format])])
def test_markup_that_is_no_name_cannot_change_unnoticed(format: str, word: str, tmp_path: Path) -> None:
    document, _ = sample(format)
    renamed = re.sub(rf"(?i)(?<=[</ ]){word}\b(?=[ =>])", "other", document.text)
    before, after = SAMPLES / format / document.name, written(tmp_path, document.name, renamed.encode())
    assert tieout.check(before, after, exact=True).findings


@pytest.mark.parametrize("format", [entry.name for entry in known() if entry.family == "office"])
def test_every_node_of_an_office_file_has_an_address_and_spans_its_text(format: str) -> None:
    document, _ = sample(format)
    for node in document.root.walk():
        assert node.address
        if not node.children and node.role is not Role.FORMULA:
            assert document.text[node.start : node.end] == node.text


@every_format
def test_a_document_ties_out_with_itself(format: str, tmp_path: Path) -> None:
    document, data = sample(format)
    path = written(tmp_path / "a", document.name, data)
    written(tmp_path / "b" / "archive", document.name, data)
    copy = written(tmp_path, f"copy of {document.name}", data)
    # Equal bytes under one name need no reading; the other two must be parsed and aligned.
    for before, after in ((path, path), (path, copy), (tmp_path / "a", tmp_path / "b")):
        report = tieout.check(before, after)
        assert (report.verdict, report.findings, report.score.preservation) == ("ties-out", (), 1)
        assert report.records.accounted == report.records.total


@every_format
@either_fault
def test_a_fault_in_any_value_is_reported_at_its_place(format: str, how: str, tmp_path: Path) -> None:
    planted = faults(format, how)
    assert len(planted) >= (1 if format == "binary" else 5)
    assert missed(tmp_path, format, planted) == []


def test_the_records_of_most_formats_can_be_shuffled() -> None:
    assert {"csv", "json", "xml", "ledger", "bibtex", "markdown", "python", "docx", "xlsx", "pptx"} <= set(SHUFFLED)
    assert len(SHUFFLED) > len(FORMATS) * 0.7


@pytest.mark.parametrize("format", SHUFFLED)
def test_an_allowed_shuffle_is_quiet(format: str, tmp_path: Path) -> None:
    moved = shuffled(format, sample(format)[1])
    assert moved
    assert checked(tmp_path, format, moved, ("reorder",)).findings == ()


@pytest.mark.parametrize("format", SHUFFLED)
@either_fault
def test_a_shuffle_hides_no_fault(format: str, how: str, tmp_path: Path) -> None:
    possible = (Fault(value, moved) for value, data in faults(format, how) if (moved := shuffled(format, data)))
    planted = list(islice(possible, 6))
    assert planted
    assert missed(tmp_path, format, planted, moved=True) == []


def damaged_pair(folder: Path, format: str) -> tuple[Path, Path]:
    document, original = sample(format)
    data = faults(format, "altered")[0].data
    after = shuffled(format, data) or data
    return written(folder / "a", document.name, original), written(folder / "b", document.name, after)


@every_format
def test_a_check_repeats_itself_and_leaves_its_inputs_alone(format: str, tmp_path: Path) -> None:
    def state() -> dict[Path, tuple[int, bytes]]:
        paths = [tmp_path, *tmp_path.rglob("*")]
        return {path: (path.stat().st_mtime_ns, path.read_bytes() if path.is_file() else b"") for path in paths}

    before, after = damaged_pair(tmp_path, format)
    untouched = state()
    assert tieout.check(before, after, details=True) == tieout.check(before, after, details=True)
    assert state() == untouched


def test_reports_do_not_depend_on_the_hash_seed(tmp_path: Path) -> None:
    pairs = [[str(path) for path in damaged_pair(tmp_path / format, format)] for format in FORMATS]
    script = (
        "import json, sys, tieout\n"
        "for pair in json.loads(sys.argv[1]):\n"
        "    for asked in ('', 'Sort the entries by name and fix the typos'):\n"
        "        print(json.dumps(tieout.check(*pair, asked=asked, details=True).to_dict()))"
    )

    def reports(seed: str) -> list[str]:
        command, environment = [sys.executable, "-c", script, json.dumps(pairs)], os.environ | {"PYTHONHASHSEED": seed}
        return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout.splitlines()

    first = reports("1")
    assert len(first) == 2 * len(FORMATS)
    assert reports("2") == first
