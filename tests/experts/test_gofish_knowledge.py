"""`Knowledge` against the true hands."""

from collections import defaultdict
from itertools import islice
from statistics import fmean

import pytest

from cardhall.agents.gofish.knowledge import Knowledge
from cardhall.protocol.cards import RANKS
from cardhall.protocol.gofish import Ask
from tests.support.referees import gofish_with, players_in, random_play, referee_for

ANN, BEN, CY = range(3)
RULES = ("pairs", "classic")


def knowledge_of(referee, seat=ANN):
    knowledge = Knowledge()
    for event in referee.pending_events[seat]:
        knowledge.observe(event)
    return knowledge


def ask(referee, target, rank):
    referee.play(Ask(target, rank))
    referee.play(*referee.state.legal_moves)


def bounds(knowledge, seat, rank):
    return knowledge.at_least(seat, rank), knowledge.at_most(seat, rank)


def moments(rules, players, games):
    """Before each move of random games: one seat's knowledge, and the true counts of cards."""
    for seed in range(games):
        referee = referee_for("gofish", players, seed, rules=rules)
        knowledge, news = Knowledge(), referee.pending_events[seed % players]
        for _ in random_play(referee, seed):
            for event in news:
                knowledge.observe(event)
            news.clear()
            counts = {
                (seat, rank): len(player.hand.by_rank[rank])
                for seat, player in enumerate(players_in(referee))
                for rank in RANKS
            }
            yield knowledge, counts


@pytest.mark.slow_after(2)
@pytest.mark.parametrize("players", range(2, 7))
@pytest.mark.parametrize("rules", RULES)
def test_the_true_hands_never_contradict_the_bounds(rules, players):
    for knowledge, counts in moments(rules, players, games=48 // players):
        for (seat, rank), count in counts.items():
            assert knowledge.at_least(seat, rank) <= count <= knowledge.at_most(seat, rank)


@pytest.mark.parametrize("rules", RULES)
def test_placed_and_unplaced_count_each_card_once_where_at_least_does_not(rules):
    overlaps = 0
    for knowledge, counts in moments(rules, 2, games=6):
        for rank in RANKS:
            placed = [knowledge.placed(seat, rank) for seat in (ANN, BEN)]
            assert all(count <= counts[seat, rank] for seat, count in enumerate(placed))
            in_books = 4 - sum(placed) - knowledge.unplaced(rank)
            assert in_books in range(0, 5, knowledge.book_size)
            overlaps += sum(knowledge.at_least(seat, rank) for seat in (ANN, BEN)) > sum(placed)
    assert overlaps


@pytest.mark.parametrize(
    ("rules", "players", "wanted"),
    [("pairs", 2, 1), ("pairs", 4, 1), ("classic", 2, 1), ("classic", 2, 2), ("classic", 4, 1)],
)
def test_chances_come_true_about_as_often_as_they_say(rules, players, wanted):
    bands = defaultdict(list)
    # The moments of a game are much alike, so a few from each of many games say more.
    for knowledge, counts in islice(moments(rules, players, games=60 // players), 0, None, 5):
        for (seat, rank), count in counts.items():
            chance = knowledge.chance(seat, rank, wanted)
            assert 0 <= chance <= 1
            if 0 < chance < 1:
                bands[int(chance * 5)].append((chance, count >= wanted))
    full_bands = [band for band in bands.values() if len(band) >= 200]
    assert len(full_bands) >= 2
    for band in full_bands:
        chances, outcomes = zip(*band, strict=True)
        assert fmean(outcomes) == pytest.approx(fmean(chances), abs=0.07)


@pytest.mark.parametrize("rules", RULES)
def test_two_players_know_both_hands_once_the_pack_is_empty(rules):
    checked = 0
    for seed in range(10):
        referee = referee_for("gofish", 2, seed, rules=rules)
        next(referee for _ in random_play(referee, seed) if not referee.state.pack)
        knowledge = knowledge_of(referee)
        for rank in RANKS:
            count = len(players_in(referee)[BEN].hand.by_rank[rank])
            assert bounds(knowledge, BEN, rank) == (count, count)
            checked += count
    assert checked


def test_an_ask_shows_a_card_and_a_miss_rules_one_out():
    referee = gofish_with("AC 2C 3C 4C 5C", "6C 7C 8C 9C 10C", "AD 2D JC QC KC", pack="7D")
    ask(referee, BEN, 1)
    knowledge = knowledge_of(referee, CY)
    assert bounds(knowledge, ANN, 1) == (1, 1)
    assert bounds(knowledge, BEN, 1) == (0, 0)
    assert bounds(knowledge, BEN, 2) == (0, 1)


def test_after_a_miss_only_a_later_draw_can_be_the_rank():
    referee = gofish_with("AC 2C 3C 4C 5C 6C 7C", "2D 8C 9C 10C JC QC KC", pack="8D 7D")
    ask(referee, BEN, 1)
    ask(referee, ANN, 9)
    knowledge = knowledge_of(referee)
    assert 0 < knowledge.chance(BEN, 1) < knowledge.chance(BEN, 2) / 4


def test_a_classic_draw_that_is_not_shown_is_not_the_rank_asked_for():
    hands = "AC 2C 3C 4C 5C", "6C 7C 8C 9C 10C", "2D 3D JC QC KC"
    referee = gofish_with(*hands, pack="7D AD 4D 6D 8D", rules="classic")
    ask(referee, BEN, 1)  # Ben has no ace,
    ask(referee, CY, 6)  # draws one,
    ask(referee, ANN, 11)
    ask(referee, CY, 5)
    ask(referee, CY, 1)  # shows it by asking, and draws again.
    assert bounds(knowledge_of(referee), BEN, 1) == (1, 1)


def test_a_pair_in_the_deal_may_leave_a_third_card():
    referee = gofish_with("2C 3C 4C 5C 6C 7C 8C", "AC AD AH 9C 10C JC QC")
    assert bounds(knowledge_of(referee), BEN, 1) == (0, 1)


def test_a_rank_is_exposed_from_the_ask_until_its_cards_leave():
    referee = gofish_with("AC 2C 3C 4C 5C", "6C 7C 8C 9C 10C", "AD 2D JC QC KC", pack="7D 3D")
    assert not knowledge_of(referee).exposed(1)
    ask(referee, BEN, 1)
    assert knowledge_of(referee).exposed(1)
    ask(referee, CY, 6)
    ask(referee, ANN, 1)
    assert not knowledge_of(referee).exposed(1)
