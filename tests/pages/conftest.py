import shutil
from pathlib import Path

import pytest

from tests.support.commands import PATIENCE

DESKTOP = {"width": 1280, "height": 800}
QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]


# Playwright runs an event loop in this thread until it stops, which other tests must not meet.
@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def page(browser):
    """Shared, since a new tab costs more than most tests."""
    page = browser.new_page(offline=True)
    page.set_default_timeout(PATIENCE * 1000)
    return page


@pytest.fixture
def visit(page):
    """Opens a file. The test fails if the page logs anything or asks for anything but itself."""
    page.set_viewport_size(DESKTOP)
    page.emulate_media(reduced_motion="reduce")
    complaints, requested, visited = [], [], []
    listeners = {
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(str(error)),
        "request": lambda request: requested.append(request.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)

    def open_page(path):
        visited.append(Path(path).resolve().as_uri())
        page.goto(visited[-1])
        assert complaints == []
        return page

    yield open_page
    page.goto("about:blank")
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert complaints == []
    assert requested == visited
