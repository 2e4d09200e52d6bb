"""The writers change what they are told to, and no other byte."""

import io
import random
import zipfile
from datetime import datetime

import docx
import openpyxl
import pytest
from office_samples import docx_bytes, saved, xlsx_bytes

from tieout import formats
from tieout.contract import Contract
from tieout.formats.writing import Splice, Unwritable, applied, spliced
from tieout.formats.writing.docx import Retext, with_paragraphs
from tieout.formats.writing.xlsx import Entry, with_cells
from tieout.mender import mend


def changed_parts(old, new):
    sides = [zipfile.ZipFile(io.BytesIO(data)) for data in (old, new)]
    assert sides[0].namelist() == sides[1].namelist()
    return [name for name in sides[0].namelist() if sides[0].read(name) != sides[1].read(name)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_splice_keeps_the_encoding_and_each_line_end(encoding):
    chance = random.Random(7)
    for _ in range(30):
        lines = [(f"café crème {at}", chance.choice(["\n", "\r\n"])) for at in range(8)]
        at = chance.randrange(7)
        data = "".join(map("".join, lines)).encode(encoding)
        start = sum(len(line) + 1 for line, _ in lines[:at])
        lines[at : at + 1] = [("thé", lines[at][1]), (lines[at][0][4:], lines[at][1])]
        assert spliced(data, [Splice(start, start + 4, "thé\n")]) == "".join(map("".join, lines)).encode(encoding)


def test_a_character_that_the_encoding_lacks_is_refused():
    with pytest.raises(Unwritable, match="cp1252"):
        spliced("café crème\n".encode("cp1252"), [Splice(0, 1, "茶")])


def test_cells_take_their_type_and_keep_their_format():
    data = xlsx_bytes()
    entries = {"B4": Entry("2024-03-09"), "D4": Entry("7.5"), "A4": Entry("=1+1 <b>"), "H30": Entry("007")}
    result = with_cells(data, {f"Orders!{place}": entry for place, entry in entries.items()})
    assert changed_parts(data, result) == ["xl/worksheets/sheet1.xml"]
    sheet = openpyxl.load_workbook(io.BytesIO(result))["Orders"]
    assert [sheet[place].value for place in entries] == [datetime(2024, 3, 9), 7.5, "=1+1 <b>", "007"]
    assert (sheet["A4"].data_type, sheet["D4"].number_format) == ("s", '"$"#,##0.00')


def test_any_stretch_of_a_paragraph_can_be_changed_across_its_runs():
    data, chance = docx_bytes(), random.Random(3)
    document = formats.read("a.docx", data)
    node = next(node for node in document.root.walk() if node.text.startswith("This agreement"))
    for _ in range(5):
        splice = Splice(*sorted(chance.sample(range(1, len(node.text)), 2)), "A & <B>")
        result = with_paragraphs(data, document, [Retext(node, (splice,))])
        assert changed_parts(data, result) == ["word/document.xml"]
        assert docx.Document(io.BytesIO(result)).paragraphs[1].text == applied(node.text, [splice])


def test_a_workbook_gets_back_a_value_and_a_flattened_formula():
    good = saved(openpyxl.load_workbook(io.BytesIO(xlsx_bytes())))
    book = openpyxl.load_workbook(io.BytesIO(good))
    book["Orders"]["C5"], book["Orders"]["E8"] = 4321, 99.5
    bad = saved(book)
    mending = mend({"a.xlsx": good}, {"a.xlsx": bad}, Contract(exact=True))
    assert formats.read("a.xlsx", mending.files["a.xlsx"]).text == formats.read("a.xlsx", good).text
    assert changed_parts(bad, mending.files["a.xlsx"]) == ["xl/worksheets/sheet1.xml"]


def test_a_contract_gets_back_a_figure_and_a_lost_clause():
    good = docx_bytes()
    document = docx.Document(io.BytesIO(good))
    lost, spoiled = (next(p for p in document.paragraphs if words in p.text) for words in ("14 days", "2 mm"))
    lost._p.getparent().remove(lost._p)
    spoiled.runs[0].text = spoiled.runs[0].text.replace("2 mm", "5 mm")
    bad = saved(document)
    mending = mend({"a.docx": good}, {"a.docx": bad}, Contract(exact=True))
    assert formats.read("a.docx", mending.files["a.docx"]).text == formats.read("a.docx", good).text
    assert changed_parts(bad, mending.files["a.docx"]) == ["word/document.xml"]
