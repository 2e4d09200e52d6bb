"""What `allow`, `keep`, `exact` and `details` do."""

import io

import docx
import openpyxl
import pytest
from checking import HEADER, ORDERS, ROWS, Files, check, check_files, edit, only, quiet, table, without
from office_samples import docx_bytes, saved, xlsx_bytes

DOUBLED = table([[*row[:4], str(int(row[4]) * 2), row[5]] for row in ROWS])
SORTED = table(sorted(ROWS, key=lambda row: row[1]))
SETTINGS = "# Reviewed every quarter\nweb:\n  port: 8080  # the proxy expects this\n  host: shop.internal\n"
NOTICE = "The office will be closed on 3 May in order to allow for repairs.\n\nAll visitors are asked to call ahead.\n"
REWORDED = "The office closes on 3 May for repairs.\n\nAll visitors are asked to phone first.\n"


@pytest.mark.parametrize(
    ("kind", "name", "before", "after"),
    [
        ("add", "a.csv", ORDERS, ORDERS + "B-7,Quinn Timber,west,2023-12-02,4,88.50\n"),
        ("remove", "a.csv", ORDERS, without(ORDERS, "Novak")),
        ("reorder", "a.txt", NOTICE, "\n\n".join(reversed(NOTICE.strip().split("\n\n"))) + "\n"),
        ("rewrite", "a.md", NOTICE, REWORDED),
        ("numbers", "a.csv", ORDERS, edit(ORDERS, "48.25", "51.00")),
        ("comments", "a.yaml", SETTINGS, "web:\n  port: 8080\n  host: shop.internal\n"),
        ("formatting", "a.md", "Pay **in full** by Friday.\n", "Pay in full by Friday.\n"),
        ("bytes", "a.csv", ORDERS.replace("\n", "\r\n"), ORDERS),
    ],
    ids=["add", "remove", "reorder", "rewrite", "numbers", "comments", "formatting", "bytes"],
)
def test_allowing_a_kind_of_change(kind: str, name: str, before: str, after: str) -> None:
    assert check(name, before, after, keep=[kind]).findings
    quiet(check(name, before, after, allow=[kind]))
    quiet(check(name, before, after, allow=[kind], exact=True))


@pytest.mark.parametrize("kind", ["add", "remove", "reorder", "comments", "formatting", "formulas", "numbers", "bytes"])
def test_allowing_one_kind_allows_no_other(kind: str) -> None:
    only(check("a.csv", ORDERS, edit(ORDERS, "Novak", "Nowak"), allow=[kind]), "Nowak", "changed")


def test_an_allowed_rewrite_must_keep_its_figures() -> None:
    only(check("a.md", NOTICE, edit(REWORDED, "3 May", "8 May"), allow=["rewrite"]), "8 May")


def test_allowing_a_field() -> None:
    after = edit(edit(ORDERS, "48.25", "51.00"), "71.90", "69.00")
    quiet(check("a.csv", ORDERS, after, allow=["price"]))
    only(check("a.csv", ORDERS, edit(after, ",26,", ",62,"), allow=["price"]), "62", "changed")
    only(check("a.csv", ORDERS, without(after, "Novak"), allow=["price"]), "Novak", "lost")


def test_allowing_a_field_does_not_excuse_a_break_in_its_pattern() -> None:
    only(check("a.csv", ORDERS, edit(DOUBLED, ",52,", ",25,"), allow=["quantity"]), "Castillo", "changed")


@pytest.mark.parametrize("pattern", ["notes/closure.md", "closure.md", "*.md", "notes/*"])
def test_allowing_files(pattern: str) -> None:
    before: Files = {"a.csv": ORDERS, "notes/closure.md": NOTICE}
    after = before | {"notes/closure.md": "We are open as usual.\n"}
    quiet(check_files(before, after, allow=[pattern]))
    only(check_files(before, after | {"a.csv": without(ORDERS, "Novak")}, allow=[pattern]), "Novak", "lost")


def test_allowing_a_record_by_its_text() -> None:
    after = edit(ORDERS, "14.10", "15.00")
    quiet(check("a.csv", ORDERS, after, allow=["Novak Glass"]))
    only(check("a.csv", ORDERS, edit(after, "71.90", "69.00"), allow=["Novak Glass"]), "Whitfield")


