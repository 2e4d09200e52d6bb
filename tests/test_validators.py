"""Each validator, through `check`: the fault that it exists for is told, and a sound edit of the same place is not."""

import random
import sys
from io import BytesIO
from pathlib import Path

import docx
import openpyxl
import pytest
from checking import check, check_files, edit, only, quiet, without

from tieout import formats
from tieout.formats.validators.board import START, Position

SAMPLES = Path(__file__).parent / "samples"
# With every change allowed, only a validator has anything left to say.
ANYTHING = {"allow": ("*",)}

CONTRACT = """\
# Services Agreement

## 1. Definitions

"Fees" means the sums in the order.

"Business Day" means a day on which banks are open.

## 2. Payment

2.1 The customer pays the Fees within one Business Day of (a) delivery or (b) the invoice.

2.2 Late sums bear interest, subject to Section 3 (Liability).

## 3. Liability

Neither party is liable for more than the Fees paid under Section 2.1(b).

## 4. Notices

Notices under Section 2.2 are in writing, as section 1139 of the Companies Act requires. See Section 1.
"""
CHINESE = """\
星河贸易有限公司（以下简称“买方”）与青山茶业订立本合同。

第一条 买方应当在三十日内付款。

第二条 逾期付款的，依照《民法典》第五百七十七条处理。

第三条 违反第一条的，按第二条承担责任。

第四条 本合同自签字之日起生效，第三条长期有效。
"""
GUIDE = """\
# Guide

See [setting up](#setting-up), [the second example](#example-1) and the [manual].[^1]

## Setting up

Write `[x](#nowhere)` to link.

## Example

One.

## Example

Two.

[manual]: https://example.org/manual
[^1]: A note.
"""
PAPER = r"""\documentclass{article}
\begin{document}
\section{Method}\label{sec:method}
As in \cite[p.~3]{achebe1998,brandt2002}, see \ref{sec:results}. % \ref{sec:old}

\input{results}
\bibliography{coast}
\end{document}
"""
INVOICE = """\
| Item | Quantity | Price | Total |
|---|---|---|---|
| Tea | 4 | 18.50 | 74.00 |
| Rice | 10 | 2.25 | 22.50 |
| Salt | 3 | 1.10 | 3.30 |
"""
BUDGET = """\
line,amount
Rent,900
Power,140
Subtotal,1040
Paper,35
Stamps,12
Subtotal,47
Total,1087
"""
BOOKS = """\
2024-01-01 open Assets:Bank
2024-01-01 open Expenses:Rent
2024-01-01 open Expenses:Food

2024-02-01 * "Landlord"
  Expenses:Rent  900.00 EUR
  Assets:Bank
"""
GRAPH = 'digraph {\n a [label="Ask"];\n b [label=<<b>Bid</b>>];\n c [label="Close"];\n a -> b;\n b -> c:n;\n}\n'
SCORE = "alto = { \\time 3/4 \\partial 4 g4\n c4 e g\n \\tuplet 3/2 { a8 b c } <c e>2\n \\grace d8 c2. }\n"
FEED = {
    "stops.txt": "stop_id,stop_name\nS1,Quay\nS2,Market\nS3,Station\nS4,Depot\n",
    "stop_times.txt": "trip_id,stop_id,stop_sequence\nT1,S1,1\nT1,S2,2\nT1,S3,3\n",
}


def sample(path):
    return (SAMPLES / path).read_text(encoding="utf-8")


def told(report):
    return " ".join(finding.message for finding in report.findings)


