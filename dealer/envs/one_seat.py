"""A Gymnasium environment: the learner has one seat, and Python agents have the others."""

from collections import deque
from collections.abc import Sequence
from itertools import cycle, islice
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import Env, logger, spaces
from numpy.typing import NDArray

from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.names import with_distinct_names
from cardhall.dealer.entrants.specs import AgentSpec, parse_entrants
from cardhall.dealer.envs.rendering import RENDER_MODES, RenderMode, checked_mode, render
from cardhall.dealer.errors import CardhallError, InputError
from cardhall.dealer.referee import seeds
from cardhall.dealer.referee.games import find_game, settle_options
from cardhall.dealer.referee.outcome import Outcome, game_over, reward
from cardhall.dealer.referee.referee import Referee, Setup
from cardhall.dealer.referee.table import Seat, Table
from cardhall.dealer.runner.in_process import InProcessHost, host_here, source_in_process
from cardhall.protocol.common import TURN
from cardhall.protocol.games import DEFAULT_GAME
from cardhall.protocol.message import Event, Move, Prompt

Observation = NDArray[np.float32]
Info = dict[str, Any]

_LEARNER = "learner"
_MAX_DEALS = 100
"""A game that ends before the learner's first turn is no episode, so another is dealt."""
_REBUILT = ("_hosts", "_learner", "_outcome", "_table")
"""What a pickle leaves out. Agents cannot be relied on to pickle, so the game is played again."""


def against(
    *agents: AgentSpec,
    opponents: "AgentSpec | list[AgentSpec] | tuple[AgentSpec, ...]" = (),
    game: str = DEFAULT_GAME,
    render_mode: RenderMode | None = None,
    **options: object,
) -> Env[Observation, SupportsIndex]:
    """An episode is one game against these agents, and each moves you on by one seat.

    If the game needs more players, the opponents are repeated. They play in this process.
    `opponents` names them where only keywords can, as in `gymnasium.register`.

    >>> env = against("memory")
    >>> observation, info = env.reset(seed=0)
    >>> observation, reward, is_over, _, info = env.step(info["action_mask"].argmax())
    >>> reward, is_over
    (0.0, False)
    """
    named = opponents if isinstance(opponents, list | tuple) else [opponents]
    return SeatEnv([*agents, *named], game, render_mode, options)


class _LearnerSeat:
    """A seat that gives forced replies itself, and leaves its turns to `SeatEnv.step`."""

    def __init__(self, referee: Referee) -> None:
        self.encoder = referee.game.encoder()
        self._state = referee.state

    def respond(self, events: Sequence[Event], prompt: Prompt) -> Move | None:
        self.leave(events)
        return None if prompt is TURN else self._state.answer

    def leave(self, events: Sequence[Event]) -> None:
        for event in events:
            self.encoder.observe(event)


class _CatchingUp:
    """A seat that is asked for its moves, but makes the recorded ones for as long as they last."""

    def __init__(self, seat: Seat, recorded: deque[Move]) -> None:
        self._seat, self._recorded = seat, recorded
        self.leave = seat.leave

    def respond(self, events: Sequence[Event], prompt: Prompt) -> Move | None:
        move = self._seat.respond(events, prompt)
        return self._recorded.popleft() if self._recorded else move


