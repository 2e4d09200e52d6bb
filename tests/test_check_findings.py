"""Each kind of fault gives one finding, of its kind and at its place."""

import codecs
from pathlib import Path

import pytest
from checking import HEADER, ORDERS, ROWS, check, check_files, edit, only, quiet, table, without
from office_samples import png_bytes

import tieout

SETTINGS = """\
# Reviewed by operations every quarter
web:
  port: 8080  # the proxy expects this
  replicas: 2
database:
  # Raising this exhausts the server's connections
  pool: 12
  host: db.internal
"""
PROGRAM = """\
def subtotal(lines):
    return sum(line.price * line.count for line in lines)


def shipping(weight, express):
    base = 4.5 if weight < 2 else 9.0
    surcharge = 6 if express else 0
    insured = max(1, weight // 10)
    return base + surcharge + insured


def total(lines, weight):
    return subtotal(lines) + shipping(weight, False)
"""
TOWNS = "town,country,visitors\nMálaga,Spain,410\nZürich,Switzerland,275\nOslo,Norway,198\nKraków,Poland,330\n"


def test_lost() -> None:
    report = check("a.csv", ORDERS, without(ORDERS, "Pereira"))
    finding = only(report, "Pereira", "lost")
    assert finding.before and (finding.level, finding.before.file, finding.before.line) == ("damage", "a.csv", 6)
    assert (report.records.total, report.records.accounted, report.verdict) == (12, 11, "findings")
    assert (report.score.deletion, report.score.corruption) == (pytest.approx(1 / 12, abs=0.01), 0)


def test_a_lost_value() -> None:
    assert only(check("a.csv", ORDERS, edit(ORDERS, "980.40", "")), "980.40", "lost").level == "damage"


def test_a_lost_file() -> None:
    only(check_files({"a.csv": ORDERS, "b.csv": TOWNS}, {"a.csv": ORDERS}), "b.csv", "lost")


def test_changed() -> None:
    report = check("a.csv", ORDERS, edit(ORDERS, "980.40", "890.40"))
    finding = only(report, "980.40", "changed")
    assert finding.before and finding.after and (finding.before.line, finding.after.line) == (7, 7)
    assert "980.40" in finding.before.text and "890.40" in finding.after.text
    assert (report.score.deletion, report.score.corruption) == (0, pytest.approx(1 / 72, abs=0.005))


@pytest.mark.parametrize(("old", "new"), [("00417", "417"), ("9007199254740993", "9007199254740992"), ("-35", "35")])
def test_changes_that_a_loose_reading_of_numbers_would_miss(old: str, new: str) -> None:
    before = "name,account,card,balance\nAnn,00417,9007199254740993,-35\nBo,00982,4111222233334444,12\n"
    only(check("a.csv", before, edit(before, old, new)), old, "changed")


def test_swapped_between_records() -> None:
    after = edit(edit(ORDERS, "12,48.25", "12,14.10"), "18,14.10", "18,48.25")
    assert only(check("a.csv", ORDERS, after), "48.25", "swapped").level == "damage"


def test_swapped_within_a_record() -> None:
    only(check("a.csv", ORDERS, edit(ORDERS, "26,33.35", "33.35,26")), "Castillo", "swapped")


def test_invented() -> None:
    after = edit(ORDERS, "A-107", "A-199,Quinn Timber,west,2024-06-02,4,88.00\nA-107")
    finding = only(check("a.csv", ORDERS, after), "Quinn", "invented")
    assert finding.after and finding.after.line == 8


def test_duplicated() -> None:
    finding = only(check("a.csv", ORDERS, table([*ROWS[:9], ROWS[2], *ROWS[9:]])), "Okafor", "duplicated")
    assert finding.after and finding.after.line == 11


def test_one_of_two_equal_records_lost() -> None:
    only(check("a.csv", table([*ROWS, ROWS[2]]), ORDERS), "Okafor", "lost")


def test_skipped() -> None:
    after = table([[row[0], row[1] if row[0] == "A-108" else row[1].upper(), *row[2:]] for row in ROWS])
    assert only(check("a.csv", ORDERS, after), "Novak", "skipped").expected == "NOVAK GLASS"


def test_misfiled_under_a_heading() -> None:
    def grouped(home: dict[str, str]) -> str:
        return "\n".join(
            f"## {region}\n\n" + "".join(f"- {r[1]} ({r[2]})\n" for r in ROWS if home.get(r[0], r[2]) == region)
            for region in ("north", "south", "west")
        )

    before, asked = "".join(f"- {row[1]} ({row[2]})\n" for row in ROWS), "Group the customers under a heading by region"
    quiet(check("a.md", before, grouped({}), asked))
    only(check("a.md", before, grouped({"A-108": "west"}), asked), "Novak", "misfiled")


@pytest.mark.parametrize("cut", ["A-108", "Glass"], ids=["between records", "inside a record"])
def test_truncated(cut: str) -> None:
    finding = only(check("a.csv", ORDERS, ORDERS[: ORDERS.index(cut)]), "", "truncated")
    assert finding.before and (finding.level, finding.before.end_line) == ("damage", 13)


def test_truncated_so_that_it_no_longer_parses() -> None:
    before = "[\n" + ",\n".join(f'  {{"id": "{row[0]}", "price": {row[5]}}}' for row in ROWS) + "\n]\n"
    assert only(check("a.json", before, before[: before.index("A-109")])).level == "damage"


