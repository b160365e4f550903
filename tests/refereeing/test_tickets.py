"""A dealer and its agents in terminals of their own, and tickets as data."""

import json
import os
import stat
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from cardhall.dealer import match
from cardhall.dealer.transport import tickets
from tests.support.bots import bot
from tests.support.commands import run, started, wait_until
from tests.support.system import CACHE_VARIABLE, IS_WINDOWS


@pytest.fixture(autouse=True)
def offers(monkeypatch):
    """Lists the seats that wait on this machine."""
    monkeypatch.setenv(CACHE_VARIABLE, str(cache := Path("cache").absolute()))
    return lambda: list(cache.glob("cardhall/**/seats/*/*"))


def test_three_terminals_and_nothing_to_copy(offers, cardhall):
    with started("agent", f"Ben={bot(choose='1 / 0')}") as early:
        with started("play", "Ann=remote", "Ben=remote", "--json") as dealer:
            wait_until(lambda: "Ben joined" in dealer.process.stderr.readline(), "Ben")
            [file] = offers()
            if not IS_WINDOWS:  # There, a user's whole cache is private, and files have no modes.
                assert stat.S_IMODE(file.stat().st_mode) == 0o600
                assert stat.S_IMODE(file.parent.stat().st_mode) == 0o700
            assert "as Ann" in cardhall("agent", "memory").err
            assert list(json.loads(dealer.finish().stdout)["forfeits"]) == ["Ben"]
        early.finish()
    assert offers() == []


def test_an_agent_does_not_guess_its_dealer(offers, cardhall, monkeypatch):
    monkeypatch.setattr(tickets, "PATIENCE_SECONDS", 0)
    with (
        started("play", "Ann=remote", "random") as one,
        started("play", "Cy=remote", "random") as two,
    ):
        one.ticket(), two.ticket()
        assert "several dealers wait" in cardhall("agent", "random", status=2).err
        assert "only for" in cardhall("agent", "Di=random", status=2).err
        assert "no such agent file" in cardhall("agent", "Cy=typo.py", status=2).err
        cardhall("agent", "Cy=random")
        two.finish()
        one.process.kill()
        one.process.wait()
    assert len(offers()) == 1
    assert "no dealer of yours waits" in cardhall("agent", "random", status=2).err
    assert offers() == []


def test_tickets_in_a_file_that_only_the_user_can_read():
    file = Path("tickets.jsonl")
    file.write_text("old\n")

    def has_ticket():
        with suppress(PermissionError):  # On Windows, while the file is being replaced.
            return file.read_text().endswith("}\n")

    with started("play", "Ann=remote", "random", "--tickets", file) as dealer:
        printed = dealer.ticket()
        wait_until(has_ticket, "the ticket")
        assert json.loads(file.read_text()) == {"name": "Ann", "ticket": printed}
        assert IS_WINDOWS or stat.S_IMODE(file.stat().st_mode) == 0o600
        run("agent", "random", env={"CARDHALL_TICKET": printed})
        dealer.finish()


def test_tickets_for_a_function_even_without_a_cache(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", os.devnull)
    with ExitStack() as stack:

        def join(name, ticket):
            stack.enter_context(started("agent", name, "--join", ticket))

        result = match("memory=remote", "random=remote", games=4, tickets=join)
    assert (result.games, [each.forfeits for each in result.agents]) == (4, [0, 0])


@pytest.mark.parametrize("command", ["play", "match"])
def test_the_file_of_tickets_overwrites_no_agent(command, cardhall):
    shown = cardhall(command, "remote", bot(), "--tickets", "bot.py", status=2)
    assert "would overwrite an agent" in shown.err
