"""The games as PettingZoo AEC environments, in which the learner plays every seat."""

from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv  # type: ignore[import-untyped]
from pettingzoo.utils import OrderEnforcingWrapper  # type: ignore[import-untyped]

from cardhall.dealer.envs.rendering import RENDER_MODES, RenderMode, checked_mode, render
from cardhall.dealer.referee import seeds
from cardhall.dealer.referee.games import find_game, settle_options
from cardhall.dealer.referee.outcome import Forfeit, game_over, reward
from cardhall.dealer.referee.referee import Referee, Setup
from cardhall.protocol.common import TURN, GameOver
from cardhall.protocol.faults import Fault
from cardhall.protocol.game import Game

Observation = dict[str, NDArray[Any]]


def gofish(
    players: int = 2, rules: str = "pairs", *, render_mode: RenderMode | None = None
) -> AECEnv[str, Observation, SupportsIndex | None]:
    """Go Fish. A step is one ask; the player who is asked answers honestly, without a step.

    >>> env = gofish(players=3)
    >>> env.reset(seed=1)
    >>> observation, *_ = env.last()
    >>> env.step(observation["action_mask"].argmax())
    """
    return of_game("gofish", players, render_mode=render_mode, rules=rules)


def skipbo(
    players: int = 2, stock: int | None = None, *, render_mode: RenderMode | None = None
) -> AECEnv[str, Observation, SupportsIndex | None]:
    """Skip-Bo. A step plays one card, so a player often takes several in a row.

    >>> skipbo(stock=5).action_space("player_0")
    Discrete(61)
    """
    return of_game("skipbo", players, render_mode=render_mode, stock=stock)


def of_game(
    game: str,
    players: int | None = None,
    *,
    render_mode: RenderMode | None = None,
    **options: object,
) -> AECEnv[str, Observation, SupportsIndex | None]:
    """The environment of any installed game. Without `players`, it has the smallest table.

    >>> of_game("gofish", rules="classic").possible_agents
    ['player_0', 'player_1']
    """
    found = find_game(game)
    seats = found.seats[0] if players is None else players
    return OrderEnforcingWrapper(TableEnv(found, seats, options, render_mode))


class TableEnv(AECEnv[str, Observation, SupportsIndex | None]):  # type: ignore[misc]
    """The environment of any game, with an encoder at each seat that gets only its events."""

    def __init__(
        self,
        game: Game,
        players: int,
        options: dict[str, object],
        render_mode: RenderMode | None,
    ) -> None:
        self.render_mode = checked_mode(render_mode)
        self.metadata = {
            "name": f"{game.name}_v0",
            "render_modes": RENDER_MODES,
            "is_parallelizable": False,
        }
        self._game = game
        self._options = settle_options(game, players, options)
        self._next_seed = seeds.resolve(None)
        self._result: GameOver | None = None
        self._events_printed = 0
        self.possible_agents = [f"player_{seat}" for seat in range(players)]

        self._deal(self._next_seed)  # An encoder knows its sizes once it has seen a table.
        numbers, actions = self._encoders[0].observation(), self._encoders[0].action_mask()
        self.observation_spaces = {
            agent: _observation_space(len(numbers), len(actions)) for agent in self.possible_agents
        }
        self.action_spaces = {
            agent: spaces.Discrete(len(actions)) for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space[Observation]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal as `cardhall play --seed` does. Without a seed, the last one gives the next."""
        game_seed = self._next_seed if seed is None else seeds.resolve(seed)
        self._next_seed = seeds.derive(game_seed, "next game")
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._deal(game_seed)
        if self.render_mode == "human":
            self.render()

    def step(self, action: SupportsIndex | None) -> None:
        """An action that the mask rules out forfeits the game, as it would at a real table."""
        if self._result:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"{self.agent_selection} is still playing, and needs an action")
        referee = self._referee
        try:
            referee.play(self._encoders[referee.state.seat].move(action))
        except Fault as fault:
            self._finish([Forfeit.of(referee.state.seat, fault)])
        else:
            self._go_to_next_decision()
            if referee.state.prompt is None:
                self._finish([])
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> Observation:
        encoder = self._encoders[self.possible_agents.index(agent)]
        mask = np.array(encoder.action_mask(), np.int8)
        if self._result or agent != self.agent_selection:
            mask[:] = 0
        return {"observation": np.array(encoder.observation(), np.float32), "action_mask": mask}

    def render(self) -> str | None:
        """The game in words, with every card. "human" prints the lines that are new."""
        events = [*self._referee.history, *filter(None, [self._result])]
        new = events[self._events_printed :]
        self._events_printed = len(events) if self.render_mode == "human" else 0
        return render(self.render_mode, self._game, self.possible_agents, new)

    def close(self) -> None:
        """There is nothing to release, but PettingZoo requires this beside `render`."""

    def _deal(self, seed: str) -> None:
        setup = Setup(tuple(self.possible_agents), self._options, seed)
        self._referee = Referee(self._game, setup, watched=self.render_mode is not None)
        self._encoders = [self._game.encoder() for _ in self.possible_agents]
        self._result, self._events_printed = None, 0
        self._go_to_next_decision()

    def _go_to_next_decision(self) -> None:
        """Make the replies that leave no choice, and tell every seat its new events."""
        referee = self._referee
        while referee.state.prompt is not None and referee.state.prompt is not TURN:
            [only_reply] = referee.state.legal_moves
            referee.play(only_reply)
        for encoder, pending in zip(self._encoders, referee.pending_events, strict=True):
            for event in pending:
                encoder.observe(event)
            pending.clear()
        self.agent_selection = self.possible_agents[referee.state.seat]

    def _finish(self, forfeits: Sequence[Forfeit]) -> None:
        self._result = result = game_over(self._referee.state, forfeits)
        scores, best, reasons = result.scores, result.winners, dict(result.forfeits)
        for seat, agent in enumerate(self.possible_agents):
            self.terminations[agent] = True
            self.rewards[agent] = reward(self._game, seat, scores, best)
            self.infos[agent] = {"score": scores[seat], "forfeit": reasons.get(seat)}
        self._accumulate_rewards()


def _observation_space(numbers: int, actions: int) -> spaces.Space[Any]:
    return spaces.Dict(
        observation=spaces.Box(0, 1, (numbers,), np.float32),
        action_mask=spaces.Box(0, 1, (actions,), np.int8),
    )
