import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.actions import record_submits
from tests.browser.shared_site import Site
from tests.installation import ROOT, Installation
from tests.services import require

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("site"), PYTHONPATH=str(ROOT)) as installation:
        yield Site(installation)


@pytest.fixture(scope="module")
def browser():
    """Start a browser for one module only, since Django's ORM refuses this thread while Playwright runs."""
    # The whole browser draws its own window for each person, which costs five times as much.
    program = shutil.which("chromium-headless-shell") or require("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def new_page(browser):
    """Open a page for a new person, with cookies of their own. A script error or a CSP breach fails the test."""
    contexts, errors = [], []

    def open_page(**options):
        contexts.append(browser.new_context(**options))
        if "record_har_path" in options:
            record_submits(contexts[-1], options["record_har_path"])
        page = contexts[-1].new_page()
        page.on("pageerror", errors.append)
        page.on(
            "console",
            lambda message: "Content Security Policy" in message.text and errors.append(message.text),
        )
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors
