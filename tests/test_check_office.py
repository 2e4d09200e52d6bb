"""Word, Excel and PowerPoint files, edited as scripts and people edit them."""

import io
import shutil
import subprocess
from pathlib import Path
from typing import Any

import docx
import openpyxl
import pptx
import pytest
from checking import check, check_files, only, quiet, table
from office_samples import ORDERS, docx_bytes, pptx_bytes, run_xml, saved, word_xml, xlsx_bytes

from tieout.report import Finding

CONTRACT, WORKBOOK, DECK = docx_bytes(), xlsx_bytes(), pptx_bytes()
EXTEND = "Extend the payment period to 45 days"


def contract() -> Any:
    return docx.Document(io.BytesIO(CONTRACT))


def workbook() -> Any:
    return openpyxl.load_workbook(io.BytesIO(WORKBOOK))


def run_with(document: Any, words: str) -> Any:
    (run,) = (run for paragraph in document.paragraphs for run in paragraph.runs if words in run.text)
    return run


def retype(document: Any, old: str, new: str) -> Any:
    run = run_with(document, old)
    run.text = run.text.replace(old, new)
    return document


def track(document: Any, old: str, new: str) -> Any:
    run = run_with(document, old)
    head, _, tail = run.text.partition(old)
    stamp = 'w:author="Bob" w:date="2024-03-04T11:00:00Z"'
    marked = f'<w:del w:id="71" {stamp}>{run_xml(old, tag="delText")}</w:del>'
    marked += f'<w:ins w:id="72" {stamp}>{run_xml(new)}</w:ins>'
    for element in reversed(word_xml(marked + run_xml(tail))):
        run._r.addnext(element)
    run.text = head
    return document


def address(finding: Finding) -> str | None:
    place = finding.before or finding.after
    assert place and place.line is None
    return place.address


@pytest.mark.parametrize(
    ("old", "new", "clause"),
    [("14 days", "41 days", "clause 1.1"), ("2 mm", "5 mm", "clause 1.2(b)"), ("shall pay", "may pay", "clause 2.1")],
)
def test_a_change_is_addressed_by_the_clause_number_that_a_reader_sees(old: str, new: str, clause: str) -> None:
    assert address(only(check("a.docx", CONTRACT, saved(retype(contract(), old, new))), new)) == clause


def test_a_lost_clause_is_one_finding_though_the_next_is_renumbered() -> None:
    document = contract()
    document.element.body.remove(run_with(document, "14 days")._r.getparent())
    assert address(only(check("a.docx", CONTRACT, saved(document)), "14 days", "lost")) == "clause 1.1"
    quiet(check("a.docx", CONTRACT, saved(document), "Delete clause 1.1"))


def test_a_targeted_edit_of_a_contract() -> None:
    document = retype(contract(), "30 days", "45 days")
    quiet(check("a.docx", CONTRACT, saved(document), EXTEND))
    document.tables[0].cell(2, 2).paragraphs[0].runs[0].text = "84.25"
    only(check("a.docx", CONTRACT, saved(document), EXTEND), "84.25", "changed")


@pytest.mark.parametrize("asked", [EXTEND, ""], ids=["asked", "unasked"])
def test_tracked_changes_are_the_edit(asked: str) -> None:
    quiet(check("a.docx", CONTRACT, saved(track(contract(), "30", "45")), asked), "tracked")


@pytest.mark.parametrize("asked", [EXTEND, ""], ids=["asked", "unasked"])
@pytest.mark.parametrize(
    ("old", "new", "clause"), [("14 days", "21 days", "clause 1.1"), ("shall pay", "may pay", "clause 2.1")]
)
def test_a_change_outside_the_tracked_ones(old: str, new: str, clause: str, asked: str) -> None:
    document = retype(track(contract(), "30", "45"), old, new)
    finding = only(check("a.docx", CONTRACT, saved(document), asked), new)
    assert (finding.level, address(finding)) == ("damage", clause)


def test_someone_elses_tracked_change_accepted_in_silence() -> None:
    only(check("a.docx", saved(track(contract(), "30", "45")), saved(retype(contract(), "30", "45"))), "tracked")


def test_emphasis_stripped_by_retyping_a_paragraph() -> None:
    document = contract()
    document.paragraphs[1].text = document.paragraphs[1].text.replace("4 March", "9 March")
    only(check("a.docx", CONTRACT, saved(document), "Change the date to 9 March 2024"), "bold", "stripped", "lost")


def test_a_footnote_lost_by_retyping_a_paragraph() -> None:
    document = contract()
    paragraph = next(each for each in document.paragraphs if "30 days" in each.text)
    paragraph.text = paragraph.text.replace("30", "45")
    only(check("a.docx", CONTRACT, saved(document), EXTEND), "footnote")


