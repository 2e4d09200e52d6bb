"""A request is read for its sense: what is a verb, what is a proviso, and which of two like places it means."""

import json

import pytest
from checking import check, check_files, edit, only, quiet, without


def test_a_verb_inside_an_identifier_permits_nothing():
    moved = "def drop_blank(rows):\n    # Exports end with an empty row.\n    return [row for row in rows if row]\n"
    rest = "def count(rows):\n    return len(drop_blank(rows))\n"
    before, asked = {"app.py": f"{moved}\n\n{rest}"}, "move drop_blank to tidy.py"
    after = {"app.py": f"from tidy import drop_blank\n\n\n{rest}", "tidy.py": moved}
    quiet(check_files(before, after, asked))
    only(check_files(before, after | {"tidy.py": without(moved, "Exports")}, asked), "Exports")


def test_to_stop_doing_something_is_to_take_it_out():
    before = "*.log\n*.bak\nbuild/\n.env\n"
    quiet(check(".gitignore", before, without(before, "bak"), "stop excluding .bak files"))


def test_a_lone_line_may_gain_a_second():
    before = "Back on Monday.\n"
    quiet(check("sign.txt", before, before + "Parcels go next door.\n", "add that parcels go next door"))


NOTES = """\
It is the case that the survey was sent out to a total of 310 households.
The people who coded the answers were not told which street had sent them.
With regard to the response rate, it came to 44% in the end.
It should be noted that renters were more likely to reply than owners were.
"""
TIGHT = "The survey went to 310 households.\nCoders were not told which street sent the answers.\n"
TIGHT += "The response rate was 44%.\nRenters were more likely to reply than owners.\n"


def test_without_dropping_anything_is_no_leave_to_drop():
    asked = "Tighten this without dropping any information"
    quiet(check("notes.md", NOTES, TIGHT, asked), "reworded")
    only(check("notes.md", NOTES, without(TIGHT, "Coders"), asked), "coded", "lost")


def test_proofreading_adds_no_sentence_however_short():
    before = "The hall opens at nine. Plese bring a mug.\n\nTea is servd at four.\n"
    after, asked = before.replace("Plese", "Please").replace("servd", "served"), "Fix the spelling and grammar"
    quiet(check("note.md", before, after, asked))
    only(check("note.md", before, edit(after, "mug.", "mug. Dogs stay outside."), asked), "Dogs", "invented")


@pytest.mark.parametrize(
    ("was", "right", "wrong"),
    [
        (
            "Tools shall not be borrowed without the written consent of the Steward.",
            "Get the Steward's written consent before you borrow tools.",
            "Tools may be borrowed with or without the Steward's written consent.",
        ),
        (
            "The Club shall not be answerable for the replacement of lost keys.",
            "We do not replace lost keys.",
            "We replace lost keys.",
        ),
        (
            "The hire charge is £30 per evening, exclusive of any cleaning costs.",
            "You pay £30 per evening, excluding cleaning.",
            "You pay £30 per evening, and that includes cleaning.",
        ),
    ],
)
def test_a_rule_in_plainer_words(was, right, wrong):
    asked = "Rewrite it in plain English"
    quiet(check("rules.md", f"{was}\n", f"{right}\n", asked))
    only(check("rules.md", f"{was}\n", f"{wrong}\n", asked), "", "meaning")


HANDBOOK = """\
Wardens open the gate at seven.

Wardens must not lend their keys.

Lost keys are reported to the Wardens on duty.

Visitors sign in with the Wardens.

WARDENS: ________
"""


def test_a_rename_takes_no_obligation_with_it_and_reaches_capitals():
    asked = "Wardens are called Site stewards now. Change it everywhere."
    after = HANDBOOK.replace("Wardens", "Site stewards").replace("WARDENS", "SITE STEWARDS")
    quiet(check("book.md", HANDBOOK, after, asked))
    only(check("book.md", HANDBOOK, edit(after, "must not", "may"), asked), "lend", "meaning", "changed")
    only(check("book.md", HANDBOOK, edit(after, "SITE STEWARDS", "WARDENS"), asked), "WARDENS", "skipped")


def test_a_longer_identifier_is_another_name():
    before = "def getRate(a):\n    return a\n\n\ndef getRateLimit():\n    return getRate(1) + getRate(2) + getRate(3)\n"
    after = before.replace("getRate(", "getPrice(")
    quiet(check("rates.py", before, after, "Rename getRate to getPrice everywhere"))


