import json
import re
from dataclasses import replace

import pytest

from tieout import Change, Finding, Location, Pattern, Report, Score, Tally, Unverified
from tieout.render import Origin, Screen, to_json, to_terminal
from tieout.render.screen import width_of, wrap

LOST = Finding("lost", "damage", "transaction 2016/06/06 Garaje $25.00", Location("books.ledger", 41))
CHANGED = Finding(
    "changed",
    "damage",
    "Uber  amount $6.55 → €5.38, expected €5.83",
    Location("books.ledger", 90),
    Location("06.ledger", 22),
)
LEDGER = Report(
    before_files=("books.ledger",),
    after_files=("04.ledger", "05.ledger", "06.ledger"),
    records=Tally("transaction", 64, 63),
    score=Score(0.98, 0.016, 0.004),
    patterns=(
        Pattern("split", "by month of date", 63, 63),
        Pattern("scaled", "amount × 0.89, $ → €, to 2 places", 62, 63),
    ),
    findings=(LOST, CHANGED),
)


def shown(report: Report, *, width: int = 100, encoding: str = "utf-8", everything: bool = False) -> str:
    screen = Screen(width, encoding=encoding)
    return to_terminal(report, Origin("books.ledger"), Origin("out/", "out/"), screen, everything=everything)


def test_a_whole_report() -> None:
    assert shown(LEDGER).splitlines() == [
        "books.ledger → out/ (3 files)                       64 transactions, 63 accounted for",
        "",
        "  split   by month of date                          63 of 63",
        "  scaled  amount × 0.89, $ → €, to 2 places         62 of 63",
        "",
        f"✗ lost     books.ledger:41   transaction 2016/06/06 Garaje $25.00  [{LOST.id}]",
        f"✗ changed  out/06.ledger:22  Uber  amount $6.55 → €5.38, expected €5.83  [{CHANGED.id}]",
        "",
        "2 findings. Preservation 98%, deletion 1.6%, corruption 0.4%.",
        "`tieout repair` tries to mend the damage. `tieout accept ID` lets a finding stand.",
    ]


def test_a_repair_is_suggested_only_for_damage_that_it_tries() -> None:
    assert "repair" not in shown(Report(findings=(replace(CHANGED, level="unexplained"),)))
    assert "repair" not in shown(Report(findings=(replace(CHANGED, kind="broken"),)))


def test_accepted_findings_are_counted_and_not_listed() -> None:
    text = shown(LEDGER.accepting({LOST.id}))
    assert "1 finding. 1 accepted finding not counted." in text
    assert "Garaje" not in text
    assert "It ties out. 2 accepted findings not counted." in shown(LEDGER.accepting({LOST.id, CHANGED.id}))


def test_a_check_that_was_cut_short_does_not_read_as_a_pass() -> None:
    doubts = (*[Unverified("new prose")] * 20, Unverified("the last rows", cut_short=True))
    text = shown(Report(unverified=doubts))
    assert "the last rows" in text
    assert "the check was cut short, so a fault may have gone unseen" in text
    assert "No findings" not in text
    assert "2 findings. The check was cut short, so there may be more." in shown(replace(LEDGER, unverified=doubts))


def test_an_empty_report_says_that_nothing_changed() -> None:
    assert shown(Report()) == "books.ledger → out/\n\nIt ties out: nothing changed.\n"


def test_a_single_change_has_no_count() -> None:
    assert "  changed  tea 3.00 → 3.20\n" in shown(Report(patterns=(Pattern("changed", "tea 3.00 → 3.20", 1, 1),)))


@pytest.mark.parametrize(("noun", "plural"), [("entry", "entries"), ("key", "keys"), ("class", "classes")])
def test_records_are_counted_in_the_plural(noun: str, plural: str) -> None:
    assert f"1,200 {plural}, all accounted for" in shown(Report(records=Tally(noun, 1200, 1200)))


def test_an_unexplained_change_is_marked_and_placed_by_address() -> None:
    finding = Finding("changed", "unexplained", "30 days → 60 days", after=Location("a.docx", address="clause 4.2"))
    text = shown(Report(findings=(finding,)))
    assert "? changed  out/a.docx clause 4.2  30 days → 60 days  [" in text
    assert "1 unexplained change." in text
    assert "2 findings: 1 damage, 1 unexplained." in shown(Report(findings=(LOST, finding)))


