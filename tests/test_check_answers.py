"""Answers that take too much, stop halfway or get an amount wrong. Each has a faithful twin, which must stay quiet."""

import pytest
from checking import check, check_files, edit, only, quiet

CAMERAS = "[gate]\nfps = 15\nsound = true\n\n[shed]\nfps = 15\nsound = true\n"
TOOLS = '[lint]\nplugins = ["braces", "imports", "naming"]\n\n[spell]\nlocale = "en"\n\n[docs]\ntheme = "plain"\n'
FERRIES = "route,minutes,fare\nQuay,15,3\nPoint,40,9\nSound,25,4\nHead,10,2\nSkerry,35,7\n"
DIARY = "who,room,day\nAlba,12,2025-03-04\nBrix,14,2025-03-05\nAlba,22,2025-03-06\nCato,14,2025-03-09\n"
ROTA = "day,early,late\nMon,Ada,Bo\nTue,Cy,Di\nWed,Ed,Flo\n"
PLAN = "# Friday\n\n- 09:00 Market\n- 13:00 Gallery\n- 19:00 Supper\n"
NOTES = "# Work\n\n## Open\n\n- Paint the fence\n- Clear the gutter\n\n## Done\n\n- Oil the hinges\n"
SHOP = "We take no returns of candles, soap, seeds or bulbs. Postage is extra. Prices include tax.\n"
LIMITS = "keep_days = 14\nformats = png, gif\nretry = true\n"
CODE = 'def postage(wt):\n    if wt <= 0:\n        raise ValueError("bad weight")\n    return 4 + 2 * wt\n'
CHORES = "Closing up\n\nEmpty the bins\nWipe the tables\nCount the till\nLock the door\n"
TIERS = '[\n{"id": "solo", "price": 9, "seats": 1},\n{"id": "duo", "price": 15, "seats": 2}\n]\n'
RECIPE = "# Scones\n\n- 200 g flour\n- 40 g sugar\n- 1 egg\n"
NOTICE = "The water is off on Monday. Do not use the lifts. The laundry reopens in April.\n"
LOGS = "function run(a) {\n  console.log('debug', a);\n  console.error('failed', a);\n  return a;\n}\n"
REPEATS = ROTA + "Tue,Cy,Di\n"
TIER = ',\n{"id": "club", "price": %d, "seats": %d}\n]'