class SeatEnv(Env[Observation, SupportsIndex]):
    """The environment that `against` returns."""

    _table: Table
    _learner: _LearnerSeat
    _outcome: Outcome | None

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012 - as in `Env`

    def __init__(
        self,
        opponents: Sequence[AgentSpec],
        game: str,
        render_mode: RenderMode | None,
        options: dict[str, object],
    ) -> None:
        if not opponents:
            raise InputError('name an opponent, as in envs.against("random")')
        self.render_mode = checked_mode(render_mode)
        self._game = find_game(game)
        count = max(len(opponents), self._game.seats[0] - 1)
        self._options = settle_options(self._game, count + 1, options)
        entrants = parse_entrants(islice(cycle(opponents), count), self._game.name)
        self._entrants = with_distinct_names([Entrant(_LEARNER, "", None), *entrants])
        self._hosts = self._load()
        self._seed, self._seat = seeds.resolve(None), 0
        self._events_printed = 0
        self._is_reset = False

        self._deal()  # An encoder knows its sizes once it has seen a table.
        encoder = self._learner.encoder
        self.observation_space = spaces.Box(0, 1, (len(encoder.observation()),), np.float32)
        self.action_space = spaces.Discrete(len(encoder.action_mask()))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Deal as `cardhall play --seed` does. Without a seed, the last one gives the next."""
        super().reset(seed=seed)
        self._hosts = self._hosts or self._load()
        if seed is None:
            self._move_on()
        else:
            self._seed, self._seat = seeds.resolve(seed), seed % len(self._entrants)
        for _ in range(_MAX_DEALS):
            self._deal()
            if self._outcome is None:
                self._is_reset, self._events_printed = True, 0
                return self._observe()
            self._warn_of_forfeits(self._outcome)
            self._move_on()
        raise CardhallError(f"{_MAX_DEALS} games in a row ended before the learner's first turn")

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, Info]:
        """An action that the mask rules out forfeits the game, as it would at a real table."""
        if self._outcome or not self._is_reset:
            raise CardhallError("no game is going on: call reset()")
        self._table.advance(self._learner.encoder.move(action))
        observation, info = self._observe()
        if (outcome := self._outcome) is None:
            return observation, 0.0, False, False, info
        self._warn_of_forfeits(outcome)
        own = (each.reason for each in outcome.forfeits if each.seat == self._seat)
        info |= {"score": outcome.scores[self._seat], "forfeit": next(own, None)}
        earned = reward(self._game, self._seat, outcome.scores, outcome.winners)
        return observation, earned, True, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """For each action, whether it is legal now."""
        return np.array(self._learner.encoder.action_mask(), np.bool_) & (self._outcome is None)

    def render(self) -> Any:
        """The game in words, with every card. "human" prints the lines that are new."""
        referee, outcome = self._table.referee, self._outcome
        events = referee.history + ([game_over(referee.state, outcome.forfeits)] if outcome else [])
        new = events[self._events_printed :]
        self._events_printed = len(events) if self.render_mode == "human" else 0
        return render(self.render_mode, self._game, referee.state.names, new)

    def close(self) -> None:
        """Let go of the opponents, which ends those that are programs. `reset` loads them anew."""
        self._is_reset = False
        self._table.seats.clear()
        self._hosts.clear()

    def __getstate__(self) -> tuple[dict[str, Any], list[Move], Outcome | None]:
        kept = {name: value for name, value in vars(self).items() if name not in _REBUILT}
        return kept, self._table.moves, self._outcome

    def __setstate__(self, state: tuple[dict[str, Any], list[Move], Outcome | None]) -> None:
        kept, moves, outcome = state
        vars(self).update(kept)
        self._hosts = self._load()
        self._deal(moves)
        self._outcome = outcome or self._outcome

    def _load(self) -> list[InProcessHost]:
        game = self._game.name
        return [host_here(each.name, source_in_process(each), game) for each in self._entrants[1:]]

    def _move_on(self) -> None:
        self._seed = seeds.derive(self._seed, "next game")
        self._seat = (self._seat + 1) % len(self._entrants)

    def _deal(self, recorded: Sequence[Move] = ()) -> None:
        """Open a table, and play until the learner has a decision to make."""
        players = len(self._entrants)
        lineup = [(seat - self._seat) % players for seat in range(players)]
        names = tuple(self._entrants[entrant].name for entrant in lineup)
        setup = Setup(names, self._options, self._seed)
        referee = Referee(self._game, setup, watched=self.render_mode is not None)
        self._outcome = None
        self._table = table = Table(referee, self._finish)
        self._learner = _LearnerSeat(referee)
        for seat, entrant in enumerate(lineup):
            seed = seeds.for_agent(self._seed, seat)
            table.seats.append(
                self._hosts[entrant - 1].sit(table, seat, seed) if entrant else self._learner
            )
        if moves := deque(recorded):
            table.seats = [_CatchingUp(seat, moves) for seat in table.seats]
        table.advance()

    def _finish(self, _: Table, outcome: Outcome) -> None:
        self._outcome = outcome

    def _observe(self) -> tuple[Observation, Info]:
        if self.render_mode == "human":
            self.render()
        observation = np.array(self._learner.encoder.observation(), np.float32)
        mask = self.action_masks().astype(np.int8)  # A space's `sample` takes no other type.
        return observation, {"seat": self._seat, "action_mask": mask}

    def _warn_of_forfeits(self, outcome: Outcome) -> None:
        """Warn of an opponent's forfeit, since such a win teaches the learner nothing."""
        for forfeit in outcome.forfeits:
            if forfeit.seat != self._seat:
                name = self._table.referee.state.names[forfeit.seat]
                logger.warn("the opponent %s forfeits: %s", name, forfeit.reason)
