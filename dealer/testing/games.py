"""`decide`, `play` and `check`: one decision, one game or all corner cases, as a call in a test."""

import sys
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeAlias

from cardhall.agents.hosting import (
    ANY_GAME,
    Agent,
    AgentDriver,
    AgentMaker,
    SeatHistory,
    games_of,
    prepare,
)
from cardhall.dealer.checking.cases import DEFAULT_SEED as CHECK_SEED
from cardhall.dealer.checking.cases import Check, cases_for
from cardhall.dealer.common.files import FilePath
from cardhall.dealer.common.options import DEFAULT_TIMEOUT, RunOptions
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.names import name_from, with_distinct_names
from cardhall.dealer.entrants.specs import AgentSpec, parse_entrant
from cardhall.dealer.errors import InputError
from cardhall.dealer.records.game_result import Ending, GameResult
from cardhall.dealer.referee import seeds
from cardhall.dealer.referee.deck import deck_text
from cardhall.dealer.referee.games import find_game, settle_options
from cardhall.dealer.referee.outcome import Outcome, game_over
from cardhall.dealer.referee.referee import Referee, Setup
from cardhall.dealer.referee.table import Table
from cardhall.dealer.runner.in_process import host_here, source_in_process
from cardhall.dealer.testing.positions import Position
from cardhall.dealer.testing.results_text import ResultsText
from cardhall.protocol.common import Stalemate
from cardhall.protocol.faults import Fault
from cardhall.protocol.game import Game
from cardhall.protocol.games import DEFAULT_GAME
from cardhall.protocol.gofish import GOFISH
from cardhall.protocol.lines import read_move
from cardhall.protocol.message import Event, Move, Prompt

DEFAULT_SEED = "test"
"""A test must go the same way each time."""

_PLAYS_SHOWN = 8

Bot: TypeAlias = "AgentSpec | Agent[Any]"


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


def scripted(*moves: Move | str) -> Agent[Any]:
    """An opponent for one game. It makes these moves, and after them always its first legal one.

    A move may be written as a line, such as `"ask 0 9"`.

    >>> from cardhall.dealer.testing import decide, position
    >>> decide(scripted("ask 1 9"), at=position("3H 9S", "KC"))
    Ask(target=1, rank=9)
    """
    return _Scripted(moves)


class _Scripted(Agent[Any]):
    """The agent that `scripted` returns."""

    game: Game

    def __init__(self, moves: Iterable[Move | str]) -> None:
        self._moves = deque(moves)

    def choose(self, view: Any) -> Move:
        move: Move | str = self._moves.popleft() if self._moves else view.legal_moves[0]
        if read := read_move(self.game, move) if isinstance(move, str) else move:
            return read
        raise InputError(f"'{move}' in the script is no move of {self.game.title}")


def game_of(bots: Iterable[Bot]) -> str | None:
    """The game of the first bot whose class tells it."""
    for bot in bots:
        given = bot.func if isinstance(bot, partial) else bot
        agent_class = given if isinstance(given, type) else type(given)
        if (game := games_of(agent_class)[0]) != ANY_GAME:
            return game
    return None


def entrant_for(bot: Bot, game: Game) -> Entrant:
    if isinstance(bot, Agent):
        return Entrant(name_from(type(bot).__name__.lstrip("_")), "", None)
    return parse_entrant(bot, game.name)


class _GivenInstance(AgentMaker):
    """A maker that hands out the instance that the test has made."""

    def __init__(self, agent: Agent[Any]) -> None:
        super().__init__(type(agent))
        self._agent = agent

    def make(self, seed: str, history: SeatHistory) -> Agent[Any]:
        prepare(self._agent, seed, history)
        return self._agent


class BotSeat:
    """A seat that keeps what it is told, and lets its bot's exceptions through to the test."""

    def __init__(self, bot: Bot, entrant: Entrant, game: Game, seed: str) -> None:
        self.events: list[Event] = []
        if isinstance(bot, _Scripted):
            bot.game = game
        elif (own := game_of([bot])) not in (None, *game.lineage):
            raise InputError(f"{entrant.name} plays {own}, but this game is {game.name}")
        if isinstance(bot, Agent):
            self.driver = AgentDriver(game, _GivenInstance(bot), seed, game.tracker())
        else:
            host = host_here(entrant.name, source_in_process(entrant), game.name)
            self.driver = host.driver(seed, game.tracker())

    def respond(self, events: Sequence[Event], prompt: Prompt) -> Move:
        __tracebackhide__ = True
        self.events += events
        try:
            return self.driver.respond(events, prompt)
        except Fault as fault:
            error = fault.__context__
            if error is None or isinstance(error, Fault):
                raise
        raise error

    def leave(self, events: Sequence[Event]) -> None:
        self.events += events
        if not self.driver.has_failed:
            self.driver.tell(events)