# name, text, request, the replacements that give the right result, those that give a wrong one, what the finding says
CASES = [
    (
        "a.md",
        NOTICE,
        "Take out the bit about the lifts",
        [" Do not use the lifts.", ""],
        [NOTICE[27:-1], ""],
        "laundry",
    ),
    (
        "a.js",
        LOGS,
        "Remove the debug log but keep the error",
        ["  console.log('debug', a);\n", ""],
        [LOGS[18:-14], ""],
        "keep the error",
    ),
    ("a.csv", REPEATS, "Remove the duplicate", ["Flo\nTue,Cy,Di\n", "Flo\n"], ["Mon,Ada,Bo\n", ""], "no copy"),
    ("a.csv", ROTA, "Wed is a holiday, so drop it", ["Wed,Ed,Flo\n", ""], ["Tue,Cy,Di\n", ""], "points at Wed"),
    (
        "a.ini",
        "hello = Hello, {name}!\n",
        "Say Welcome instead of Hello",
        ["Hello", "Welcome"],
        ["Hello, {name}!", "Welcome!"],
        "{name}",
    ),
    (
        "a.toml",
        CAMERAS,
        "Turn off the sound for the gate",
        ["true\n\n", "false\n\n"],
        [CAMERAS[24:], "false\n"],
        "shed",
    ),
    ("a.csv", FERRIES, "Change the fare of Quay to 6", ["15,3", "15,6"], ["Head,10,2\n", ""], "Head"),
    ("a.toml", TOOLS, "Remove imports", ['"imports", ', ""], ['"imports", "naming"', ""], "plugins naming"),
    (
        "a.csv",
        DIARY,
        "Delete Alba in room 22",
        ["Alba,22,2025-03-06\n", ""],
        ["Alba,22,2025-03-06\n", "", "Alba,12,2025-03-04\n", ""],
        "names only",
    ),
    (
        "a.csv",
        DIARY,
        "Delete the Alba rows",
        ["Alba,22,2025-03-06\n", "", "Alba,12,2025-03-04\n", ""],
        ["Alba,22,2025-03-06\n", ""],
        "was left",
    ),
    ("a.md", SHOP, "Take soap off the list", ["soap, ", ""], ["soap, seeds ", ""], "does not name “seeds”"),
    ("a.md", SHOP, "Remove bulbs", [", seeds or bulbs", " or seeds"], [" bulbs", ""], "unfinished"),
    (
        "a.md",
        SHOP,
        "Delete the sentence about postage",
        [" Postage is extra.", ""],
        [" Postage is extra. Prices include tax.", ""],
        "also takes",
    ),
    (
        "a.json",
        TIERS,
        "Delete duo",
        [',\n{"id": "duo", "price": 15, "seats": 2}', ""],
        ['"id": "duo", ', ""],
        "the rest of its record",
    ),
    ("a.csv", ROTA, "Cy and Di are swapping", ["Cy,Di", "Di,Cy"], ["Cy,Di", "Di,Di"], "half of the swap"),
    (
        "a.md",
        NOTES,
        "Move the gutter to Done",
        ["- Clear the gutter\n", "", "hinges\n", "hinges\n- Clear the gutter\n"],
        ["hinges\n", "hinges\n- gutter\n"],
        "still where it was",
    ),
    (
        "a.py",
        CODE,
        "Rename the parameter wt to weight_kg",
        [CODE, CODE.replace("wt", "weight_kg")],
        ["bad weight", "bad weight_kg"],
        "was to be renamed",
    ),
    (
        "a.ini",
        LIMITS,
        "Rename keep_days to max_age_days",
        ["keep_days", "max_age_days"],
        ["14\n", "14\nmax_age_days = 14\n"],
        "still has that name",
    ),
    (
        "a.ini",
        LIMITS,
        "Rename keep_days to max_age_days",
        ["keep_days", "max_age_days"],
        ["keep_days", "max_age_day"],
        "says “max_age_days”",
    ),
    ("a.ini", LIMITS, "Keep days to 30, and retry off", ["14", "30", "true", "false"], ["14", "30"], "retry off"),
    ("a.ini", LIMITS, "Keep files for 3 weeks", ["14", "21"], ["14", "3"], "is 21 in that unit"),
    ("a.ini", LIMITS, "Keep files for 30 days", ["14", "30"], ["14", "30 days"], "no longer a number"),
    ("a.ini", LIMITS, "Allow the webp format too", ["gif", "gif, webp"], ["png, gif", "webp"], "only adds"),
    (
        "a.toml",
        TOOLS,
        "Add the quotes plugin",
        ['"naming"', '"naming", "quotes"'],
        ['"naming"', '"naming, quotes"'],
        "two members",
    ),
    ("a.md", PLAN, "Supper is at 8pm", ["19:00", "20:00"], ["19:00", "08:00"], "in the morning"),
    ("a.md", PLAN, "Make the gallery an hour later", ["13:00", "14:00"], ["13:00", "12:00"], "wrong way"),
    ("a.md", RECIPE, "Halve the sugar", ["40", "20"], ["40", "80"], "gives 20"),
    (
        "a.md",
        RECIPE,
        "Add 1 tsp salt",
        ["egg\n", "egg\n- 1 tsp salt\n"],
        ["egg\n", "egg\n- 1 tbsp salt\n"],
        "another unit",
    ),
    (
        "a.csv",
        DIARY,
        "Add Dov, room 9, 11 March",
        ["09\n", "09\nDov,9,2025-03-11\n"],
        ["09\n", "09\nDov,9,2025-11-03\n"],
        "says 11 Mar",
    ),
    (
        "a.json",
        TIERS,
        "Add club: 40, 10 seats",
        ["\n]", TIER % (40, 10)],
        ["\n]", TIER % (10, 40)],
        "whose seats is 40",
    ),
    (
        "a.txt",
        CHORES,
        'Add "Mop up" after "Wipe the tables"',
        ["tables\n", "tables\nMop up\n"],
        ["till\n", "till\nMop up\n"],
        "after Wipe",
    ),
    (
        "a.csv",
        ROTA,
        "Add Hol, Gus, Hal between Mon and Tue",
        ["Bo\n", "Bo\nHol,Gus,Hal\n"],
        ["Flo\n", "Flo\nHol,Gus,Hal\n"],
        "after Mon",
    ),
    ("a.md", SHOP, "Make the postage bold", ["Postage", "**Postage**"], ["Postage", "**Postage"], "** open"),
    (
        "a.md",
        NOTES,
        "Add an open job about the roof",
        ["gutter\n", "gutter\n- Mend the roof\n"],
        ["gutter\n", "gutter\n- [Insert roof job here]\n"],
        "placeholder",
    ),
]


