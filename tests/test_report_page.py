"""The HTML report, as Chromium shows it."""

import io
import re
from pathlib import Path

import docx
import openpyxl
import pytest
from browsing import MARKUP, assert_inert, chromium
from office_samples import docx_bytes, saved, xlsx_bytes

from tieout import Finding, Location, Report, Score, Unverified
from tieout.cli import main
from tieout.render import Origin
from tieout.render.page import Version, to_html
from tieout.timeline import Step

EXAMPLES = Path(__file__).parent.parent / "examples"
EUROS = "Split by month and convert to euros at 0.89"
STOCK = "id,item,price\n1,kettle,24.50\n2,teapot,18.00\n3,saucer,3.75\n4,ladle,6.20\n5,whisk,4.10\n"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = browser.new_page(viewport={"width": 1200, "height": 700})
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error.message))
    yield page
    page.close()
    assert set(requests) == {(tmp_path / "report.html").as_uri()}
    assert errors == []


def show(page, before, after, *options):
    main(["check", str(before), str(after), "--format", "html", "--output", "report.html", *options])
    page.goto(Path("report.html").resolve().as_uri())


def show_edit(page, name, before, after):
    for folder, content in (("old", before), ("new", after)):
        Path(folder).mkdir()
        Path(folder, name).write_bytes(content if isinstance(content, bytes) else content.encode())
    show(page, "old", "new")


def show_report(page, report, **options):
    Path("report.html").write_text(to_html(report, *[Version(Origin("a"), {})] * 2, **options), encoding="utf-8")
    page.goto(Path("report.html").resolve().as_uri())


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_the_verdict_comes_first_and_findings_stand_side_by_side(page):
    show(page, EXAMPLES / "books.ledger", EXAMPLES / "edited", "--asked", EUROS)
    assert page.inner_text("main").split("\n")[1] == "2 problems to look at before you use this edit"
    assert EUROS in page.inner_text("#verdict")
    assert "Ridge Hardware" in texts(page, "#finding-1 .old .whole")[0]
    assert page.locator("#finding-1 .new .gap").is_visible()
    assert texts(page, "#finding-2 mark") == ["$370.70", "€392.92"]
    assert "Inkwell Printing" in page.inner_text("#finding-2 .new")  # the line above, which the quote lacks
    old, new = (page.locator(f"#finding-2 .{side}").bounding_box() for side in ("old", "new"))
    assert old["y"] == new["y"] and old["x"] + old["width"] <= new["x"]


def test_the_keyboard_walks_the_findings_and_unfolds_a_pattern(page):
    show(page, EXAMPLES / "books.ledger", EXAMPLES / "edited", "--asked", EUROS)
    for key, reached in (("j", "finding-1"), ("j", "finding-2"), ("j", "finding-2"), ("k", "finding-1")):
        page.keyboard.press(key)
        assert page.evaluate("document.activeElement.id") == reached
    change = page.locator("#patterns li").first
    assert not change.is_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert change.is_visible()


def test_a_csv_is_a_table_with_the_changed_digits_marked(page):
    show_edit(page, "stock.csv", STOCK, STOCK.replace("18.00", "81.00"))
    assert texts(page, ".new thead th") == ["id", "item", "price"]
    assert texts(page, ".new .focus > *") == ["3", "2", "teapot", "81.00"]
    assert texts(page, "mark b") == ["18", "81"]


def test_a_sheet_has_its_letters_and_shows_a_changed_formula(page):
    book = openpyxl.load_workbook(io.BytesIO(xlsx_bytes()))
    before = saved(book)
    book["Orders"]["E6"] = "=C6*D5*(1+VAT)"
    show_edit(page, "orders.xlsx", before, saved(book))
    assert texts(page, ".new thead th") == ["AItem", "BOrdered", "CQuantity", "DPrice", "ETotal"]
    assert texts(page, ".new .focus > *") == ["6", "Chisel", "2024-02-27", "40", "7.8", "=C6*D5*(1+VAT)"]
    assert texts(page, "mark") == ["D6", "D5"]


def test_a_word_document_shows_clauses_and_tables(page):
    document = docx.Document(io.BytesIO(docx_bytes()))
    next(each for each in document.paragraphs if "14 days" in each.text).runs[
        0
    ].text = "The Supplier may deliver the goods within 14 days of each order."
    document.tables[0].cell(3, 2).text = "8.70"
    show_edit(page, "supply.docx", docx_bytes(), saved(document))
    assert texts(page, "#finding-1 .new .focus .label") == ["1.1"]
    assert texts(page, "#finding-1 mark") == ["shall", "may"]
    assert texts(page, "#finding-2 .old thead th") == ["Item", "Quantity", "Price"]
    assert texts(page, "#finding-2 mark") == ["7.80", "8.70"]


def test_chinese_is_marked_by_the_character(page):
    contract = "# 合同\n\n甲方应当在合同签订之日起三十日内支付全部价款。\n\n乙方负责运输。\n"
    show_edit(page, "合同.md", contract, contract.replace("三十", "六十"))
    assert texts(page, "mark") == ["三", "六"]


def test_an_invisible_character_shows_its_code(page):
    show_edit(page, "stock.csv", STOCK, STOCK.replace("teapot", "tea\u202epot"))
    assert "U+202E" in page.inner_text(".new mark")
    assert "\u202e" not in page.content()


