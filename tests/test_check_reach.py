"""How far a change should reach: to every place that means the same thing, and to no other."""

from checking import ORDERS, ROWS, check, check_files, edit, only, quiet, table, without

SOUP = """\
Serves 2

- 400 g leeks
- 250 g potatoes
- 30 g butter
- 700 ml stock
- 80 ml cream
- 2 tsp thyme

1. Soften the leeks for 10 minutes.
2. Simmer with the potatoes for 25 minutes.

Freezes for 3 months.
"""
DOUBLED = SOUP
for was, now in (
    ("es 2", "es 4"),
    ("400", "800"),
    ("250", "500"),
    ("30 g", "60 g"),
    ("700", "1400"),
    ("80 m", "160 m"),
):
    DOUBLED = edit(DOUBLED, was, now)
DOUBLED = edit(DOUBLED, "2 tsp", "4 tsp")


def test_a_duration_is_not_scaled_with_the_quantities():
    quiet(check("soup.md", SOUP, DOUBLED, "Double it"), "scaled")
    only(check("soup.md", SOUP, edit(DOUBLED, "3 months", "6 months"), "Double it"), "6 months", "changed")


def test_a_name_in_code_is_not_the_same_word_in_a_message():
    code = "def load(path):\n    return open(path)\n\n" + "".join(f"{name} = load('{name}')\n" for name in "abcd")
    note = 'print("could not load the page")\n'
    renamed = code.replace("load", "fetch")
    quiet(check("app.py", code + note, renamed + note, "Rename load to fetch"), "renamed")
    missed = edit(renamed, "c = fetch", "c = load")
    only(check("app.py", code + note, missed + note, "Rename load to fetch"), "load('c')", "skipped")


def test_a_sum_that_is_stated_twice_must_change_twice():
    terms = "The hirer pays a weekly charge of $310 each Monday.\n\n| Item | Amount |\n|---|---|\n"
    table = "| Weekly charge | $310 |\n| Deposit | $900 |\n"
    asked = "The weekly charge should be $335"
    quiet(check("hire.md", terms + table, (terms + table).replace("310", "335"), asked))
    only(check("hire.md", terms + table, terms.replace("310", "335") + table, asked), "310", "skipped")


def test_an_extract_must_hold_every_line_with_the_label_that_it_was_asked_for():
    tasks = [("Mira", "order the banners"), ("Tom", "ring the caterer"), ("Ines", "print the maps")]
    tasks += [("Raj", "hire two marquees"), ("Lena", "book the band")]
    notes = "".join(
        f"Item {n}\nIt was discussed at length.\nTASK: {who} to {what}.\n\n" for n, (who, what) in enumerate(tasks)
    )
    table = "| Who | What |\n|---|---|\n" + "".join(f"| {who} | {what} |\n" for who, what in tasks)

    def extract(result):
        after = {"notes.txt": notes, "tasks.md": result}
        return check_files({"notes.txt": notes}, after, "List every task in tasks.md")

    quiet(extract(table), "converted")
    only(extract(without(table, "Ines")), "print the maps", "lost")


def test_a_value_that_is_taken_apart_keeps_all_its_pieces():
    papers = [("Soil", "Ames, Jo and Birk, Al"), ("Rain", "Cole, Di"), ("Wind", "Dunn, Ed and Eyre, Flo and Ford, Gus")]
    papers += [("Frost", "Gale, Hal and Hart, Ida"), ("Hail", "Innes, Kit")]
    bib = "".join(
        f"@article{{k{n},\n  title = {{{title}}},\n  author = {{{who}}},\n  year = {{200{n}}}\n}}\n\n"
        for n, (title, who) in enumerate(papers)
    )
    ris = "".join(
        f"TY  - JOUR\nID  - k{n}\nTI  - {title}\n"
        + "".join(f"AU  - {a}\n" for a in who.split(" and "))
        + f"PY  - 200{n}\n\n"
        for n, (title, who) in enumerate(papers)
    )

    def convert(result):
        return check_files({"refs.bib": bib}, {"refs.ris": result}, "Convert to RIS")

    quiet(convert(ris), "converted")
    only(convert(without(ris, "Eyre")), "Eyre", "lost")