def edited(text, replacements):
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        text = edit(text, old, new)
    return text


@pytest.mark.parametrize(("name", "text", "request_", "right", "wrong", "said"), CASES, ids=[c[-1] for c in CASES])
def test_a_wrong_answer_is_a_finding_and_its_twin_is_not(name, text, request_, right, wrong, said):
    quiet(check(name, text, edited(text, right), request_))
    only(check(name, text, edited(text, wrong), request_), said)


def shifted(minutes, fare):
    header, *rows = (line.split(",") for line in FERRIES.splitlines())
    rows = [[route, f"{int(a) + minutes:g}", f"{int(b) + fare:g}"] for route, a, b in rows]
    return "".join(",".join(row) + "\n" for row in (header, *rows))


@pytest.mark.parametrize(
    ("minutes", "fare", "said"), [(0, 3, "says 2"), (0, -2, "other way"), (2, 0, "about fare"), (2, 2, "about fare")]
)
def test_arithmetic_that_is_regular_must_still_be_what_was_asked(minutes, fare, said):
    quiet(check("a.csv", FERRIES, shifted(0, 2), "Add 2 to the fare column"), "shifted")
    only(check("a.csv", FERRIES, shifted(minutes, fare), "Add 2 to the fare column"), said)


def test_a_column_that_is_derived_may_follow_the_one_that_was_named():
    def table(rise):
        rows = (
            (n, fare + rise, toll, fare + rise + toll)
            for n, fare, toll in zip("ABCD", (3, 9, 4, 7), (1, 5, 2, 0), strict=True)
        )
        return "route,fare,toll,due\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)

    quiet(check("a.csv", table(0), table(2), "Add 2 to the fare column"), "shifted")


def test_a_stated_prefix_is_one_pattern_and_shows_where_it_was_missed():
    def hosts(stale=0):
        return "host,address\n" + "".join(f"h{n},{'10.1.2' if n < stale else '10.7.9'}.{n + 20}\n" for n in range(12))

    asked = "Move every address from 10.1.2.x to 10.7.9.x"
    quiet(check("a.csv", hosts(12), hosts(), asked), "renamed")
    only(check("a.csv", hosts(12), hosts(1), asked), "expected 10.7.9.20")


def test_a_word_of_a_longer_name_may_stay_elsewhere():
    text = "".join(f"pull images.example.net/{name}\n" for name in ("cart", "mail", "images", "search", "tax"))
    after = text.replace("images.example.net", "store.example.net")
    quiet(check("a.txt", text, after, "Change images.example.net to store.example.net everywhere"))


def test_figures_in_words_can_go_while_the_figures_stay():
    text = "Pay within thirty (30) days.\n\nObject within seven (7) days.\n\nGive ninety (90) days' notice.\n"
    after = edited(text, ["thirty (30)", "30", "seven (7)", "7", "ninety (90)", "90"])
    quiet(check("a.md", text, after, "Write the days as figures alone"), "respelled")
    only(check("a.md", text.replace("seven", "ten"), after, "Write the days as figures alone"), "ten")


def test_one_word_of_a_files_name_does_not_make_it_part_of_the_request():
    brief = {"supper-menu.md": "Remove the market.\n"}
    after = edited(PLAN, ["19:00", "20:00", "- 09:00 Market\n", ""])
    only(check_files({"a.md": PLAN, **brief}, {"a.md": after, **brief}, "Supper is at 20:00"), "Market")
    quiet(
        check_files({"a.md": PLAN, **brief}, {"a.md": after, **brief}, "Supper is at 20:00. Do as supper-menu.md says")
    )


STEPS = "# Setup\n\nThere are four steps:\n\n1. Unpack it.\n2. Register it.\n3. Plug it in.\n4. Switch it on.\n"
BILL = (
    "| Work | Sum |\n|---|---|\n| Logo | 600.00 |\n| Cards | 300.00 |\n| Flyers | 100.00 |\n\n"
    "Net: 1,000.00\n\nTax: 200.00\n\nDue: 1,200.00\n"
)
MODULE = "function save() {\n  return 1;\n}\n\nfunction wipe() {\n  return 2;\n}\n\nmodule.exports = { save, wipe };\n"
EVENT = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20250929T140000\nDTEND:20250929T150000\nEND:VEVENT\nEND:VCALENDAR\n"
HOME = "I am in on Mondays, Wednesdays and Fridays.\n\nPlease finish within 14 days.\n"
MEETING = "Next meeting: Tuesday 3 June\n"
ROLES = "editors:\n  - bruno\n  - chen\nviewers:\n  - dana\n  - eli\n"

