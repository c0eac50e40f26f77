"""Debian's Chromium, for the tests of pages."""

import shutil

import pytest

_NO_NETWORK = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("page tests need Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_NO_NETWORK)


@pytest.fixture
def browse(chromium):
    """Opens a file. The test fails if the page raises, or asks for anything else."""
    faults, tabs = [], []

    def opened(path, width=960, height=720, **settings):
        tabs.append(chromium.new_page(viewport={"width": width, "height": height}, **settings))
        tab = tabs[-1]
        tab.on("pageerror", faults.append)
        tab.on("request", lambda it: it.url.startswith(("file:", "data:")) or faults.append(it.url))
        tab.goto(path.as_uri())
        return tab

    yield opened
    for tab in tabs:
        tab.close()
    assert not faults
