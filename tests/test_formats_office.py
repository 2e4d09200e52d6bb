"""Office files: a re-save changes nothing in the tree, and whatever a reader would notice does."""

import io
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path

import docx
import openpyxl
import pptx
import pytest
from office_samples import docx_bytes, field_xml, png_bytes, pptx_bytes, run_xml, saved, word_xml, xlsx_bytes

from tieout.document import Node, Role
from tieout.formats.base import ParseError, Unpacked
from tieout.formats.office import FORMATS
from tieout.formats.office.numerals import numeral
from tieout.formats.office.xlsx_formulas import relative

SAMPLES = {"docx": docx_bytes(), "xlsx": xlsx_bytes(), "pptx": pptx_bytes()}
LIBRARIES = {"docx": docx.Document, "xlsx": openpyxl.load_workbook, "pptx": pptx.Presentation}
BODY, SHEET = "word/document.xml", "xl/worksheets/sheet1.xml"
ANN = 'w:id="1" w:author="Ann" w:date="2024-01-02T10:00:00Z"'
BOB = 'w:id="2" w:author="Bob" w:date="2024-03-04T11:00:00Z"'


def unpack(name: str, data: bytes | None = None, reject: frozenset[str] = frozenset()) -> Unpacked:
    read = next(each.unpack for each in FORMATS if each.name == name)
    assert read
    return read(SAMPLES[name] if data is None else data, reject)


def content(unpacked: Unpacked) -> list[tuple[str, str, Role]]:
    return [(node.name, node.text, node.role) for node in unpacked.root.walk() if node.role is not Role.DERIVED]


def leaves(node: Node, role: Role) -> list[tuple[str, str]]:
    return [(each.name, each.text) for each in node.walk() if each.role is role and not each.children]


def at(unpacked: Unpacked, address: str) -> Node:
    return next(node for node in unpacked.root.walk() if node.address == address)