# name, text, request, the right result, a wrong one
KNOCK_ONS = [
    (
        "a.md",
        STEPS,
        "Remove the step about registering",
        ["four", "three", "Register it.\n3. Plug it in.\n4.", "Plug it in.\n3."],
        ["three", "two"],
    ),
    (
        "a.md",
        BILL,
        "Remove the flyers",
        ["| Flyers | 100.00 |\n", "", "1,000.00", "900.00", "Tax: 200", "Tax: 180", "1,200", "1,080"],
        ["| Cards | 300.00 |\n", ""],
    ),
    (
        "a.js",
        MODULE,
        "wipe isn't used, delete it",
        ["function wipe() {\n  return 2;\n}\n\n", "", ", wipe", ""],
        ["return 1", "return 2"],
    ),
    ("a.ics", EVENT, "Push it back a week", ["0929T14", "1006T14", "0929T15", "1006T15"], ["1006T15", "0929T15"]),
    (
        "a.md",
        HOME,
        "Make it three weeks. I can't do Wednesdays.",
        ["14", "21", ", Wednesdays", ""],
        [" and Fridays", ""],
    ),
    ("a.md", MEETING, "Move the meeting to 5 June", ["Tuesday 3", "Thursday 5"], ["Thursday", "Friday"]),
    (
        "a.yaml",
        ROLES,
        "Promote dana to the editors",
        ["  - dana\n", "", "chen\n", "chen\n  - dana\n"],
        ["  - bruno\n", ""],
    ),
    (
        "a.md",
        NOTES,
        "Strike the fence (we never agreed) and the hinges",
        ["- Paint the fence\n", "", "- Oil the hinges\n", ""],
        ["gutter", "drain"],
    ),
    ("a.md", RECIPE, "We have no sugar. Leave it out.", ["- 40 g sugar\n", ""], ["200", "100"]),
    ("a.ini", LIMITS, "Hold on to things for a week", ["14", "7"], ["= 7", "= 168"]),
]


@pytest.mark.parametrize(("name", "text", "request_", "right", "slip"), KNOCK_ONS, ids=[c[2] for c in KNOCK_ONS])
def test_what_follows_from_an_answer_is_quiet_and_a_slip_beside_it_is_not(name, text, request_, right, slip):
    after = edited(text, right)
    quiet(check(name, text, after, request_))
    assert check(name, text, edited(after, slip), request_).findings


GUESTS = "name,meal\nAda Moreno,fish\nBen Okafor,veggie\nDev Patel,fish\nElsa Lind,veggie\nFinn Doyle,beef\n"
GUIDE = "# Snap\n\nIt runs on Linux, macOS and Windows.\n\n## Setup\n\nUnpack it.\n\n## Licence\n\nFree to use.\n"
FOUND = "tag,thing\n300,mute\n301,cane\n302,veil\n303,gnome\n"
SAP = "SAP_TANK=800\nSAP_PUMP=on\nSAP_ALARM=90\nFUEL=wood\n"
SIZES = "size,qty\nS,4\nM,7\nL,9\n"
HIRE = "- The Hirer pays first.\n- The Hirer may cancel.\n- The Hirer locks up.\n- The Hirer sweeps.\n"
MIST = "[mist]\nburst_seconds = 12\ngap_minutes = 45\nhours = 17\n[fan]\non = 1\n"
TREES = "walnut\ncedar\nmaple\nbirch\nspruce\nelm\n"
DOUBLED = "route,minutes,fare\n" + "".join(
    f"{old}\n{new}\n" for old, new in zip(FERRIES.splitlines()[1:], shifted(0, 2).splitlines()[1:], strict=True)
)

