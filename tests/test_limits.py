"""Input past a limit is refused by name, and input just under it is checked."""

import hashlib
import io
import json
import os
import subprocess
import threading
import zipfile
from pathlib import Path

import pytest
from checking import check, only

import tieout
from tieout import limits, sources
from tieout.cli import main
from tieout.formats import read
from tieout.sources import contents

VIDEO = bytes(range(256)) * 40
TABLE = b"id,city\n" + b"".join(b"%d,Town %d\n" % (number, number) for number in range(800))


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({"a/note.txt": b"Pay 30.\n", "b/note.txt": b"Pay 30.\n"})


@pytest.fixture
def small_files(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 5000)


def write(files):
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)


def refusal(capsys, *arguments):
    assert main(["check", *arguments]) == 2
    out, err = capsys.readouterr()
    assert not out and err.count("\n") == 1
    return err.removeprefix("tieout: ").strip()


def package(parts):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return output.getvalue()


def relations(*targets):
    entries = (f'<Relationship Id="{target}" Type="x/{kind}" Target="{target}"/>' for kind, target in targets)
    return f"<Relationships>{''.join(entries)}</Relationships>"


def docx(body, prolog=""):
    main_part = f"{prolog}<document><body>{body}</body></document>"
    return package({"_rels/.rels": relations(("officeDocument", "main.xml")), "main.xml": main_part})


def xlsx(rows, string="text", after="", sheets=1):
    listed = '<sheet name="S" r_id="sheet.xml"/>' * sheets
    return package(
        {
            "_rels/.rels": relations(("officeDocument", "book.xml")),
            "_rels/book.xml.rels": relations(("worksheet", "sheet.xml"), ("sharedStrings", "strings.xml")),
            "book.xml": f"<workbook><sheets>{listed}</sheets></workbook>",
            "sheet.xml": f"<worksheet><sheetData>{rows}</sheetData>{after}</worksheet>",
            "strings.xml": f"<sst><si><t>{string}</t></si></sst>",
        }
    )


def test_a_text_file_past_the_limit_is_refused(capsys):
    write({"b/big.csv": TABLE * 200})
    os.truncate("b/big.csv", limits.MAX_FILE_BYTES + 1)
    assert refusal(capsys, "a", "b") == "b/big.csv: it is more than the limit of 256 MB"


@pytest.mark.parametrize("name", ["big.csv", "big.docx"])
def test_a_large_file_that_changed_but_kept_its_size_is_refused(name, small_files, capsys):
    data = TABLE if name.endswith("csv") else VIDEO
    write({f"a/{name}": data + b"1", f"b/{name}": data + b"2"})
    assert refusal(capsys, "a", "b") == f"a/{name}: it is more than the limit of 5,000 bytes"


def test_large_files_that_did_not_change_are_no_obstacle(small_files):
    write({f"{side}/{name}": data for side in "ab" for name, data in (("big.csv", TABLE), ("film.mp4", VIDEO))})
    write({"b/new.txt": b"Something else entirely.\n"})
    only(tieout.check("a", "b"), "new.txt")


def test_a_large_binary_file_is_compared_by_hash(small_files):
    write({"a/film.mp4": VIDEO, "b/film.mp4": VIDEO[:-1] + b"!"})
    only(tieout.check("a", "b"), "film.mp4", "changed")
    assert sources.load("a", "b").before.files["film.mp4"].sha256 == hashlib.sha256(VIDEO).hexdigest()


def test_a_binary_file_is_known_again_whether_it_was_held_or_only_hashed(monkeypatch):
    monkeypatch.setattr(contents, "SPARE_BYTES", len(VIDEO) + 100)
    write({"a/film.mp4": VIDEO, "b/moved.mp4": VIDEO})
    pair = sources.load("a", "b")
    assert pair.before.files["film.mp4"] == VIDEO and isinstance(pair.after.files["moved.mp4"], limits.Unread)
    assert tieout.check("a", "b").verdict == "ties-out"


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MAX_FILES", 2, "b: it has more than the limit of 2 files"),
        ("MAX_HASHED_BYTES", 9000, "b/1.csv: it is more than the limit of 9,000 bytes"),
        ("MAX_TOTAL_BYTES", 15000, "b/2.csv: with it, the files to read come to more than the limit of 15,000 bytes"),
        ("MAX_LINE_CHARACTERS", 11, "1.csv: line 102 is longer than the limit of 11 characters"),
    ],
)
def test_limits_on_folders_and_lines(limit, value, message, monkeypatch, capsys):
    monkeypatch.setattr(limits, limit, value)
    monkeypatch.setattr(contents, "SPARE_BYTES", 0)
    write({"b/1.csv": TABLE, "b/2.csv": TABLE})
    assert refusal(capsys, "a", "b") == message


