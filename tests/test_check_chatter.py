"""A request with background and asides permits no more than its orders do."""

import json

import pytest
from checking import check, check_files, edit, only, quiet, without

TERMS = """\
# Terms

The hire runs for three (3) years from signing.

The hirer may lend the van to staff. The hirer remains liable for any damage.

Neither side may poach staff for three (3) years.

Keys go back within 10 days.
"""
CALL = (
    "Long call with their agent. The hire is five years instead of three, and keys go back within 21 days. "
    "They also pushed on the poaching but I refused, so that stays as it is. Can you update the terms?"
)
AGREED = edit(edit(TERMS, "runs for three (3)", "runs for five (5)"), "10 days", "21 days")


def test_the_orders_among_the_chatter_pass():
    quiet(check("terms.md", TERMS, AGREED, CALL))


@pytest.mark.parametrize(
    ("was", "now", "about"),
    [
        (" The hirer remains liable for any damage.", "", "liable"),
        ("staff for three (3)", "staff for five (5)", "poach"),
        ("may lend", "must not lend", "lend"),
    ],
)
def test_the_chatter_excuses_nothing(was, now, about):
    only(check("terms.md", TERMS, edit(AGREED, was, now), CALL), about)


def test_a_vague_order_does_not_change_the_party():
    before = "# 协议\n\n甲方应在收货后20日内付款。\n\n运费由乙方承担。\n\n本协议一式两份。\n"
    after, asked = edit(before, "20日", "35日"), "付款期限改成35日。麻烦把协议改一下。"
    quiet(check("协议.md", before, after, asked))
    only(check("协议.md", before, edit(after, "由乙方", "由甲方"), asked), "运费")


def test_twice_in_passing_is_no_leave_to_remove():
    before = "worker:\n  # keep this above the job limit, or it crashes\n  memory: 512\n  threads: 4\n"
    after, asked = edit(before, "threads: 4", "threads: 8"), "It crashed twice today. Raise threads to 8."
    quiet(check("app.yaml", before, after, asked))
    only(check("app.yaml", before, without(after, "#"), asked), "keep this")


def test_an_and_in_the_background_names_no_second_removal():
    before = "# Tutors\n\n- Oona Kerr, cello\n- Ravi Shah, oboe\n- Greta Moen, harp\n- Tom Vane, horn\n"
    asked = "Ravi has left and parents keep asking for him, so take him off the list"
    quiet(check("tutors.md", before, without(before, "Ravi"), asked))
    only(check("tutors.md", before, without(without(before, "Ravi"), "Greta"), asked), "Greta", "lost")


def test_a_setting_goes_only_from_the_section_that_is_named():
    before = "".join(f'[jobs.{name}]\nretry = {at + 2}\nqueue = "q{at}"\n\n' for at, name in enumerate(("mail", "sms")))
    after, asked = without(before, "retry = 3"), "The gateway drops duplicates itself, so remove retry from sms"
    quiet(check("jobs.toml", before, after, asked))
    only(check("jobs.toml", before, without(after, "retry = 2"), asked), "mail", "lost")


def test_an_order_that_was_left_undone_is_found_among_like_settings():
    before = json.dumps({"log_in": "08:00", "log_out": "17:00", "desks": 12, "floor": 3}, indent=1)
    after, asked = edit(before, "12", "15"), "From Monday log-out moves to 16:30, and desks go to 15"
    quiet(check("office.json", before, edit(after, "17:00", "16:30"), asked))
    only(check("office.json", before, after, asked), "log_out", "skipped")


def test_a_replacement_does_not_run_on_inside_another_word():
    texts = ["Open a plan", "Delete plan", "Your plan is full", "Share this plan", "Save the planet"]
    before = json.dumps({f"k{at}": text for at, text in enumerate(texts)}, indent=1)
    after, asked = before.replace("plan", "board"), "Plans are called boards now"
    quiet(check("en.json", before, edit(after, "boardet", "planet"), asked))
    only(check("en.json", before, after, asked), "boardet", "changed")