# What a weak model's actions really leave: name, text, request, the right result, the wrong one, what the finding says
SLIPS = [
    ("a.ini", MIST, "Double burst_seconds", ["12", "24"], ["12", "24", "45", "90"], "about burst_seconds"),
    ("a.ini", MIST, "We had 5 hours too many, so subtract them", ["= 17", "= 12"], ["= 17", "= 5"], "to move by"),
    ("a.ini", MIST, "Remove the hours entry", ["hours = 17\n", ""], [MIST[:-13], ""], "names only hours"),
    (
        "a.csv",
        FOUND,
        "Tag 302 was cancelled, take that row out",
        ["302,veil\n", ""],
        ["302,veil\n303,gnome\n", ""],
        "gnome",
    ),
    (
        "a.toml",
        CAMERAS[:29],
        "Set fps to 30 and delete the sound line",
        ["15", "30", "sound = true\n", ""],
        ["15", "30"],
        "sound line",
    ),
    (
        "a.js",
        LOGS,
        "Get rid of the debug log",
        ["  console.log('debug', a);\n", ""],
        ["  return a;\n", ""],
        "points at",
    ),
    (
        "a.txt",
        "Trees\n" + TREES,
        "Sort the names from A to Z",
        [TREES, "birch\ncedar\nelm\nmaple\nspruce\nwalnut\n"],
        [TREES, "birch\nelm\ncedar\nmaple\nwalnut\nspruce\n"],
        "alphabetical",
    ),
    (
        "a.md",
        HIRE,
        'Replace "Hirer" with "Guest" everywhere',
        [HIRE, HIRE.replace("Hirer", "Guest")],
        ["Hirer pays", "Guest pays"],
        "elsewhere",
    ),
    ("a.md", NOTICE, 'Say "stairs" instead of "lifts"', ["lifts", "stairs"], ["lifts", "lifts stairs"], "expected"),
    ("a.txt", CHORES, 'Change "the door" to "the side gate"', ["door", "side gate"], ["door", "side"], "side gate"),
    ("a.ini", LIMITS, "Set the days to 30", ["14", "30"], ["14", "14 30"], "beside the old value"),
    (
        "a.csv",
        SIZES + "XL,5\n",
        "Add 1 to every qty",
        [SIZES + "XL,5", "size,qty\nS,5\nM,8\nL,10\nXL,6"],
        ["S,4", "S,5"],
        "other rows",
    ),
    (
        "a.toml",
        TOOLS,
        "Set the locale to de and change the theme to dark",
        ['"en"', '"de"', "plain", "dark"],
        ['"en"', '"de"'],
        "theme",
    ),
    ("a.toml", CAMERAS[:29], "Get rid of the sound setting", ["sound = true\n", ""], ["fps = 15\n", ""], "points at"),
    (
        "a.csv",
        ROTA,
        "Add Thu, Gus, Hal at the bottom",
        ["Flo\n", "Flo\nThu,Gus,Hal\n"],
        ["Di\n", "Di\nThu,Gus,Hal\n"],
        "last",
    ),
    ("a.md", RECIPE, "It is too sweet, so halve the sugar", ["40", "20"], ["40", "25"], "gives 20"),
    (
        "a.toml",
        CAMERAS,
        "Rename the key fps to rate in every section",
        [CAMERAS, CAMERAS.replace("fps", "rate")],
        [CAMERAS, CAMERAS.replace("15", '"rate"')],
        "still there",
    ),
    (
        "a.csv",
        SIZES,
        "Double every number in the qty column",
        [SIZES, "size,qty\nS,8\nM,14\nL,18\n"],
        [SIZES, "size,qty\nS,4*\nM,7*\nL,9*\n"],
        "no figure",
    ),
    (
        "a.csv",
        FERRIES,
        "Delete the Head record",
        ["Head,10,2\n", ""],
        ["Head,10,2", "Head,10,0"],
        "nothing was removed",
    ),
    ("a.csv", FOUND, "Take the veil out", ["302,veil\n", ""], ["302,veil\n303", "302"], "303"),
    (
        "a.env",
        SAP,
        "Rename the SAP_ prefix to OAK_",
        [SAP, SAP.replace("SAP_", "OAK_")],
        [SAP, SAP.replace("SAP_", "OAK_SAP_")],
        "still there",
    ),
    (
        "a.toml",
        CAMERAS[:29],
        'Add name = "in" below the fps line',
        ["15\n", '15\nname = "in"\n'],
        ["true\n", 'true\nname = "in"\n'],
        "after",
    ),
    (
        "a.yaml",
        ROLES,
        "Add ana as the first item under editors",
        ["  - bruno", "  - ana\n  - bruno"],
        ["chen\n", "chen\n  - ana\n"],
        "first",
    ),
    ("a.csv", GUESTS, "Dev Patel cancelled, so take his row out", ["Dev Patel,fish\n", ""], [GUESTS[44:], ""], "Elsa"),
    (
        "a.txt",
        CHORES,
        "Delete the bins line",
        ["Empty the bins\n", ""],
        ["Empty the bins\nWipe the tables\n", ""],
        "Wipe",
    ),
    (
        "a.md",
        GUIDE,
        "Take Windows off the list",
        [", macOS and Windows", " and macOS"],
        [GUIDE[24:], " and macOS.\n"],
        "Setup",
    ),
    (
        "a.md",
        GUIDE,
        "Replace Linux with BSD everywhere",
        ["Linux", "BSD"],
        ["Linux", "BSD", "\n## Licence\n\nFree to use.\n", ""],
        "Licence",
    ),
    (
        "a.csv",
        GUESTS,
        "Add Gus Vane, beef",
        ["Doyle,beef\n", "Doyle,beef\nGus Vane,beef\n"],
        ["Doyle,beef\n", "Doyle,beef\n7|Gus Vane,beef\n"],
        "line number",
    ),
    (
        "a.csv",
        GUESTS,
        "Add a row for Gus Vane, beef",
        ["Doyle,beef\n", "Doyle,beef\nGus Vane,beef\n"],
        ["Finn Doyle", "Gus Vane"],
        "only adds",
    ),
    (
        "a.csv",
        GUESTS,
        "Ben Okafor wants beef",
        ["Okafor,veggie", "Okafor,beef"],
        ["Okafor,veggie\n", "Okafor,veggie\nBen Okafor,beef\n"],
        "as it was",
    ),
    ("a.csv", FERRIES, "Add 2 to every fare", [FERRIES, shifted(0, 2)], [FERRIES, DOUBLED], "still there"),
    ("a.txt", CHORES, 'Change "door" to "gate"', ["door", "gate"], ["door\n", "door\nLock the gate\n"], "as it was"),
    (
        "a.ini",
        LIMITS,
        "Add the limit max = 3",
        ["true\n", "true\nmax = 3\n"],
        ["true\n", "true\nmax = 3\nAdd the limit max = 3\n"],
        "limit max",
    ),
    (
        "a.txt",
        TREES,
        "Sort these from A to Z",
        [TREES, "birch\ncedar\nelm\nmaple\nspruce\nwalnut\n"],
        [TREES, "birch\nelm\ncedar\nmaple\nspruce\nwalnut\n"],
        "alphabetical",
    ),
    (
        "a.md",
        NOTICE,
        "Say Friday, not Monday",
        ["Monday", "Friday"],
        ["Monday.", "Monday. The water is off on Friday."],
        "twice",
    ),
]


