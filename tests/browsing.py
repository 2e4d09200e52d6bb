"""A real browser, and a document that tries to run in it."""

import shutil
from contextlib import contextmanager

import pytest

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