def test_markup_in_documents_names_and_requests_stays_text(page):
    name = '"><img src=x onerror=window.ran=1>.txt'
    Path(name).write_text(f"One {MARKUP} and 30 days.\n\nTwo.\n")
    Path("new.txt").write_text(f"One {MARKUP} and 60 days.\n\nTwo.\n")
    show(page, name, "new.txt", "--asked", MARKUP)
    assert_inert(page)
    assert name in page.title()


def test_markup_in_any_part_of_a_report_stays_text(page):
    place = Location(MARKUP, address=MARKUP, text=MARKUP + "\udcff")
    findings = (Finding(MARKUP, "damage", MARKUP, place, place),)
    report = Report(findings=findings, accepted=findings, unverified=(Unverified(MARKUP, place),))
    show_report(page, report, steps=[Step(1, MARKUP, "model", MARKUP, report=report)])
    assert_inert(page)


def test_the_page_itself_refuses_other_scripts(browser):
    page = browser.new_page()
    html = to_html(Report(), *[Version(Origin("a"), {})] * 2)
    page.set_content(html.replace("<main>", "<main><script>window.ran = 1</script>"))
    assert page.evaluate("window.ran") is None
    page.close()


def test_a_phone_needs_no_sideways_scrolling_and_sees_the_marked_cell(page):
    rows = [",".join(f"value-{row}-{column}" for column in range(8)) for row in range(6)]
    table = "\n".join(["a,b,c,d,e,f,g,h", *rows, ""])
    page.set_viewport_size({"width": 360, "height": 700})
    show_edit(page, "wide.csv", table, table.replace("value-3-7", "other"))
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    mark = page.locator(".new mark").bounding_box()
    assert 0 < mark["x"] < mark["x"] + mark["width"] < 360


def test_dark_follows_the_system_but_paper_stays_white(page):
    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    show_edit(page, "stock.csv", STOCK, STOCK.replace("18.00", "81.00"))
    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light
    page.emulate_media(media="print")
    assert background() == "rgb(255, 255, 255)"


@pytest.mark.parametrize(
    ("report", "headline"),
    [
        (Report(), "Nothing changed"),
        (Report(after_files=("a",)), "The edit ties out"),
        (Report(unverified=(Unverified("new prose"),)), "No problems found, but not everything could be checked"),
        (Report(unverified=(Unverified("new prose", cut_short=True),)), "The check could not be finished"),
    ],
)
def test_what_was_not_verified_is_never_called_a_pass(page, report, headline):
    show_report(page, report)
    assert page.inner_text("h1") == headline
    assert ("new prose" in page.inner_text("main")) == bool(report.unverified)


def test_a_place_that_later_steps_moved_or_changed_is_not_shown_by_its_old_line(page):
    finding = Finding(
        "changed", "damage", "", Location("a.txt", 1, text="x 30 days"), Location("a.txt", 1, text="x 60 days")
    )
    before, after = (Version(Origin("a"), {"a.txt": text}) for text in (b"title\n\nx 30 days\n", b"x 90 days\n"))
    Path("report.html").write_text(to_html(Report(findings=(finding,)), before, after), encoding="utf-8")
    page.goto(Path("report.html").resolve().as_uri())
    assert texts(page, ".focus > *") == ["3", "x 30 days", "", "x 60 days"]


def test_a_formula_turned_into_its_value_is_marked_in_its_cell(page):
    book = openpyxl.load_workbook(io.BytesIO(xlsx_bytes()))
    before = saved(book)
    book["Orders"]["E6"] = 371.28
    show_edit(page, "orders.xlsx", before, saved(book))
    assert texts(page, ".old mark") == ["=C6*D6*(1+VAT)"]
    assert page.locator(".gap").count() == 0


def test_a_history_is_charted_to_scale(page):
    drifts = (Score(), Score(0.99, 0.01, 0), Score(0.97, 0.02, 0.01))
    steps = [Step(n, "2025-06-01T09:30:00Z", "model", f"edit {n}", drift=drift) for n, drift in enumerate(drifts, 1)]
    show_report(page, Report(), steps=steps)
    first, second = (bar.bounding_box()["height"] for bar in page.locator("rect.deleted").all())
    assert second == pytest.approx(2 * first, abs=1) and first > 10
    assert texts(page, "#drift tbody td:last-child") == ["100%", "99%", "97%"]


@pytest.mark.parametrize(
    ("command", "headline", "heading"),
    [
        (["rules", "check", "a.md", "--rules", "book.md"], "2 violations to look at", "The rules"),
        (["audit", "a.md"], "1 step to look at", "What was audited"),
        (["claims", "a.md", "--panel", "cmd:cat vote.json", "--no-cache"], "1 claim to look at", "How the panel voted"),
    ],
)
def test_a_report_on_one_text_does_not_speak_of_an_edit(page, command, headline, heading):
    Path("a.md").write_text("The mill has 6 * 7 = 48 windows.\n")
    Path("book.md").write_text('- Never say "windows".\n- Always mention "Leith".\n')
    Path("vote.json").write_text('{"quotes": [], "reason": "It has fewer.", "label": "false"}')
    assert main([*command, "--format", "html", "--output", "report.html"]) == 1
    page.goto(Path("report.html").resolve().as_uri())
    assert (page.inner_text("h1"), page.inner_text("#patterns h2")) == (headline, heading)
    assert not re.search(
        r"(?i)\b(edit\w*|before|after|original|changes?|damage|unexplained)\b", page.inner_text("main")
    )
    for card in page.locator("article").all():
        assert "a.md" in card.locator("figcaption").inner_text()
    assert "48 windows" in page.inner_text("figure")