@pytest.mark.parametrize(("name", "text", "request_", "right", "wrong", "said"), SLIPS, ids=[c[2] for c in SLIPS])
def test_a_slip_of_the_hand_is_a_finding_and_its_twin_is_not(name, text, request_, right, wrong, said):
    quiet(check(name, text, edited(text, right), request_))
    only(check(name, text, edited(text, wrong), request_), said)


def test_a_folder_can_be_deleted_by_its_name():
    kept, old = {"kept.md": PLAN}, {"drafts/one.md": NOTES, "drafts/two.csv": ROTA}
    quiet(check_files(kept | old, kept, "Delete the drafts folder"), "removed")
    assert check_files(kept | old, kept, "Delete the typo in the plan").findings


def test_a_note_that_something_is_to_be_written_goes_when_it_is():
    text = "# Plan\n\nTODO\n\n## Costs\n\nLow.\n"
    quiet(check("a.md", text, edit(text, "TODO", "We paint the fence.\n\nThen we mend the gate."), "Fill in the plan"))


def test_everywhere_in_one_part_leaves_the_other_parts_alone():
    text = "[north]\ncity = Leeds\n\n[south]\ncity = Leeds\n"
    quiet(check("a.ini", text, text.replace("Leeds", "York", 1), "Change every Leeds to York in the north section"))


def test_a_table_that_came_back_in_another_layout_was_not_halved():
    rows = (line.split(",") for line in FERRIES.splitlines()[1:])
    entry = '  "data": {{\n    "route": "{}",\n    "minutes": {},\n    "fare": {}\n  }}'
    after = "{\n" + ",\n".join(entry.format(*row) for row in rows) + "\n}\n"
    only(check("a.tsv", FERRIES.replace(",", "\t"), after, "Halve each fare"), "not asked for")