# The file, its text (or None for the sample), what is replaced, a sound replacement, a faulty one, and what is said.
EDITS = [
    ("a.md", CONTRACT, "under Section 2.2", "under Section 2.1", "under Section 2.7", "clause 2.7"),
    ("a.txt", CONTRACT, "2.1(b)", "2.1(a)", "2.1(c)", "clause 2.1(c)"),
    ("a.md", CONTRACT, "## 3. Liability", "## 3. Liability and limits", "## 3. Warranties", "3 (Liability)"),
    ("a.md", CONTRACT, "section 1139 of the Companies Act", "section 7 of the Act", "Section 7", "clause 7"),
    ("a.md", CONTRACT, '"Business Day" means', "A Business Day is", '"Working Day" means', "“Business Day”"),
    ("a.txt", CHINESE, "按第二条", "按第四条", "按第六条", "clause 6"),
    ("a.txt", CHINESE, "（以下简称“买方”）", "（下称买方）", "", "“买方”"),
    ("a.md", GUIDE, "## Setting up", "## Setting *up*", "## Installing", "#setting-up"),
    ("a.md", GUIDE, "#example-1", "#example", "#example-2", "#example-2"),
    ("a.md", GUIDE, "[manual]: ", "[Manual]: ", "[book]: ", "[manual]"),
    ("a.md", GUIDE, "One.", "One.[^1]", "One.[^2]", "footnote [^2]"),
    ("a.md", INVOICE, "| 4 | 18.50 | 74.00", "| 5 | 18.50 | 92.50", "| 5 | 18.50 | 74.00", "Price is 92.50"),
    ("a.csv", BUDGET, "Paper,35\nStamps,12", "Paper,30\nStamps,17", "Paper,30\nStamps,12", "add up to 42"),
    ("a.csv", BUDGET, "Subtotal,47\n", "Subtotal,47.00\n", "Subtotal,74\n", "add up to 47"),
    ("a.beancount", BOOKS, "  Expenses:Rent", "  Expenses:Food", "  Expenses:Rant", "Expenses:Rant"),
    ("a.dot", GRAPH, "a -> b", "a -> c", "a -> d", "node d"),
    ("a.ly", SCORE, "c4 e g", "c2 g4", "c4 e", "alto no longer fills whole bars"),
    ("lilypond/morning.ly", None, "a2 g4 |", "a4 a g |", "a2 g8 |", "a bar of melody"),
    ("pgn/club.pgn", None, "3. Qh5 Nf6", "3. Qh5 (3. Qf3 d6) Nf6", "3. Qh6 Nf6", "White cannot play Qh6"),
    ("sql/library.sql", None, "members (id)", "MEMBERS (ID)", "members (key)", "members.key"),
    ("sql/library.sql", None, "CREATE TABLE members", 'CREATE TABLE "members"', "CREATE TABLE people", "table members"),
    ("sql/library.sql", None, "FROM loans\n", "FROM loans WHERE fine > 0\n", "FROM loans WHERE\n", "does not parse"),
    ("urdf/arm.urdf", None, '<parent link="base"', '<parent  link="base"', '<parent link="foot"', "link foot"),
    ("zone/example.zone", None, "2024031801", "2024031802", "2024-03-18", "SOA record of @"),
    ("a.zone", "www IN CNAME web\nftp IN A 192.0.2.1\n", "ftp", "mail", "www", "CNAME beside"),
    ("icalendar/spring.ics", None, "20240304T090000", "20240229T090000", "20240230T090000", "not a valid DTSTART"),
    ("icalendar/spring.ics", None, "20240304T090000", "20240304T100000", "20240304T110000", "ends before it starts"),
    ("a.js", "let a = 1;\nlet b = a + 2;\n", "a + 2", "a * a", "a + * 2", "does not parse"),
    ("a.ts", "let a: number = 1;\nlet b = a;\n", ": number", ": number | null", ": ", "does not parse"),
    ("a.go", "package a\n\nvar b = 1\n", "var b", "const b", "var var b", "does not parse"),
    ("a.rs", "fn a() {\n    let b = 1;\n}\n", "b = 1", "mut b = 1", "= 1", "does not parse"),
    ("A.java", "class A {\n  int b = 1;\n}\n", "int b = 1;", "long b = 1;", "int b = 1", "; is missing"),
    ("a.tf", 'locals {\n  b = "c"\n}\n', 'b = "c"', "b = true", "b = = true", "does not parse"),
    ("a.py", "a = 1\nb = a + 2\n", "a + 2", "a * a", "a + * 2", "invalid syntax"),
    ("conllu/short.conllu", None, "Plur\t2\tnsubj", "Sing\t2\tnsubj", "Plur\t1\tnsubj", "run in a circle"),
    ("conllu/short.conllu", None, "Plur\t2\tnsubj", "Sing\t2\tnsubj", "Plur\t9\tnsubj", "has head 9"),
    ("sdf/solvents.sdf", None, "  1  2  1  0", "  2  1  1  0", "  1  7  1  0", "joins atom 7"),
    ("a.edi", "UNH+7+ORDERS'\nBGM+220'\nUNT+3+7'\n", "BGM+220'", "BGM+221'", "", "count of 3"),
    ("a.edi", "UNH+7+ORDERS'\nBGM+220'\nUNT+3+7'\n", "UNH+7+ORDERS", "UNH+7+INVOIC", "UNH+8+ORDERS", "opens 8"),
    ("a.ged", "0 HEAD\n0 @I1@ INDI\n1 FAMS @F1@\n0 @F1@ FAM\n0 @F2@ FAM\n", "S @F1@", "S @F2@", "S @F3@", "@F3@"),
]


