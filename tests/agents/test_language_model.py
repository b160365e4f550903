"""The example of a language model, against a mock server."""

import shutil
import time

import pytest

from cardhall.dealer import decisions, play
from tests.support.bots import bot
from tests.support.commands import ROOT, needs_package
from tests.support.model_server import TOKENS, model_server
from tests.support.system import not_under_wine

pytestmark = [needs_package("openai", "test"), not_under_wine("cannot load pydantic's library")]

MODEL = "A=language_model.py(model='mock')"


def use(server, monkeypatch):
    shutil.copy(ROOT / "docs" / "examples" / "language_model.py", ".")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


def chatty(chat):
    """It means the last legal move, and at times needs a reminder to say so."""
    lines = [line for line in chat[0]["content"].splitlines() if line.startswith("ask ")]
    if len(chat) == 1 and len(lines) % 2:
        return "What a fine game!"
    return f"I could {lines[0]}, or ask 1 99.\nBut I choose **{lines[-1].upper()}**. Good luck!"


def test_it_plays_the_moves_that_a_chatty_and_busy_model_means(monkeypatch):
    with model_server(chatty, seconds=0.02) as server:
        use(server, monkeypatch)
        result = play(MODEL, "random", seed=1, timeout=60, record="r.json")
    last = bot("last.py", "return view.legal_moves[-1]")
    assert result.plays == play(f"A={last}", "random", seed=1, in_process=True).plays
    assert server.refusals
    rows = list(decisions("r.json", "A"))
    assert all(row["note"].endswith("Good luck!") for row in rows)
    assert {tuple(row["numbers"].items()) for row in rows} == {
        (("calls", calls), ("tokens", calls * TOKENS)) for calls in (1, 2)
    }


@pytest.mark.slow
def test_it_falls_back_on_a_random_move_if_the_model_is_lost_for_words_or_too_slow(monkeypatch):
    def useless(chat):
        if len(server.asked) == 3 and len(chat) > 1:
            time.sleep(999)
        return "Pardon?"

    with model_server(useless, seconds=0) as server:
        use(server, monkeypatch)
        result = play(MODEL, "random", seed=1, timeout=2, record="r.json")
    assert result.plays == play("A=random", "random", seed=1, in_process=True).plays
    rows = list(decisions("r.json", "A"))
    assert all(row["numbers"]["fallbacks"] == 1 for row in rows)
    assert {"Pardon?\nPardon?", "Pardon?\nTimeoutError"} <= {row["note"] for row in rows}
