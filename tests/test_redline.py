"""Rejecting a redline's changes gives the original's text, and accepting them gives the edited version's."""

import copy
import io
import random
import shutil
import subprocess
import zipfile
from pathlib import Path

import docx
import pytest
from lxml import etree
from office_samples import docx_bytes, field_xml, png_bytes, run_xml, saved, word_xml

from tieout import TieoutError, formats
from tieout.cli import main
from tieout.render.redline import redline

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
BEFORE = docx_bytes()
HERS = 'w:id="90" w:author="Mira" w:date="2024-03-04T10:00:00Z"'


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def replaced(data, old, new):
    """Every part, with `old` replaced."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in parts(data).items():
            archive.writestr(name, content.replace(old.encode(), new.encode()))
    return stream.getvalue()


def edited(change, data=BEFORE):
    document = docx.Document(io.BytesIO(data))
    change(document)
    return saved(document)


def document_of(markup):
    document = docx.Document()
    document.element.body[:0] = word_xml(markup)
    return saved(document)


def stories(data):
    names = ("word/document", "word/foot", "word/header")
    return [etree.fromstring(content) for name, content in sorted(parts(data).items()) if name.startswith(names)]


def text(data, without):
    """The paragraphs of the body, then of the other parts, less insertions or deletions. Shares no code with tieout."""
    body, *others = roots = stories(data)
    for root in roots:
        for marker in list(root.iter(W + without)):
            holder = marker.getparent()
            gone = holder.getparent() if holder.tag == W + "trPr" else marker
            if holder.tag != W + "rPr" and gone.getparent() is not None:
                gone.getparent().remove(gone)
    shown = {reference.get(W + "id") for reference in body.iter(W + "footnoteReference")}
    for note in [note for root in others for note in root.iter(W + "footnote") if note.get(W + "id") not in shown]:
        note.getparent().remove(note)

    def paragraphs(root):
        found = ("".join(each.text or "" for each in p.iter(W + "t", W + "delText")) for p in root.iter(W + "p"))
        return list(filter(None, found))

    return paragraphs(body), sorted(each for root in others for each in paragraphs(root))


def changes(data):
    found = (marker for root in stories(data) for marker in root.iter(W + "ins", W + "del"))
    texts = ((marker.tag.removeprefix(W), "".join(marker.itertext())) for marker in found)
    return [change for change in texts if change[1]]


def lawful(before, after):
    result = redline(before, after, "Reviewer")
    assert text(result, without="ins") == text(before, without="ins")
    assert text(result, without="del") == text(after, without="del")
    ids = [marker.get(W + "id") for root in stories(result) for marker in root.iter(W + "ins", W + "del")]
    assert len(set(ids)) == len(ids) and all(map(str.isdecimal, ids))
    assert not any(root.findall(f".//{W}del//{W}t") for root in stories(result))
    docx.Document(io.BytesIO(result))  # which follows every relation to its part
    return result


def test_only_the_words_that_differ_are_tracked_and_other_parts_keep_their_bytes():
    after = replaced(BEFORE, "within 14 days of each", "within 21 days of every")
    result = lawful(BEFORE, after)
    assert changes(result) == [("del", "14"), ("ins", "21"), ("del", "each"), ("ins", "every")]
    assert [name for name, content in parts(after).items() if parts(result)[name] != content] == ["word/document.xml"]
    assert b'w:author="Reviewer"' in parts(result)["word/document.xml"]


def test_the_same_document_has_no_changes():
    assert parts(redline(BEFORE, BEFORE, "Reviewer")) == parts(BEFORE)


@pytest.mark.parametrize(
    ("old", "new"), [("615.00", "651.00"), ("receipt", "dispatch"), ("Confidential", "Final"), ("Harlow", "Marlow")]
)
def test_a_word_is_tracked_in_a_table_a_footnote_a_header_or_bold_text(old, new):
    assert changes(lawful(BEFORE, replaced(BEFORE, old, new))) == [("del", old), ("ins", new)]


def test_each_side_of_a_change_keeps_its_formatting():
    before = document_of(f"<w:p>{run_xml('Pay within ')}{run_xml('30 da', '<w:b/>')}{run_xml('ys.')}</w:p>")
    after = document_of(f"<w:p>{run_xml('Pay within ')}{run_xml('45', '<w:i/>')}{run_xml(' days.')}</w:p>")
    (body,) = stories(lawful(before, after))
    assert body.find(f".//{W}del/{W}r/{W}rPr/{W}b") is not None
    assert body.find(f".//{W}ins/{W}r/{W}rPr/{W}i") is not None


def test_chinese_is_tracked_by_the_character():
    before, after = (document_of(f"<w:p>{run_xml(f'甲方应在{days}日内付款。')}</w:p>") for days in ("三十", "六十"))
    assert changes(lawful(before, after)) == [("del", "三"), ("ins", "六")]


def test_a_field_is_tracked_whole():
    simple = f'<w:fldSimple w:instr="REF b">{run_xml("4.3")}</w:fldSimple>'
    before, after = (
        document_of(f"<w:p>{run_xml('See clause ')}{each}</w:p>") for each in (field_xml("REF a", "4.2"), simple)
    )
    assert changes(lawful(before, after)) == [("del", "REF a4.2"), ("ins", "REF b4.3")]


def test_a_word_is_tracked_in_a_text_box():
    box = f"<v:textbox><w:txbxContent><w:p>{run_xml('Pay 30 now')}</w:p></w:txbxContent></v:textbox>"
    shape = f'<w:pict xmlns:v="urn:schemas-microsoft-com:vml"><v:shape>{box}</v:shape></w:pict>'
    before = document_of(f"<w:p><w:r>{shape}</w:r></w:p>")
    assert changes(lawful(before, replaced(before, "Pay 30", "Pay 60"))) == [("del", "30"), ("ins", "60")]


def test_what_only_the_original_has_comes_with_its_picture_link_footnote_and_header():
    result = lawful(BEFORE, document_of(f"<w:p>{run_xml('Nothing is agreed.')}</w:p>"))
    assert png_bytes() in parts(result).values()
    rejected = formats.read("a.docx", result, reject=formats.read("a.docx", result).revisions)
    assert "https://example.com/catalogue" in rejected.text
    assert {("del", "Confidential draft"), ("del", "Days are counted from receipt of the invoice.")} < {
        *changes(result)
    }


def test_what_only_the_edit_has_is_inserted():
    result = lawful(document_of(f"<w:p>{run_xml('Nothing is agreed.')}</w:p>"), BEFORE)
    assert {("ins", "Confidential draft"), ("ins", "Days are counted from receipt of the invoice.")} < {
        *changes(result)
    }


def test_sections_that_come_to_share_a_header():
    def second_section(document):
        document.add_section().header.is_linked_to_previous = False
        document.sections[1].header.paragraphs[0].text = "Schedule"
        document.add_paragraph("Delivery dates")

    before = edited(second_section)
    after = edited(lambda document: setattr(document.sections[1].header, "is_linked_to_previous", True), before)
    assert changes(redline(before, after, "Reviewer")) == [("del", "Schedule"), ("ins", "Confidential draft")]


def test_earlier_tracked_changes_stay_with_their_author():
    hers = f"<w:del {HERS}>{run_xml('never ', tag='delText')}</w:del><w:ins {HERS}>{run_xml('pay in 30 days')}</w:ins>"
    before = document_of(f"<w:p>{run_xml('We will ')}{hers}</w:p>")
    result = lawful(before, replaced(before, "in 30", "in 60"))
    revisions = {tuple(each.split("|")[at] for at in (0, 1, 3)) for each in formats.read("a.docx", result).revisions}
    assert revisions == {
        ("deleted", "Mira", "never "),
        ("inserted", "Mira", "pay in 30 days"),
        ("deleted", "Reviewer", "30"),
        ("inserted", "Reviewer", "60"),
    }


def test_an_edit_that_was_itself_tracked_is_not_marked_twice():
    tracked = f"<w:del {HERS}>{run_xml('30', tag='delText')}</w:del><w:ins {HERS}>{run_xml('60')}</w:ins>"
    before, after = (document_of(f"<w:p>{run_xml('Pay in ')}{days}</w:p>") for days in (run_xml("30"), tracked))
    assert changes(lawful(before, after)) == [("del", "30"), ("ins", "60")]


def test_a_closing_paragraph_tracks_the_mark_in_front_of_it():
    first, second = (f"<w:p>{run_xml(words)}</w:p>" for words in ("One.", "And some more."))
    (body,) = stories(lawful(document_of(first), document_of(first + second)))
    assert [p.find(f"{W}pPr/{W}rPr/{W}ins") is not None for p in body.iter(W + "p")] == [True, False]


def shuffled_about(seed):
    chance = random.Random(seed)

    def change(document):
        for _ in range(chance.randint(1, 8)):
            element = chance.choice(list(document.element.body.iter(W + "p", W + "tr", W + "r", W + "t")))
            parent, move = element.getparent(), chance.random()
            if element.tag == W + "t":
                words = element.text.split(" ")
                at = chance.randrange(len(words))
                words[at : at + chance.randint(0, 2)] = chance.sample(
                    ["not", "12.5", "，乙方", "a\tb"], chance.randint(0, 2)
                )
                element.text = " ".join(words)
            elif move < 0.3 and element.find(f".//{W}footnoteReference") is None:
                element.addnext(copy.deepcopy(element))
            elif move < 0.6:
                chance.choice(parent.findall(element.tag)).addprevious(copy.deepcopy(element))
                parent.remove(element)
            elif len(parent.findall(element.tag)) > 1:
                parent.remove(element)
        if seed % 5 == 0:
            document.tables[0].add_column(1000).cells[0].text = "Note"

    return edited(change)


@pytest.mark.parametrize("seed", range(6))
def test_the_law_holds_for_random_edits_in_both_directions(seed):
    after = shuffled_about(seed)
    lawful(BEFORE, after)
    lawful(after, BEFORE)


def test_a_difference_that_cannot_be_tracked_is_refused():
    def cover(document, is_shown):
        document.sections[0].first_page_header.paragraphs[0].text = "Without prejudice"
        document.sections[0].different_first_page_header_footer = is_shown

    before, after = (edited(lambda document: cover(document, is_shown)) for is_shown in (True, False))
    with pytest.raises(TieoutError, match="cannot be shown as a tracked change"):
        redline(before, after, "Reviewer")


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_opens_it_and_keeps_the_changes(tmp_path):
    def change(document):
        for paragraph in document.paragraphs:
            if "each invoice" in paragraph.text:
                paragraph._p.getparent().remove(paragraph._p)
        table = document.tables[0]._tbl
        table.remove(table.tr_lst[2])

    after = replaced(replaced(edited(change), "14 days", "21 days"), "Confidential", "Final")
    (tmp_path / "redline.docx").write_bytes(lawful(BEFORE, after))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "docx", "--outdir", "saved", "redline.docx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)
    resaved = (tmp_path / "saved/redline.docx").read_bytes()
    assert text(resaved, without="ins")[0] == text(BEFORE, without="ins")[0]
    assert text(resaved, without="del")[0] == text(after, without="del")[0]
    assert {("ins", "Final"), ("del", "Days are counted from receipt of the invoice.")} < {*changes(resaved)}


def test_the_command_writes_a_redline_beside_its_report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("old.docx").write_bytes(BEFORE)
    Path("new.docx").write_bytes(replaced(BEFORE, "14 days", "21 days"))
    assert main(["check", "old.docx", "new.docx", "--redline", "redline.docx"]) == 1
    assert "21 days" in capsys.readouterr().out
    assert changes(Path("redline.docx").read_bytes()) == [("del", "14"), ("ins", "21")]
    assert main(["check", "old.docx", "new.docx", "--redline", "old.docx"]) == 2
    assert Path("old.docx").read_bytes() == BEFORE


@pytest.mark.parametrize(("name", "cause"), [("new.docx", "cannot be read"), ("new.txt", "one Word document")])
def test_anything_but_a_word_document_is_refused(name, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("old.docx").write_bytes(BEFORE)
    Path(name).write_text("Supply Agreement\n")
    assert main(["check", "old.docx", name, "--redline", "redline.docx"]) == 2
    error = capsys.readouterr().err
    assert name in error and cause in error
    assert not Path("redline.docx").exists()