def test_a_threshold_falls_on_the_side_that_the_request_says():
    def kept(least):
        return table([row for row in ROWS if int(row[4]) >= least])

    asked = "Keep only the orders with a quantity of 12 or more"
    quiet(check("orders.csv", ORDERS, kept(12), asked), "filtered")
    only(check("orders.csv", ORDERS, kept(13), asked), "A-102", "lost")


def test_an_event_that_moves_to_an_earlier_day_ends_on_it_too():
    def calendar(start, end):
        times = f"DTSTART:202505{start}T090000\nDTEND:202505{end}T110000"
        return f"BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\n{times}\nSUMMARY:Audit\nEND:VEVENT\nEND:VCALENDAR\n"

    quiet(check("a.ics", calendar(22, 22), calendar(20, 20), "Move the audit to 20 May"))
    only(check("a.ics", calendar(22, 22), calendar(20, 22), "Move the audit to 20 May"), "DTEND", "skipped")


def test_a_new_figure_must_replace_the_old_one_and_not_its_label():
    terms, asked = "A deposit of £50 is returned after the event.\n", "Change the deposit to £75"
    quiet(check("hire.md", terms, edit(terms, "50", "75"), asked))
    only(check("hire.md", terms, edit(terms, "deposit", "75"), asked), "A 75 of")


def test_a_comment_moves_with_the_line_below_it_in_a_sort():
    lines = [
        "zone=4",
        "# in seconds\nwait=30",
        "mode=fast",
        "# per worker\nqueue=9",
        "# no slash\nbase=/srv",
        "cache=on",
    ]
    ordered = "\n".join(sorted(lines, key=lambda entry: entry.rpartition("\n")[2])) + "\n"
    before, asked = "\n".join(lines) + "\n", "Sort the keys"
    quiet(check("app.properties", before, ordered, asked), "sorted")
    astray = edit(ordered, "# per worker\nqueue=9", "queue=9").replace("zone", "# per worker\nzone")
    only(check("app.properties", before, astray, asked), "per worker", "misfiled")


def test_terms_are_sorted_with_their_definitions():
    words = ["Keel", "Boom", "Tiller", "Cleat", "Mast", "Anchor", "Hull"]

    def glossary(order):
        return "\n".join(f"**{word}**\n\nThe part that sailors know as number {words.index(word)}.\n" for word in order)

    quiet(check("boat.md", glossary(words), glossary(sorted(words)), "Put the terms in order, A to Z"), "sorted")


def test_a_removal_must_take_what_the_request_names_first():
    chores = "# Chore list\n\n- sweep the yard\n- feed the hens\n- fetch logs\n"
    asked = "Remove the hens from the list"
    quiet(check("chores.md", chores, without(chores, "hens"), asked), "removed")
    only(check("chores.md", chores, edit(chores, "# Chore list\n\n", ""), asked), "Chore list", "lost")


def test_doing_nothing_is_no_proof_that_a_request_was_met():
    assert check("orders.csv", ORDERS, ORDERS).verdict == "ties-out"
    report = check("orders.csv", ORDERS, ORDERS, "Sort by price")
    assert report.verdict == "partly-verified" and "nothing changed" in report.unverified[0].message


def test_a_removal_takes_no_neighbour_with_it():
    asked, gone = "Delete the row for Novak", without(ORDERS, "Novak")
    quiet(check("orders.csv", ORDERS, gone, asked), "removed")
    only(check("orders.csv", ORDERS, without(gone, "Castillo"), asked), "Castillo", "lost")
    chores = "- sweep the yard\n- feed the hens\n  - corn\n- fetch logs\n- shut the gate\n"
    gone = without(without(chores, "hens"), "corn")
    quiet(check("chores.md", chores, gone, "Remove the hens"), "removed")
    only(check("chores.md", chores, without(gone, "logs"), "Remove the hens"), "fetch logs", "lost")


def test_a_changed_copy_is_no_change():
    copied = ORDERS + "A-113,Novak Glass,south,2024-07-30,21,14.10\n"
    only(check("orders.csv", ORDERS, copied, "Change the quantity for Novak Glass to 21"), "A-113", "invented")
    quiet(check("orders.csv", ORDERS, copied, "Add another order for Novak Glass, quantity 21"), "added")
