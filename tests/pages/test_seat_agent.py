"""The `browser` agent, as seen from the other end of its sockets."""

import http.client
import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from cardhall.agents.generic.browser.agent import SeatFrames
from cardhall.dealer.records.replay import open_record, steps
from cardhall.protocol.cards import ALL_CARDS, spell
from cardhall.protocol.common import TURN
from cardhall.protocol.games import GAMES
from cardhall.protocol.message import Move
from cardhall.protocol.scene import Gesture, Pile, Scene
from cardhall.protocol.viewer.frames import gesture_for
from tests.pages.games import NAMES, played
from tests.pages.seats import bare_page, command, next_address
from tests.support.bots import bot, write
from tests.support.commands import PATIENCE, needs_bubblewrap, run, wait_until
from tests.support.system import needs_sh, not_under_wine

RECORDED = ("--seed", 1, "--record", "game.json")


def get(address, path=None, **headers):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.hostname, parts.port, timeout=PATIENCE)
    connection.request("GET", path or parts.path, headers=headers)
    with connection.getresponse() as response:
        return response.status, response.headers, response.read()


def tables_in(batches):
    """Each frame's piles as lists of faces, as a page would draw them."""
    faces, piles = [], {}
    for batch in batches:
        faces += [face["name"] for face in batch["faces"]]
        for frame in batch["frames"]:
            for pile, kept, added in frame["changes"]:
                named = [None if card is None else faces[card] for card in added]
                piles[pile] = piles.get(pile, [])[:kept] + named
            yield list(piles.values())


def table_seen(game, state, seat):
    def is_seen(pile, is_top):
        is_own = pile.shown == "to owner" and pile.seat == seat
        return pile.shown == "to all" or is_own or (pile.shown == "top only" and is_top)

    return [
        [
            game.scene.face(card).name if is_seen(pile, place == len(cards) - 1) else None
            for place, card in enumerate(cards)
        ]
        for pile, cards in game.scene.piles(state).items()
    ]


@pytest.mark.parametrize(
    ("name", "options"),
    [("gofish", {"rules": "pairs"}), ("gofish", {"rules": "classic"}), ("skipbo", {"stock": 12})],
)
def test_each_move_gets_a_frame_with_the_true_table_as_the_seat_sees_it(name, options):
    game, seat = GAMES[name], 1
    record = played(name, NAMES[:3], stop_after=250, **options)
    frames, batches, expected = None, [], []
    for referee in steps(record):
        events = referee.pending_events[seat]
        frames = frames or SeatFrames(game, events[0])
        for event in events:
            frames.note(event)
        events.clear()
        expected.append(table_seen(game, referee.state, seat))
        batches.append(frames.catch_up(referee.state.seat))
    assert list(tables_in(batches)) == expected


@pytest.mark.parametrize("name", ["gofish", "skipbo"])
def test_a_gesture_points_at_the_card_of_its_move_and_at_no_other_move(name):
    game = GAMES[name]
    for referee in steps(played(name, NAMES[:3], stop_after=120)):
        if (state := referee.state).prompt is not TURN:
            continue
        view, piles = state.view(state.seat), game.scene.piles(state)
        gestures = {move: gesture_for(game, move, view, piles) for move in view.legal_moves}
        assert len({(g.source, tuple(g.places), g.target) for g in gestures.values()}) == len(
            gestures
        )
        for move, (_, source, places, _) in gestures.items():
            cards = [piles[source][place] for place in places] or [None]
            assert cards == (
                list(view.by_rank[move.rank]) if name == "gofish" else [view.card(move)]
            )


def test_without_gestures_a_move_is_made_by_its_card_or_else_by_a_button():
    class Lay(Move, tag="lay_down"):
        card: int

    class Bid(Move, tag="bid"):
        tricks: int

    class Numbers:
        cards, scene, seat = range(10), Scene(dict), 1

    hand, rivals = (Pile("Hand", "fan", "to owner", seat) for seat in (1, 0))
    piles = {rivals: [3], hand: [7, 3, 3]}
    assert gesture_for(Numbers, Lay(3), Numbers, piles) == Gesture("Lay down 3", hand, [1, 2])
    assert gesture_for(Numbers, Bid(3), Numbers, piles) == Gesture("Bid tricks 3")


