"""What the line and block record formats read, and what their validators notice."""

from pathlib import Path

import pytest

from tieout.document import Node, Role
from tieout.formats.base import ParseError
from tieout.formats.records import FORMATS

BY_NAME = {entry.name: entry for entry in FORMATS}


def sample(format: str) -> str:
    return next((Path(__file__).parent / "samples" / format).iterdir()).read_text(encoding="utf-8")


def read(format: str, text: str) -> Node:
    reader = BY_NAME[format].read
    assert reader
    return reader(text)


def records(format: str, text: str, kind: str = "") -> list[Node]:
    return [node for node in read(format, text).walk() if node.kind == (kind or BY_NAME[format].record)]


def values(node: Node) -> list[tuple[str, str]]:
    return [(leaf.name, leaf.text) for leaf in node.walk() if not leaf.children and leaf.role is not Role.SYNTAX]


def problems(format: str, text: str) -> list[str]:
    validate = BY_NAME[format].validate
    return [problem.message for problem in validate(text, read(format, text))] if validate else []


@pytest.mark.parametrize("format", BY_NAME)
def test_a_sample_is_valid_and_every_line_fits_a_rule(format: str) -> None:
    text = sample(format)
    assert len(records(format, text)) >= 6
    assert [node.text for node in records(format, text, "line")] in ([], ["."])
    assert problems(format, text) == []


@pytest.mark.parametrize("format", BY_NAME)
def test_a_sample_is_recognised_by_its_own_sniffer_alone(format: str) -> None:
    claims = [entry.name for entry in FORMATS if entry.sniff and entry.sniff(sample(format))]
    assert claims == ([format] if BY_NAME[format].sniff else [])


def test_prose_that_quotes_a_record_is_not_claimed() -> None:
    text = "Notes\nWe added this:\nwww IN A 192.0.2.1\nand saw\nEGNM 180650Z 24012KT 9999\nAll is well.\n"
    assert not [entry.name for entry in FORMATS if entry.sniff and entry.sniff(text)]


