"""The Skip-Bo expert finds the plays that matter, repeats itself, and wins."""

from pathlib import Path

import pytest

from cardhall.agents.skipbo.expert import Expert
from cardhall.dealer import match, play
from cardhall.protocol.skipbo import WILD, Build, Discard, Pass, View
from cardhall.protocol.skipbo.rules import legal_moves


def view_of(hand, *, stock_top, builds=(0, 0, 0, 0), discards=(), rival_top=12, stock_size=10):
    discards = (*discards, (), (), (), ())[:4]
    return View(
        seat=0,
        names=("expert", "rival"),
        hand=hand,
        builds=builds,
        stock_tops=(stock_top, rival_top),
        stock_sizes=(stock_size, 10),
        all_discards=(discards, ((),) * 4),
        hand_sizes=(len(hand), 4),
        draw_size=50,
        aside_size=0,
        legal_moves=legal_moves(stock_top, discards, hand, builds),
    )


def cards_played(view):
    """The cards that the expert plays, up to its stock card or the end of its turn."""
    expert, cards = Expert(), []
    while True:
        move = expert.choose(view)
        assert move in view.legal_moves
        cards.append(view.card(move))
        if not isinstance(move, Build) or move.source == "stock":
            return cards
        view = after(view, move)


def after(view, build):
    hand, discards, builds = list(view.hand), list(view.discards), list(view.builds)
    builds[build.pile] = (builds[build.pile] + 1) % 12
    if build.source == "hand":
        del hand[build.index]
    else:
        discards[build.index] = discards[build.index][:-1]
    return view_of(
        tuple(hand),
        stock_top=view.stock_top,
        builds=tuple(builds),
        discards=discards,
        rival_top=view.stock_tops[1],
        stock_size=view.stock_sizes[0],
    )


def test_digs_through_its_discards_and_a_completed_pile_to_its_stock_card():
    view = view_of((12, WILD, 7, 7, 9), stock_top=3, builds=(10, 4, 4, 4), discards=[(2, 11)])
    assert cards_played(view) == [11, 12, WILD, 2, 3]


def test_keeps_a_wild_when_a_number_will_do():
    assert cards_played(view_of((WILD, 1, 7, 8, 9), stock_top=2)) == [1, 2]


def test_spends_every_wild_to_win():
    view = view_of((WILD,) * 4 + (9,), stock_top=5, rival_top=6, stock_size=1)
    assert cards_played(view) == [WILD] * 4 + [5]


@pytest.mark.parametrize(("rival_top", "builds_the_five"), [(6, False), (4, True)])
def test_does_not_open_the_stock_card_of_its_rival(rival_top, builds_the_five):
    view = view_of((5, 10, 10, 12, 12), stock_top=9, builds=(4, 0, 0, 0), rival_top=rival_top)
    assert (Expert().choose(view) == Build("hand", 0, 0)) == builds_the_five


def test_discards_in_falling_order():
    view = view_of((8,), stock_top=12, discards=[(3,), (5,), (9,), (7,)])
    assert Expert().choose(view) == Discard(0, 2)


def test_drops_a_planned_pass_when_a_completed_pile_refills_its_hand():
    expert = Expert()
    table = {"stock_top": 7, "rival_top": 12}
    empty_handed = view_of((), builds=(11, 0, 0, 0), discards=[(12,)], **table)
    assert expert.choose(empty_handed) == Build("discard", 0, 0)
    assert isinstance(expert.choose(view_of((9, 9, 10, 10, 11), **table)), Discard)


def test_passes_with_nothing_to_play():
    assert Expert().choose(view_of((), stock_top=7)) == Pass()


def test_a_seed_repeats_its_game():
    for name in ("first.txt", "second.txt"):
        play(Expert, Expert, game="skipbo", stock=8, seed="again", results=name, in_process=True)
    assert Path("first.txt").read_bytes() == Path("second.txt").read_bytes()


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(("rivals", "least"), [(1, 0.85), (3, 0.5)])
def test_beats_greedy(rivals, least):
    agents = [Expert, *["greedy"] * rivals]
    result = match(*agents, game="skipbo", stock=20, games=12, seed=1, workers=1, in_process=True)
    expert = result.agents[0]
    assert expert.forfeits == 0
    assert expert.score > least
