"""What must hold in every game, under random play."""

import io
import pickle
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardhall.dealer import Deck
from cardhall.protocol import gofish, skipbo
from cardhall.protocol.cards import ALL_CARDS, SUITS, Card, spell
from cardhall.protocol.codec import Reader, pack
from cardhall.protocol.common import TURN
from cardhall.protocol.envelopes import End
from cardhall.protocol.faults import Fault
from cardhall.protocol.games import GAMES
from cardhall.protocol.gofish.view import GoFishTracker
from cardhall.protocol.message import Event
from cardhall.protocol.skipbo.rules import STANDARD_DECK
from cardhall.protocol.skipbo.view import SkipBoTracker
from tests.support.referees import players_in, random_play, referee_for

PLAYERS, SEEDS = st.integers(2, 6), st.integers(0, 10**6)
RULES = st.sampled_from(["pairs", "classic"])


def catch_up(game, trackers, referee):
    """Deliver each seat's news as bytes, as its agent would get them."""
    reader = Reader(game.messages)
    for tracker, news in zip(trackers, referee.pending_events, strict=True):
        [end] = reader.from_dealer(pack([End(0, tuple(news))]))
        tracker.follow(end.events)
        news.clear()


@given(PLAYERS, RULES, SEEDS)
def test_gofish_keeps_its_cards_and_every_agent_agrees_with_the_dealer(players, rules, seed):
    referee = referee_for("gofish", players, seed, rules=rules)
    trackers = [GoFishTracker() for _ in range(players)]
    for moves, _ in enumerate(random_play(referee, seed)):
        assert moves < 10_000
        held = [card for p in players_in(referee) for cards in (p.hand, *p.books) for card in cards]
        assert sorted([*held, *referee.state.pack]) == list(ALL_CARDS)
        catch_up(gofish.GOFISH, trackers, referee)
        for seat, (tracker, player) in enumerate(zip(trackers, players_in(referee), strict=True)):
            view = tracker.view()
            assert view == referee.state.view(seat)
            assert (view.hand, view.books) == (tuple(player.hand), player.books)
            assert view.hand_sizes == tuple(len(each.hand) for each in players_in(referee))
            assert (view.scores, view.pack_size) == (
                tuple(len(each.books) for each in players_in(referee)),
                len(referee.state.pack),
            )
        if referee.state.prompt is TURN:
            assert (
                trackers[referee.state.seat].view().legal_moves == referee.state.legal_moves != ()
            )


@settings(max_examples=25)
@given(PLAYERS, st.integers(1, 20), SEEDS)
def test_skipbo_keeps_its_cards_and_every_agent_agrees_with_the_dealer(players, stock, seed):
    referee = referee_for("skipbo", players, seed, stock=stock)
    board, trackers = referee.state.board, [SkipBoTracker() for _ in range(players)]
    for moves, _ in enumerate(random_play(referee, seed)):
        assert moves < 1000 * players * stock + 1
        own = [pile for p in board.players for pile in (p.stock, p.hand, *p.discards)]
        piles = [board.draw, board.aside, *board.builds, *own]
        assert Counter(card for pile in piles for card in pile) == Counter(STANDARD_DECK)
        catch_up(skipbo.SKIPBO, trackers, referee)
        assert [tracker.view() for tracker in trackers] == list(
            map(referee.state.view, range(players))
        )
        view = trackers[referee.state.seat].view()
        assert list(view.hand) == board.players[referee.state.seat].hand
        assert view.stock_tops == tuple(p.stock[-1] if p.stock else None for p in board.players)
        assert view.stock_sizes == tuple(len(p.stock) for p in board.players)
        assert view.hand_sizes == tuple(len(p.hand) for p in board.players)
        assert view.all_discards == tuple(tuple(map(tuple, p.discards)) for p in board.players)
        assert view.builds == tuple(map(len, board.builds))
        assert (view.draw_size, view.aside_size) == (len(board.draw), len(board.aside))
        if referee.state.prompt:
            assert view.legal_moves == referee.state.legal_moves


