"""One way through each page in Firefox. The other tests of the pages use Chromium."""

from pathlib import Path

import pytest

from cardhall.dealer import tournament
from tests.pages.conftest import DESKTOP
from tests.pages.firefox import FIREFOX, started_firefox
from tests.pages.looking import SMALL_PHONE
from tests.pages.seats import command, next_address
from tests.pages.test_report import QUICKLY, REPORT
from tests.pages.test_seat_page import PLAY_OUT
from tests.support.commands import wait_until

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not FIREFOX, reason="firefox is not on the PATH"),
]


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with started_firefox(tmp_path_factory.mktemp("firefox")) as firefox:
        yield firefox


def test_the_report_leads_to_a_game_and_back(firefox):
    result = tournament("memory", "random", games=10, **QUICKLY)
    firefox.open(Path(REPORT).resolve().as_uri(), DESKTOP)
    firefox.click("#standings tbody td")
    assert firefox.text(".record h1") == result.agents[0].name
    firefox.click(".record .notable button")
    firefox.click(".forward")
    firefox.press("Space")
    assert firefox.text(".position").startswith("2 / ")
    firefox.click(".play")
    assert firefox.evaluate("document.querySelector('.play').ariaLabel") == "Pause"
    firefox.press("End")
    assert firefox.text(".result p").startswith("Books: ")
    firefox.click(".result .close")
    firefox.click(".sets")
    assert "Books" in firefox.text(".inspector h2")
    for dialogs_left in (1, 0):
        firefox.evaluate("history.back()")
        still_open = f"document.querySelectorAll('dialog[open]').length === {dialogs_left}"
        wait_until(lambda test=still_open: firefox.evaluate(test), "a dialog to close")
    assert firefox.errors == []


def test_a_game_is_played_in_the_browser(firefox):
    with command("play", "--game", "skipbo", "--stock", 2, "browser", "greedy", "--seed", 1) as run:
        firefox.open(next_address(run)[1], SMALL_PHONE)
        firefox.click(".fan .pick")
        firefox.click(".own .target")
        firefox.text(".own .cascade .card")
        firefox.evaluate("document.querySelector('.speed').value = 0")
        firefox.evaluate(f"({PLAY_OUT})()")
        headline = firefox.text(".result h2")
        firefox.open("about:blank", DESKTOP)
        assert headline == run.finish().stdout.splitlines()[-2]
    assert firefox.errors == []