def test_git_holds_its_own_objects_to_the_limits(small_files, monkeypatch, capsys):
    monkeypatch.setattr("tieout.sources.git._BATCH_BYTES", 10)
    write({"a/film.mp4": VIDEO, "a/big.csv": TABLE, "a/.gitattributes": b"* text=auto\n"})
    monkeypatch.chdir("a")
    for command in (["init"], ["add", "."], ["-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-m."]):
        subprocess.run(["git", *command], check=True, capture_output=True)
    write({"film.mp4": VIDEO + b"!"})
    os.utime("big.csv", (0, 0))
    only(tieout.check(), "film.mp4", "changed")
    os.remove("big.csv")
    assert refusal(capsys) == "big.csv: it is more than the limit of 5,000 bytes"


def test_a_pipe_with_no_writer_is_refused(monkeypatch, capsys):
    monkeypatch.setattr(limits, "PIPE_WAIT_SECONDS", 0.05)
    os.mkfifo("pipe")
    assert refusal(capsys, "a/note.txt", "pipe").startswith("pipe: nothing wrote to this pipe within the limit")


def test_a_slow_writer_is_waited_for(monkeypatch):
    monkeypatch.setattr(limits, "PIPE_WAIT_SECONDS", 0.01)
    reader, writer = os.pipe()
    threading.Timer(0.2, lambda: (os.write(writer, b"late"), os.close(writer))).start()
    with open(reader, "rb"):
        assert sources.load("a/note.txt", f"/dev/fd/{reader}").after.files == {"note.txt": b"late"}


def test_a_pipe_that_does_not_end_is_refused(small_files, capsys):
    reader, writer = os.pipe()
    with open(reader, "rb"), open(writer, "wb", buffering=0) as pipe:
        pipe.write(VIDEO)
        assert refusal(capsys, "a/note.txt", f"/dev/fd/{reader}").endswith("more than the limit of 5,000 bytes")


def test_devices_and_loops_are_never_read(capsys):
    os.symlink("loop", "loop")
    os.symlink("/dev/zero", "b/zero")
    assert "symbolic links" in refusal(capsys, "a", "loop")
    assert refusal(capsys, "a", "b/zero") == "cannot read b/zero: not a file, a folder or a pipe"
    assert sources.load("a", "b").after.files["zero"] == b"/dev/zero"


