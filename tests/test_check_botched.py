"""Small edits in which the asked change itself went wrong. Each has a faithful twin, which must stay quiet."""

import pytest
from checking import ORDERS, check, edit, only, quiet, without

INI = "[web]\nport = 8080\ndebug = true\n\n[mail]\nport = 25\nretries = 3\n"
PACKAGE = '{\n  "name": "tides",\n  "version": "1.4.2",\n  "dependencies": {\n    "zod": "3.22.4"\n  }\n}\n'
LIST = "# Kit\n\n- canvas tent\n- gas stove\n- head torch\n"
STEPS = "# Opening\n\n1. Unlock the gate.\n2. Feed the goats.\n3. Sweep the yard.\n4. Count the till.\n"
TERMS = "# Hire\n\n1. The fee is payable within 14 days.\n2. The deposit comes back within 7 days.\n"
QUERY = "SELECT name, SUM(total) AS spent\nFROM orders\nGROUP BY name\nORDER BY spent DESC;\n"
ROW = "A-113,Varga Looms,south,2024-12-02,4,19.90\n"
ADD_ROW = "Add order A-113: Varga Looms, south, 2024-12-02, 4 at 19.90"

# name, text, request, the right result, the wrong one, what the finding says
CASES = [
    ("a.json", PACKAGE, "Update zod to 3.23.8", ("3.22.4", "3.23.8"), ("1.4.2", "3.23.8"), "points at"),
    ("a.md", TERMS, "The fee is due within 30 days", ("14", "30"), ("7", "30"), "points at"),
    (
        "a.csv",
        ORDERS,
        "Novak Glass region: east",
        ("Glass,south", "Glass,east"),
        ("Foods,south", "Foods,east"),
        "Novak",
    ),
    ("a.ini", INI, "Add tls = yes for mail", ("= 3\n", "= 3\ntls = yes\n"), ("true\n", "true\ntls = yes\n"), "in mail"),
    (
        "a.ini",
        INI,
        "Set the web port to 81 and the retries to 6",
        (INI, INI.replace("8080", "81").replace("= 3", "= 6")),
        ("8080", "81"),
        "expected 6",
    ),
    ("a.ini", INI, "Set the retries to 6", ("= 3", "= 6"), ("= 3\n", "= 3\nretries = 6\n"), "still there"),
    ("a.ini", INI, "Turn debug off", ("true", "false"), ("true", "flase"), "neither true nor false"),
    ("a.json", PACKAGE, "Update zod to 3.23.8", ("3.22.4", "3.23.8"), ("3.22.4", "zod 3.23.8"), "field's name"),
    ("a.md", TERMS, "The fee is due within 30 days", ("14", "30"), ("within 14", "30"), "drops “within”"),
    ("a.md", TERMS, "The fee is due within 30 days", ("14", "30"), ("14 days", "14 days 30 days"), "old figure"),
    ("a.md", LIST, "Add a map at the end", ("torch\n", "torch\n- map\n"), ("torch\n", "torch\nmap\n"), "no bullet"),
    ("a.md", LIST, "Add a map at the end", ("torch\n", "torch\n- map\n"), ("tent\n", "tent\n- map\n"), "last"),
    ("a.md", LIST, "Add a map to the list", ("tent\n", "tent\n- map\n"), ("Kit\n", "Kit\nmap\n"), "in the list"),
    ("a.md", LIST, "Add fuel after the stove", ("stove\n", "stove\n- fuel\n"), ("tent\n", "tent\n- fuel\n"), "after"),
    ("a.md", LIST, "Add a dry bag", ("torch\n", "torch\n- dry bag\n"), ("head torch", "dry bag"), "only adds"),
    ("a.md", LIST, "Remove the gas stove", ("- gas stove\n", ""), ("gas stove", ""), "empty item"),
    ("a.csv", ORDERS, ADD_ROW, (ORDERS, ORDERS + ROW), (ORDERS, ORDERS + ROW.replace(",19.90", "")), "too few"),
    ("a.csv", ORDERS, ADD_ROW, (ORDERS, ORDERS + ROW), (ORDERS, ORDERS + ROW.replace("4,19.90", "19.90,4")), "place"),
    ("a.csv", ORDERS, ADD_ROW, (ORDERS, ORDERS + ROW), (ORDERS, ORDERS + ROW.replace("south", "west")), "says south"),
    (
        "a.md",
        STEPS,
        "Remove the step about goats and renumber",
        ("Feed the goats.\n3. Sweep the yard.\n4.", "Sweep the yard.\n3."),
        ("2. Feed the goats.\n", ""),
        "not renumbered",
    ),
    (
        "a.sql",
        QUERY,
        "Change the alias spent to revenue",
        (QUERY, QUERY.replace("spent", "revenue")),
        ("AS spent", "AS revenue"),
        "left as it was",
    ),
]


