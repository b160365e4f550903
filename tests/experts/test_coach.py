"""The experts as judges of recorded moves."""

import re
from pathlib import Path

import pytest

from cardhall.agents.gofish.coach import SURE_ASK
from cardhall.agents.skipbo.coach import MISSED_STOCK, SkipBoCoach
from cardhall.dealer import play
from cardhall.dealer.records.coaching import in_words, reviews, summarize
from cardhall.dealer.records.replay import open_record, steps
from cardhall.protocol.cards import parse_rank
from cardhall.protocol.gofish import Ask
from cardhall.protocol.skipbo import WILD, Build, Discard
from tests.experts.test_skipbo_expert import view_of


def games_of(agent, count, rivals=1, **options):
    for seed in range(count):
        others = [f"{name}=memory" for name in ("Ben", "Cy", "Di")[:rivals]]
        others = ["Ben=greedy"] if "stock" in options else others
        play(f"mine={agent}", *others, seed=seed, record="game.json", in_process=True, **options)
        yield open_record(Path("game.json")), 0


@pytest.mark.parametrize(
    "options",
    [{}, {"rules": "classic"}, {"rivals": 3, "rules": "classic"}, {"game": "skipbo", "stock": 5}],
)
def test_it_faults_random_play_but_never_its_own_choice_among_equals(options):
    own = summarize(games_of("expert", 4, **options), most_decisions=1000)
    assert (own.games, own.mistakes, own.lessons, own.worst_game) == (4, 0, [], None)
    poor = summarize(games_of("random", 4, **options), most_decisions=1000)
    assert 0 < poor.mistakes < poor.decisions


def test_what_it_says_of_a_sure_ask_is_true():
    pattern = r"The expert would ask for (\w+): Ben asked for them at move (\d+), so it is sure"
    checked = 0
    for record, seat in games_of("random", 10):
        hands = [referee.state.view(1).hand for referee in steps(record)]
        for step, review in reviews(record, seat):
            did, would = in_words(review.mistake, "mine") if review.mistake else ("", "")
            if found := re.match(pattern, would):
                rank, checked = parse_rank(found[1]), checked + 1
                assert record.moves[int(found[2]) - 1] == Ask(0, rank)
                assert rank in [card.rank for card in hands[step]]
                assert parse_rank(did.split()[-1][:-1]) == record.moves[step].rank != rank
    assert checked > 5


def test_a_summary_tells_habits_apart_and_bounds_its_work():
    forgets, remembers = (
        summarize(games_of(agent, 10), most_decisions=1000) for agent in ("random", "memory")
    )
    [finding] = (each.finding for each in forgets.lessons if each.habit == SURE_ASK)
    assert re.fullmatch(r"passed over a sure ask in \d+ % of its chances \(\d+ of \d+\)", finding)
    assert SURE_ASK not in [each.habit for each in remembers.lessons]
    assert summarize(games_of("random", 1000), most_decisions=30).games <= 3


def test_in_skip_bo_equal_cards_and_piles_are_equal_and_a_missed_stock_card_is_not():
    view = view_of((1, 9, 1, WILD, 7), stock_top=2)
    for move in (Build("hand", 0, 0), Build("hand", 2, 0), Build("hand", 2, 3)):
        assert SkipBoCoach().review(view, move).mistake is None
    assert "keeps a wild" in SkipBoCoach().review(view, Build("hand", 3, 0)).mistake.reason
    mistake, habits = SkipBoCoach().review(view, Discard(1, 0))
    assert habits[MISSED_STOCK]
    assert in_words(mistake, "mine") == (
        "mine discarded 9 on discard 1.",
        "The expert would play 1 on build a, and then the stock card on build a: "
        "that gets a stock card out.",
    )
