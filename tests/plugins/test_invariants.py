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
        'found = {Pile("Trick", "fan", "to all"): trick}',
        "found = {}",
        "piles of the state lack",
    ),
    "no referee": ("if move not in self.legal_moves:", "if False:", "illegal move .* is accepted"),
    "a shallow copy": (
        "self.hands[:], self.passed[:]",
        "self.hands, self.passed[:]",
        "a move on a copy changes the original",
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
    "an unlisted action": ("(*PASSES.values(), ", "(*(), ", r"Pass\(card=.* is not in `actions`"),
    "scores as a method": (
        "@property\n    def scores",
        "def scores",
        "`scores` must be a property",
    ),
    "half points": (
        "tuple(map(points_in, self.taken))",
        "tuple(points_in(each) / 2 for each in self.taken)",
        "`scores` must be a tuple of whole numbers",
    ),
    "scores in a list": (
        "points = tuple(map(points_in, self.taken))",
        "points = list(map(points_in, self.taken))",
        "`scores` must be a tuple of whole numbers",
    ),
    "a deal with its own luck": (
        "        state = HeartsState(names, [deck",
        "        Random().shuffle(deck := list(deck))\n        state = HeartsState(names, [deck",
        "`deal` gives another state",
    ),
    "a move with its own luck": (
        "self.taken[self.seat] += self.trick\n",
        "self.taken[Random().choice(SEATS)] += self.trick\n",
        "`step` gives another state",
    ),
    "a hidden pile that is shown": ('"to owner"', '"to all"', "the pile .*Hand.* looks unlike"),
    "a field of another type": (
        "    points: int\n",
        "    points: str\n",
        r"Took\(.* cannot be sent: Expected `str`",
    ),
    "an unknown look": ('"Trick", "fan"', '"Trick", "row"', "look .*'row'.*fan"),
    "an unknown audience": ('"stack", "to all"', '"stack", "all"', "shown .*'all'.*to all"),
    "a face as text": ("Scene(piles, face,", "Scene(piles, str,", "`face` must return a Face"),
    "a sampler with one guess": (
        "return Sampler(events)",
        "return lambda rng: Sampler(events)(Random(1))",
        "always the same",
    ),
    "a sampler with its own luck": ("self.deal(rng)", "self.deal(Random())", "only from `rng`"),
    "numbers out of range": (
        "    def sampler(",
        "    def extra_numbers(self, view):\n        return view.scores\n\n    def sampler(",
        "from 0 to 1",
    ),
    "numbers that come and go": (
        "    def sampler(",
        "    def extra_numbers(self, view):\n        return [0] * view.seat\n\n    def sampler(",
        "equally many",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize(("game", "games"), [("gofish", 6), ("skipbo", 2)])
def test_the_built_in_games_pass(game, games):
    check_game(game, games=games)


@pytest.mark.slow_after(8)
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


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("moves = (Pass, Play)", "moves = (Play,)", "Pass is in `actions`, but not in `moves`"),
        ("moves = (Pass, Play)", "moves = (Play)", "`moves` must be a tuple"),
        ("seats = range(PLAYERS, PLAYERS + 1)", "seats = 4", "seats must be a range"),
        ('class Took(Event, tag="took")', "class Took(Event)", "Took has no tag"),
    ],
)
def test_a_slip_in_the_definition_is_named(old, new, problem):
    with pytest.raises(TypeError, match=problem):
        check_game(import_hearts(old, new).Hearts)


def test_a_game_that_goes_on_too_long_is_found(monkeypatch):
    monkeypatch.setattr(invariants, "MAX_MOVES", 63)
    with pytest.raises(AssertionError, match="does not end"):
        check_game(import_hearts().Hearts)
