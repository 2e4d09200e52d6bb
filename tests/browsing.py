"""A real browser, plain requests in its place, and a document that tries to run in it."""

import http.client
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

PATIENCE = 60  # seconds
MARKUP = '<script>window.ran=1</script><img src=x onerror="window.ran=1"></td></table><b>bold'


@contextmanager
def chromium():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if not executable:
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable)
        yield browser
        browser.close()


def assert_inert(page):
    """The markup is there to read, and has done nothing."""
    assert MARKUP in page.inner_text("main")
    assert page.evaluate("window.ran") is None
    assert page.locator("img, main script").count() == 0


def ask(link, method="GET", path=None, body=None, **headers):
    address = urlsplit(link)
    connection = http.client.HTTPConnection(address.netloc, timeout=PATIENCE)
    connection.request(method, path or f"{address.path}?{address.query}", body, headers)
    response = connection.getresponse()
    return response.status, response.headers, response.read().decode()


def admitted(link):
    _, headers, _ = ask(link)
    return headers["Location"], {"Cookie": headers["Set-Cookie"].partition(";")[0], "Origin": link.partition("/?")[0]}