def test_what_was_not_verified_is_listed() -> None:
    text = shown(Report(unverified=(Unverified("the meaning of new prose", Location("a.md", 3)),)))
    assert "Not verified:\n  out/a.md:3  the meaning of new prose\n" in text
    assert "only partly verified" in text
    assert "ties out" not in text


def test_slight_damage_is_not_rounded_away() -> None:
    text = shown(replace(LEDGER, score=Score(0.9999999, 0.0, 0.0000001)))
    assert "Preservation 99.9%, deletion 0%, corruption <0.1%.\n" in text


def test_the_cap_on_findings_keeps_damage_and_can_be_lifted() -> None:
    many = [Finding("added", "unexplained", f"row {n}", after=Location("a.csv", n)) for n in range(1, 41)]
    report = Report(findings=(*many, LOST))
    assert shown(report).count("? added") == 29
    assert "Garaje" in shown(report)
    assert "and 11 more; --all lists them" in shown(report)
    assert shown(report, everything=True).count("? added") == 40


def test_everything_lists_the_changes_behind_a_pattern() -> None:
    change = Change("$1.00 → €0.89", Location("books.ledger", 2), Location("04.ledger", 2))
    report = Report(patterns=(Pattern("scaled", "amount × 0.89", 2, 2, (change,)),))
    assert "    out/04.ledger:2  $1.00 → €0.89\n" in shown(report, everything=True)
    assert "€0.89" not in shown(report)


def test_a_long_message_hangs_under_itself() -> None:
    lines = shown(Report(findings=(replace(LOST, message="word " * 20),)), width=70).splitlines()[2:5]
    assert [line.index("word") for line in lines] == [25, 25, 25]


@pytest.mark.parametrize("width", [60, 80, 120])
def test_wide_characters_fit_the_screen(width: int) -> None:
    message = "甲方应当在合同签订之日起三十日内支付全部价款" * 6
    report = replace(LEDGER, findings=(replace(LOST, message=message),), patterns=(Pattern("renamed", message, 5, 6),))
    assert max(map(width_of, shown(report, width=width).splitlines())) <= width
    assert "".join(wrap(message, width)) == message


def test_columns_line_up_after_wide_characters() -> None:
    wide = replace(CHANGED, message="first", after=Location("账本.csv", 2))
    narrow = replace(CHANGED, message="second", after=Location("book.csv", 2))
    text = shown(Report(findings=(wide, narrow)))
    assert "out/账本.csv:2  first" in text
    assert "out/book.csv:2  second" in text


HOSTILE = "a\x1b[2J\r\n\x9b\u202e\u200b\udcffz"


def test_documents_cannot_drive_the_terminal() -> None:
    place = Location(HOSTILE, address=HOSTILE)
    report = Report(
        records=Tally(HOSTILE, 2, 1),
        patterns=(Pattern(HOSTILE, HOSTILE, 2, 2, (Change(HOSTILE, place),)),),
        findings=(Finding(HOSTILE, "damage", HOSTILE, after=place),),
        unverified=(Unverified(HOSTILE, place),),
    )
    text = to_terminal(report, Origin(HOSTILE), Origin(HOSTILE, HOSTILE), Screen(), everything=True)
    assert all(line.isprintable() for line in text.split("\n"))
    assert r"a\x1b[2J\r\n\x9b\u202e\u200b\udcffz" in text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_json_survives_any_text_and_encoding(encoding: str) -> None:
    text = to_json({"message": HOSTILE + "€账"}, encoding)
    assert all(line.isprintable() for line in text.split("\n"))
    assert json.loads(text.encode(encoding)) == {"message": HOSTILE + "€账"}


def test_an_ascii_terminal_gets_stand_ins() -> None:
    text = shown(LEDGER, encoding="ascii")
    assert text.isascii()
    assert r"x changed  out/06.ledger:22  Uber  amount $6.55 -> \u20ac5.38" in text


def test_colour_adds_nothing_but_colour() -> None:
    coloured = to_terminal(LEDGER, Origin("books.ledger"), Origin("out/", "out/"), Screen(colour=True))
    assert "\x1b[31m✗ lost\x1b[0m" in coloured
    assert re.sub("\x1b\\[[0-9;]+m", "", coloured) == shown(LEDGER)