@pytest.mark.parametrize(("name", "text", "old", "sound", "faulty", "said"), EDITS, ids=[row[-1] for row in EDITS])
def test_only_the_edit_that_breaks_a_file_is_told(name, text, old, sound, faulty, said):
    text = text or sample(name)
    assert old in text
    quiet(check(name, text, text.replace(old, sound, 1), **ANYTHING))
    broken = text.replace(old, faulty, 1)
    assert said in only(check(name, text, broken, **ANYTHING), "", "broken").message
    # What was wrong already is no fault of the next edit.
    quiet(check(name, broken, broken + "\n", **ANYTHING))


def test_a_removal_that_was_asked_for_still_may_not_strand_a_reference():
    report = check("a.md", CONTRACT, without(CONTRACT, "2.2 Late sums"), "Delete clause 2.2, on late sums")
    assert "refers to clause 2.2, which is no longer there" in only(report).message


def test_a_reference_from_an_unchanged_file_is_told_with_the_loss_that_broke_it():
    after = FEED | {"stops.txt": without(FEED["stops.txt"], "Market")}
    assert "stop_times.txt refers to stop_id S2" in only(check_files(FEED, after), "Market", "lost").message
    quiet(check_files(FEED, FEED | {"stops.txt": without(FEED["stops.txt"], "Depot")}, "Remove the Depot stop"))


def test_a_new_reference_is_doubted_only_where_its_table_is_in_sight():
    times = FEED["stop_times.txt"] + "T1,S9,4\n"
    only(check_files(FEED, FEED | {"stop_times.txt": times}, **ANYTHING), "stop_id S9")
    quiet(check("stop_times.txt", FEED["stop_times.txt"], times, **ANYTHING))


def test_latex_references_cross_files():
    results = "\\section{Results}\\label{sec:results}\nSee \\ref{sec:method}.\n"
    files = {"main.tex": PAPER, "results.tex": results, "coast.bib": sample("bibtex/coast.bib")}

    def changed(name, old, new):
        return check_files(files, files | {name: edit(files[name], old, new)}, **ANYTHING)

    only(changed("coast.bib", "brandt2002", "brandt02"), "main.tex refers to citation brandt2002")
    only(changed("results.tex", "{sec:results}", "{sec:findings}"), "label sec:results")
    only(changed("main.tex", "achebe1998", "achebe1999"), "citation achebe1999, which does not exist")
    quiet(changed("main.tex", "achebe1998", "chandran2006"))
    quiet(check("main.tex", PAPER, edit(PAPER, "see ", "see \\ref{fig:map} and \\cite{new}, "), **ANYTHING))


def test_a_page_that_stayed_may_link_to_one_that_changed_or_went():
    files = {"README.md": "Read [this](docs/guide.md#setting-up).\n\n![Map](map.svg)\n", "docs/guide.md": GUIDE}
    files["map.svg"] = sample("svg/chart.svg")
    renamed = GUIDE.replace("Setting up", "Start").replace("#setting-up", "#start")
    only(check_files(files, files | {"docs/guide.md": renamed}, **ANYTHING), "docs/guide.md#setting-up")
    kept = {name: text for name, text in files.items() if name != "map.svg"}
    only(check_files(files, kept, "Delete map.svg"), "file map.svg")


def test_a_material_must_stay_in_its_library():
    files = {"shed.obj": sample("obj/shed.obj"), "shed.mtl": sample("mtl/shed.mtl")}
    after = files | {"shed.mtl": edit(files["shed.mtl"], "newmtl oak", "newmtl ash")}
    only(check_files(files, after, **ANYTHING), "material oak")


def test_a_split_may_leave_references_dangling_and_says_so():
    first, second = GUIDE.split("## Setting up")
    report = check_files({"a.md": GUIDE}, {"b.md": first, "c.md": "## Setting up" + second}, "Split it in two files")
    quiet(report)
    assert any("#setting-up" in item.message for item in report.unverified)


def test_the_pieces_of_a_contract_refer_to_each_other():
    first, second = CONTRACT.split("## 3.")
    report = check_files(
        {"a.md": CONTRACT}, {"a.md": first, "b.md": "## 3." + second}, "Move 3 and 4 to their own file"
    )
    assert report.verdict == "ties-out"