def bytes_until_the_first_turn(deck):
    write("deck.txt", spell(deck))
    with command("play", "browser", "random", "--deck", "deck.txt", "--seed", 1) as dealer:
        _, address = next_address(dealer)
        with bare_page(address) as page:
            page.wait()
            sent = get(address)[2] + json.dumps(page.messages).encode()
            page.give_up()
        assert "browser forfeits: resigned" in dealer.finish().stdout
    return sent


def test_the_bytes_that_reach_the_browser_do_not_depend_on_hidden_cards():
    """Two decks deal the same hand to the first seat, and no book to anybody."""
    by_suit = sorted(ALL_CARDS, key=lambda card: card.suit)
    own, rest = by_suit[:7], by_suit[7:]

    def deck(rivals):
        pack = [card for card in rest if card not in rivals]
        random.Random(spell(rivals)).shuffle(pack)
        return [card for pair in zip(own, rivals, strict=True) for card in pair] + pack

    first, second = (bytes_until_the_first_turn(deck(hand)) for hand in (rest[6:13], rest[-7:]))
    assert first == second
    assert spell(own).encode() in first


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    "flags", [(), ("--in-process",), pytest.param(("--sandbox",), marks=needs_bubblewrap)]
)
def test_a_whole_game_sends_only_the_seats_events_and_the_terminal_only_public_ones(flags):
    with command("play", "random", "Ann=browser", "memory", *RECORDED, *flags) as dealer:
        name, address = next_address(dealer)
        with bare_page(address) as page:
            result = page.play_out()
        terminal = dealer.finish().stdout.splitlines()
    record, game = open_record(Path("game.json")), GAMES["gofish"]
    assert (name, record.forfeits, tuple(result["winners"])) == ("Ann", (), record.winners)
    batches = [message for message in page.messages if message["type"] == "frames"]
    expected = [table_seen(game, referee.state, 1) for referee in steps(record)]
    assert list(tables_in(batches)) == expected

    def lines(events):
        return [line for event in events for line in game.describe(event, record.names)]

    *_, referee = steps(record)
    sent = {line for batch in batches for play in batch["plays"] for line in play["lines"]}
    assert sent | set(result["lines"][:-1]) == set(lines(referee.pending_events[1]))
    assert terminal[: terminal.index("")] == lines(referee.public_events)


@not_under_wine("does not tell which process owns a socket")
def test_the_server_listens_on_loopback_alone():
    with command("play", "browser", "random") as dealer:
        port = urlsplit(next_address(dealer)[1]).port
        listening = [each for agent in dealer.family() for each in agent.net_connections()]
        assert {each.laddr.ip for each in listening if each.laddr.port == port} == {"127.0.0.1"}


def test_only_its_own_page_reaches_the_server_and_only_a_valid_choice_counts():
    with command("play", "browser", "random", *RECORDED) as dealer:
        _, address = next_address(dealer)
        port, secret = urlsplit(address).port, urlsplit(address).path
        status, headers, _ = get(address)
        assert (status, headers["X-Frame-Options"]) == (200, "DENY")
        assert get(address, Host=f"localhost:{port + 1}")[0] == 200
        assert [get(address, path)[0] for path in ("/", secret[:-1], f"{secret}0")] == [404] * 3
        assert get(address, Host=f"rebound.example:{port}")[0] == 403
        for origin in ("http://other.example", f"http://127.0.0.1:{port + 1}", "null"):
            with pytest.raises(InvalidStatus, match="403"), bare_page(address, origin=origin):
                pass
        with pytest.raises(InvalidStatus, match="404"), bare_page(address[:-1]):
            pass

        with bare_page(address, origin=f"http://127.0.0.1:{port}") as page:
            turn = page.wait()
            for nonsense in ("{", "[]", b"\xff", '{"turn": 1}', '{"turn": 1, "move": true}'):
                page.socket.send(nonsense)
            for move in (-1, len(turn["moves"]), 1, 0, 0):
                page.choose(turn, move)
            page.wait()
            page.give_up()
        assert dealer.finish().stderr == "To end, close the page or press Ctrl-C.\n"
    chosen = [each["move"] for each in page.messages if each["type"] == "played"]
    assert chosen == [turn["moves"][1]]