@pytest.mark.parametrize(
    ("format", "text", "expected"),
    [
        (
            "beancount",
            '2024-01-03 * "Hartley" "Flour" #fair\n  receipt: "a.pdf"\n  Expenses:Food 7.40 USD\n  Assets:Cash\n',
            {"date": "2024-01-03", "payee": "Hartley", "narration": "Flour", "tags": "#fair", "receipt": "a.pdf"},
        ),
        (
            "icalendar",
            "BEGIN:VEVENT\nDTSTART;TZID=Asia/Tokyo:20240304T090000\nSUMMARY:Tea\\, then\n  cake\nEND:VEVENT\n",
            {"DTSTART;TZID": "Asia/Tokyo", "DTSTART": "20240304T090000", "SUMMARY": "Tea, then cake"},
        ),
        ("pgn", '[White "O\\"Neil"]\n\n1. e4 e5 2.\nNf3 *\n', {"White": 'O"Neil', "moves": "1. e4 e5 2. Nf3 *"}),
        ("cif", "data_x\nloop_\n_a\n_b\n'it's so' O5'\n", {"_a": "it's so", "_b": "O5'"}),
        ("zone", 'key 300 IN TXT ( "v=1; a"\n "bc" )\n', {"name": "key", "ttl": "300", "data": "v=1; abc"}),
        ("zone", "@ MX 10 mail.example.org.\n", {"type": "MX", "priority": "10", "data": "mail.example.org."}),
        ("edifact", "UNH+1'FTX+AAA+++1?+1?: it?'s ??:two'", {"FTX04": "1+1: it's ?", "FTX04.2": "two"}),
        ("edifact", "UNA|*.\\ ~UNH*1~QTY*21|5+~", {"QTY01": "21", "QTY01.2": "5+"}),
        ("email", "Subject: One\n\ttwo\n\nDear Mei,\nhello.\n", {"Subject": "One two", "body": "Dear Mei, hello."}),
        (
            "ls",
            "lrwxrwxrwx 1 mei staff 1.2K Feb  4 09:41 my link -> ../a b\n",
            {"owner": "mei", "size": "1.2K", "date": "Feb 4 09:41", "name": "my link", "target": "../a b"},
        ),
        ("gedcom", "0 @I1@ INDI\n1 NOTE The flo\n2 CONC od\n2 CONT came\n", {"id": "@I1@", "NOTE": "The flood\ncame"}),
        ("adif", "<call:3>G4XQA <freq:5:N>7.142\n// portable\n<eor>", {"call": "G4XQA", "freq": "7.142"}),
        ("obj", "g roof\nv 1 -2.5 3e-2\n", {"name": "roof", "x": "1", "y": "-2.5", "z": "3e-2"}),
        (
            "pdb",
            "HETATM 1234 FE  AHEM B 201A   -100.123-200.456  -4.564  0.50112.67          FE2+\n",
            {"alt_loc": "A", "insertion": "A", "x": "-100.123", "y": "-200.456", "b_factor": "112.67", "charge": "2+"},
        ),
        ("tle", sample("tle"), {"name": "KESTREL-1", "inclination": "51.6412", "mean_motion": "14.21873345"}),
        ("sdf", sample("sdf"), {"name": "methanol", "atoms": "2", "element": "O", "boiling_point": "64.7"}),
        ("po", '#, fuzzy\nmsgid ""\n"a "\n"b"\nmsgstr "\\"c\\""\n', {"flag": "fuzzy", "msgid": "a b", "msgstr": '"c"'}),
        (
            "conllu",
            "# sent_id = 7\n1\tNew York\t_\tPROPN\tNNP\t_\t0\troot\t_\t_\n",
            {"form": "New York", "xpos": "NNP"},
        ),
        (
            "metar",
            "KBTV 180734Z 33015G24KT 1 1/2SM -SN M02/M04 A2978 RMK AO2\n  P0003=\n",
            {"visibility": "1 1/2SM", "weather": "-SN", "pressure": "A2978", "remarks": "RMK AO2 P0003"},
        ),
        ("notam", "A1204/24 NOTAMN\nA) EGNM\nE) CLSD:\nA) RWY B) TWY\n", {"A": "EGNM", "E": "CLSD: A) RWY B) TWY"}),
        ("m3u", '#EXTINF:-1 group="A, B",News, live\nnews.ts\n', {"group": "A, B", "title": "News, live"}),
        (
            "bibtex",
            '@book{k, title = {{A}, and\n {B}}, % check\n note = "x, y" # jan, year = 1998}',
            {"citation_key": "k", "title": "{A}, and {B}", "note": '"x, y" # jan', "year": "1998"},
        ),
        ("marc", "=001  b1\n=020  \\\\$a123$c{dollar}9.50\n", {"001": "b1", "a": "123", "c": "$9.50"}),
        ("fasta", ">s1 from Ripon\nACGT\nTT\n", {"id": "s1", "description": "from Ripon", "sequence": "ACGTTT"}),
    ],
)
def test_values_are_named_and_read_as_they_are_meant(format: str, text: str, expected: dict[str, str]) -> None:
    assert expected.items() <= dict(values(records(format, text)[0])).items()


@pytest.mark.parametrize(
    ("postings", "elided"),
    [
        (["$1,240.00", "$5.5"], "-$1,245.50"),
        (["$-3.00"], "$3.00"),
        (["$-3.00", "$10.00"], "$-7.00"),
        (["1.200,50 €"], "-1.200,50 €"),
        (["10 AAPL @ $2.50"], "-$25.00"),
        (["10 AAPL @@ $26"], "-$26"),
        (["5 USD", "2 EUR"], "-5 USD, -2 EUR"),
    ],
)
def test_an_elided_amount_is_worked_out_in_the_style_of_its_siblings(postings: list[str], elided: str) -> None:
    text = "2024/01/03 Shop\n" + "".join(f"  Expenses:Day Out  {amount}\n" for amount in postings) + "  Assets:Cash\n"
    amount = records("ledger", text, "posting")[-1].children[-1]
    assert (amount.name, amount.text, amount.role, amount.start) == ("amount", elided, Role.DERIVED, amount.end)


def test_a_comment_belongs_to_the_record_directly_below_it() -> None:
    title, first, second = read("zone", "; title\n\na IN A 192.0.2.1 ; old\n; new\nb IN A 192.0.2.2\n").children
    assert title.role is Role.COMMENT
    assert (first.children[-1].text, second.children[0].text) == ("; old", "; new")


def test_an_indented_zone_record_takes_the_name_above_it() -> None:
    assert values(records("zone", "www IN A 192.0.2.1\n    IN A 192.0.2.2\n")[1])[0] == ("name", "www")