NESTED = {
    "mapping.json": lambda depth, value: '{"k": 1, "a": ' * depth + value + "}" * depth,
    "comments.jsonc": lambda depth, value: "[/* c */" * depth + value + "]" * depth,
    "block.yaml": lambda depth, value: "".join(" " * at + "k: # c\n" for at in range(depth)) + " " * depth + value,
    "flow.yaml": lambda depth, value: "[" * depth + value + "]" * depth,
    "dotted.toml": lambda depth, value: "a." * (depth - 1) + f"b = {value}",
    "inline.toml": lambda depth, value: "a = " + "{b = " * (depth - 1) + value + "}" * (depth - 1),
    "both.toml": lambda depth, value: f"[{'a.' * 98}b]\nx = " + "[" * (depth - 100) + value + "]" * (depth - 100),
    "a.xml": lambda depth, value: '<a k="1">' * depth + value + "</a>" * depth,
    "a.ics": lambda depth, value: "BEGIN:X\nA:1\n" * depth + f"B:{value}\n" + "END:X\n" * depth,
    "a.docx": lambda depth, value: docx(
        "<tbl><tr><tc>" * (depth // 3) + f"<p><r><t>{value}</t></r></p>" + "</tc></tr></tbl>" * (depth // 3)
    ),
}


@pytest.mark.parametrize("name", NESTED)
def test_nesting_at_the_limit_is_checked(name):
    before, after = (NESTED[name](limits.MAX_DEPTH, value) for value in ("1234", "1243"))
    only(check(name, before, after, "Sort the entries"), "1243")


@pytest.mark.parametrize("name", NESTED)
@pytest.mark.parametrize("depth", [limits.MAX_DEPTH + 1, 2000])
def test_nesting_past_the_limit_is_refused(name, depth):
    with pytest.raises(tieout.TieoutError, match=f"^{name}: it nests deeper than the limit of 200 levels$"):
        check(name, "", NESTED[name](depth, "1"))


def test_a_zip_bomb_is_refused(capsys):
    write({"b/bomb.docx": docx(" " * (20 * limits.MB))})
    assert refusal(capsys, "a", "b") == "bomb.docx: it unzips to 20 MB, more than the limit of 200 times its size"


def test_a_part_cannot_unzip_to_more_than_it_declares():
    data = docx("<p/>" * 1000)
    size = zipfile.ZipFile(io.BytesIO(data)).getinfo("main.xml").file_size
    lying = data.replace(size.to_bytes(4, "little"), (100).to_bytes(4, "little"))
    assert "main.xml is damaged" in read("a.docx", lying).unreadable.message


@pytest.mark.parametrize(
    ("limit", "name", "data", "message"),
    [
        ("MAX_UNZIPPED_BYTES", "a.docx", docx("<p/>" * 3000), "it unzips to more than the limit of 9,000 bytes"),
        ("MAX_UNZIPPED_BYTES", "a.docx", docx("<p/>" * 1500), "counted at each use"),
        ("MAX_XML_NODES", "a.docx", docx("<p/>" * 10_000), "more than the limit of 9,000 XML nodes"),
        ("MAX_XML_NODES", "a.xlsx", xlsx("<row/><x/>" * 10_000), "more than the limit of 9,000 XML nodes"),
        ("MAX_PACKAGE_CHARACTERS", "a.xlsx", xlsx('<row><c t="s"><v>0</v></c></row>' * 99, "x" * 99), "its text"),
        ("MAX_PACKAGE_CHARACTERS", "a.docx", docx(f"<p><r><t>{'x' * 9999}</t></r></p>"), "its text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits_on_packages(limit, name, data, message, monkeypatch):
    assert not read(name, data).unreadable
    monkeypatch.setattr(limits, limit, 9000)
    with pytest.raises(tieout.TieoutError, match=f"^{name}: .*{message}"):
        read(name, data)


def test_rows_that_have_been_read_do_not_count_as_held(monkeypatch):
    monkeypatch.setattr(limits, "MAX_XML_NODES", 9000)
    assert read("a.xlsx", xlsx("<row><c><v>7</v></c></row>" * 12_000)).text.count("7") == 12_000


def test_one_part_cannot_be_many_sheets():
    assert read("a.xlsx", xlsx("", sheets=2)).unreadable.message == "two sheets are stored in one part"


def test_ranges_over_a_whole_sheet_are_not_expanded():
    whole = "A1:XFD1048576"
    cell = f'<row r="1048576"><c r="XFD1048576"><f t="array" ref="{whole}">SUM({whole})</f><v>1</v></c></row>'
    features = f'<mergeCell ref="{whole}"/><hyperlink ref="{whole}" location="A1"/><dimension ref="{whole}"/>'
    features += f'<cols><col min="1" max="999999999" hidden="1"/></cols><dataValidation type="list" sqref="{whole}"/>'
    document = read("a.xlsx", xlsx(cell, after=features))
    assert not document.unreadable and len(list(document.root.walk())) < 20


LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{at + 1} "{f"&e{at};" * 10}">' for at in range(12))
ALIASES = "a0: &a0 [ha]\n" + "".join(f"a{at + 1}: &a{at + 1} [{f'*a{at}, ' * 10}]\n" for at in range(12))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("text.xml", f"<!DOCTYPE a [{LAUGHS}]><a>&e12;</a>".encode()),
        ("attribute.xml", f'<!DOCTYPE a [{LAUGHS}]><a b="&e12;"/>'.encode()),
        ("a.docx", docx("<p><r><t>&e12;</t></r></p>", f"<!DOCTYPE document [{LAUGHS}]>")),
        ("a.yaml", ALIASES.encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_entities_and_aliases_are_not_expanded(name, data):
    assert sum(len(node.text) for node in read(name, data).root.walk()) < 2000
    assert check(name, b"", data).findings


def test_a_package_cannot_read_another_file(capsys):
    write({"private.txt": b"swordfish"})
    prolog = f'<!DOCTYPE document [<!ENTITY e SYSTEM "{Path("private.txt").absolute().as_uri()}">]>'
    write({"a/d.docx": docx("<p><r><t>x</t></r></p>"), "b/d.docx": docx("<p><r><t>&e;</t></r></p>", prolog)})
    assert main(["check", "a", "b", "--json"]) == 1
    out = capsys.readouterr().out
    assert "document type" in out and "swordfish" not in out


HOSTILE = "\x1b]0;title\x07\x9b2J\u202e"


@pytest.mark.parametrize("options", [[], ["--all"], ["--json"]])
def test_no_name_or_text_drives_the_terminal(options, capsys):
    name = f"x{HOSTILE}\r\n\udcff.csv"
    write({f"a/{name}": TABLE, f"b/{name}": TABLE.replace(b"Town 7\n", HOSTILE.encode() + b"\n")})
    assert main(["check", "a", "b", *options]) == 1
    out = capsys.readouterr().out
    assert "title" in out and out.replace("\n", "").isprintable()
    assert "--json" not in options or json.loads(out)["after_files"] == [name]


def test_no_name_in_a_refusal_drives_the_terminal(capsys):
    write({f"b/{HOSTILE}\n.json": b"[" * 999})
    message = refusal(capsys, "a", "b")
    assert "title" in message and message.isprintable()


def test_a_package_that_cannot_be_opened_is_still_compared_by_hash():
    protected = b"\xd0\xcf\x11\xe0" + VIDEO
    only(check("a.docx", protected + b"1", protected + b"2"), "by hash", "changed")


def test_an_unchanged_file_past_a_limit_is_no_obstacle():
    write({"a/deep.json": b"[" * 999, "b/deep.json": b"[" * 999, "b/new.txt": b"Something else entirely.\n"})
    only(tieout.check("a", "b"), "new.txt")


def test_a_repair_never_writes_the_stand_in_for_a_large_file(small_files):
    from tieout.api.repairing import repair

    write({"a/film.mp4": VIDEO, "b/film.mp4": VIDEO})
    repair("a", "b", out="c")
    assert Path("c/film.mp4").read_bytes() == VIDEO
