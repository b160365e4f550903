"""Check a whole field, an agent in each worker."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace

from cardhall.dealer.checking.cases import DEFAULT_SEED, Check, Verdict, cases_for
from cardhall.dealer.common.log import notify
from cardhall.dealer.common.options import (
    MANY_GAMES_OPTIONS,
    RunOptions,
    require_workers,
    takes_options,
)
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.field import Field, is_one_agent
from cardhall.dealer.entrants.hiding import HiddenPaths
from cardhall.dealer.entrants.specs import AgentSpec, parse_entrant
from cardhall.dealer.errors import InputError, StartError
from cardhall.dealer.processes.output import Output
from cardhall.dealer.processes.sandbox import settle_sandbox
from cardhall.dealer.processes.usage import default_workers
from cardhall.dealer.processes.worker import LocalExecutor
from cardhall.dealer.referee import seeds
from cardhall.dealer.referee.games import find_game
from cardhall.protocol.games import DEFAULT_GAME, GAMES

_WAIT_STEP_SECONDS = 0.25


@dataclass(frozen=True)
class CaseResult:
    """How an agent did in one case."""

    case: str
    seed: str
    reached: bool
    """Whether its play led to the corner that the case is about."""
    slowest_decision_seconds: float
    failure: str | None


@dataclass(frozen=True)
class AgentCheck:
    """How an agent did in all cases. One that cannot start has none."""

    name: str
    passed: bool
    cases: list[CaseResult]
    warnings: list[str]
    problem: str | None
    """Why it cannot start, or else its first failure."""
    detail: str
    """More on the problem, such as a traceback."""

    @classmethod
    def of(cls, name: str, verdicts: Sequence[Verdict], warnings: Sequence[str]) -> "AgentCheck":
        cases = [
            CaseResult(v.title, v.game.seed, v.reached, v.slowest, v.failure) for v in verdicts
        ]
        problem, detail = next(((v.failure, v.detail) for v in verdicts if v.failure), (None, ""))
        told = [f"{name} {warning}" for warning in warnings]
        return cls(name, not problem, cases, told, problem, detail)

    @property
    def cases_passed(self) -> int:
        return sum(not case.failure for case in self.cases)


@dataclass(frozen=True)
class CheckResult:
    """The result of checking a field. The agents are in the order given."""

    passed: bool
    agents: list[AgentCheck]


@dataclass(frozen=True)
class Checker:
    """What each agent of a field is checked on. It travels to the workers."""

    game: str
    seats: Sequence[int]
    options: Mapping[str, object]
    seed: str
    run_options: RunOptions
    hidden: HiddenPaths | None = None
    """The files of all entrants, which the sandbox hides from the others."""

    def __post_init__(self) -> None:
        cases_for(GAMES[self.game], self.seats, self.options)  # It refuses what cannot be played.

    def start(self, entrant: Entrant) -> Check:
        rivals = self.hidden.from_entrant(entrant) if self.hidden else ()
        options = replace(self.run_options, private=(*self.run_options.private, *rivals))
        game = GAMES[self.game]
        return Check(game, cases_for(game, self.seats, self.options), entrant, self.seed, options)

    def for_worker(self, cores: int) -> "Checker":
        return self

    def run(self, entrant: Entrant, /) -> AgentCheck:
        if entrant.absence:
            return AgentCheck(entrant.name, False, [], [], entrant.absence, "")
        checking = self.start(entrant)
        try:
            return AgentCheck.of(entrant.name, list(checking.run()), checking.warnings)
        except StartError as error:
            reason = str(error).removeprefix(f"{entrant.name} cannot start: ")
            return AgentCheck(entrant.name, False, [], [], reason, error.detail)

    def close(self, *, politely: bool) -> Output:
        return {}

    def run_all(self, entrants: Sequence[Entrant], workers: int | None) -> Iterator[AgentCheck]:
        require_workers(workers)
        options = settle_sandbox(self.run_options, entrants)
        checker = replace(self, run_options=options, hidden=self.hidden or HiddenPaths(entrants))
        stays_here = self.run_options.in_process or any(each.is_remote for each in entrants)
        size = min(workers or default_workers(), len(entrants))
        if not stays_here:  # A function could not be sent to the workers.
            checker = replace(checker, run_options=replace(options, tickets=None))
        executor = LocalExecutor(checker.for_worker, options.log_style, 1 if stays_here else size)
        futures = map(executor.submit, entrants)
        try:
            yield from map(_result_of, list(futures) if executor.size > 1 else futures)
        finally:
            executor.close(politely=False)


def _result_of(future: Future[AgentCheck]) -> AgentCheck:
    """Wait in short steps, since on Windows Ctrl-C does not end a wait for a lock."""
    while not wait([future], _WAIT_STEP_SECONDS).done:
        pass
    return future.result()


def entrants_to_check(specs: Sequence[AgentSpec], game: str) -> tuple[list[Entrant], bool]:
    """The entrants that these specs name, and whether they are a field or just one agent."""
    if is_field := len(specs) != 1 or not is_one_agent(specs[0], game):
        field = Field(specs, game)
        for note in field.notes:
            notify(note)
        entrants = field.entrants
    else:
        entrants = [parse_entrant(specs[0], game)]
    if not entrants or any(entrant.is_person for entrant in entrants):
        raise InputError("only programs can be checked")
    for entrant in entrants:
        if entrant.choice and not (is_field and entrant.remark):  # The field has named those.
            notify(entrant.choice)
    return entrants, is_field


@takes_options(RunOptions, without=MANY_GAMES_OPTIONS)
def check(
    *agents: AgentSpec,
    game: str = DEFAULT_GAME,
    seats: int | Sequence[int] = (),
    seed: str | int = DEFAULT_SEED,
    workers: int | None = None,
    **options: object,
) -> CheckResult:
    """Check agents, folders of them or a download, as `cardhall check` does.

    >>> check("memory", rules="pairs", seats=2, in_process=True).passed
    True
    """
    run_options, played = RunOptions.take(options, MANY_GAMES_OPTIONS), find_game(game)
    sizes = [seats] if isinstance(seats, int) else seats
    checker = Checker(played.name, sizes, options, seeds.resolve(seed), run_options)
    entrants, _ = entrants_to_check(agents, played.name)
    found = list(checker.run_all(entrants, workers))
    return CheckResult(all(each.passed for each in found), found)
