import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from scripted import Scripted

from tieout.api.claims import claims
from tieout.errors import TieoutError
from tieout.panel import fetching

QUOTE = "The café opened in 1912."


class Site(ThreadingHTTPServer):
    """Serves, for each path, the bytes of a whole response, or whatever a function writes."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.pages, self.asked = f"http://127.0.0.1:{self.server_port}", {}, []
        self.stopping = threading.Event()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        page = self.server.pages.get(self.path, response(404))
        with suppress(OSError):
            page(self.wfile) if callable(page) else self.wfile.write(page)


def response(status=200, *headers, body=b""):
    return "\r\n".join([f"HTTP/1.0 {status} So", *headers, "", ""]).encode() + body


def serving():
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.stopping.set()
        server.shutdown()


site, other = pytest.fixture(serving, name="site"), pytest.fixture(serving, name="other")


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def judge(url, text="The café opened in 1921.", **options):
    model = Scripted({"quotes": [QUOTE], "reason": "", "label": "false"})
    return claims(text=text, panel=[model], evidence=[url], **options), model


def test_a_page_is_read_in_its_own_encoding_without_its_scripts_or_its_key(site):
    page = f"<html><script>var secret = 1</script><p>{QUOTE}</p></html>".encode("cp1252")
    site.pages["/caf%C3%A9?key=hunter2"] = response(200, "Content-Type: text/html; charset=cp1252", body=page)
    report, model = judge(f"{site.url}/café?key=hunter2")
    assert report.claims[0].votes[0].quotes[0].file == f"{site.url}/café"
    assert "secret" not in model.heard(0) and "hunter2" not in str(report) + model.heard(0)


def test_no_address_in_a_document_a_page_or_a_reply_is_fetched(site, other):
    page = f'<meta http-equiv="refresh" content="0;{other.url}"><img src="{other.url}"><a href="/next">The café</a>'
    site.pages["/"] = response(200, "Content-Type: text/html", body=page.encode())
    model = Scripted({"quotes": [], "reason": f"See {other.url}", "label": "false", "url": f"{other.url}/cited"})
    text = f"The café is at {other.url}/doc and [here]({site.url}/doc)."
    report = claims(text=text, panel=[model], evidence=[f"{site.url}/"], web=True)
    assert report.claims[0].votes[0].url == f"{other.url}/cited"
    assert (site.asked, other.asked) == (["/"], [])


def test_a_redirect_is_followed_only_within_the_site(site, other):
    site.pages |= {"/old": response(301, "Location: /new"), "/new": response(body=QUOTE.encode())}
    site.pages |= {"/away": response(302, f"Location: {other.url}/"), "/loop": response(302, "Location: /loop")}
    assert judge(f"{site.url}/old")[0].findings
    with pytest.raises(TieoutError, match=f"redirects to {other.url}/"):
        judge(f"{site.url}/away")
    with pytest.raises(TieoutError, match="too many redirects"):
        judge(f"{site.url}/loop")
    assert other.asked == []


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (response(404), "HTTP 404"),
        (response(200, "Content-Length: 2000"), "more than the limit of 1,000 bytes"),
        (response(200, body=b"word " * 400), "more than the limit of 1,000 bytes"),
        (response(200, "Content-Length: 100", body=b"The start"), "closed before the end"),
        (response(200, "Content-Type: application/pdf", body=b"%PDF-1.7\n1 0 obj"), "a PDF"),
        (response(200, "Content-Type: text/html", body=b"<script>draw()</script>"), "no text"),
        (b"not HTTP", "cannot fetch"),
    ],
)
def test_a_bad_page_is_named_with_the_cause(page, cause, site, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_BYTES", 1000)
    site.pages["/a"] = page
    with pytest.raises(TieoutError, match=cause) as raised:
        judge(f"{site.url}/a")
    assert f"{site.url}/a" in str(raised.value)


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 So\r\nHeader: ", response()])
def test_a_page_that_drips_is_given_up(start, site, monkeypatch):
    def drip(stream):
        stream.write(start)
        while not site.stopping.wait(0.02):
            stream.write(b"a")

    monkeypatch.setattr(fetching, "MAX_SECONDS", 0.2)
    site.pages["/a"] = drip
    with pytest.raises(TieoutError, match=r"limit of 0\.2 seconds"):
        judge(f"{site.url}/a")


def test_a_password_in_an_address_is_neither_sent_nor_shown(site):
    with pytest.raises(TieoutError, match="not supported") as raised:
        judge(site.url.replace("//", "//me:hunter2@"))
    assert "hunter2" not in str(raised.value) and site.asked == []
