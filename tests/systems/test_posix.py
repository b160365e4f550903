"""Fork servers, and the ways of macOS as far as Linux can be made to follow them."""

import json
from contextlib import closing

import psutil
import pytest

from cardhall.dealer import play
from cardhall.dealer.system.interface import StartOrder
from cardhall.dealer.system.posix import spawner
from tests.support.bots import bot
from tests.support.commands import started, wait_until
from tests.support.programs import script


@pytest.fixture
def as_on_macos(monkeypatch):
    monkeypatch.setattr(spawner, "IS_MACOS", True)


@pytest.mark.slow
@pytest.mark.usefixtures("as_on_macos")
def test_agents_that_start_a_python_of_their_own_play_the_same_game():
    is_fresh = "assert sys.orig_argv[1:3] == ['-P', '-m']"
    found = play(bot(top=is_fresh), "memory", seed=1)
    assert found.plays == play(bot(), "memory", seed=1, in_process=True).plays
    assert play(script(), "memory").forfeits == {}


@pytest.mark.slow
def test_a_large_field_plays_where_few_files_may_be_open():
    few_files = ("/bin/sh", "-c", 'ulimit -S -n 64 && exec "$@"', "sh")
    field = [f"bot{number}=random" for number in range(20)]
    command = ("tournament", *field, "--against", "memory", "--games", 2, "--workers", 1, "--json")
    with started(*command, prefix=few_files) as contest:
        result = json.loads(contest.finish().stdout)
    assert (result["games"], result["absent"]) == (40, {})


def test_fork_servers_that_were_killed_hold_no_files_open():
    with closing(spawner.Spawner()) as starter:
        kill_own_server = (("/bin/sh", "-c", "kill -9 $PPID"), ".", "")
        order = StartOrder("bot", {}, kill_own_server, b"", None)

        def open_files_after_a_kill():
            def has_ended():
                for read in starter.news(0):
                    read()
                return child.ending

            with closing(starter.start(order, print)) as child:
                wait_until(has_ended, "the end of the agent")
            return psutil.Process().num_fds()

        first, *later = (open_files_after_a_kill() for _ in range(4))
    assert max(later) <= first
