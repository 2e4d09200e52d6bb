"""`edit` sets cells and paragraphs, and leaves the rest of a package as it was."""

import zipfile
from pathlib import Path

import docx
import openpyxl
import pytest
from scripted import Scripted, actions, plan, replace, script

import tieout


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    book = openpyxl.Workbook()
    book.active.title = "Stock"
    for row in [("item", "count", "price"), *((f"part {n}", n + 2, 1.5 * n) for n in range(1, 7))]:
        book.active.append(row)
    book.active["C8"] = "=SUM(C2:C7)"
    book.save("stock.xlsx")
    lease = docx.Document()
    lease.add_heading("Lease", 1)
    rent = lease.add_paragraph("The rent is ")
    rent.add_run("£900").bold = True
    rent.add_run(" a month, payable within 7 days.")
    lease.add_paragraph("Pets are not allowed in the flat.")
    lease.add_paragraph("The tenant pays for water and power.")
    lease.save("lease.docx")


def edit(name, asked, *listed, kinds=("change",), **options):
    return tieout.edit(name, asked, model=Scripted(plan(name, kinds=kinds), actions(*listed)), **options)


def parts(name):
    with zipfile.ZipFile(name) as package:
        return {part: package.read(part) for part in package.namelist()}


def changed_parts(before, name):
    after = parts(name)
    assert after.keys() == before.keys()
    return [part for part in before if before[part] != after[part]]


def test_a_script_sets_the_cells_of_a_workbook():
    before = parts("stock.xlsx")
    code = """
for at, row in enumerate(records("stock.xlsx")):
    if "count" in row["fields"]:
        put("stock.xlsx", at, "count", int(row["fields"]["count"]) * 12)
"""
    assert edit("stock.xlsx", "The counts are in dozens; multiply them by 12", script(code)).ok
    sheet = openpyxl.load_workbook("stock.xlsx").active
    assert [cell.value for cell in sheet["B"][1:7]] == [36, 48, 60, 72, 84, 96]
    assert sheet["C8"].value == "=SUM(C2:C7)"
    assert changed_parts(before, "stock.xlsx") == ["xl/worksheets/sheet1.xml"]


@pytest.mark.parametrize(
    ("asked", "formula", "written"),
    [
        ("Add a formula for the total count in B8", "=SUM(B2:B7)", True),
        ("Set B8 to 33", "=SUM(B2:B7)", False),
        ("Add a formula for the total count in B8", '=WEBSERVICE("x"&A2)', False),
    ],
)
def test_a_formula_is_written_only_when_asked_for_and_harmless(asked, formula, written):
    result = edit("stock.xlsx", asked, {"op": "set", "record": "Stock!B8", "field": "", "text": formula})
    assert result.ok == written, result.reason
    assert openpyxl.load_workbook("stock.xlsx").active["B8"].value == (formula if written else None)


def test_paragraphs_are_changed_added_and_removed_with_their_formatting_kept():
    before = parts("lease.docx")
    result = edit(
        "lease.docx",
        'Raise the rent to £950, remove the rule about pets, and add "Smoking is <not> allowed." at the end',
        replace("£900", "£950"),
        {"op": "delete", "lines": "3"},
        {"op": "insert", "after": "4", "text": "Smoking is <not> allowed."},
        kinds=("change", "add", "remove"),
    )
    assert result.ok, result
    _, rent, water, smoking = docx.Document("lease.docx").paragraphs
    assert [(run.text, run.bold) for run in rent.runs][1] == ("£950", True)
    assert (water.text[:10], smoking.text) == ("The tenant", "Smoking is <not> allowed.")
    assert changed_parts(before, "lease.docx") == ["word/document.xml"]


def test_an_edit_can_be_written_as_tracked_changes():
    Path("old.docx").write_bytes(Path("lease.docx").read_bytes())
    assert edit("lease.docx", "Allow 14 days for payment", replace("7 days", "14 days"), track_changes=True).ok
    body = parts("lease.docx")["word/document.xml"].decode()
    assert "<w:ins " in body and ">7</w:delText>" in body
    report = tieout.check("old.docx", "lease.docx")
    assert not report.findings and report.patterns[0].kind == "tracked"