@pytest.mark.parametrize(("name", "text", "request_", "right", "wrong", "said"), CASES, ids=[c[-1] for c in CASES])
def test_a_botched_answer_is_a_finding_and_its_twin_is_not(name, text, request_, right, wrong, said):
    quiet(check(name, text, edit(text, *right), request_))
    only(check(name, text, edit(text, *wrong), request_), said)


def test_a_botched_answer_is_not_damage_so_that_repair_does_not_undo_it():
    assert only(check("a.json", PACKAGE, edit(PACKAGE, "1.4.2", "3.23.8"), "Update zod to 3.23.8")).level != "damage"


def test_the_wrong_one_of_two_like_rows_was_removed():
    text = "item,count\nbrass hinge,4\nsteel hinge,9\noak knob,2\n"
    quiet(check("a.csv", text, without(text, "brass"), "Drop the brass hinge"))
    only(check("a.csv", text, without(text, "steel"), "Drop the brass hinge"), "brass")


def test_a_place_that_is_named_by_a_synonym_has_no_rival():
    quiet(check("a.ini", INI, edit(INI, "= 25", "= 587"), "SMTP has to use 587 now"))


def test_a_move_can_be_asked_for_with_no_verb():
    after = edit(LIST, "- gas stove\n- head torch", "- head torch\n- gas stove")
    quiet(check("a.md", LIST, after, "Torch before the stove, please"), "moved")
    only(check("a.md", LIST, after, "The torch is heavy"), "moved")


def test_two_values_that_were_to_be_swapped_are_both_explained():
    text = "day,early,late\nMon,Ada,Bo\nTue,Cy,Di\nWed,Ed,Flo\n"
    quiet(check("a.csv", text, edit(text, "Cy,Di", "Di,Cy"), "Swap early and late on Tue"))


def test_the_first_record_can_go_while_the_comment_above_it_stays():
    entries = [f"2025/05/0{day} Yard {day}\n    Expenses:Wood  ${day}0.00\n    Assets:Bank\n" for day in (2, 5, 9)]
    before, after = ("; Workshop\n" + "\n".join(kept) for kept in (entries, entries[1:]))
    quiet(check("a.ledger", before, after, "Delete the May 2 transaction"))


def test_a_sentence_can_be_removed_by_name():
    text = "The Client may ask for two revisions. Further rounds cost $400 each. Requests must be in writing.\n"
    after = edit(text, " Further rounds cost $400 each.", "")
    quiet(check("a.md", text, after, "Delete the sentence about what further rounds cost"))


def test_two_small_figures_are_not_in_proportion_by_chance():
    text = "Keep 14 lanterns and 6 tarpaulins.\n"
    only(check("a.md", text, "Keep 20 lanterns and 9 tarpaulins.\n", "Change the lanterns to 20"), "9")


def test_a_like_value_in_another_record_may_stay():
    text = "app.post('/login', limit(20));\napp.post('/orders', limit(20));\n"
    quiet(check("a.js", text, edit(text, "login', limit(20", "login', limit(5"), "Tighten the sign-in limit to 5"))


def test_a_verb_is_read_with_its_particle_after_the_object():
    quiet(check("a.md", LIST, without(LIST, "stove"), "Add nothing, just take the stove out"))


def test_chinese_clauses_in_plain_text_are_records_of_their_own():
    clauses = [
        "放假期间请关好门窗并切断办公室全部电源。",
        "值班人员每天上午九点到岗并登记来访情况。",
        "如有急事请联系行政部值班人员或部门负责人。",
    ]

    def numbered(texts):
        return "".join(f"{number}、{text}\n" for number, text in zip("一二三四", texts, strict=False))

    after = numbered([clauses[0], "请清空冰箱。", *clauses[1:]])
    quiet(check("a.txt", numbered(clauses), after, "在第一条后面添加一条，请清空冰箱，后面的序号顺延"), "renumbered")