def test_another_package_at_the_same_version_is_another_matter():
    before = (
        '[project]\nrequires-python = ">=3.8"\ndependencies = ["arrow>=3.8"]\n[tool.mypy]\npython_version = "3.8"\n'
    )
    after, asked = before.replace('">=3.8', '">=3.11').replace('"3.8', '"3.11'), "Go from Python 3.8 to 3.11"
    quiet(check("pyproject.toml", before, after, asked))
    only(check("pyproject.toml", before, edit(after, "arrow>=3.8", "arrow>=3.11"), asked), "arrow")


def test_a_word_of_a_new_value_brings_no_new_setting():
    before = "LDAP_HOST=old.example\nLDAP_PORT=389\nTHEME=dark\n"
    after, asked = edit(before, "old.example", "ldap.new.example"), "Point it at ldap.new.example"
    quiet(check(".env", before, after, asked))
    only(check(".env", before, edit(after, "THEME", "LDAP_INSECURE=true\nTHEME"), asked), "INSECURE")


def test_every_job_is_every_job():
    jobs = (f"  {name}:\n    steps:\n      - run: make {name}\n        java: 17\n" for name in ("lint", "test", "ship"))
    before, asked = "jobs:\n" + "".join(jobs), "Move every job to Java 21"
    quiet(check("ci.yml", before, before.replace("17", "21"), asked))
    only(check("ci.yml", before, before.replace("17", "21", 2), asked), "17", "skipped")


def test_it_is_the_block_that_the_sentence_before_named():
    blocks = (f'resource "worker" "{name}" {{\n  memory = 256\n  timeout = 30\n}}\n' for name in ("resizer", "mailer"))
    before, asked = "\n".join(blocks), "resizer dies on 8K scans. give it 2048 of memory"
    quiet(check("main.tf", before, before.replace("256", "2048", 1), asked))
    only(check("main.tf", before, before.replace("256", "2048"), asked), "2048")


def test_a_table_of_key_terms_follows_the_text():
    before = (
        "# Lease\n\nThe deposit comes back within 20 days.\n\nEither side may end the lease on 20 days' notice.\n\n"
        "| Term | Detail |\n|---|---|\n| Rent | £500 |\n| Notice to end | 20 days |\n"
    )
    after = edit(edit(before, "on 20", "on 45"), "| 20", "| 45")
    asked = "The notice to end the lease should be 45 days rather than 20"
    quiet(check("lease.md", before, after, asked))
    only(check("lease.md", before, edit(after, "within 20", "within 45"), asked), "deposit")


def test_records_keyed_by_a_field_stand_under_their_own_value():
    talks = [("Hall", "Bees"), ("Hall", "Moss"), ("Tent", "Owls"), ("Tent", "Clay"), ("Barn", "Wool"), ("Barn", "Hops")]
    rows = [
        {"room": room, "talk": talk, "seats": 20 + at, "by": f"{talk} club"} for at, (room, talk) in enumerate(talks)
    ]

    def keyed(home):
        rooms = {}
        for row in rows:
            rooms.setdefault(home(row), []).append({name: row[name] for name in ("talk", "seats", "by")})
        return json.dumps({"talks": rooms}, indent=1)

    before, asked = json.dumps({"talks": rows}, indent=1), "Group the talks by room, and drop the room field"
    quiet(check("day.json", before, keyed(lambda row: row["room"]), asked))
    only(check("day.json", before, keyed(lambda r: "Barn" if r["talk"] == "Clay" else r["room"]), asked), "Clay")


def test_a_word_for_nothing_may_become_an_empty_list():
    kit = {"Ada": "rope", "Ben": "none", "Cy": "map", "Di": "torch", "Eve": "stove", "Fay": "tarp", "Gus": "axe"}
    before = {"kit.csv": "name,age,kit\n" + "".join(f"{n},{30 + at},{k}\n" for at, (n, k) in enumerate(kit.items()))}

    def listed(*empty):
        rows = [{"name": n, "age": 30 + at, "kit": [] if k in empty else [k]} for at, (n, k) in enumerate(kit.items())]
        return {"kit.json": json.dumps(rows, indent=1)}

    quiet(check_files(before, listed("none"), "Convert to JSON, kit as a list"), "converted")
    only(check_files(before, listed("none", "map"), "Convert to JSON, kit as a list"), "map", "lost")


PAGES = {
    "Boats": "Book a boat a day ahead.\n\nRinse it after use.\n",
    "Bar": "The bar shuts at eleven.\n\nGuests pay in cash.\n",
    "Fees": "Fees fall due in March.\n\nJuniors pay half.\n",
}


