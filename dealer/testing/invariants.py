"""What must hold in every game, as one test for the author of a new one."""

import pickle
import warnings
from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from itertools import zip_longest
from random import Random
from typing import Any, get_args

from msgspec import ValidationError

from cardhall.dealer.errors import InputError
from cardhall.dealer.referee.games import find_game, settle_options
from cardhall.dealer.referee.outcome import are_whole
from cardhall.dealer.referee.referee import Referee, Setup
from cardhall.protocol.codec import Reader, pack
from cardhall.protocol.common import TURN
from cardhall.protocol.derived import PileEncoder, piles_seen, plays_among
from cardhall.protocol.envelopes import End
from cardhall.protocol.faults import Fault
from cardhall.protocol.game import Game, Options
from cardhall.protocol.lines import decision_lines, message_line, read_move
from cardhall.protocol.message import Event, Move
from cardhall.protocol.scene import Face
from cardhall.protocol.state import Events, State

DEFAULT_GAMES = 20
MAX_MOVES = 100_000
_CLOSE_LOOKS = 40
"""About so many positions of each game get the checks that take long."""
_SWAPS_PER_GAME = 10
_SAMPLES_FOR_VARIETY = 100
_MOVES_SHOWN = 3


def check_game(game: str | type[Game], *, games: int = DEFAULT_GAMES) -> None:
    """Play a game at random, at each size of table, and fail the test if it breaks a promise.

    Cards are conserved, games end, illegal moves are refused, views agree, no hidden card leaks,
    and samples fit. The class need not be installed.

    >>> check_game("gofish", games=1)
    """
    __tracebackhide__ = True
    definition = find_game(game) if isinstance(game, str) else game()
    definition.check_definition()
    smallest, *larger = definition.seats
    tables = [(smallest, settle_options(definition, smallest, {}))]
    for size in larger:
        with suppress(InputError):  # The default options may leave too few cards for so many.
            tables.append((size, settle_options(definition, size, {})))
    tables += [(case.players, case.options) for case in definition.cases]
    Random(0).shuffle(tables)
    observations = _Observations(definition)
    for number in range(games):
        played = _RandomGame(definition, *tables[number % len(tables)], number, observations)
        try:
            played.check()
        except Exception as error:
            if isinstance(error, TypeError) and "abstract" in str(error):
                error.add_note("`scores` and `legal_moves` must be properties or class attributes.")
            error.add_note(played.place())
            raise
    if hidden := " and ".join(sorted(observations.fields_left_out)):
        warnings.warn(
            f"views that differ in {hidden} give the same observation, so a policy cannot tell "
            "them apart: return what matters of that from `extra_numbers`",
            stacklevel=2,
        )


class _Observations:
    """What a policy is given at decisions, where the game leaves that to `PileEncoder`."""

    def __init__(self, game: Game) -> None:
        self.fields_left_out: set[str] = set()
        self._game = game
        self._views: dict[Hashable, Any] = {}

    def add(self, events: Sequence[Event], view: Any) -> None:
        if type(encoder := self._game.encoder()) is not PileEncoder:
            return
        for event in events:
            encoder.observe(event)
        first = self._views.setdefault((view.seat, *encoder.observation()), view)
        fields = set(view._fields) - {"legal_moves"}  # The mask has those.
        self.fields_left_out |= {n for n in fields if getattr(first, n) != getattr(view, n)}


