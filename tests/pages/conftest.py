import shutil
from pathlib import Path

import pytest

from cardhall.dealer.pages.viewer import viewer_page
from tests.support.commands import PATIENCE, ROOT

DESKTOP = {"width": 1280, "height": 800}
AXE = ROOT / ".ci" / "node_modules" / "axe-core" / "axe.min.js"
RUN_AXE = "axe.run({resultTypes: ['violations'], preload: false}).then((all) => all.violations)"
QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]


# Playwright runs an event loop in this thread until it stops, which other tests must not meet.
@pytest.fixture(scope="package")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def page(browser):
    """Shared, since a new tab costs more than most tests."""
    page = browser.new_page(offline=True, has_touch=True)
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

    def open_page(path, fragment=""):
        visited.append(Path(path).resolve().as_uri())
        page.goto(visited[-1] + fragment)
        assert complaints == []
        return page

    yield open_page
    page.goto("about:blank")
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert complaints == []
    assert requested == visited


@pytest.fixture
def watch(visit):
    def open_viewer(record):
        Path("game.html").write_text(viewer_page(record), "utf-8")
        page = visit("game.html")
        page.locator(".seat").first.wait_for()
        return page

    return open_viewer


@pytest.fixture
def violations():
    """Lists what axe-core finds wrong with a page as it stands, by all of its default rules."""
    if not AXE.exists():
        pytest.skip("axe-core is not installed: run `npm ci --prefix .ci`")

    def run_axe(page):
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE.read_text("utf-8"))
        found = page.evaluate(RUN_AXE)
        return [
            (violation["id"], node["target"], node["failureSummary"])
            for violation in found
            for node in violation["nodes"]
        ]

    return run_axe
