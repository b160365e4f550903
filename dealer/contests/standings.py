"""What a contest found: the result objects, whose fields are the keys of `--json`."""

import math
from dataclasses import dataclass, field

from cardhall.dealer.contests.scoring.statistics import Estimate, Finding
from cardhall.protocol.game import Options


@dataclass(frozen=True)
class Standing:
    """One agent's results. Forfeits count among the losses too."""

    name: str
    spec: str
    wins: int
    ties: int
    losses: int
    forfeits: int
    score: float
    """The mean share of the win: a two-way tie is 0.5."""
    interval: list[float]
    """The 95 % interval of the score."""
    forfeit_causes: dict[str, int]
    withdrawn: bool
    mean_decision_seconds: float
    slowest_decision_seconds: float
    place: int = field(default=0, kw_only=True)
    """From 1. Equals share a place, and the places after it are skipped: 1, 1, 3."""
    payoff: float = field(kw_only=True)
    """The mean of the game's own scores, such as books or chips."""
    payoff_interval: list[float] = field(kw_only=True)
    numbers: dict[str, float] = field(kw_only=True)
    """The totals of the numbers in its notes, by their names."""

    def __setstate__(self, state: dict[str, object]) -> None:
        """One that an earlier release pickled does not know its payoff."""
        unknown = {"payoff": math.nan, "payoff_interval": [math.nan] * 2, "numbers": {}}
        vars(self).update(unknown | state)


@dataclass(frozen=True)
class RatedStanding(Standing):
    """One agent's results in a tournament, with its rating."""

    rating: float | None
    """`None` in a gauntlet against one opponent, where it would only restate the score."""
    rating_interval: list[float] | None


@dataclass(frozen=True)
class _ContestResult:
    """What the results of a match and of a tournament have in common."""

    game: str
    options: Options
    seed: str
    games: int
    decisions: int
    seconds: float
    verdict: str
    trusted: list[str]
    """The agents that played in process or remotely, and so could remember a deal."""
    metric: str = field(default="wins", kw_only=True)
    """What the places, the verdict and every figure between two agents go by."""


@dataclass(frozen=True)
class MatchResult(_ContestResult):
    """The result of a match. The agents are in the order given."""

    agents: list[Standing]
    sprt: Finding | None
    """What the sequential test found of the first agent, if it ran and found anything."""


@dataclass(frozen=True)
class TournamentResult(_ContestResult):
    """The result of a tournament. The agents are in the order of their places, best first."""

    agents: list[RatedStanding]
    cross_table: dict[str, dict[str, float]]
    """Each agent's score against each opponent."""
    absent: dict[str, str]
    """The entrants that could not start, each with the reason."""


@dataclass(frozen=True)
class GauntletResult(TournamentResult):
    """The result of a tournament against fixed opponents, which are not among its `agents`."""

    against: dict[str, dict[str, Estimate]]
    """Each agent's score against each opponent."""
    differences: dict[str, dict[str, Estimate]]
    """Each agent's score minus each other agent's, paired by deal."""
    played: int = 0
    """The games that this call had to play."""


@dataclass(frozen=True)
class Version:
    """One version of an entrant of a ladder."""

    number: int
    """From 1."""
    arrived: str
    """When the ladder first saw it, in ISO 8601."""
    in_place: bool
    problem: str | None
    """Why it cannot start."""
    change: Estimate | None
    """For the one in place: its score minus the last one's, against the opponents of both."""


@dataclass(frozen=True)
class LadderResult(TournamentResult):
    """The standings of the versions that are in place in a ladder."""

    played: int
    """The rated games that this call had to play."""
    versions: dict[str, list[Version]]


ContestResult = MatchResult | TournamentResult