def rewritten(data: bytes, part: str, change: Callable[[bytes], bytes]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as copy:
        for name in source.namelist():
            copy.writestr(name, change(source.read(name)) if name == part else source.read(name))
    return stream.getvalue()


def patched(data: bytes, part: str, old: str, new: str) -> bytes:
    assert old.encode() in zipfile.ZipFile(io.BytesIO(data)).read(part)
    return rewritten(data, part, lambda text: text.replace(old.encode(), new.encode(), 1))


def word(markup: str) -> bytes:
    document = docx.Document()
    document.element.body[:0] = word_xml(markup)
    return saved(document)


def paragraph(*runs: str, properties: str = "") -> str:
    inner = "".join(run if run.startswith("<") else run_xml(run) for run in runs)
    return f"<w:p><w:pPr>{properties}</w:pPr>{inner}</w:p>"


def row(*cells: str, properties: str = "") -> str:
    return f"<w:tr><w:trPr>{properties}</w:trPr>{''.join(f'<w:tc>{paragraph(cell)}</w:tc>' for cell in cells)}</w:tr>"


def inserted(text: str, stamp: str = BOB) -> str:
    return f"<w:ins {stamp}>{run_xml(text)}</w:ins>"


def deleted(text: str, stamp: str = BOB) -> str:
    return f"<w:del {stamp}>{run_xml(text, tag='delText')}</w:del>"


@pytest.mark.parametrize("name", SAMPLES)
def test_a_save_by_a_library_changes_nothing(name: str) -> None:
    assert content(unpack(name, saved(LIBRARIES[name](io.BytesIO(SAMPLES[name]))))) == content(unpack(name))


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("name", SAMPLES)
def test_a_save_by_libreoffice_changes_nothing(name: str, tmp_path: Path) -> None:
    data = SAMPLES[name]
    if name == "docx":
        edit = deleted("Old ") + inserted("New ") + inserted("terms ", ANN)
        data = patched(data, BODY, "<w:r><w:t>arrive", edit + "<w:r><w:t>arrive")
    source = tmp_path / f"sample.{name}"
    source.write_bytes(data)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", name, "--outdir", str(tmp_path / "out"), str(source)]
    subprocess.run(command, check=True, capture_output=True, timeout=180)
    if not (tmp_path / "out" / source.name).exists():  # its programs are packaged apart, and it exits 0 without one
        pytest.skip(f"this LibreOffice has no program for {name}")
    before, after = unpack(name, data), unpack(name, (tmp_path / "out" / source.name).read_bytes())
    # Without a window, some versions really do lose frozen panes.
    old, new = ([leaf for leaf in content(each) if leaf[0] != "freeze panes"] for each in (before, after))
    assert new == old
    assert after.revisions == before.revisions


@pytest.mark.parametrize(
    ("name", "part", "old", "new"),
    [
        ("docx", BODY, "<w:b/>", ""),
        ("docx", BODY, "C00000", "0000C0"),
        ("docx", BODY, '<w:footnoteReference w:id="2"/>', ""),
        ("docx", BODY, '<w:ilvl w:val="2"/>', '<w:ilvl w:val="1"/>'),
        ("docx", "word/_rels/document.xml.rels", "/catalogue", "/other"),
        ("docx", "word/comments.xml", "Mira", "Myra"),
        ("docx", "word/header1.xml", "Confidential", "Public"),
        ("xlsx", SHEET, "<f>C5*D5", "<f>C4*D5"),
        ("xlsx", SHEET, "<formula2>500", "<formula2>50"),
        ("xlsx", SHEET, '<row r="6"', '<row r="6" hidden="1"'),
        ("xlsx", "xl/styles.xml", "#,##0.00", "#,##0"),
        ("xlsx", "xl/charts/chart1.xml", "$C$11", "$C$10"),
        ("xlsx", "xl/workbook.xml", "$B$2", "$B$3"),
        ("pptx", "ppt/slides/slide5.xml", 'show="0"', ""),
        ("pptx", "ppt/slides/slide5.xml", "2031", "2013"),
        ("pptx", "ppt/notesSlides/notesSlide1.xml", "Bergen", "Oslo"),
    ],
)
def test_what_a_reader_would_notice_changes_the_tree(name: str, part: str, old: str, new: str) -> None:
    assert content(unpack(name, patched(SAMPLES[name], part, old, new))) != content(unpack(name))


def test_another_picture_changes_the_tree() -> None:
    swapped = rewritten(SAMPLES["docx"], "word/media/image1.png", lambda _: png_bytes(1))
    assert content(unpack("docx", swapped)) != content(unpack("docx"))


def test_a_contract_is_addressed_by_clause() -> None:
    contract = unpack("docx")
    clause = at(contract, "clause 1.2(b)")
    assert leaves(clause, Role.PROSE) == [("", "differ from the sample by more than 2 mm.")]
    assert leaves(clause, Role.DERIVED) == [("number", "(b)")]
    assert ("italic", "4.5% a year") in leaves(at(contract, "clause 2.2"), Role.STYLE)
    assert leaves(at(contract, "paragraph 1 under “Prices”"), Role.PROSE) == [("", "Prices exclude VAT.")]
    assert leaves(at(contract, "table 1, row 3"), Role.DATA) == [
        ("Item", "Bellows"),
        ("Quantity", "12"),
        ("Price", "48.25"),
    ]
    assert [node.kind for node in contract.root.children[-4:]] == ["footnote", "comment", "page header", "page footer"]


def test_typed_numbers_are_clauses_too() -> None:
    texts = ("4.2 Fees", "(h) hire;", "(i) insurance:", "(j) jigs:", "(i) new", "1.5 million is due", "第三条 付款")
    addresses = [node.address for node in unpack("docx", word("".join(map(paragraph, texts)))).root.children]
    clauses = ["clause 4.2", "clause 4.2(h)", "clause 4.2(i)", "clause 4.2(j)", "clause 4.2(j)(i)"]
    assert addresses == [*clauses, "paragraph 6", "clause 第三条"]


def test_an_override_restarts_a_list_that_a_style_began() -> None:
    document = docx.Document()
    items = [document.add_paragraph(text, "List Number") for text in ("one", "two", "seven")]
    numbering = document.part.numbering_part.element
    first = numbering.num_having_numId(document.styles["List Number"].element.pPr.numPr.numId.val)
    second = numbering.add_num(first.abstractNumId.val)
    second.add_lvlOverride(0).add_startOverride(7)
    items[2]._p.pPr.get_or_add_numPr().get_or_add_numId().val = second.numId
    assert [text for _, text in leaves(unpack("docx", saved(document)).root, Role.DERIVED)] == ["1.", "2.", "7."]


def test_numerals() -> None:
    assert [numeral(49, "upperRoman"), numeral(28, "lowerLetter")] == ["XLIX", "bb"]
    assert [numeral(count, "chineseCounting") for count in (10, 12, 20, 105)] == ["十", "十二", "二十", "一百零五"]


def test_runs_merge_however_they_are_cut_or_styled() -> None:
    strong = '<w:rStyle w:val="Strong"/>'
    whole = paragraph("Pay ", run_xml("in full", "<w:b/>"))
    cut = paragraph("Pa", "y ", run_xml("in", strong), " ", run_xml("full", "<w:b/>")) + paragraph()
    assert content(unpack("docx", word(cut))) == content(unpack("docx", word(whole)))


def test_fields_controls_and_text_boxes_are_read_once() -> None:
    box = f"<w:pict><w:txbxContent>{paragraph('Boxed')}</w:txbxContent></w:pict>"
    twins = (
        '<w:r><mc:AlternateContent xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">'
        f'<mc:Choice Requires="wps">{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r>'
    )
    inner = paragraph("See clause ", field_xml(r" ref _Ref9 \r \h ", "4.2"), twins)
    root = unpack("docx", word(f"<w:sdt><w:sdtContent>{inner}</w:sdtContent></w:sdt>")).root
    assert leaves(root, Role.PROSE) == [("", "See clause 4.2"), ("", "Boxed")]
    assert leaves(root, Role.STYLE) == [("field", r"REF _Ref9 \r (its bookmark is missing)")]


def test_a_field_left_open_hides_nothing_after_it() -> None:
    data = word(paragraph('<w:r><w:fldChar w:fldCharType="begin"/></w:r>') + paragraph("Still here"))
    assert unpack("docx", data).text == "Still here"


def test_labels_beside_values_are_no_header() -> None:
    root = unpack("docx", word(f"<w:tbl>{row('Buyer', 'Harlow')}{row('Seller', 'Brandt')}</w:tbl>")).root
    assert leaves(root, Role.DATA)[:2] == [("column 1", "Buyer"), ("column 2", "Harlow")]


def test_tracked_changes_read_as_accepted() -> None:
    root = unpack("docx", word(paragraph("Pay in ", deleted("30"), inserted("45"), " days"))).root
    assert leaves(root, Role.PROSE) == [("", "Pay in 45 days")]
    assert leaves(root, Role.STYLE) == [("tracked deletion", "Bob: 30"), ("tracked insertion", "Bob: 45")]


NEW_MARK, GONE_MARK = f"<w:rPr><w:ins {BOB}/></w:rPr>", f"<w:rPr><w:del {BOB}/></w:rPr>"
HEADING = '<w:pStyle w:val="Heading1"/>'
TRACKED_EDITS = {
    "repeated words": (
        paragraph("30 or 30"),
        paragraph(deleted("30"), inserted("45"), " or ", deleted("30"), inserted("45")),
    ),
    "split": (paragraph("One. Two."), paragraph("One.", properties=NEW_MARK) + paragraph(" Two.")),
    "join": (paragraph("One.") + paragraph("Two."), paragraph("One.", properties=GONE_MARK) + paragraph("Two.")),
    "new heading": (paragraph("Body"), paragraph(inserted("Title"), properties=HEADING + NEW_MARK) + paragraph("Body")),
    "new last paragraph": (
        paragraph("Title", properties=HEADING),
        paragraph("Title", properties=HEADING + NEW_MARK) + paragraph(inserted("Body")),
    ),
    "move": (
        paragraph("A B"),
        paragraph(
            f"<w:moveFrom {BOB}>{run_xml('A ')}</w:moveFrom>", "B", f"<w:moveTo {BOB}>{run_xml('A ')}</w:moveTo>"
        ),
    ),
    "inside an older insertion": (
        paragraph("Pay ", inserted("in 30 days", ANN)),
        paragraph(
            "Pay ",
            inserted("in ", ANN),
            f"<w:ins {ANN}>{deleted('30')}</w:ins>",
            inserted("45"),
            inserted(" days", ANN),
        ),
    ),
    "emphasis": (
        paragraph(run_xml("Now", "<w:i/>")),
        paragraph(run_xml("Now", f"<w:b/><w:rPrChange {BOB}><w:rPr><w:i/></w:rPr></w:rPrChange>")),
    ),
    "style": (paragraph("Fees"), paragraph("Fees", properties=f"{HEADING}<w:pPrChange {BOB}><w:pPr/></w:pPrChange>")),
    "rows": (
        f"<w:tbl>{row('a')}{row('b')}</w:tbl>",
        f"<w:tbl>{row('a')}{row('b', properties=f'<w:del {BOB}/>')}{row('c', properties=f'<w:ins {BOB}/>')}</w:tbl>",
    ),
}


@pytest.mark.parametrize("edit", TRACKED_EDITS)
def test_rejecting_the_new_changes_gives_the_original(edit: str) -> None:
    old, new = map(word, TRACKED_EDITS[edit])
    before, after = unpack("docx", old), unpack("docx", new)
    assert content(after) != content(before)
    assert unpack("docx", new, after.revisions - before.revisions) == before


def test_an_untracked_change_outlasts_the_rejection() -> None:
    data = word(paragraph("Pay 900 in ", deleted("30"), inserted("45")))
    assert unpack("docx", data, unpack("docx", data).revisions).text == "Pay 900 in 30"


def test_cells_are_named_by_the_header_below_the_title() -> None:
    book = unpack("xlsx")
    assert [node.key for node in book.root.children] == ["Orders", "Trade terms", ""]
    assert leaves(at(book, "Orders row 1"), Role.DATA) == [("column A", "Workshop orders 2024")]
    assert at(book, "Orders row 3").kind == "header"
    order = at(book, "Orders row 4")
    assert leaves(order, Role.DATA) == [
        ("Item", "Anvil"),
        ("Ordered", "2024-01-15"),
        ("Quantity", "3"),
        ("Price", "129.5"),
    ]
    assert leaves(order, Role.FORMULA) == [("Total", "=RC[-2]*RC[-1]*(1+VAT)")]
    assert "| =C4*D4*(1+VAT)" in book.text[order.start : order.end]
    cells = [at(book, f"'Trade terms'!B{number}") for number in (3, 4, 5)]
    assert [(cell.kind, cell.text) for cell in cells] == [
        ("text cell", "00417"),
        ("cell", "TRUE"),
        ("cell", "16:30:00"),
    ]
    assert ("freeze panes", "at A4") in leaves(book.root, Role.STYLE)


def test_a_sheet_of_bare_data_has_no_header() -> None:
    book = openpyxl.Workbook()
    for values in (("Anvil", 3), ("Bellows", 0.1 + 0.2), ("Chisel", "none")):
        book.active.append(values)
    assert leaves(at(unpack("xlsx", saved(book)), "Sheet row 2"), Role.DATA) == [
        ("column A", "Bellows"),
        ("column B", "0.3"),
    ]


def test_shared_formulas_are_expanded() -> None:
    data = patched(SAMPLES["xlsx"], SHEET, "<f>C4*D4", '<f t="shared" si="0" ref="E4:E5">C4*D4')
    book = unpack("xlsx", patched(data, SHEET, "<f>C5*D5*(1+VAT)</f>", '<f t="shared" si="0"/>'))
    assert book == unpack("xlsx")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("sum( a1:$B$2 )", "SUM(R[-1]C[-1]:R2C2)"),
        ("'Data'!B:B & \"A1  x\"", 'Data!C:C&"A1  x"'),
        ("LOG10(Q1!A$1)*1.50", "LOG10('Q1'!R1C[-1])*1.5"),
        ("_xlfn.CONCAT(Sales[[#This Row],[Q1]],TRUE())", "CONCAT(SALES[[#This Row],[Q1]],TRUE)"),
        ("SUM(B1:B1048576 2:2)", "SUM(C:C R:R)"),
    ],
)
def test_formulas_have_one_spelling(formula: str, expected: str) -> None:
    assert relative(formula, 2, 2) == expected