def test_a_changed_cell_is_addressed_by_sheet_and_cell() -> None:
    book = workbook()
    book["Orders"]["C6"] = 44
    assert address(only(check("a.xlsx", WORKBOOK, saved(book)), "44", "changed")) == "Orders!C6"
    quiet(check("a.xlsx", WORKBOOK, saved(book), "Set the quantity of Chisel to 44"))


def test_scaling_a_column_of_a_workbook() -> None:
    book, asked = workbook(), "Raise all prices by 10%"
    for (cell,) in book["Orders"]["D4:D11"]:
        cell.value = round(cell.value * 1.1, 3)
    quiet(check("a.xlsx", WORKBOOK, saved(book), asked), "scaled")
    book["Orders"]["D7"] = 615
    assert address(only(check("a.xlsx", WORKBOOK, saved(book), asked), "615", "skipped")) == "Orders!D7"


def test_formulas_flattened_to_their_values() -> None:
    book = workbook()
    for number, (_, _, count, price) in enumerate(ORDERS, 4):
        book["Orders"][f"E{number}"] = count * price * 1.19
    assert only(check("a.xlsx", WORKBOOK, saved(book)), "formula", "stripped").level == "damage"
    quiet(check("a.xlsx", WORKBOOK, saved(book), "Replace the formulas in Total with their values"))


@pytest.mark.parametrize(("cell", "value"), [("E7", 1463.7), ("E7", "=C6*D7*(1+VAT)"), ("E12", "=SUM(E4:E10)")])
def test_one_formula_broken(cell: str, value: float | str) -> None:
    book = workbook()
    book["Orders"][cell] = value
    assert address(only(check("a.xlsx", WORKBOOK, saved(book)))) == f"Orders!{cell}"


def test_number_formats_stripped() -> None:
    book = workbook()
    for (cell,) in book["Orders"]["D4:D11"]:
        cell.number_format = "General"
    only(check("a.xlsx", WORKBOOK, saved(book)), "format", "stripped")


def test_a_lost_validation_name_note_or_sheet() -> None:
    no_rule, no_name, no_note, no_sheet = (workbook() for _ in range(4))
    no_rule["Orders"].data_validations.dataValidation.clear()
    del no_name.defined_names["VAT"]
    no_note["Orders"]["A5"].comment = None
    del no_sheet["Trade terms"]
    for book, about in ((no_rule, "validation"), (no_name, "VAT"), (no_note, "Leather"), (no_sheet, "Trade terms")):
        only(check("a.xlsx", WORKBOOK, saved(book)), about, "lost", "stripped")


def test_text_that_became_a_number() -> None:
    book = workbook()
    book["Trade terms"]["B3"] = 417
    only(check("a.xlsx", WORKBOOK, saved(book)), "00417", "changed")


def test_converting_a_table_to_a_workbook() -> None:
    header, book = ["Item", "Ordered", "Quantity", "Price"], openpyxl.Workbook()
    source = table([list(map(str, order)) for order in ORDERS], header)
    for row in (header, *ORDERS):
        book.active.append(row)
    quiet(check_files({"a.csv": source}, {"a.xlsx": saved(book)}, "Convert to Excel"))
    book.active.delete_rows(4)
    only(check_files({"a.csv": source}, {"a.xlsx": saved(book)}, "Convert to Excel"), "Chisel", "lost")


def test_a_targeted_edit_of_a_deck() -> None:
    deck, asked = pptx.Presentation(io.BytesIO(DECK)), "Retitle the Results slide as Highlights"
    deck.slides[1].shapes.title.text = "Highlights"
    quiet(check("a.pptx", DECK, saved(deck), asked))
    deck.slides[1].notes_slide.notes_text_frame.text = ""
    assert address(only(check("a.pptx", DECK, saved(deck), asked), "Bergen")) == "slide 2, notes"


def test_a_package_that_no_longer_opens() -> None:
    assert only(check("a.docx", CONTRACT, CONTRACT[:2000]), "a.docx").level == "damage"


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("suffix", ["docx", "xlsx"])
def test_a_save_by_libreoffice_is_quiet_and_hides_nothing(suffix: str, tmp_path: Path) -> None:
    book = workbook()
    book["Orders"]["C6"] = 44
    pairs = {"docx": (CONTRACT, saved(retype(contract(), "14 days", "44 days"))), "xlsx": (WORKBOOK, saved(book))}
    paths = [tmp_path / f"{name}.{suffix}" for name in ("same", "damaged")]
    for path, data in zip(paths, pairs[suffix], strict=True):
        path.write_bytes(data)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", suffix, "--outdir", str(tmp_path / "out")]
    subprocess.run([*command, *map(str, paths)], check=True, capture_output=True, timeout=180)
    same, damaged = ((tmp_path / "out" / path.name).read_bytes() for path in paths)
    quiet(check(f"a.{suffix}", pairs[suffix][0], same))
    only(check(f"a.{suffix}", pairs[suffix][0], damaged), "44", "changed")
