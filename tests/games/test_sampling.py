"""Samples fit what a seat has seen, and come as often as they should."""

import copy
import itertools
import pickle
import random
import runpy
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardhall.agents import GoFishAgent, SkipBoAgent
from cardhall.dealer import Deck, play, testing
from cardhall.protocol import GameOver
from cardhall.protocol.games import GAMES
from cardhall.protocol.gofish import Asked, Missed
from cardhall.protocol.sampling import random_piles
from cardhall.protocol.skipbo import Recycled
from tests.support.bots import bot
from tests.support.commands import ROOT, run
from tests.support.referees import random_play, referee_for

comparisons = runpy.run_path(str(ROOT / "scripts" / "sample_accuracy.py"))["comparisons"]


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("sizes", [(4,), (3, 2), (2, 2, 2)])
@pytest.mark.parametrize("rules", ["pairs", "classic"])
def test_go_fish_endgames_have_the_distribution_of_all_the_deals_that_fit(rules, sizes):
    rng = random.Random(2)
    found = [each for _ in range(3) for each in comparisons(rules, sizes, 6, 1200, rng)]
    assert found
    for each in found:
        assert each.sampled.keys() == each.exact.keys()
        assert each.distance < 0.025 + 0.6 * (len(each.exact) / 1200) ** 0.5


@pytest.mark.slow_after(2)
@pytest.mark.parametrize("players", range(2, 7))
@pytest.mark.parametrize("rules", ["pairs", "classic"])
def test_every_position_of_go_fish_has_a_sample_that_fits_the_last_ask(rules, players):
    rng = random.Random(1)
    for seed in range(4):
        referee = referee_for("gofish", players, seed, rules=rules)
        events = referee.pending_events[0]
        for _ in random_play(referee, seed):
            state = GAMES["gofish"].sampler(events)(rng)
            assert state.view(0) == referee.state.view(0)
            assert list(map(len, state.hands)) == state.facts.hand_sizes
            assert not any(hand.find_books(state.facts.rules.book_size) for hand in state.hands)
            match events[-1]:
                case Asked(seat, _, rank):
                    assert state.hands[seat].count(rank)
                case Missed(_, target, rank):
                    assert not state.hands[target].count(rank)


def test_skip_bo_draws_from_a_recycled_pile_only_the_cards_that_went_into_it():
    referee, rng = referee_for("skipbo", 4, stock=30), random.Random(1)
    events, true = referee.pending_events[0], referee.state.board
    while not any(isinstance(event, Recycled) for event in events):
        referee.play(referee.state.legal_moves[0])
    sampler = GAMES["skipbo"].sampler(events)
    drawn = events[-1].count
    for _ in range(20):
        board = sampler(rng).board
        assert len(board.draw) == len(true.draw) > drawn
        assert (Counter(board.draw) - Counter(true.draw)).total() <= drawn


class Imagines(SkipBoAgent):
    def choose(self, view):
        assert self.sample().view(view.seat) == view
        return view.legal_moves[0]


def test_skip_bo_is_sampled_with_a_deck_that_is_not_the_standard_one():
    assert testing.play(Imagines, Imagines, deck=[1, 2, 0] * 70, stock=5).ending == "played out"


@given(st.lists(st.sets(st.integers(0, 2), min_size=1), min_size=3, max_size=6), st.randoms())
def test_piles_are_dealt_whenever_any_deal_fits(allowed, rng):
    cards, sizes = range(len(allowed)), [1, 2, len(allowed) - 3]
    owners = [0, 1, 1, *[2] * sizes[2]]
    fits = any(
        all(o in a for o, a in zip(order, allowed, strict=True))
        for order in itertools.permutations(owners)
    )
    deal = random_piles(cards, sizes, lambda pile, card: pile in allowed[card])
    if not fits:
        with pytest.raises(ValueError, match="no way of laying"):
            deal(random.Random(1))
        return
    piles = deal(random.Random(rng.random()))
    assert (list(map(len, piles)), sorted(sum(piles, []))) == (sizes, list(cards))  # noqa: RUF017
    assert all(number in allowed[card] for number, pile in enumerate(piles) for card in pile)


def test_deals_that_no_swap_of_two_cards_connects_all_come_up():
    deal, rng = random_piles(range(3), [1, 1, 1], lambda pile, card: pile != card), random.Random(1)
    assert len({str(deal(rng)) for _ in range(200)}) == 2


SHOWS_SAMPLES = """
states = [self.sample() for _ in range(3)]
print("sample", [(state.hands, state.pack) for state in states])
"""


@pytest.mark.slow
def test_the_hidden_cards_and_the_way_of_running_change_no_sample():
    def samples(deck, *flags):
        Path("deck.txt").write_text(deck)
        shown = run(
            "play", bot(choose=SHOWS_SAMPLES), "random", "--deck", "deck.txt", "--seed", 1, *flags
        )
        lines = (shown.stdout + shown.stderr).splitlines()
        return [line.partition("sample ")[2] for line in lines if "sample " in line]

    deck = str(Deck.stacked("AS 2H 3S 4H 5S 6H 7S 8H 9S 10H JS QH KS KH"))
    other = str(Deck.stacked("AS AD 3S 5D 5S 6C 7S 2D 9S 9C JS 4C KS QD KC JC"))
    apart, here = samples(deck), samples(deck, "--in-process")
    assert apart == here
    assert len(set(here)) > 5
    changed = samples(other, "--in-process")
    assert changed[0] == here[0]
    assert changed != here


class SamplesEverywhere(GoFishAgent):
    def __init__(self):
        self.states = [self.sample()]

    def observe(self, event):
        if isinstance(event, GameOver):
            self.last = self.sample()

    def answer(self, view, question):
        state = self.sample()
        assert (state.seat, state.prompt) == (view.seat, question)
        state.apply(state.legal_moves[0])
        return view.by_rank[question.rank]

    def choose(self, view):
        return view.legal_moves[0]


def test_an_agent_may_sample_wherever_its_code_runs():
    game = testing.play(SamplesEverywhere, SamplesEverywhere, "random", rules="classic")
    last = game.agents[0].last
    assert (last.over, list(last.scores)) == (True, list(game.scores.values()))
    at = testing.position("9S", "9D 3H", "3S", pack="", turn=1)
    assert testing.decide("search", at=at).target in (0, 2)


def test_outside_a_game_the_error_says_what_to_do():
    with pytest.raises(RuntimeError, match=r"call decide\(\)"):
        SamplesEverywhere()


class Copies(GoFishAgent):
    def choose(self, view):
        pickled = pickle.dumps(self)
        assert b"GoFishState" not in pickled
        assert b"secret seed" not in pickled
        for twin in (pickle.loads(pickled), copy.deepcopy(self)):  # noqa: S301
            assert twin.sample().view(view.seat) == view
        return view.legal_moves[0]


class HasItsOwn(GoFishAgent):
    sample = "a member from before there was a method"

    def choose(self, view):
        return view.legal_moves[0]


def test_agents_that_copy_themselves_or_have_their_own_sample_play_on():
    assert play(Copies, HasItsOwn, seed="secret seed", in_process=True).forfeits == {}
