import os
import shutil
from contextlib import ExitStack, contextmanager

import pytest

from tests.viewer.page.browsing import FORMS, PATIENCE, WINDOW, Tab, published
from tests.viewer.page.streets import FOUND, TRUTH, draw_streets, numbered

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def launched(chromium):
    """The Chromium on PATH, or else Chrome in its usual place, as on Windows and macOS."""
    from playwright.sync_api import Error

    if program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome"):
        return chromium.launch(executable_path=program, args=QUIET)
    try:
        return chromium.launch(channel="chrome", args=QUIET)
    except Error:
        if os.environ.get("CI"):
            raise
        pytest.skip("neither Chromium nor Chrome is installed")


@pytest.fixture(scope="session")
def shared_tab():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = launched(playwright.chromium)
        page = browser.new_page(viewport=WINDOW)
        page.set_default_timeout(1000 * PATIENCE)
        yield Tab(page)
        browser.close()


@pytest.fixture
def publish(tmp_path_factory):
    """Gives the address of labels or results in one form. A server runs until the test is over."""
    with ExitStack() as stack:
        yield lambda form, *sides, **options: stack.enter_context(
            published(form, tmp_path_factory.mktemp(form), *sides, **options)
        )


@pytest.fixture
def tab(shared_tab, publish):
    """It must log nothing, run no label, and ask nothing of any other place. It leaves before the servers stop."""
    yield shared_tab
    assert shared_tab.clear() == []


@pytest.fixture(params=FORMS)
def form(request):
    return request.param


@contextmanager
def in_both_forms(folder, *sides, **options):
    with ExitStack() as stack:
        yield {form: stack.enter_context(published(form, folder, *sides, **options)) for form in FORMS}


@pytest.fixture(scope="module")
def streets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("streets")
    with in_both_forms(folder, TRUTH, FOUND, protocol="e2e", images=draw_streets(folder / "images")) as sites:
        yield sites


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    """Three pages of pictures, and two of words."""
    with in_both_forms(tmp_path_factory.mktemp("many"), numbered(100)) as sites:
        yield sites
