"""Small, realistic Office files, built by the libraries that scripts use to edit them."""

import io
import struct
import zlib
from datetime import date, datetime, time
from typing import Any

import docx
import openpyxl
import pptx
from docx.enum.text import WD_COLOR_INDEX
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import RGBColor
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Font, PatternFill
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

ORDERS = (
    ("Anvil", date(2024, 1, 15), 3, 129.5),
    ("Bellows", date(2024, 2, 3), 12, 48.25),
    ("Chisel", date(2024, 2, 27), 40, 7.8),
    ("Drill press", date(2024, 3, 9), 2, 615.0),
    ("Emery cloth", date(2024, 4, 21), 150, 0.65),
    ("Forge hood", date(2024, 5, 6), 1, 980.4),
    ("Grinder", date(2024, 6, 18), 5, 212.75),
    ("Hacksaw", date(2024, 7, 30), 18, 14.1),
)


def saved(document: Any) -> bytes:
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def png_bytes(shade: int = 90) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", 8, 8, 8, 2, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress((b"\0" + bytes([shade, 40, 200]) * 8) * 8)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(pixels) + chunk(b"IEND")


def word_xml(markup: str) -> list[Any]:
    """Elements from WordprocessingML that declares no namespaces."""
    return list(parse_xml(f"<w:body {nsdecls('w', 'r')}>{markup}</w:body>"))


def run_xml(text: str, properties: str = "", tag: str = "t") -> str:
    return f'<w:r><w:rPr>{properties}</w:rPr><w:{tag} xml:space="preserve">{text}</w:{tag}></w:r>'


def field_xml(instruction: str, result: str) -> str:
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>' for step in ("begin", "separate", "end"))
    return begin + run_xml(instruction, tag="instrText") + separate + run_xml(result) + end


def docx_bytes() -> bytes:
    """A supply agreement with numbered clauses, a table, a footnote, a comment, a link and a picture."""
    document = docx.Document()
    _add_clause_numbering(document)

    def clause(level: int, text: str) -> Any:
        paragraph = document.add_paragraph(text, "Heading 1" if level == 0 else None)
        numbering = paragraph._p.get_or_add_pPr().get_or_add_numPr()
        numbering.get_or_add_ilvl().val = level
        numbering.get_or_add_numId().val = 90
        return paragraph

    document.add_heading("Supply Agreement", 0)
    parties = document.add_paragraph("This agreement is made between ")
    parties.add_run("Harlow Tools Ltd").bold = True
    parties.add_run(" and Brandt Schmiede GmbH on 4 March 2024.")
    clause(0, "Delivery")
    clause(1, "The Supplier shall deliver the goods within 14 days of each order.")
    clause(1, "The Buyer may reject goods that:")
    clause(2, "arrive damaged; or")
    clause(2, "differ from the sample by more than 2 mm.")
    clause(0, "Payment")
    payment = clause(1, "The Buyer shall pay each invoice within 30 days.")
    payment._p.extend(word_xml('<w:r><w:footnoteReference w:id="2"/></w:r>'))
    _add_footnote(document, "Days are counted from receipt of the invoice.")
    interest = clause(1, "Late payments bear interest at ")
    rate = interest.add_run("4.5% a year")
    rate.italic, rate.font.highlight_color = True, WD_COLOR_INDEX.YELLOW
    interest.add_run(", without notice.").font.color.rgb = RGBColor(0xC0, 0, 0)
    document.add_comment(rate, "Is this rate agreed?", author="Mira Okafor")
    document.add_heading("Prices", 1)
    table = document.add_table(0, 3, "Light Grid Accent 1")
    for row in (
        ("Item", "Quantity", "Price"),
        *((item, str(count), f"{price:.2f}") for item, _, count, price in ORDERS),
    ):
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    document.add_paragraph("Prices exclude VAT.", "List Bullet")
    link = document.part.relate_to("https://example.com/catalogue", RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    catalogue = document.add_paragraph("Other goods are priced in ")
    catalogue._p.extend(word_xml(f'<w:hyperlink r:id="{link}">{run_xml("the catalogue")}</w:hyperlink>'))
    document.add_picture(io.BytesIO(png_bytes()))
    section = document.sections[0]
    section.header.paragraphs[0].text = "Confidential draft"
    section.footer.paragraphs[0]._p.extend(word_xml(run_xml("Page ") + field_xml(r" PAGE \* MERGEFORMAT ", "7")))
    return saved(document)


def _add_clause_numbering(document: Any) -> None:
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for level, (form, text) in enumerate((("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")))
    )
    definition, instance = word_xml(
        f'<w:abstractNum w:abstractNumId="90">{levels}</w:abstractNum>'
        '<w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num>'
    )
    numbering = document.part.numbering_part.element
    numbering.insert(0, definition)
    numbering.append(instance)


def _add_footnote(document: Any, text: str) -> None:
    markup = (
        f"<w:footnotes {nsdecls('w')}>"
        '<w:footnote w:id="0" w:type="separator"><w:p><w:r><w:separator/></w:r></w:p></w:footnote>'
        '<w:footnote w:id="1" w:type="continuationSeparator">'
        "<w:p><w:r><w:continuationSeparator/></w:r></w:p></w:footnote>"
        f'<w:footnote w:id="2"><w:p><w:r><w:footnoteRef/></w:r>{run_xml(text)}</w:p></w:footnote></w:footnotes>'
    )
    content_type = "application/vnd.openxmlformats-officedocument.wordprocessingml.footnotes+xml"
    part = Part(PackURI("/word/footnotes.xml"), content_type, markup.encode(), document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)


def xlsx_bytes() -> bytes:
    """An order book with a title, formulas, a chart and rules, and a second sheet of terms."""
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Orders"
    sheet.append(["Workshop orders 2024"])
    sheet.merge_cells("A1:E1")
    sheet.append([])
    sheet.append(["Item", "Ordered", "Quantity", "Price", "Total"])
    for cell in sheet[3]:
        cell.font, cell.fill = Font(bold=True), PatternFill("solid", fgColor="DDEBF7")
    for number, order in enumerate(ORDERS, 4):
        sheet.append([*order, f"=C{number}*D{number}*(1+VAT)"])
        sheet[f"D{number}"].number_format = sheet[f"E{number}"].number_format = '"$"#,##0.00'
    sheet.append(["All items", None, "=SUM(C4:C11)", None, "=SUM(E4:E11)"])
    sheet["A5"].comment = Comment("Leather, not canvas", "Mira Okafor")
    sheet["A6"].hyperlink = "https://example.com/chisel"
    sheet.freeze_panes = "A4"
    sheet.auto_filter.ref = "A3:E11"
    sheet.add_data_validation(DataValidation("whole", "1", "500", operator="between", sqref="C4:C11"))
    sheet.conditional_formatting.add("E4:E11", CellIsRule("greaterThan", ["1000"], font=Font(color="C00000")))
    chart = BarChart()
    chart.title = "Quantities"
    chart.add_data(Reference(sheet, 3, 3, 3, 11), titles_from_data=True)
    chart.set_categories(Reference(sheet, 1, 4, 1, 11))
    sheet.add_chart(chart, "G3")

    terms = book.create_sheet("Trade terms")
    for row in (
        ("Term", "Value"),
        ("VAT rate", 0.19),
        ("Account", "00417"),
        ("Prepaid", True),
        ("Cut-off", time(16, 30)),
        ("Agreed", datetime(2023, 12, 11, 9, 45)),
    ):
        terms.append(row)
    terms["B2"].number_format = "0%"
    terms.add_table(Table(displayName="Terms", ref="A1:B6"))
    terms.column_dimensions["D"].hidden = True
    terms.protection.sheet = True
    book.defined_names["VAT"] = DefinedName("VAT", attr_text="'Trade terms'!$B$2")
    return saved(book)


def pptx_bytes() -> bytes:
    """A review deck with bullets, notes, a table, a chart, a picture and a hidden slide."""
    deck = pptx.Presentation()

    def slide(layout: int, title: str) -> Any:
        added = deck.slides.add_slide(deck.slide_layouts[layout])
        added.shapes.title.text = title
        return added

    slide(0, "Workshop review").placeholders[1].text = "Prepared for the board, 12 September 2024"
    results = slide(1, "Results")
    body = results.placeholders[1].text_frame
    body.text = "Revenue rose 18% to €2.4 million"
    detail = body.add_paragraph()
    detail.text, detail.level = "Exports to Norway ", 1
    doubled = detail.add_run()
    doubled.text, doubled.font.bold = "doubled", True
    source = body.add_paragraph().add_run()
    source.text, source.hyperlink.address = "Full accounts", "https://example.com/accounts"
    results.notes_slide.notes_text_frame.text = "Mention the delayed Bergen order."

    box = (Inches(1), Inches(1.5), Inches(8), Inches(4))
    table = slide(5, "Orders").shapes.add_table(len(ORDERS) + 1, 2, *box).table
    for number, row in enumerate((("Item", "Quantity"), *((item, str(count)) for item, _, count, _ in ORDERS))):
        for column, text in enumerate(row):
            table.cell(number, column).text = text
    data = CategoryChartData()
    data.categories = ["Spring", "Summer", "Autumn"]
    data.add_series("Sales", (19.2, 21.4, 16.7))
    slide(5, "Seasons").shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *box, data)

    backup = slide(5, "New premises")
    backup.shapes.add_picture(io.BytesIO(png_bytes()), Inches(1), Inches(6))
    backup.shapes.add_group_shape().shapes.add_textbox(*box).text = "The lease runs until 2031"
    backup._element.set("show", "0")
    return saved(deck)