def test_sections_that_become_files_go_up_a_level():
    before = {"club.md": "\n".join(f"## {title}\n\n{text}" for title, text in PAGES.items())}
    after = {f"{title.lower()}.md": f"# {title}\n\n{text}" for title, text in PAGES.items()}
    quiet(check_files(before, after, "Give each section its own file"), "split")


def test_a_merged_file_may_take_the_title_that_the_request_quotes():
    before = {"a.md": f"# Club rules (summer)\n\n{PAGES['Boats']}", "b.md": f"# Club rules (winter)\n\n{PAGES['Bar']}"}
    after = {"rules.md": f"# Club rules\n\n{PAGES['Boats']}\n{PAGES['Bar']}"}
    quiet(check_files(before, after, 'Merge them into rules.md, titled "Club rules"'))


def test_a_chain_of_tests_may_become_a_table():
    spans = {"oak": (12, 40), "ash": (15, 35), "elm": (18, 45), "yew": (22, 25)}
    chain = "".join(
        f'    if tree == "{tree}":\n        if {low} <= height <= {high}:\n            return 1\n        return 0\n'
        for tree, (low, high) in spans.items()
    )
    entries = "".join(f'    "{tree}": ({low}, {high}),\n' for tree, (low, high) in spans.items())
    head, asked = "def fits(tree, height):\n", "Refactor the chain into a SPANS dict"
    body = "    low, high = SPANS[tree]\n    return 1 if low <= height <= high else 0\n"
    after = f"SPANS = {{\n{entries}}}\n\n\n{head}{body}"
    quiet(check("trees.py", head + chain, after, asked))
    assert check("trees.py", head + chain, edit(after, "45", "54"), asked).findings


def test_a_column_may_be_split_in_two():
    people = [("Ada", "Byrne"), ("Ben", "Okoro"), ("Cy", "Lund"), ("Di", "Rao"), ("Eve", "Marsh"), ("Fay", "Ito")]
    before = "name,desk,team\n" + "".join(f"{a} {b},{at + 11},t{at % 2}\n" for at, (a, b) in enumerate(people))
    after = "first,last,desk,team\n" + "".join(f"{a},{b},{at + 11},t{at % 2}\n" for at, (a, b) in enumerate(people))
    asked = "Split name into first and last"
    quiet(check("staff.csv", before, after, asked))
    only(check("staff.csv", before, edit(after, "Lund", "Lind"), asked), "Lind")


def test_a_table_in_markdown_may_get_the_title_that_was_asked_for():
    rows = [("Ada", "Byrne", 11), ("Ben", "Okoro", 12), ("Cy", "Lund", 17), ("Di", "Rao", 19), ("Eve", "Marsh", 23)]
    before = {"desks.csv": "first,last,desk\n" + "".join(f"{a},{b},{n}\n" for a, b, n in rows)}
    table = "| first | last | desk |\n|---|---|---|\n" + "".join(f"| {a} | {b} | {n} |\n" for a, b, n in rows)
    quiet(
        check_files(before, {"desks.md": f"# Desk plan, floor 11\n\n{table}"}, "Make it a Markdown table with a title")
    )


def test_a_record_at_the_head_of_a_second_file_is_no_header():
    def event(n):
        return f"@book{{key{n},\n  title = {{Volume {n} of the set}},\n  year = {{{1990 + n}}}\n}}\n"

    before, asked = {"all.bib": "\n".join(map(event, range(8)))}, "Split into before 1994 and the rest"
    after = {"old.bib": "\n".join(map(event, range(4))), "new.bib": "\n".join(map(event, range(4, 8)))}
    quiet(check_files(before, after, asked))
    only(check_files(before, after | {"new.bib": f"{event(3)}\n{after['new.bib']}"}, asked), "key3")


def test_a_second_figure_may_be_stated_beside_a_pattern():
    prices = {"Tea": 2, "Bun": 3, "Pie": 5, "Soup": 4, "Stew": 8, "Tart": 6}
    before = "".join(f"- {dish} £{price}.00\n" for dish, price in prices.items()) + "\nDelivery costs £7.00.\n"
    after = "".join(f"- {dish} £{price * 1.1:.2f}\n" for dish, price in prices.items()) + "\nDelivery costs £9.50.\n"
    quiet(check("menu.md", before, after, "Raise the dishes by 10%, and put delivery up to £9.50"))


