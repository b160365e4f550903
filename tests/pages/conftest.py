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


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if the page logs anything or asks for anything but itself."""
    page = browser.new_page(viewport=DESKTOP, reduced_motion="reduce", offline=True)
    page.set_default_timeout(PATIENCE * 1000)
    complaints, requested, visited = [], [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda request: requested.append(request.url))

    def open_page(path):
        visited.append(Path(path).resolve().as_uri())
        page.goto(visited[-1])
        assert complaints == []
        return page

    yield open_page
    page.close()
    assert complaints == []
    assert requested == visited