@pytest.mark.slow
def test_two_people_have_no_clock_and_one_may_join_by_ticket():
    rival = bot(choose="time.sleep(0.3); return None")
    arguments = ("Ann=browser", "Ben=remote", rival, "--timeout", 0.05, "--json")
    with command("play", *arguments, "--rules", "classic", "--seed", 1) as dealer:
        lines = [dealer.process.stderr.readline() for _ in range(2)]
        [ann] = (line.split()[-1] for line in lines if "To play as Ann" in line)
        [ticket] = (line.split()[-1] for line in lines if "--join" in line)
        with command("agent", "browser", "--join", ticket) as agent:
            name, ben = next_address(agent)

            def think_and_play(address):
                with bare_page(address) as page:
                    while (message := page.wait())["type"] == "turn":
                        with pytest.raises(TimeoutError):  # Longer than the clock would allow.
                            page.socket.recv(0.5)
                        page.choose(message)
                    return page.messages[0]["seat"], message["forfeits"]

            with ThreadPoolExecutor() as pool:
                ends = list(pool.map(think_and_play, (ann, ben)))
            assert (name, ends) == ("Ben", [(0, [{"seat": 2}]), (1, [{"seat": 2}])])
            assert "Played 1 game." in agent.finish().stderr
        assert list(json.loads(dealer.finish().stdout)["forfeits"]) == ["bot"]


def test_a_page_is_live_while_a_person_at_the_terminal_thinks():
    with command("play", "Ann=human", "Ben=browser", *RECORDED) as dealer:
        with bare_page(next_address(dealer)[1]) as page:
            assert page.wait(["frames"])["frames"][0]["turn"] == 0
            dealer.process.stdin.write("queens\n")
            dealer.process.stdin.flush()
            while "Ben gives Ann" not in json.dumps(page.messages):
                page.wait(["frames"])
        assert "Ann forfeits: resigned" in dealer.finish(stdin="quit\n").stdout


def test_a_remote_seat_notices_in_mid_turn_that_the_dealer_has_gone():
    with (
        command("play", "remote", "random") as dealer,
        command("agent", "browser", "--join", dealer.ticket()) as agent,
        bare_page(next_address(agent)[1]) as page,
    ):
        page.wait()
        dealer.process.kill()
        with pytest.raises(ConnectionClosed):
            page.wait()
        assert "lost the dealer" in agent.finish(status=1).stderr


@pytest.mark.slow
@needs_sh
def test_the_page_is_opened_in_a_browser_that_outlives_the_game():
    script = Path(write("opener", '#!/bin/sh\nsleep 100 &\necho "$! $1" > o\nmv o opened\n'))
    script.chmod(0o755)
    with command("play", "browser", "random", env={"BROWSER": str(script.resolve())}) as dealer:
        _, address = next_address(dealer)
        wait_until(Path("opened").exists, "the browser")
        pid, opened = Path("opened").read_text().split()
        with bare_page(opened) as page:
            page.play_out()
        assert (opened, dealer.process.wait(PATIENCE)) == (address, 0)
        assert psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE


@pytest.mark.slow
def test_a_folder_of_that_name_goes_first_and_a_contest_takes_no_person(cardhall):
    for words in (("match", "browser", "random"), ("check", "browser")):
        assert "Traceback" not in cardhall(*words, status=2).err
    assert "no parameter port" in cardhall("play", "browser(port=1)", "random", status=1).err
    bot("browser/bot.py")
    assert "Seed: 1" in run("play", "browser", "random", "--seed", 1).stdout


def test_other_agents_do_not_import_the_server():
    code = """
    import sys, cardhall.agents.__main__
    from cardhall.agents.hosting import AgentSource, load
    load(AgentSource("builtin", "random"))
    sys.exit("websockets" in sys.modules)
    """
    subprocess.run([sys.executable, write("start.py", code)], check=True, timeout=PATIENCE)