def test_a_comma_may_come_with_the_lines_that_follow_it():
    def tables(extra):
        return "\n".join(f"CREATE TABLE {name} (\n  id INT,\n  {name}_code TEXT{extra}\n);\n" for name in "abcd")

    quiet(check("db.sql", tables(""), tables(",\n  created_at TIMESTAMP"), "Add created_at to every table"))


CREW = "name,phone,boat\nAda,0711,Tern\nBen,,Tern\nCy,0745,Skua\nDi,,Auk\nEve,0790,Skua\nFay,0722,Auk\nGus,,Tern\n"


@pytest.mark.parametrize(
    "asked", ["Delete the people who don't have a phone", "Take the people who have no phone at all out of the list"]
)
def test_a_description_of_what_is_to_go_protects_nothing(asked):
    after = "".join(line for line in CREW.splitlines(keepends=True) if ",," not in line)
    quiet(check("crew.csv", CREW, after, asked), "filtered")
    only(check("crew.csv", CREW, without(after, "Eve"), asked), "Eve", "lost")


@pytest.mark.parametrize("asked", ["They don't need the boat column", "We don't track the boat any more"])
def test_what_is_not_needed_may_go(asked):
    after = "".join(line.rpartition(",")[0] + "\n" for line in CREW.splitlines())
    quiet(check("crew.csv", CREW, after, asked), "dropped")


def test_a_word_that_the_request_happens_to_use_is_not_all_that_stays():
    states = ["in stock", "sold", "in stock", "lost", "in stock", "on hold", "sold", "in stock", "lost", "in stock"]
    states += ["sold", "in stock", "in stock", "lost"]

    def listed(*gone):
        return "bike,state\n" + "".join(f"B{at + 10},{state}\n" for at, state in enumerate(states) if state not in gone)

    asked = "Remove the sold or lost bikes from the stock list"
    quiet(check("bikes.csv", listed(), listed("sold", "lost"), asked), "filtered")
    only(check("bikes.csv", listed(), listed("sold", "lost", "on hold"), asked), "B15", "lost")


def test_a_repeat_may_be_of_two_fields_together():
    pairs = ["Ada,Yoga", "Ben,Yoga", "Ada,Judo", "Cy,Polo", "Ben,Judo", "Cy,Yoga", "Ada,Yoga", "Ben,Judo", "Cy,Polo"]
    lines = ["day,member,class\n", *(f"2024-05-{at + 10},{pair}\n" for at, pair in enumerate(pairs))]
    asked = "Some booked the same class twice. Remove the repeats."
    quiet(check("bookings.csv", "".join(lines), "".join(lines[:7]), asked), "filtered")
    only(check("bookings.csv", "".join(lines), "".join(lines[:6]), asked), "2024-05-15", "lost")


def test_a_row_that_stayed_on_top_is_still_to_be_sorted():
    sums = [95, 410, 120, 880, 305, 770, 150, 640, 225, 560]

    def listed(order):
        return "claim,amount\n" + "".join(f"C{sums.index(amount) + 10},{amount}\n" for amount in order)

    falling, asked = sorted(sums, reverse=True), "Sort by amount, largest first"
    quiet(check("claims.csv", listed(sums), listed(falling), asked), "sorted")
    only(check("claims.csv", listed(sums), listed([95, *falling[:-1]]), asked), "C10", "reordered")


def test_race_times_sort_with_and_without_hours():
    times = ["41:07", "44:52", "47:30", "51:18", "55:41", "58:09", "1:01:44", "1:06:20", "1:12:03"]

    def listed(order):
        return "bib,time\n" + "".join(f"{(at * 4) % 9 + 20},{times[at]}\n" for at in order)

    before, asked = listed([3, 8, 0, 5, 2, 7, 1, 6, 4]), "Sort by time"
    quiet(check("race.csv", before, listed(range(9)), asked), "sorted")
    only(check("race.csv", before, listed([0, 2, 3, 4, 1, 5, 6, 7, 8]), asked), "44:52", "reordered")


def test_a_rename_in_code_takes_no_negation_with_it():
    lines = ["int n = q.size();", "if (!q.isEmpty()) {", "  q.clear();", "}", "q.add(n);", "log(q);"]
    before, asked = "\n".join(["void run() {", *lines, "}\n"]).replace("q", "buf"), "Rename buf to pending"
    after = before.replace("buf", "pending")
    quiet(check("Job.java", before, after, asked))
    only(check("Job.java", before, edit(after, "!pending", "pending"), asked), "isEmpty")


