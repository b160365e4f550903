"""Remote seats: tickets, encryption and loss."""

import json
import os
import secrets
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
import zmq

from tests.support.bots import bot
from tests.support.commands import run, started, wait_until
from tests.support.system import IS_WINDOWS
from tests.support.wire import RawAgent, reply_to

HANG = "open('thinking', 'w'); time.sleep(999)"


def on_loopback(ticket):
    return "tcp://127.0.0.1:" + ticket.split(":", 2)[2]


def test_with_all_seats_remote_the_dealer_runs_alone_and_the_game_is_the_same(cardhall):
    local = cardhall("play", "A=memory", "B=random", "--seed", 4, "--json", "--in-process").out
    with started("play", "A=remote", "B=remote", "--seed", 4, "--json") as dealer:
        first, second = dealer.ticket(), dealer.ticket()
        assert first.startswith("tcp://127.0.0.1:")
        assert IS_WINDOWS or dealer.family() == []  # There, the dealer is a launcher's child.
        with started("agent", "memory", "--join", first) as other:
            assert "as B" in run("agent", "random", env={"CARDHALL_TICKET": second}).stderr
            other.finish()
        assert dealer.finish().stdout == local


def test_wrong_and_used_tickets_are_refused_and_strangers_disturb_nobody(cardhall, monkeypatch):
    with started("play", "remote", "random", "--timeout", 9999) as dealer:
        ticket = dealer.ticket()
        wrong = ticket.partition(",")[0] + ",0123"
        assert "not for any seat" in cardhall("agent", "random", "--join", wrong, status=1).err
        with RawAgent(ticket) as owner, RawAgent(ticket) as stranger:
            owner.greet()
            request = next(owner.requests())
            assert "used already" in cardhall("agent", "random", "--join", ticket, status=1).err
            for frame in (b"\xc1", b"\x90"):
                stranger.socket.send(frame)
                assert stranger.receive()[0]["type"] == "refusal"
            stranger.send(reply_to(request, move={"type": "fish"}))
            assert stranger.receive()[0]["type"] == "refusal"
            owner.send(reply_to(request))
            owner.play()
        shown = dealer.finish().stdout
    assert "forfeits" not in shown
    assert "random is dealt 7 cards" in shown
    monkeypatch.setattr("cardhall.agents.kit.client.WELCOME_SECONDS", 0.1)  # Nobody is there now.
    assert "takes this ticket" in cardhall("agent", "random", "--join", ticket, status=1).err


def test_a_seat_that_nobody_takes_fails_the_run(cardhall):
    assert (
        "did not join within 0.1 s"
        in cardhall("play", "remote", "remote", "--start-timeout", 0.1, status=1).err
    )


@pytest.mark.slow
def test_a_newcomer_with_a_departed_peers_routing_id_gets_nothing():
    with started("play", "A=remote", "B=remote", "--json") as dealer:
        first, second = dealer.ticket(), dealer.ticket()
        with RawAgent(first, routing_id=b"known") as leaver:
            leaver.greet()
        with RawAgent(first, routing_id=b"known") as impostor, RawAgent(second) as other:
            impostor.send({"type": "hello", "version": 1, "secret": "guess"})
            other.greet()
            other.play()
            result = json.loads(dealer.finish().stdout)
            while impostor.socket.poll(0):
                assert impostor.receive()[0]["type"] == "refusal"
    assert result["forfeits"]["A"].startswith("disconnected")


def test_the_agent_reports_a_lost_dealer():
    with (
        started("play", "A=remote", "B=remote") as dealer,
        started("agent", "random", "--join", dealer.ticket()) as agent,
    ):
        assert "Joined" in agent.process.stderr.readline()
        dealer.process.kill()
        assert "lost the dealer" in agent.finish(1).stderr


def test_a_remote_author_sees_the_traceback_and_the_reason(cardhall):
    with started("play", "remote", "random") as dealer:
        shown = cardhall("agent", bot(choose="1/0"), "--join", dealer.ticket()).err
        dealer.finish()
    assert "1/0" in shown
    assert "forfeits: exception: ZeroDivisionError" in shown


def test_off_loopback_the_link_needs_the_dealers_key(cardhall):
    with started("play", "remote", "random", "--listen", "0.0.0.0") as dealer:
        ticket = on_loopback(dealer.ticket())
        plain = ticket.rpartition(",")[0]
        for bad in (plain, f"{plain},{zmq.curve_keypair()[0].decode()}"):
            assert "takes this ticket" in cardhall("agent", "random", "--join", bad, status=1).err
        cardhall("agent", "random", "--join", ticket)
        assert "forfeits" not in dealer.finish().stdout


def test_a_remote_seat_in_a_match_is_marked_as_trusted(cardhall):
    with started("match", "remote", "random", "--games", 20, "--json") as dealer:
        assert "Played 20 games" in cardhall("agent", "memory", "--join", dealer.ticket()).err
        assert json.loads(dealer.finish().stdout)["trusted"] == ["remote"]


@pytest.fixture
def two_hosts():
    """Two network namespaces, joined by a link between 10.77.0.1 and 10.77.0.2."""

    def ip(command):
        subprocess.run(["ip", *command.split()], check=True, capture_output=True)

    if IS_WINDOWS:
        pytest.skip("Windows has no network namespaces")
    if os.geteuid() or not shutil.which("ip"):
        pytest.skip("network namespaces need root and iproute2")
    hosts = [f"cardhall-{secrets.token_hex(4)}" for _ in range(2)]
    with ExitStack() as cleanup:
        try:
            for host in hosts:
                ip(f"netns add {host}")
                cleanup.callback(ip, f"netns delete {host}")
            ip(f"link add wire netns {hosts[0]} type veth peer name wire netns {hosts[1]}")
        except subprocess.CalledProcessError as error:
            pytest.skip(f"cannot make network namespaces: {error.stderr.decode()}")
        for number, host in enumerate(hosts, start=1):
            ip(f"-n {host} address add 10.77.0.{number}/24 dev wire")
            ip(f"-n {host} link set wire up")
            ip(f"-n {host} link set lo up")
        yield (
            [("ip", "netns", "exec", host) for host in hosts],
            lambda: ip(f"-n {hosts[1]} link set wire down"),
        )


@pytest.mark.slow
def test_both_sides_notice_a_cut_link(two_hosts):
    (here, there), cut = two_hosts
    thinker = bot(choose=f"if len(view.books) > 3: {HANG}")
    game = (
        "play",
        "Far=remote",
        thinker,
        "--listen",
        "10.77.0.1",
        "--timeout",
        9999,
        "--seed",
        1,
        "--json",
    )
    with started(*game, prefix=here) as dealer:
        ticket = dealer.ticket()
        assert ticket.count(",") == 2
        with started("agent", "random", "--join", ticket, prefix=there) as agent:
            wait_until(Path("thinking").exists, "the game to be under way")
            cut()
            assert "lost the dealer" in agent.finish(1).stderr
        assert json.loads(dealer.finish().stdout)["forfeits"]["Far"].startswith("disconnected")


def test_any_games_built_in_joins_under_any_name_and_case(cardhall):
    with started("play", "remote", "greedy", "--game", "skipbo", "--stock", 1) as dealer:
        assert "Played 1 game" in cardhall("agent", "Bob=Greedy", "--join", dealer.ticket()).err
        dealer.finish()
