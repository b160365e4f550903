"""An observation holds what its seat knows, in the documented places, and nothing more."""

import random

import pytest

pytest.importorskip("pettingzoo", reason="the environments need the extra `rl`")

from cardhall.dealer import Deck, envs
from cardhall.dealer.referee import seeds
from cardhall.protocol import gofish, skipbo
from cardhall.protocol.cards import RANKS, Card
from cardhall.protocol.gofish.encoding import Encoder as GoFishEncoder
from cardhall.protocol.skipbo.encoding import Encoder as SkipBoEncoder
from cardhall.protocol.skipbo.rules import ALL_MOVES
from tests.support.referees import players_in

NAMES = ("Alice", "Bob", "Carol")


def decisions(env, seed):
    """Play at random, and pause at each decision with the referee, which holds the true cards."""
    rng = random.Random(seed)
    env.reset(seed=seed)
    while not any(env.terminations.values()):
        yield env.unwrapped._referee
        env.step(rng.choice(env.last()[0]["action_mask"].nonzero()[0]))


def seen_by(env, agent):
    return {name: numbers.tolist() for name, numbers in env.observe(agent).items()}


def encode(encoder, *events):
    for event in events:
        encoder.observe(event)
    return encoder.observation()


def row(numbers, index, scale):
    """One of Go Fish's rows, as counts by rank without the zeros."""
    entries = numbers[index * len(RANKS) :]
    return {
        rank: round(entry * scale) for rank, entry in zip(RANKS, entries, strict=False) if entry
    }


def cards(text):
    return tuple(map(Card.parse, text.split()))


def views_after_two_misses(monkeypatch, hidden_hand, pack):
    """Both players' observations once the first has missed, and then the second."""
    pairs = zip(cards("AC 2C 3C 4C 5C 6C 7C"), cards(hidden_hand), strict=True)
    top = " ".join(f"{mine} {theirs}" for mine, theirs in pairs)
    monkeypatch.setattr(seeds, "shuffled", lambda *_: list(Deck.stacked(f"{top} {pack}")))
    env = envs.gofish(rules="classic")
    env.reset()
    for rank in (1, 13):
        env.step(rank - 1)
    assert not any(env.terminations.values())
    return seen_by(env, "player_0"), seen_by(env, "player_1")


def test_go_fish_observation_does_not_change_with_hidden_cards(monkeypatch):
    mine, theirs = views_after_two_misses(monkeypatch, "KD 2D 2H 3D 9D 9H QD", pack="8S 4S 5S")
    same, other = views_after_two_misses(monkeypatch, "KD KH 5D 6D 7D 10D JD", pack="8S QS AS")
    assert mine == same
    assert theirs != other


def views_after_a_round(monkeypatch, hidden):
    """Both players' observations once each has discarded. Every secret card is `hidden`."""
    stocks = [hidden, hidden, 9, 10]
    dealt = [*stocks, 2, 3, 4, 5, 6, 7, *[hidden] * 4, 8, *[hidden] * 20]
    monkeypatch.setattr(seeds, "shuffled", lambda *_: dealt[::-1])
    env = envs.skipbo(stock=2)
    env.reset()
    for _ in env.agents:
        env.step(ALL_MOVES.index(skipbo.Discard(0, 0)))
    assert not any(env.terminations.values())
    return seen_by(env, "player_0"), seen_by(env, "player_1")


def test_skipbo_observation_does_not_change_with_hidden_cards(monkeypatch):
    mine, theirs = views_after_a_round(monkeypatch, hidden=11)
    same, other = views_after_a_round(monkeypatch, hidden=skipbo.WILD)
    assert mine == same
    assert theirs != other


@pytest.mark.parametrize(("players", "rules"), [(2, "pairs"), (4, "pairs"), (3, "classic")])
def test_go_fish_memory_is_true_and_the_same_for_every_seat(players, rules):
    env = envs.gofish(players, rules)
    for seed in range(4):
        for referee in decisions(env, seed):
            first, last = (
                env.observe(env.agents[seat])["observation"].tolist() for seat in (0, -1)
            )
            for seat, player in enumerate(players_in(referee)):
                here, there = 2 + 2 * seat, 2 + 2 * ((seat + 1) % players)
                shown, unseen = row(first, here, 4), row(first, here + 1, 13)
                assert (shown, unseen) == (row(last, there, 4), row(last, there + 1, 13))
                for rank in RANKS:
                    least = shown.get(rank, 0)
                    assert least <= len(player.hand.by_rank[rank]) <= least + unseen.get(rank, 0)


def test_go_fish_layout():
    encoder = GoFishEncoder()
    numbers = encode(
        encoder,
        gofish.Started(1, NAMES, "classic"),
        gofish.Dealt(0, 5),
        gofish.Dealt(1, 5, cards("AC AD 3C 4C KC")),
        gofish.Dealt(2, 5),
        gofish.Booked(2, cards("7C 7D 7H 7S")),
        gofish.Asked(0, 2, 9),
        gofish.Missed(0, 2, 9),
        gofish.Drew(0, Card.parse("9S"), False),
    )
    assert row(numbers, 0, 4) == {1: 2, 3: 1, 4: 1, 13: 1}
    assert row(numbers, 1, 4) == {7: 4}
    assert [row(numbers, index, 4) for index in (2, 4, 6)] == [{}, {}, {9: 2}]
    assert row(numbers, 5, 13) == {rank: 5 for rank in RANKS if rank != 9}
    assert [round(entry * 52) for entry in numbers[8 * 13 :]] == [5, 0, 1, 4, 6, 0, 36]
    assert [encoder.move(action) for action in (0, 25)] == [gofish.Ask(2, 1), gofish.Ask(0, 13)]


def test_skipbo_layout():
    encoder = SkipBoEncoder()
    numbers = encode(
        encoder,
        skipbo.Started(1, NAMES[:2], stock=15, draw_size=87),
        skipbo.TurnedUp(0, 4),
        skipbo.TurnedUp(1, 12),
        skipbo.Drew(0, 5),
        skipbo.Built(0, "hand", 0, pile=1, card=1),
        skipbo.Discarded(0, 0, pile=2, card=9),
        skipbo.Discarded(0, 0, pile=2, card=8),
        skipbo.Drew(1, 1, (7,)),
    )
    me, them = 113, 113 + 175
    assert {place: entry for place, entry in enumerate(numbers) if entry} == {
        7: 1,
        **dict.fromkeys([65, 65 + 12 + 1, 65 + 24, 65 + 36], 1),
        me + 12: 1,
        me + 169: 15 / 30,
        me + 174: 1 / 5,
        them + 4: 1,
        them + 13 + 2 * 39 + 8: 1,
        them + 13 + 2 * 39 + 13 + 9: 1,
        them + 169: 15 / 30,
        them + 172: 2 / 30,
        them + 174: 2 / 5,
        them + 175: 81 / 162,
    }
    assert [encoder.move(action) for action in (3, 9, 22, 47, 60)] == [
        skipbo.Build("stock", 0, 3),
        skipbo.Build("discard", 1, 1),
        skipbo.Build("hand", 0, 2),
        skipbo.Discard(1, 3),
        skipbo.Pass(),
    ]