def test_events_are_the_children_of_a_calendar_and_hold_their_alarms() -> None:
    first = next(node for node in read("icalendar", sample("icalendar")).children if node.children)
    assert (first.kind, first.key) == ("event", "ev471@example.org")
    assert [child.kind for child in first.children if child.children] == ["alarm"]


def test_srt_and_webvtt_give_the_same_cues() -> None:
    srt = records("srt", "1\n00:00:01,000 --> 00:00:02,000\nOne\ntwo\n2\n00:00:03,000 --> 00:00:04,000\nThree\n")
    vtt = records(
        "webvtt", "WEBVTT\n\n1\n00:00:01,000 --> 00:00:02,000\nOne two\n\n2\n00:00:03,000 --> 00:00:04,000\nThree"
    )
    assert [values(cue) for cue in srt] == [values(cue) for cue in vtt]
    assert [leaf.role for leaf in srt[0].children] == [Role.DERIVED, Role.DATA, Role.DATA, Role.PROSE]


def test_a_value_lost_from_a_loop_does_not_shift_the_rows_below() -> None:
    rows = records("cif", "data_x\nloop_\n_a\n_b\n_c\n1 2\n4 5 6\n")
    assert values(rows[1]) == [("_a", "4"), ("_b", "5"), ("_c", "6")]


def test_an_attached_message_stays_inside_its_carrier() -> None:
    heading = "From: a@example.org\nDate: 1 Mar 2024\nSubject: Hello\n"
    carrier = (
        f"{heading}Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: message/rfc822\n\n{heading}--b--\n"
    )
    assert len(records("email", f"{carrier}\n{heading}\nThanks.\n")) == 2


def test_a_tree_listing_nests_by_its_branches() -> None:
    oven = records("file-tree", sample("file-tree"), "directory")[2]
    assert values(oven) == [("name", "oven"), ("name", "timer.c")]


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("icalendar", "BEGIN:VCALENDAR\nBEGIN:VEVENT\nEND:VCALENDAR\n"),
        ("vcard", "FN:Mei\nEND:VCARD\n"),
        ("bibtex", "@book{a, title = {One}\n@book{b, title = {Two}}\n"),
        ("cif", "data_x\n_title\n;\nnever closed\n"),
        ("zone", "@ IN SOA a. b. ( 1 2\n"),
    ],
)
def test_broken_framing_is_refused(format: str, text: str) -> None:
    with pytest.raises(ParseError):
        read(format, text)


@pytest.mark.parametrize(
    ("format", "old", "new", "message"),
    [
        ("ledger", "Checking\n", "Checking  -$7.41\n", "transaction 2024/01/03 Hartley Bakery does not balance"),
        ("srt", "00:00:14,130", "00:00:04,130", 'cue "It is in the blue sack." starts before the cue above it'),
        ("po", '"Bon retour, %(name)s', '"Bon retour, %(nom)s', "has other placeholders than its msgid"),
        ("tle", "51.6412", "51.6413", "the second line of satellite 90112 fails its checksum"),
        ("adif", ">G4XQA", ">G4XQ", "call of QSO G4XQ has 4 characters, but its tag says 5"),
        ("sdf", "  1  2  1  0\n", "", "molecule methanol declares 1 bonds but has 0"),
        ("edifact", "QTY+21:12'\n", "", "UNT M41 gives a count of 9, but there are 8"),
        ("x12", "GE*6", "GE*5", "GE 58 gives a count of 5, but there are 6"),
        ("cif", " 0.0712", "", "row C1 of the _atom_site_label loop has 4 values for 5 tags"),
        (
            "conllu",
            "\t2\tnsubj",
            "\t9\tnsubj",
            'token "Dogs" of sentence s101 has head 9, which is not in the sentence',
        ),
        ("gedcom", "HUSB @I2@", "HUSB @I9@", "HUSB of family @F1@ points to @I9@, which is not in the file"),
        ("obj", "f 1 2 3", "f 1 2 30", "face 1 2 30 uses vertex 30, which is not in the file"),
    ],
)
def test_a_validator_names_the_broken_record(format: str, old: str, new: str, message: str) -> None:
    (found,) = problems(format, sample(format).replace(old, new, 1))
    assert found.endswith(message)