def snapshot(referee):
    """Every attribute of any game's referee, at any depth, but for the functions that it holds."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, value):
            # Events cannot change, and to write them out each time would be slow.
            return id(value) if callable(value) or isinstance(value, Event) else None

    file = io.BytesIO()
    pickler = Pickler(file)
    pickler.fast = True  # Otherwise the bytes would also tell which equal values are one object.
    pickler.dump(vars(referee))
    return file.getvalue()


@pytest.mark.parametrize(
    ("game", "disturb"),
    [
        ("gofish", lambda referee: referee.state.pack.pop()),
        (
            "gofish",
            lambda referee: players_in(referee)[1].hand.add((next(iter(referee.state.pack)),)),
        ),
        ("skipbo", lambda referee: referee.state.board.draw.pop()),
    ],
)
def test_a_snapshot_shows_a_card_that_moved(game, disturb):
    referee = referee_for(game)
    before = snapshot(referee)
    disturb(referee)
    assert snapshot(referee) != before


@pytest.mark.parametrize(
    ("game", "options"),
    [("gofish", {}), ("gofish", {"rules": "classic"}), ("skipbo", {"stock": 20})],
)
@pytest.mark.parametrize("players", [2, 6])
def test_exactly_the_legal_moves_are_accepted_and_the_others_change_nothing(game, options, players):
    referee, rng = referee_for(game, players, **options), random.Random(1)
    for _ in random_play(referee):
        if referee.state.prompt is TURN and rng.random() < 0.3:
            before, legal = snapshot(referee), referee.state.legal_moves
            assert set(legal) <= set(GAMES[game].actions)
            for move in set(GAMES[game].actions) - set(legal):
                with pytest.raises(Fault):
                    referee.play(move)
            assert snapshot(referee) == before


def news_after(referee, moves, seat):
    for move in moves:
        referee.play(move)
    return pack(referee.pending_events[seat])


def some_moves(referee, seed, count):
    rng, moves = random.Random(seed), []
    while referee.state.prompt and len(moves) < count:
        moves.append(rng.choice(referee.state.legal_moves))
        referee.play(moves[-1])
    return moves


@given(PLAYERS, RULES, SEEDS, st.integers(0, 30), st.integers(0, 5))
def test_gofish_hidden_cards_change_no_byte_for_another_seat(players, rules, seed, count, seat):
    seat %= players
    deck = list(Deck.shuffled(str(seed)))
    played = referee_for("gofish", players, deck=spell(deck), rules=rules)
    moves = some_moves(played, seed, count)

    # Cards of a rank that nobody asked for or booked may be any such rank; others any suit.
    spoken = {move.rank for move in moves if isinstance(move, gofish.Ask)}
    spoken |= {book[0].rank for player in players_in(played) for book in player.books}
    hidden = {
        *played.state.pack,
        *(c for p in played.state.hands if p is not played.state.hands[seat] for c in p),
    }
    hidden -= {c for event in played.history if isinstance(event, gofish.Gave) for c in event.cards}
    hidden -= {event.card for event in played.public_events if isinstance(event, gofish.Drew)}
    swaps = {}
    for rank in range(1, 14):
        cards = [card for card in sorted(hidden) if card.rank == rank]
        swaps |= zip(cards, reversed(cards), strict=True)
    free = [r for r in range(1, 14) if r not in spoken and all(Card(r, s) in hidden for s in SUITS)]
    swaps |= {
        Card(a, s): Card(b, s) for a, b in zip(free, reversed(free), strict=True) for s in SUITS
    }

    other = referee_for(
        "gofish", players, deck=spell(swaps.get(card, card) for card in deck), rules=rules
    )
    assert news_after(other, moves, seat) == pack(played.pending_events[seat])
    assert any(card != twin for card, twin in swaps.items())


@given(PLAYERS, SEEDS, st.integers(0, 40))
def test_skipbo_hidden_cards_change_no_byte_for_another_seat(players, seed, count):
    deck = list(STANDARD_DECK)
    random.Random(seed).shuffle(deck)
    text = " ".join(map(str, deck))
    played = referee_for("skipbo", players, deck=text, stock=10)
    moves = some_moves(played, seed, count)

    # The same deal again, with other cards in the draw pile and under the top of each stock.
    rng, changed = random.Random(seed), list(deck)
    for place in range(len(played.state.board.draw)):
        changed[place] = rng.randrange(13)
    for seat, player in enumerate(played.state.board.players):
        for depth in range(len(player.stock) - 1):
            changed[len(deck) - 1 - depth * players - seat] = rng.randrange(13)
    other = referee_for("skipbo", players, deck=" ".join(map(str, changed)), stock=10)
    assert news_after(other, moves, 0) == pack(played.pending_events[0])
    assert other.state.board != played.state.board
    for event in played.pending_events[0]:
        if isinstance(event, skipbo.Drew):
            assert len(event.cards) == (event.count if event.seat == 0 else 0)