def test_slides_come_in_show_order() -> None:
    deck = pptx.Presentation(io.BytesIO(SAMPLES["pptx"]))
    order = deck.element.sldIdLst
    order.insert(0, order[2])
    slides = unpack("pptx", saved(deck))
    assert [slide.key for slide in slides.root.children[:3]] == ["Orders", "Workshop review", "Results"]
    assert leaves(at(slides, "slide 1, table 1, row 2"), Role.DATA) == [("Item", "Anvil"), ("Quantity", "3")]
    assert leaves(at(slides, "slide 3, notes"), Role.PROSE) == [("", "Mention the delayed Bergen order.")]


BROKEN = {
    "not a zip": lambda: SAMPLES["docx"][:2000],
    "password": lambda: b"\xd0\xcf\x11\xe0" + bytes(600),
    "no Word document": lambda: SAMPLES["xlsx"],
    "not well-formed": lambda: patched(SAMPLES["docx"], BODY, "</w:body>", ""),
    "invalid value": lambda: patched(SAMPLES["docx"], BODY, '<w:ilvl w:val="2"/>', '<w:ilvl w:val="two"/>'),
    "document type": lambda: patched(SAMPLES["docx"], BODY, "<w:document", '<!DOCTYPE d [<!ENTITY e "x">]><w:document'),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_package_names_its_cause(cause: str) -> None:
    with pytest.raises(ParseError, match=cause):
        unpack("docx", BROKEN[cause]())


def test_the_readers_load_on_first_use() -> None:
    script = "import sys, tieout.formats.office; sys.exit('tieout.formats.office.package' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