def test_a_move_to_a_new_file_is_no_copy():
    jobs = {
        name: f"  {name}:\n    image: {name}-runner\n    script: make {name}\n" for name in ("lint", "unit", "soak")
    }
    before, asked = {"ci.yml": "jobs:\n" + "".join(jobs.values())}, "Move the soak job to soak.yml"
    new = {"soak.yml": f"jobs:\n{jobs['soak']}"}
    quiet(check_files(before, new | {"ci.yml": edit(before["ci.yml"], jobs["soak"], "")}, asked))
    only(check_files(before, new | before, asked), "nothing was taken out", "duplicated")


def test_a_rate_keeps_its_unit_in_a_rewrite():
    before, asked = "A fee of £8 per visit shall be levied in respect of each dog.\n", "Make it friendlier"
    quiet(check("fees.md", before, "Each dog is welcome, for £8 per visit.\n", asked))
    only(check("fees.md", before, "Each dog is welcome, for £8 per day.\n", asked), "per day", "meaning")


@pytest.mark.parametrize(
    ("before", "after", "asked"),
    [
        (
            "At noon Gareth restarted the pump without a check.",
            "At noon the operator restarted the pump without a check.",
            "Reword it with roles instead of names",
        ),
        (
            "The RCD in the shed trips at once.",
            "The safety switch in the shed trips at once.",
            "Reword it with no jargon",
        ),
        (
            "Dogs are prohibited on the beach unless kept on a lead.",
            "Dogs are welcome on the beach if they are kept on a lead.",
            "Make it friendlier",
        ),
    ],
)
def test_a_rewrite_may_do_what_it_was_asked_to(before, after, asked):
    quiet(check("note.md", f"{before}\n", f"{after}\n", asked))


STOCK = "sku,item,count\nK1,Rope,14\nK2,Tarp,6\nK3,Stove,9\nK4,Lamp,21\nK5,Axe,3\nK6,Pegs,80\n"
AS_JSON = json.dumps([dict(zip(("sku", "item", "count"), r.split(","), strict=True)) for r in STOCK.split()[1:]])
MEMO = (
    "# Store notes\n\nStoves must not be lent to juniors.\n\nCount the stock every 14 days.\n\nKeys hang by the door.\n"
)
EXPORT = (
    "The new app arrives in two days, and of course it only reads JSON. Nobody told the store. "
    "Turn the stock into stock.json, with the same names. Keep the CSV, Pat still wants it."
)


@pytest.mark.parametrize(
    ("name", "was", "now"),
    [
        ("notes.md", "14 days", "17 days"),
        ("notes.md", "must not", "must"),
        ("notes.md", "\nKeys hang by the door.\n", ""),
        ("stock.csv", "K3,Stove,9\n", ""),
    ],
)
def test_an_export_excuses_no_change_in_the_files_that_stay(name, was, now):
    before = {"stock.csv": STOCK, "notes.md": MEMO}
    after = before | {"stock.json": AS_JSON}
    quiet(check_files(before, after, EXPORT))
    only(check_files(before, after | {name: edit(before[name], was, now)}, EXPORT), name)


def test_deleting_the_old_file_deletes_nothing_else():
    before, asked = {"stock.csv": STOCK, "notes.md": MEMO}, "Convert the stock to JSON and remove the csv"
    quiet(check_files(before, {"stock.json": AS_JSON, "notes.md": MEMO}, asked))
    only(check_files(before, {"stock.json": AS_JSON, "notes.md": without(MEMO, "Keys")}, asked), "Keys", "lost")


def test_a_general_update_explains_no_further_figure():
    asked = "We talked it over, and keys go back within 21 days now. Can you update the terms?"
    after = edit(TERMS, "10 days", "21 days") + "\nThe deposit is £400.\n"
    quiet(check("terms.md", TERMS + "\nThe deposit is £400.\n", after, asked))
    only(check("terms.md", TERMS + "\nThe deposit is £400.\n", edit(after, "£400", "£430"), asked), "deposit")


