"""`check_game` passes the built-in games, and finds each kind of mistake in a new one."""

import pytest

from cardhall.dealer.testing import check_game, invariants
from tests.support.plugins import import_hearts

MISTAKES = {
    "a lost card": (
        "self.taken[self.seat] += self.trick\n",
        "self.taken[self.seat] += self.trick[1:]\n",
        "no legal move|lack",
    ),
    "a pile left out": (
        'found = {Pile("Trick", "fan", "to all"): state.trick}',
        "found = {}",
        "piles of the state lack",
    ),
    "no referee": ("if move not in self.legal_moves:", "if False:", "illegal move .* is accepted"),
    "a shallow copy": (
        "self.hands[:], self.passed[:]",
        "self.hands, self.passed[:]",
        "refused|changes the",
    ),
    "a view of all hands": (
        "self.hands[seat], self.trick",
        "sum(self.hands, ()), self.trick",
        "other hand than a sample",
    ),
    "a public deal": (
        "state.hands[s]), Received(s))",
        "state.hands[s]), Received(s, state.hands[s]))",
        "only hidden cards differ",
    ),
    "a public pass": (
        "card), Passed(self.seat))",
        "card), Took(self.seat, card.rank))",
        "only hidden cards differ",
    ),
    "a forgetful sampler": ("state.passed[self.me] = self.given", "pass", "sample"),
    "an unlisted event": ("Played, Took)\n", "Played)\n", "not among `events`"),
    "an unlisted action": ("(*PASSES.values(), ", "(*(), ", "not in `actions`"),
}


@pytest.mark.parametrize(("game", "games"), [("gofish", 6), ("skipbo", 2)])
def test_the_built_in_games_pass(game, games):
    check_game(game, games=games)


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_found(mistake):
    old, new, problem = MISTAKES[mistake]
    with pytest.raises(AssertionError, match=problem):
        check_game(import_hearts(old, new).Hearts, games=2)


@pytest.mark.parametrize(
    "told", ["Took(s, state.hands[s][0].rank)", "Took(s, hash(state.hands[s]) % 99)"]
)
def test_an_event_that_tells_of_hidden_cards_is_found(told):
    hearts = import_hearts(
        "return state, events", f"return state, events + [{told} for s in SEATS]"
    )
    with pytest.raises(AssertionError, match="only hidden cards differ"):
        check_game(hearts.Hearts, games=2)


def test_a_game_that_goes_on_too_long_is_found(monkeypatch):
    monkeypatch.setattr(invariants, "MAX_MOVES", 63)
    with pytest.raises(AssertionError, match="does not end"):
        check_game(import_hearts().Hearts)