def test_emptied() -> None:
    report = check("a.csv", ORDERS, "")
    only(report, "", "lost", "truncated")
    assert (report.score.preservation, report.score.deletion) == (0, 1)


@pytest.mark.parametrize("placeholder", ["# ... rest of the function unchanged ...", "# ...", "# 其余代码保持不变"])
def test_elided_code(placeholder: str) -> None:
    body = PROGRAM[PROGRAM.index("base = ") : PROGRAM.index("\n\n\ndef total")]
    finding = only(check("a.py", PROGRAM, edit(PROGRAM, body, placeholder)), placeholder, "elided")
    assert finding.after and (finding.level, finding.after.line) == ("damage", 6)


def test_elided_rows() -> None:
    only(check("a.csv", ORDERS, table([*ROWS[:3], ["[... 7 more rows ...]"], *ROWS[10:]])), "more rows", "elided")


def test_chat_around_the_document() -> None:
    after = f"Sure! Here is the updated file:\n\n```python\n{PROGRAM}```\n"
    assert only(check("a.py", PROGRAM, after), "Here is").level == "damage"


def test_stripped_comments() -> None:
    bare = "web:\n  port: 8080\n  replicas: 3\ndatabase:\n  pool: 12\n  host: db.internal\n"
    assert only(check("a.yaml", SETTINGS, bare, "Set replicas to 3"), "comment", "stripped").level == "damage"
    quiet(check("a.yaml", SETTINGS, bare, "Set replicas to 3 and remove the comments"))


def test_stripped_emphasis() -> None:
    before = "Pay **in full** by Friday.\n\nKeep the **original** receipt.\n\nGoods are **not** returnable.\n"
    only(check("a.md", before, before.replace("**", "")))


def test_indentation_that_moves_a_statement_out_of_its_block() -> None:
    before = "def close(order):\n    if order.paid:\n        ship(order)\n        notify(order)\n    log(order)\n"
    only(check("a.py", before, edit(before, "        notify", "    notify")), "notify")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param(TOWNS.encode(), TOWNS.encode("cp1252"), id="encoding"),
        pytest.param(TOWNS, TOWNS.encode().decode("cp1252"), id="mojibake"),
        pytest.param(TOWNS, TOWNS.encode("ascii", "replace"), id="question marks"),
        pytest.param(codecs.BOM_UTF8 + TOWNS.encode(), TOWNS, id="byte-order mark lost"),
        pytest.param(TOWNS, codecs.BOM_UTF8 + TOWNS.encode(), id="byte-order mark added"),
        pytest.param(TOWNS.replace("\n", "\r\n"), TOWNS, id="line ends"),
        pytest.param(TOWNS, edit(TOWNS, "198\n", "198\r\n"), id="one line end"),
        pytest.param(TOWNS, edit(TOWNS, "Oslo", "\N{CYRILLIC CAPITAL LETTER O}slo"), id="look-alike letter"),
        pytest.param(TOWNS, edit(TOWNS, "Norway", "Nor\N{ZERO WIDTH SPACE}way"), id="invisible character"),
    ],
)
def test_damaged_bytes(before: str | bytes, after: str | bytes) -> None:
    assert only(check("a.csv", before, after)).level == "damage"


def test_line_ends_that_were_asked_for() -> None:
    quiet(check("a.csv", TOWNS.replace("\n", "\r\n"), TOWNS, "Convert the line endings to LF"))


def test_tabs_lost_from_a_makefile() -> None:
    before = "build:\n\tcc -o app main.c\n\nclean:\n\trm -f app\n"
    assert only(check("Makefile", before, before.replace("\t", "    "))).level == "damage"


def test_two_faults_are_two_findings_in_reading_order() -> None:
    report = check("a.csv", ORDERS, without(edit(ORDERS, "48.25", "42.85"), "Whitfield"))
    assert [(f.kind, f.before and f.before.line) for f in report.findings] == [("changed", 3), ("lost", 11)]


def test_a_quote_is_short_and_shows_the_spot() -> None:
    before = table([[*ROWS[0], "so " * 500 + "14 crates " + "on " * 500]], [*HEADER, "note"])
    finding = only(check("a.csv", before, edit(before, "14 crates", "41 crates")))
    assert finding.after and "41 crates" in finding.after.text and len(finding.after.text) <= 600


def test_binaries_are_compared_by_hash() -> None:
    logo, other = png_bytes(), png_bytes(1)
    quiet(check("logo.png", logo, logo))
    quiet(check_files({"logo.png": logo}, {"art/mark.png": logo}))
    only(check("logo.png", logo, other), "logo.png", "changed")
    only(check_files({"logo.png": logo}, {}), "logo.png", "lost")
    only(check_files({}, {"logo.png": logo}), "logo.png", "invented")


def test_a_binary_that_was_asked_to_change_is_not_verified() -> None:
    report = check("logo.png", png_bytes(), png_bytes(1), "Make logo.png darker")
    assert report.verdict == "partly-verified"
    assert "logo.png" in report.unverified[0].message


def test_a_missing_path_names_itself(tmp_path: Path) -> None:
    with pytest.raises(tieout.TieoutError, match=r"absent\.csv"):
        tieout.check(tmp_path, tmp_path / "absent.csv")