def test_a_named_argument_belongs_to_what_is_called():
    before = "data = load()\ndata = clean(data)\nprint(len(data))\nplot(size, data=None)\n"
    after = before.replace("data", "rows").replace("rows=None", "data=None")
    quiet(check("run.py", before, after, "Rename data to rows"))


def test_the_same_version_of_another_artifact_stays():
    def pins(version):
        names = ("spark-core", "spark-sql", "spark-avro")
        rows = [*({"name": name, "version": version} for name in names), {"name": "guava", "version": "3.4.1"}]
        rows += [{"name": name, "version": f"1.{at}.0"} for at, name in enumerate(("junit", "slf4j", "gson"))]
        return json.dumps(rows, indent=1)

    asked = "Move all the spark packages to 3.5.2"
    quiet(check("deps.json", pins("3.4.1"), pins("3.5.2"), asked))
    only(check("deps.json", pins("3.4.1"), pins("3.5.2").replace("3.5.2", "3.4.1", 1), asked), "spark-core", "skipped")


def test_a_date_that_a_letter_repeats_changes_in_both_places():
    before = "Dear Sir,\n\nPayment is due by 4 June 2024.\n\nThank you for your order.\n\nPlease note 4 June 2024.\n"
    asked = "Payment is now due by 18 June 2024"
    quiet(check("letter.txt", before, before.replace("4 June", "18 June"), asked))
    only(check("letter.txt", before, before.replace("4 June", "18 June", 1), asked), "note", "skipped")


def test_an_option_does_not_become_a_promise():
    before = "We may at our sole option reimburse the cost of a taxi for a journey not exceeding 20 miles.\n"
    asked = "Put it in plain English"
    quiet(check("terms.md", before, "We may choose to pay for a taxi for up to 20 miles.\n", asked))
    only(check("terms.md", before, "We will pay for a taxi for up to 20 miles.\n", asked), "promise", "meaning")


def test_lines_that_differ_by_one_figure_keep_their_places():
    moves = [("Z-2.", 150), ("X62.", 550), ("Z-4.5", 120), ("X25.", 450)]
    before, after = (
        "G0 X0\n" + "".join(f"G1 {to} F{round(feed * k)}.\n" for to, feed in moves) + "M5\nM30\nG0 Z5\nG0 Y5\nM9\n"
        for k in (1, 0.8)
    )
    quiet(check("part.nc", before, after, "Cut every feed by 20%"), "scaled")


def test_a_removal_stops_at_the_next_heading():
    funding, data = "\\section{Funding}\nThe county paid.\n\n", "\\section{Data}\nCounts are in the annex.\n\n"
    head, tail = "\\section{Results}\nMost birds stayed.\n\n", "\\bibliography{birds}\n"
    before, asked = head + funding + data + tail, "Take out the funding"
    quiet(check("paper.tex", before, head + data + tail, asked))
    only(check("paper.tex", before, head + tail, asked), "Data", "lost")


def test_a_piece_of_an_address_must_stay_in_its_own_row():
    homes = ["Flat 2, 9 Mill Road", "2 Quay Lane", "Flat 7, 4 Elm Way", "7 Oak Rise", "31 Fen End", "5 Ash Row"]
    before = "who,address\n" + "".join(f'P{at},"{home}, Town{at % 2}"\n' for at, home in enumerate(homes))
    after = "who,street,town\n" + "".join(f'P{at},"{home}",Town{at % 2}\n' for at, home in enumerate(homes))
    asked = "Split address into street and town"
    quiet(check("homes.csv", before, after, asked))
    only(check("homes.csv", before, edit(after, "Flat 2, ", ""), asked), "Mill Road")


def test_a_split_needs_no_dividing_lines():
    before = {"club.txt": "\n--------\n\n".join(f"{title}\n\n{text}" for title, text in PAGES.items())}
    after = {f"{title.lower()}.txt": f"{title}\n\n{text}" for title, text in PAGES.items()}
    quiet(check_files(before, after, "One file for each notice"), "split")


def test_at_least_does_not_become_less_than():
    before = "Where a member cancels at least 48 hours in advance, the fee shall be returned.\n"
    after, asked = "If you cancel at least 48 hours ahead, we return the fee.\n", "Put it in plain English"
    quiet(check("terms.md", before, after, asked))
    only(check("terms.md", before, edit(after, "at least", "less than"), asked), "limit", "meaning")