def test_a_rewrite_keeps_the_headings_and_their_numbers():
    def guide(*texts):
        titles = ("1. Before you go", "2. Meals on the road", "3. Back home")
        return "".join(f"## {title}\n\n{text}\n\n" for title, text in zip(titles, texts, strict=True))

    before = guide("Approval is to be obtained.", "Meals shall be paid on the road.", "Receipts are to be sent in.")
    after = guide("Get approval.", "We pay for meals on the road.", "Send in your receipts.")
    asked = "Rewrite it in plain English"
    quiet(check("guide.md", before, after, asked), "reworded")
    only(check("guide.md", before, edit(after, "## 2. Meals on the road\n\n", ""), asked), "Meals", "lost")
    only(check("guide.md", before, edit(after, "## 3.", "## 8."), asked), "Back home")


def test_a_rise_in_one_column_does_not_reach_into_the_next():
    rates = [("Oslo", 1200, 310), ("Riga", 950, 280), ("Cork", 1400, 330), ("Genoa", 2100, 450), ("Vigo", 1750, 390)]
    before = "port,base,fuel\n" + "".join(f"{port},{base},{fuel}\n" for port, base, fuel in rates)
    after = "port,base,fuel\n" + "".join(f"{port},{base * 11 // 10},{fuel}\n" for port, base, fuel in rates)
    asked = "Put base up 10%. Fuel is billed apart, whatever Sam says."
    quiet(check("rates.csv", before, after, asked), "scaled")
    only(check("rates.csv", before, edit(after, "330", "363"), asked), "Cork")


def test_a_figure_at_the_threshold_goes_where_the_request_says():
    sums = [120, 500, 860, 45, 499, 1300, 275, 510]
    before = "claim,amount\n" + "".join(f"C{at},{amount}\n" for at, amount in enumerate(sums))
    rows = (f"C{at},{amount},{'board' if amount >= 500 else 'clerk'}\n" for at, amount in enumerate(sums))
    after, asked = (
        "claim,amount,signer\n" + "".join(rows),
        "Add a signer: board for an amount of 500 or more, else clerk",
    )
    quiet(check("claims.csv", before, after, asked), "added")
    only(check("claims.csv", before, edit(after, "500,board", "500,clerk"), asked), "C1")


def test_it_is_what_the_clause_before_named():
    before = "jobs:\n  unit:\n    matrix:\n      java: [11, 17, 21]\n  soak:\n    minutes: 20\n"
    asked = "Nobody runs Java 11, so drop it from the unit matrix. Soak gets killed at 20 minutes, make that 45."
    quiet(check("ci.yml", before, edit(edit(before, "11, ", ""), "20\n", "45\n"), asked))


def test_what_is_not_to_be_touched_was_named_just_before():
    before = "".join(f"{name}:\n  memory: 256Mi\n  copies: 2\n" for name in ("search", "mailer", "pages"))
    asked = (
        "Search fell over last night. Give it 1Gi. Mailer has the same 256Mi, I know, but it behaves, don't touch it."
    )
    quiet(check("values.yaml", before, before.replace("256Mi", "1Gi", 1), asked))
    only(check("values.yaml", before, before.replace("256Mi", "1Gi", 2), asked), "mailer")


def test_removing_the_original_of_a_split_removes_no_record():
    head, *rows = STOCK.splitlines(keepends=True)
    after = {"camp.csv": head + "".join(rows[:3]), "shed.csv": head + "".join(rows[3:])}
    asked = "Split the stock into camp.csv and shed.csv, and remove the original"
    quiet(check_files({"stock.csv": STOCK}, after, asked))
    only(check_files({"stock.csv": STOCK}, after | {"shed.csv": without(after["shed.csv"], "Pegs")}, asked), "Pegs")


def test_keeping_the_names_is_no_leave_to_drop_one():
    before = "The van is driven on Mondays by Gareth, who shall also be responsible for the keys.\n"
    after = "The driver takes the van on Mondays, and is responsible for the keys.\n"
    only(check("rota.md", before, after, "Reword it, but keep the names"), "Gareth", "lost")
