"""`tieout review`, clicked through in Chromium."""

import json
import queue
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from browsing import MARKUP, PATIENCE, admitted, ask, assert_inert, chromium

from tieout import TieoutError, snapshot
from tieout.api.reviewing import review
from tieout.cli import main

ROWS = ["id\titem\tprice", "1\tkettle\t24.50", f"2\t{MARKUP}\t18.00", "3\tsaucer\t3.75", "4\tladle\t6.20"]
STOCK = "\n".join([*ROWS, "5\twhisk\t4.10", "6\tsieve\t5.35", "7\tgrater\t8.90", ""])
LOST = "5\twhisk\t4.10\n"
EDITED = STOCK.replace("18.00", "81.00").replace(LOST, "")
AFTER = Path("new/stock.tsv")


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    page = browser.new_page()
    yield page
    page.close()


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("stock.tsv").write_text(STOCK)
    AFTER.parent.mkdir()
    AFTER.write_text(EDITED)


@pytest.fixture
def command():
    words = [sys.executable, "-m", "tieout", "review", "stock.tsv", "new", "--no-browser", "--json"]
    # A shell starts a background job with Ctrl-C ignored, and a child would inherit that.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    signal.signal(signal.SIGINT, previous)
    with process:
        process.link = process.stderr.readline().split()[-1]
        yield process
        process.kill()


def ending(command):
    output, errors = command.communicate(timeout=PATIENCE)
    assert "Traceback" not in errors
    return command.returncode, json.loads(output)


def click(page, name, within="body"):
    with page.expect_navigation():
        page.locator(within).get_by_role("button", name=name, exact=True).click()


def test_one_finding_is_accepted_and_the_other_mended(command, page):
    page.goto(command.link)
    assert_inert(page)
    assert "token" not in page.url and page.evaluate("document.cookie") == ""
    click(page, "Accept", ".finding:has-text('81.00'):has-text('A value changed')")
    assert AFTER.read_text() == EDITED
    assert page.locator(".finding").count() == 1 and "81.00" in page.inner_text("#accepted")
    click(page, "Mend")
    assert AFTER.read_text() == STOCK.replace("18.00", "81.00")
    assert page.inner_text("h1") == "The edit ties out"
    click(page, "Finish")
    assert page.inner_text("h1") == "The review is finished"
    status, report = ending(command)
    assert (status, report["findings"], len(report["accepted"])) == (0, [], 1)

    assert main(["check", "stock.tsv", "new"]) == 0
    assert main(["undo", "--in", "new"]) == 0
    assert AFTER.read_text() == EDITED
    assert Path("stock.tsv").read_text() == STOCK


def test_the_keyboard_is_enough(command, page):
    page.goto(command.link)
    page.keyboard.press("j")
    for left in (1, 0):  # the next finding takes the focus by itself
        with page.expect_navigation():
            page.keyboard.press("m")
        assert page.locator(".finding").count() == left
    assert AFTER.read_text() == STOCK


def test_an_accepted_finding_can_be_reopened_and_all_damage_mended(command, page):
    page.goto(command.link)
    click(page, "Accept", ".finding.damage")
    assert page.get_by_role("button", name="Mend all damage").count() == 0
    click(page, "Reopen")
    click(page, "Mend all damage")
    assert AFTER.read_text() == STOCK.replace("18.00", "81.00")  # an unexplained change is not damage


def test_a_page_that_is_out_of_date_changes_nothing(command, page):
    page.goto(command.link)
    by_hand = STOCK.replace("3\tsaucer\t3.75\n", "")
    AFTER.write_text(by_hand)
    click(page, "Mend", ".finding.damage")
    assert "no longer there" in page.get_by_role("status").inner_text()
    assert AFTER.read_text() == by_hand
    assert "saucer" in page.inner_text(".message")


def test_a_finding_that_cannot_be_mended_says_why_and_a_link_is_not_written_through(command, page):
    Path("elsewhere").write_text("private\n")
    AFTER.unlink()
    AFTER.symlink_to("../elsewhere")
    page.goto(command.link)
    click(page, "Mend", "#finding-1")
    assert "Could not mend this" in page.get_by_role("alert").first.inner_text()
    assert AFTER.is_symlink() and Path("elsewhere").read_text() == "private\n"


def test_only_the_first_holder_of_the_link_gets_in(command):
    link = command.link
    assert urlsplit(link).hostname == "127.0.0.1"
    assert [ask(link, path=path)[0] for path in ("/", "/?token=", "/?token=None", "/?token=%C3%A9")] == [403] * 4
    assert ask(link, Host="rebound.example")[0] == 403
    home, pass_ = admitted(link)
    assert ask(link)[0] == ask(link, path="/?token=None")[0] == 403
    for headers in ({}, {"Cookie": "tieout=guess"}, {**pass_, "Host": "rebound.example"}):
        status, _, body = ask(link, path=home, **headers)
        assert status == 403 and "kettle" not in body
    status, headers, body = ask(link, path=home, **pass_)
    assert status == 200 and "kettle" in body
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


def test_only_the_page_itself_can_decide(command):
    home, pass_ = admitted(command.link)

    def post(body, **headers):
        return ask(command.link, "POST", f"{home}decide", body, **headers)[0]

    cookie, origin = pass_["Cookie"], pass_["Origin"]
    assert post("choice=mend-all", Cookie=cookie, Origin="http://elsewhere.example") == 403
    assert post("choice=mend-all", Cookie=cookie) == post("choice=mend-all", Origin=origin) == 403
    assert post("choice=delete", **pass_) == 400
    assert AFTER.read_text() == EDITED
    assert post("choice=mend-all", **pass_) == 303
    assert LOST in AFTER.read_text()


def test_ctrl_c_ends_with_the_report_and_leaves_no_trace(command):
    home, pass_ = admitted(command.link)
    ask(command.link, path=home, **pass_)
    command.send_signal(signal.SIGINT)
    status, report = ending(command)
    assert (status, len(report["findings"])) == (1, 2)
    assert list(AFTER.parent.iterdir()) == [AFTER]


def mended_in_review(*paths, **options):
    links, reports = queue.Queue(), queue.Queue()
    threading.Thread(target=lambda: reports.put(review(*paths, ready=links.put, **options)), daemon=True).start()
    link = links.get(timeout=PATIENCE)
    home, pass_ = admitted(link)
    for choice in ("mend-all", "finish"):
        ask(link, "POST", f"{home}decide", f"choice={choice}", **pass_)
    return [finding.kind for finding in reports.get(timeout=PATIENCE).findings]


def test_the_library_returns_the_report_as_it_stands():
    assert mended_in_review("stock.tsv", "new") == ["changed"]


def test_the_library_reviews_a_step_of_the_history():
    AFTER.write_text(STOCK)
    snapshot("new")
    AFTER.write_text(EDITED)
    snapshot("new", delegated=True)
    assert mended_in_review("new", step=2) == ["changed"]
    assert LOST in AFTER.read_text()
    with pytest.raises(TieoutError, match="no request or limits"):
        review("new", step=2, asked="Drop the whisk")
    with pytest.raises(TieoutError, match="give before and after, or step"):
        review("new")


def test_a_review_that_cannot_start_says_why():
    with pytest.raises(TieoutError, match="cannot read missing"):
        review("stock.tsv", "missing", ready=print)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(TieoutError, match="cannot listen on port"):
        review("stock.tsv", "new", port=taken.getsockname()[1], ready=print)
