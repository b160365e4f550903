"""`decide`, `play` and `check`: one decision, one game or all corner cases, as a call in a test."""

import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from cardhall.dealer.checking.cases import DEFAULT_SEED as CHECK_SEED
from cardhall.dealer.checking.cases import Check, cases_for
from cardhall.dealer.common.files import FilePath
from cardhall.dealer.common.options import DEFAULT_TIMEOUT, RunOptions
from cardhall.dealer.entrants.names import with_distinct_names
from cardhall.dealer.entrants.specs import AgentSpec, parse_entrant
from cardhall.dealer.errors import InputError
from cardhall.dealer.records.game_result import Ending, GameResult
from cardhall.dealer.referee import seeds
from cardhall.dealer.referee.deck import deck_text
from cardhall.dealer.referee.games import find_game, settle_options
from cardhall.dealer.referee.outcome import Outcome, game_over
from cardhall.dealer.referee.referee import Referee, Setup
from cardhall.dealer.referee.table import Table
from cardhall.dealer.testing.positions import Position
from cardhall.dealer.testing.results_text import ResultsText
from cardhall.dealer.testing.seats import Bot, BotSeat, entrant_for, game_of
from cardhall.protocol.common import Stalemate
from cardhall.protocol.faults import Fault
from cardhall.protocol.game import Game
from cardhall.protocol.games import DEFAULT_GAME
from cardhall.protocol.gofish import GOFISH
from cardhall.protocol.message import Event, Move

DEFAULT_SEED = "test"
"""A test must go the same way each time."""

_PLAYS_SHOWN = 8


@dataclass(frozen=True)
class PlayedGame(GameResult):
    """The result of a test's game, with a list entry for each seat."""

    agents: list[Any] = field(repr=False)
    """The instances that played."""
    events: list[list[Event]] = field(repr=False)
    """All that each was told."""


def decide(
    agent: Bot,
    after: str | None = None,
    *,
    at: Position | None = None,
    game: str | None = None,
    seed: str | int | None = None,
    **options: object,
) -> Move:
    """The agent's move `after` the first lines of a results file, or `at` a position.

    The agent takes the seat whose turn it is, and observes all that this seat saw. It is asked at
    its earlier turns too, but the game goes on as the text has it.

    >>> from cardhall.dealer.testing import position
    >>> decide("expert", at=position("9S", "9D KC"))
    Ask(target=1, rank=9)
    """
    __tracebackhide__ = True
    if (after is None) == (at is None) or not isinstance(after, str | None):
        raise InputError("give either after=, the text of a results file, or at=position(...)")
    with _own_search_path():
        if after is not None:
            text = ResultsText(after, game, options)
            played, number = text.game, text.seat
            seed = text.seed if seed is None else seed
        else:
            assert at
            played = _game_at_position(game, options)
            referee = Referee(played, at.deal(_numbered(at.players)))
            number = referee.state.seat
        entrant = entrant_for(agent, played)
        seat = BotSeat(agent, entrant, played, seeds.for_agent(_resolve(seed), number))

        def ask(referee: Referee) -> Move | None:
            __tracebackhide__ = True
            state, events = referee.state, referee.pending_events[number]
            if state.seat != number or state.prompt is None:
                return None
            move = seat.respond(list(events), state.prompt)
            events.clear()
            state.copy().step(move)
            return move

        try:
            move = ask(referee if after is None else text.replay(ask))
        except Fault as fault:
            raise AssertionError(f"{entrant.name} would forfeit: {fault}\n{fault.detail}") from None
    assert move
    return move


def play(
    *agents: Bot,
    at: Position | None = None,
    deck: FilePath | Iterable[object] | None = None,
    game: str | None = None,
    seed: str | int | None = None,
    **options: object,
) -> PlayedGame:
    """Play a game to its end, from a shuffle, a `deck` or a position. A forfeit fails the test.

    >>> from cardhall.dealer.testing import position
    >>> play("Ann=random", "Ben=random", at=position("9S", "9D", pack="", scores=[13, 12])).scores
    {'Ann': 14, 'Ben': 12}
    """
    __tracebackhide__ = True
    if at and (deck is not None or at.players != len(agents)):
        raise InputError(f"this position takes {at.players} agents, and no deck")
    if at:
        played = _game_at_position(game, options)
    else:
        played = find_game(game or game_of(agents) or DEFAULT_GAME)
    settled, game_seed = settle_options(played, len(agents), options), _resolve(seed)
    entrants = with_distinct_names([entrant_for(agent, played) for agent in agents])
    names = tuple(entrant.name for entrant in entrants)
    if at:
        referee = Referee(played, at.deal(names), watched=True)
    else:
        stacked = None if deck is None else deck_text(deck, played, len(names), settled)
        referee = Referee(played, Setup(names, settled, game_seed, stacked), watched=True)
    outcomes: list[Outcome] = []
    table = Table(referee, lambda _, outcome: outcomes.append(outcome))
    with _own_search_path():
        seats = [
            BotSeat(agent, entrant, played, seeds.for_agent(game_seed, number))
            for number, (agent, entrant) in enumerate(zip(agents, entrants, strict=True))
        ]
        table.seats += seats
        table.advance()
    [outcome] = outcomes
    plays = [line for event in referee.history for line in played.describe(event, names)]
    for forfeit in outcome.forfeits:
        lines = [forfeit.detail, "The last plays:", *plays[-_PLAYS_SHOWN:]]
        raise AssertionError(
            "\n".join([f"{names[forfeit.seat]} forfeits: {forfeit.reason}", *lines])
        )
    ending: Ending = "stalemate" if isinstance(referee.history[-1], Stalemate) else "played out"
    return PlayedGame(
        seed=game_seed,
        winners=[names[seat] for seat in outcome.winners],
        scores=dict(zip(names, outcome.scores, strict=True)),
        forfeits={},
        ending=ending,
        plays=plays + played.describe(game_over(referee.state, ()), names),
        agents=[seat.driver.agent for seat in seats],
        events=[seat.events for seat in seats],
    )


def check(agent: AgentSpec, *, game: str | None = None, timeout: float = DEFAULT_TIMEOUT) -> None:
    """Take the agent through the corner cases, in its own processes. A failed case fails the test.

    A method whose name looks misspelt is a warning.

    >>> check("memory")
    """
    __tracebackhide__ = True
    played = find_game(game or game_of([agent]) or DEFAULT_GAME)
    entrant = parse_entrant(agent, played.name)
    checking = Check(
        played, cases_for(played, (), {}), entrant, CHECK_SEED, RunOptions(timeout=timeout)
    )
    failed = [each for each in checking.run() if each.failure]
    for warning in checking.warnings:
        warnings.warn(f"{entrant.name} {warning}", stacklevel=2)
    if failed:
        lines = [f"{each.title} (seed {each.game.seed}): {each.failure}" for each in failed]
        raise AssertionError("\n".join([f"{entrant.name} fails:", *lines, failed[0].detail]))


def _game_at_position(game: str | None, options: Mapping[str, object]) -> Game:
    if options or game not in (None, GOFISH.name):
        raise InputError("a position is of Go Fish, and has its own rules: give them to position()")
    return GOFISH


def _numbered(players: int) -> tuple[str, ...]:
    return tuple(f"Seat {seat}" for seat in range(players))


def _resolve(seed: str | int | None) -> str:
    return seeds.resolve(DEFAULT_SEED if seed is None else seed)


@contextmanager
def _own_search_path() -> Iterator[None]:
    """Loading an agent's file puts its folder on the path, which later tests must not inherit."""
    before = list(sys.path)
    try:
        yield
    finally:
        sys.path[:] = before