def test_an_excerpt_of_a_file_that_stays_is_quiet():
    family = sample("gedcom/family.ged")
    excerpt = "\n0 ".join(family.split("\n0 ")[:3]) + "\n0 TRLR\n"
    assert "FAM" in excerpt
    report = check_files({"all.ged": family}, {"all.ged": family, "few.ged": excerpt}, "Export the first two people")
    assert "refers to" not in told(report)


def test_an_old_problem_under_a_new_name_is_not_new():
    before = edit(GUIDE, "#example-1", "#sample-7")
    quiet(check("a.md", before, before.replace("sample", "case"), **ANYTHING))
    books = "2024/01/05 Grocer\n  Food  $5.00\n  Cash  $-4.00\n"
    quiet(check("a.ledger", books, books.replace("Grocer", "Market"), **ANYTHING))


def test_mending_one_transaction_does_not_excuse_breaking_another():
    books = "2024/01/05 Grocer\n  Food  $5.00\n  Cash  $-4.00\n\n2024/01/06 Garage\n  Fuel  $9.00\n  Cash  $-9.00\n"
    after = books.replace("-4.00", "-5.00").replace("-9.00", "-8.00")
    only(check("a.ledger", books, after, **ANYTHING), "Garage does not balance")


def test_a_problem_that_a_conversion_carried_along_is_not_new():
    cues = "1\n00:00:05,000 --> 00:00:04,000\nCast off.\n\n2\n00:00:06,000 --> 00:00:08,000\nAye.\n"
    quiet(check_files({"a.srt": cues}, {"a.vtt": "WEBVTT\n\n" + cues.replace(",", ".")}, "Convert to WebVTT"))


def test_figures_that_were_each_rounded_still_add_up():
    rows = (line.split(",") for line in BUDGET.splitlines()[1:])
    converted = "line,amount\n" + "".join(f"{name},{int(amount) * 0.877:.0f}\n" for name, amount in rows)
    quiet(check("a.csv", BUDGET, converted, **ANYTHING))


def test_a_stale_total_is_told_once():
    before = "item,cost\nRent,900\nPower,140\nPaper,35\nTotal,1075\n"
    for after in (edit(before, "140", "150"), edit(before, "Paper", "Ink,10\nPaper")):
        assert told(check("a.csv", before, after, **ANYTHING)).count("1085") == 1


def saved(document):
    buffer = BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def numbered(*clauses):
    document = docx.Document()
    for clause in clauses:
        document.add_paragraph(clause, style="List Number")
    return saved(document)


def test_a_typed_reference_must_follow_words_own_numbering():
    clauses = ["Samples are free.", "Fees are due monthly.", "Disputes go to court.", "Interest runs under clause 2."]
    before = numbered(*clauses)
    finding = only(check("a.docx", before, numbered(*clauses[1:]), **ANYTHING), "what is now clause 1")
    assert finding.after.address == "clause 3"
    quiet(check("a.docx", before, numbered(*clauses[1:3], "Interest runs under clause 1."), **ANYTHING))


def workbook(change=lambda book: None):
    book = openpyxl.Workbook()
    costs, summary = book.active, book.create_sheet("Summary")
    costs.title = "Costs"
    for row in (("item", "cost"), ("Rent", 900), ("Power", 140), ("Paper", 35), ("Total", "=SUM(B2:B4)")):
        costs.append(row)
    summary.append(("Spent", "=Costs!B5*rate"))
    book.defined_names["rate"] = openpyxl.workbook.defined_name.DefinedName("rate", attr_text="1.2")
    change(book)
    return saved(book)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda book: setattr(book["Costs"], "title", "Outlay"), "Summary!B1 refers to sheet Costs"),
        (lambda book: book.defined_names.pop("rate"), "name rate"),
        (lambda book: book["Costs"].delete_rows(3), "Costs!B4 takes in its own cell"),
        (lambda book: book["Costs"].delete_rows(5), "Costs!B5"),
        (lambda book: book["Summary"].append(("Left", "=#REF!-1")), "holds #REF!"),
    ],
)
def test_formulas_must_point_at_something(change, said):
    only(check("a.xlsx", workbook(), workbook(change), **ANYTHING), said, "broken")


def test_a_formula_may_wait_for_a_value():
    after = workbook(lambda book: book["Summary"].append(("Next", '=IF(Costs!D9="",TRUE,SUM(Costs!B:B))')))
    quiet(check("a.xlsx", workbook(), after, **ANYTHING))