class _RandomGame:
    """One game of random moves, and the checks on it."""

    def __init__(
        self, game: Game, players: int, options: Options, seed: int, observations: _Observations
    ) -> None:
        self._observations = observations
        self._game, self._rng = game, Random(seed)
        self._setup = Setup(tuple(f"Seat {seat}" for seat in range(players)), options, str(seed))
        self._seats = range(players)
        self._moves: list[Move] = []
        self._reader = Reader(game.messages)
        self._extra_counts: set[int] = set()

    def check(self) -> None:
        referee = Referee(self._game, self._setup)
        for name in ("legal_moves", "scores"):
            _require(not callable(getattr(referee.state, name)), f"`{name}` must be a property")
        self._check_scene(referee.state)
        twin = Referee(self._game, self._setup)
        self._check_state(referee.state, twin.state, "deal")
        while not referee.state.over:
            referee.play(move := self._choose(referee.state))
            twin.play(move)
            self._check_state(referee.state, twin.state, "step")
        moves = self._moves
        for _ in range(_SWAPS_PER_GAME):
            self._check_secrecy(self._rng.choice(self._seats))
        self._check_positions(moves)

    def _choose(self, state: State) -> Move:
        _require(len(self._moves) < MAX_MOVES, "the game does not end: add a stalemate")
        _require(bool(state.legal_moves), "the game is not over, but there is no legal move")
        self._moves.append(self._rng.choice(state.legal_moves))
        return self._moves[-1]

    def _check_state(self, state: State, twin: State, method: str) -> None:
        """Check a state after `method`, against a `twin` that has had the same deck and moves."""
        self._check_cards(state, "the state")
        is_whole = isinstance(state.scores, tuple) and are_whole(state.scores)
        _require(is_whole, f"`scores` must be a tuple of whole numbers, not {state.scores}")
        _require(
            self._all_of(state) == self._all_of(twin),
            f"`{method}` gives another state when it is repeated: a stored game must replay, so "
            "take all chance from `deck` and `shuffle`",
        )

    def _check_scene(self, state: State) -> None:
        faces = [self._game.scene.face(card) for card in self._game.cards]
        _require(all(isinstance(each, Face) for each in faces), "`face` must return a Face")
        for part in (*self._game.scene.piles(state), *faces):
            for name, kind in type(part).__annotations__.items():
                if words := [word for word in get_args(kind) if isinstance(word, str)]:
                    _require(
                        getattr(part, name) in words, f"the {name} of {part} is none of {words}"
                    )

    def _check_positions(self, moves: list[Move]) -> None:
        referee, self._moves = Referee(self._game, self._setup, watched=True), []
        for move in (*moves, None):
            is_edge = move is None or not self._moves
            if is_edge or self._rng.random() * len(moves) < _CLOSE_LOOKS:
                self._check_moves(referee.state)
                for seat in self._seats:
                    self._check_seat(referee, seat)
            if move:
                self._moves.append(move)
                referee.play(move)
        for event in (*referee.history, *referee.public_events):
            self._game.describe(event, self._setup.names)
        for events in referee.pending_events:
            for event in events:
                self._check_sending(event)

    def _check_sending(self, event: Event) -> None:
        try:
            [received] = self._reader.from_dealer(pack([End(0, (event,))]))
        except (TypeError, ValidationError) as error:
            raise AssertionError(f"{event} cannot be sent: {error}") from None
        is_same = received.events == (event,)
        _require(is_same, f"{event} is not among `events`, or changes on the wire")
        message_line(event)

    def _check_cards(self, state: State, what: str) -> None:
        found = Counter(card for pile in self._game.scene.piles(state).values() for card in pile)
        if found != (deck := Counter(self._game.cards)):
            lost, extra = list(deck - found), list(found - deck)
            raise AssertionError(f"the piles of {what} lack {lost}, and have {extra} too often")

    def _check_moves(self, state: State) -> None:
        if state.prompt is not TURN:
            return
        before, legal = pickle.dumps(state), state.legal_moves
        for move in legal:
            _require(move in self._game.actions, f"the legal move {move} is not in `actions`")
        state.copy().step(legal[0], [])
        _require(pickle.dumps(state) == before, "a move on a copy changes the original")
        view = state.view(state.seat)
        _require(tuple(view.legal_moves) == tuple(legal), "the view has other legal moves")
        lines = [line for line in decision_lines(self._game, view, 1) if line.startswith("legal ")]
        read = [read_move(self._game, line.removeprefix("legal ")) for line in lines]
        _require(read == list(legal), "two moves are written as the same line")
        for move in self._game.actions:
            twin = state.copy()
            events: Events = []
            try:
                twin.step(move, events)
            except Fault:
                _require(move not in legal, f"the legal move {move} is refused")
                is_same = not events and self._all_of(twin) == self._all_of(state)
                _require(is_same, f"the illegal move {move} changes the state")
            else:
                _require(move in legal, f"the illegal move {move} is accepted")
        _require(pickle.dumps(state) == before, "a move on a copy changes the original")

    def _check_seat(self, referee: Referee, seat: int) -> None:
        state = referee.state
        events = plays_among(referee.pending_events[seat])
        told = getattr(events[0], "seat", None), getattr(events[0], "names", None)
        _require(told == (seat, state.names), "a first event must tell `seat` and `names`")
        tracker = self._game.tracker()
        tracker.follow(events)
        sample = self._game.sampler(events)(self._rng)
        self._check_cards(sample, "a sample")
        again, once_more = (self._game.sampler(events)(Random(0)) for _ in range(2))
        is_same = self._all_of(again) == self._all_of(once_more)
        _require(is_same, "equal seeds give other samples: draw only from `rng`")
        view = state.view(seat)
        numbers = self._game.extra_numbers(view)
        self._extra_counts.add(len(numbers))
        _require(len(self._extra_counts) == 1, "`extra_numbers` must always be equally many")
        _require(all(0 <= each <= 1 for each in numbers), "`extra_numbers` must be from 0 to 1")
        for what, found in (("a sample", sample.view(seat)), ("its events", tracker.view())):
            wrong = [name for name in view._fields if getattr(view, name) != getattr(found, name)]
            _require(
                not wrong,
                f"the view of seat {seat} has other {' and '.join(wrong)} than {what} would give: "
                "the view shows something hidden, or the sampler misses something",
            )
        true, sampled = (piles_seen(self._game.scene, each, seat) for each in (state, sample))
        for pile in true | sampled:
            _require(
                true.get(pile) == sampled.get(pile),
                f"to seat {seat}, the pile {pile} looks unlike the true one in a sample: "
                "it is shown to too many, or the sampler misses something",
            )
        if state.seat == seat and not state.over:
            is_alike = (sample.seat, sample.prompt) == (seat, state.prompt)
            _require(is_alike, f"in a sample it is not the move of seat {seat}")
            sample.apply(state.legal_moves[0])
            self._observations.add(events, view)

    def _check_secrecy(self, seat: int) -> None:
        """Swap two cards of the deck. While `seat` sees the same piles, it must hear the same."""
        deck = self._rng.sample(self._game.cards, len(self._game.cards))
        other, (first, second) = deck.copy(), self._rng.sample(range(len(deck)), 2)
        other[first], other[second] = deck[second], deck[first]
        one, two = (Referee(self._game, self._deal(each)) for each in (deck, other))
        self._moves = []
        is_hidden = one.pending_events[seat] == two.pending_events[seat]
        if is_hidden and self._all_of(one.state) != self._all_of(two.state):
            self._check_variety(one.pending_events[seat])
        while (seen := piles_seen(self._game.scene, one.state, seat)) == piles_seen(
            self._game.scene, two.state, seat
        ):
            for pair in zip_longest(one.pending_events[seat], two.pending_events[seat]):
                if pair[0] != pair[1]:
                    is_in_sight = any(deck[first] in cards for cards in seen.values())
                    _require(
                        is_in_sight or any(isinstance(event, self._game.reveals) for event in pair),
                        f"seat {seat} is told {pair[0]} in one game and {pair[1]} in another, "
                        "though only hidden cards differ. Wrap the event in Private; or, if the "
                        "rules do show this, list its class in `reveals`",
                    )
                    return
            one.pending_events[seat].clear()
            two.pending_events[seat].clear()
            if one.state.over or two.state.over or one.state.seat != two.state.seat:
                return
            one.play(move := self._choose(one.state))
            two.play(move if move in (legal := two.state.legal_moves) else self._rng.choice(legal))

    def _check_variety(self, events: Sequence[Event]) -> None:
        """Check that samples differ. The caller has found two deals that fit these events."""
        sampler, rng = self._game.sampler(events), Random(0)
        first = self._all_of(sampler(rng))
        varies = any(self._all_of(sampler(rng)) != first for _ in range(_SAMPLES_FOR_VARIETY))
        _require(varies, "a sample is always the same, though the hidden cards may lie otherwise")

    def _deal(self, deck: list[Hashable]) -> tuple[State, Events]:
        return self._game.deal(self._setup.names, self._setup.options, deck, None)

    def _all_of(self, state: State) -> object:
        return state.seat, state.prompt, state.scores, self._game.scene.piles(state)

    def place(self) -> str:
        _, options, seed, _ = self._setup
        return (
            f"This was with {len(self._seats)} players, the options {options} and the seed {seed}, "
            f"after {len(self._moves)} moves. The last were {self._moves[-_MOVES_SHOWN:]}."
        )


def _require(condition: bool, problem: str) -> None:
    __tracebackhide__ = True
    if not condition:
        raise AssertionError(problem)