def test_allowing_a_place_does_not_allow_a_placeholder_in_it() -> None:
    after = table([*ROWS[:3], ["... (remaining rows unchanged)"]])
    only(check("a.csv", ORDERS, after, allow=["a.csv"]), "remaining rows", "elided")


def test_clauses_as_addresses() -> None:
    before = docx_bytes()
    document = docx.Document(io.BytesIO(before))
    run = next(paragraph for paragraph in document.paragraphs if "2 mm" in paragraph.text).runs[0]
    run.text = run.text.replace("2 mm", "5 mm")
    after = saved(document)
    quiet(check("a.docx", before, after, allow=["clause 1.2(b)"]))
    quiet(check("a.docx", before, after, allow=["clause 1.2"]))
    only(check("a.docx", before, after, allow=["clause 1.1"]), "5 mm")
    assert only(check("a.docx", before, after, "Change 2 mm to 5 mm", keep=["clause 1.2"])).level == "damage"


def test_cells_sheets_and_formulas_as_entries() -> None:
    before = xlsx_bytes()
    book = openpyxl.load_workbook(io.BytesIO(before))
    book["Orders"]["E7"] = "=C7*D7"
    for entry in ("Orders!E7", "Orders", "Total", "formulas"):
        quiet(check("a.xlsx", before, saved(book), allow=[entry]))
    for entry in ("Orders!E8", "Trade terms", "Price"):
        only(check("a.xlsx", before, saved(book), allow=[entry]), "C7*D7")


@pytest.mark.parametrize("entry", ["quantity", "numbers", "*.csv"])
def test_keep_overrules_a_pattern_and_the_request(entry: str) -> None:
    assert only(check("a.csv", ORDERS, DOUBLED, "Double every quantity", keep=[entry]), entry).level == "damage"


def test_keeping_what_did_not_change_is_quiet() -> None:
    quiet(check("a.csv", ORDERS, DOUBLED, keep=["price", "reorder", "*.md"]))
    quiet(check("a.csv", ORDERS, SORTED, keep=["price", "id"]))


def test_keep_makes_damage_of_an_unexplained_change() -> None:
    after = edit(ORDERS, "48.25", "51.00")
    assert only(check("a.csv", ORDERS, after)).level == "unexplained"
    assert only(check("a.csv", ORDERS, after, keep=["price"])).level == "damage"


def test_keep_wins_over_a_wider_allowance() -> None:
    after = edit(edit(ORDERS, "48.25", "51.00"), ",26,", ",62,")
    only(check("a.csv", ORDERS, after, allow=["a.csv"], keep=["price"]), "51.00")


def test_keeping_words_through_a_rewrite() -> None:
    quiet(check("a.md", NOTICE, REWORDED, "Make it shorter", keep=["All visitors"]))
    only(check("a.md", NOTICE, REWORDED, "Make it shorter", keep=["call ahead"]), "call ahead")


@pytest.mark.parametrize(("after", "entry"), [(DOUBLED, "quantity"), (SORTED, "reorder")], ids=["scaled", "sorted"])
def test_exact_refuses_a_pattern_unless_it_is_allowed(after: str, entry: str) -> None:
    quiet(check("a.csv", ORDERS, after))
    assert only(check("a.csv", ORDERS, after, exact=True)).level == "damage"
    quiet(check("a.csv", ORDERS, after, exact=True, allow=[entry]))


def test_exact_refuses_only_the_pattern_that_is_not_allowed() -> None:
    after = table([[row[0], row[1].upper(), *row[2:4], str(int(row[4]) * 2), row[5]] for row in ROWS])
    only(check("a.csv", ORDERS, after, exact=True, allow=["quantity"]), "HARLOW")


def test_exact_with_an_allowed_conversion() -> None:
    after: Files = {"a.md": "".join(f"| {' | '.join(row)} |\n" for row in (HEADER, ["---"] * 6, *ROWS))}
    only(check_files({"a.csv": ORDERS}, after, exact=True))
    quiet(check_files({"a.csv": ORDERS}, after, exact=True, allow=["restructure"]))


def test_details_list_the_changes_behind_a_pattern() -> None:
    after = edit(DOUBLED, ",52,", ",25,")
    (brief,), (full,) = (check("a.csv", ORDERS, after, details=details).patterns for details in (False, True))
    assert (brief.count, brief.total, brief.changes) == (11, 12, ())
    assert [change.before and change.before.line for change in full.changes] == [2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 13]
    assert "12 → 24" in full.changes[1].summary