def test_a_missing_library_is_said_only_where_the_syntax_changed(monkeypatch):
    monkeypatch.setitem(sys.modules, "tree_sitter", None)
    report = check("a.js", "let a = 1;\n", "let a = * 1;\n", **ANYTHING)
    assert report.passes() and report.verdict == "partly-verified"
    assert [item.message for item in report.unverified] == [
        "the syntax of a.js: checking it needs the 'validators' extra: in tieout's folder, run "
        'pip install ".[validators]"'
    ]
    assert check("a.js", "let a = 1;\n", "let a = 25; // more\n", **ANYTHING).verdict == "ties-out"


@pytest.mark.parametrize(
    ("fen", "move", "legal"),
    [
        ("4k3/8/8/3pP3/8/8/8/4K3 w - d6", "exd6", True),
        ("4k3/8/8/3pP3/8/8/8/4K3 w - -", "exd6", False),
        ("4k3/8/8/8/8/8/8/R3K2R w KQ -", "O-O-O", True),
        ("4k3/8/8/8/8/8/8/R3K2R w K -", "O-O-O", False),
        ("4kr2/8/8/8/8/8/8/R3K2R w KQ -", "O-O", False),
        ("4k3/8/8/8/8/8/8/1N2KN2 w - -", "Nd2", False),
        ("4k3/8/8/8/8/8/8/1N2KN1r w - -", "Nd2", True),
        ("4k3/P7/8/8/8/8/8/4K3 w - -", "a8=N", True),
        ("4k3/P7/8/8/8/8/8/4K3 w - -", "a8", False),
    ],
)
def test_the_special_rules_of_chess(fen, move, legal):
    assert bool(Position.of(fen).play(move)) == legal


def test_each_side_has_twenty_first_moves():
    moves = [piece + file + rank for piece in ("", *"KQRBN") for file in "abcdefgh" for rank in "12345678"]
    first = [position for move in moves if (position := Position.of(START).play(move))]
    assert len(first) == 20
    assert sum(bool(position.play(move)) for position in first for move in moves) == 400


@pytest.mark.parametrize(("name", "text"), sorted({(row[0], row[1] or sample(row[0])) for row in EDITS}), ids=len)
def test_no_mangling_makes_a_validator_fail(name, text):
    from tieout.checker import validity
    from tieout.checker.account import Account
    from tieout.checker.request import Request

    chance = random.Random(name)
    old = formats.read(name, text.encode())
    for _ in range(10):
        start, end, place = *sorted(chance.sample(range(len(text)), 2)), chance.randrange(len(text))
        new = formats.read(name, (text[:place] + text[start:end][:40] + text[place + 9 :]).encode(), format=old.format)
        account = Account(Request())
        validity.hold([old], [new], {}, account)
        assert len(account.side_effects) <= 1


def test_a_parse_that_runs_out_of_time_does_not_pass(monkeypatch):
    monkeypatch.setattr("tieout.formats.validators.syntax._SECONDS", 0)
    report = check("a.js", "let a = 1;\n", "let a = b;\n", **ANYTHING)
    assert not report.findings and not report.passes()


def test_wide_characters_are_no_syntax_error_wherever_they_fall():
    before = "".join(f"let 变量{'名' * index} = '茶';\n" for index in range(60))
    quiet(check("a.js", before, before + "let a = b;\n", **ANYTHING))
    only(check("a.js", before, before + "let a = * b;\n", **ANYTHING), "let a = * b")


@pytest.mark.parametrize(
    "after",
    [
        "line;amount\nRent;950\nPower;140\nTotal;1.090\n",
        "line;amount\nRent;about 800\nPower;140\nTotal;940\n",
        "line;amount\nTotal;940\nRent;800\nPower;140\n",
    ],
)
def test_a_total_is_not_doubted_for_its_spelling_or_its_place(after):
    quiet(check("a.csv", "line;amount\nRent;800\nPower;140\nTotal;940\n", after, **ANYTHING))


def test_a_whole_section_may_go_with_its_subtotal():
    quiet(check("a.csv", BUDGET, "line,amount\nPaper,35\nStamps,12\nSubtotal,47\nTotal,47\n", **ANYTHING))


def test_totals_in_word_and_chinese():
    def quotation(cost):
        document = docx.Document()
        table = document.add_table(0, 2)
        for row in (("项目", "金额"), ("设计", cost), ("印刷", "1,200元"), ("合计", "4,200元")):
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.text = text
        return saved(document)

    only(check("a.docx", quotation("3,000元"), quotation("3,500元"), **ANYTHING), "add up to 4700")
