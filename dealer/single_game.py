"""One game, from agent specs to the results file."""

import os
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from cardhall.agents.hosting import players_of
from cardhall.dealer.common.files import FilePath, require_outputs, write_whole
from cardhall.dealer.common.log import get_logger, notify
from cardhall.dealer.common.options import MANY_GAMES_OPTIONS, RunOptions, takes_options
from cardhall.dealer.entrants.specs import AgentSpec, parse_entrants
from cardhall.dealer.processes.sandbox import settle_sandbox
from cardhall.dealer.records.game_result import (
    GameResult,
    explain_forfeits,
    game_result,
    results_text,
)
from cardhall.dealer.records.record import Record, format_record
from cardhall.dealer.records.replay import steps
from cardhall.dealer.referee import seeds
from cardhall.dealer.referee.deck import deck_text
from cardhall.dealer.referee.games import find_game, settle_options
from cardhall.dealer.referee.outcome import Note, Outcome
from cardhall.dealer.referee.referee import Referee
from cardhall.dealer.referee.table import Table
from cardhall.dealer.runner.runner import GameRunner, ScheduledGame, Watch
from cardhall.protocol.games import DEFAULT_GAME
from cardhall.protocol.message import Move
from cardhall.protocol.text import printable


@takes_options(RunOptions, without=MANY_GAMES_OPTIONS)
def play(
    *agents: AgentSpec,
    game: str = DEFAULT_GAME,
    seed: str | int | None = None,
    deck: FilePath | Iterable[object] | None = None,
    results: FilePath | None = None,
    record: FilePath | None = None,
    **options: object,
) -> GameResult:
    """Play one game, as `cardhall play` does. No file is written unless it is named.

    An agent is a spec, such as `"random"` or `"Alice=mybot.py"`, or an agent class. `deck` is a
    deck file, or the cards in that file's order. `options` are the game's own: `rules`, `stock`.

    >>> result = play("Ann=expert", "Ben=random", seed=2, in_process=True)
    >>> result.winners, result.ending
    (['Ann'], 'played out')
    """
    run_options = RunOptions.take(options, MANY_GAMES_OPTIONS)
    single = SingleGame(agents, game, options, seed, deck, results, record, run_options)
    [game_record] = single.play()
    if game_record.interrupted:
        raise KeyboardInterrupt
    return game_result(game_record)


class SingleGame:
    """One game to be played. It checks all input when it is made, before any file is touched."""

    def __init__(
        self,
        agents: Sequence[AgentSpec],
        game: str,
        options: Mapping[str, object],
        seed: str | int | None,
        deck: FilePath | Iterable[object] | None,
        results: FilePath | None,
        record: FilePath | None,
        run_options: RunOptions,
    ) -> None:
        self.game = find_game(game)
        specs = agents or players_of(self.game.name).default_table
        self._options = settle_options(self.game, len(specs), options)
        self.entrants = parse_entrants(specs, self.game.name)
        self._seed = seeds.resolve(seed)
        deck_file = Path(deck) if isinstance(deck, str | os.PathLike) else None
        self._deck = None if deck is None else deck_text(deck, self.game, len(specs), self._options)
        self._results = None if results is None else Path(results)
        self._record = None if record is None else Path(record)
        self._check_outputs(deck_file, run_options.tickets_file)
        self._run_options = settle_sandbox(run_options, self.entrants).hiding(
            deck_file, self._results, self._record
        )
        self._first_files = self._results, self._record
        self._log = get_logger(game=self.game.name)
        self._moves: Sequence[Move] = ()
        self._notes: Sequence[Note] = ()

    def play(
        self, watch: Callable[[Referee], None] | None = None, *, again: bool = False
    ) -> Generator[Record, None, None]:
        """Play, write the files, and yield the record. After Ctrl-C, it is marked as interrupted.

        With `again`, people in the browser may go on to further games. Each has a new seed, and
        files of its own.
        """
        lineup = tuple(range(len(self.entrants)))
        outcome, is_written = None, False
        with (
            suppress(KeyboardInterrupt),  # If the game was over by then, its result stands.
            GameRunner(self.game, self.entrants, self._run_options) as runner,
        ):
            runner.admit(lineup)
            while True:
                scheduled = ScheduledGame(lineup, self._options, self._seed, self._deck)
                [outcome] = runner.play_once([scheduled], self._watcher(runner, watch))
                if not runner.pool.people:
                    break
                # People take their time over the result, and the files must not wait for that.
                record, is_written = self._write(outcome), True
                yield record
                if any(each.is_person and not each.is_human for each in self.entrants):
                    notify("To end, close the page or press Ctrl-C.")
                if not (again and runner.pool.offer_game()):
                    break
                self._prepare_next_game()
                outcome, is_written = None, False
        if not is_written:
            yield self._write(outcome)

    def _watcher(self, runner: GameRunner, watch: Callable[[Referee], None] | None) -> Watch:
        asked: int | None = None

        def on_move(table: Table) -> None:
            nonlocal asked
            self._moves, self._notes = table.moves, table.notes
            if asked is not None:
                name = self.entrants[asked].name
                self._log.info("move_made", seat=asked, agent=name, move=repr(table.moves[-1]))
            asked = table.referee.state.seat
            runner.pool.send_to_people()
            if watch:
                watch(table.referee)

        return on_move

    def _write(self, outcome: Outcome | None) -> Record:
        record = self._as_record(outcome)
        self._log.info("game_over", winners=[record.names[seat] for seat in record.winners])
        if self._results:
            write_whole(self._results, results_text(record))
        if self._record:
            write_whole(self._record, format_record(record))
        explain_forfeits(record)
        return record

    def _prepare_next_game(self) -> None:
        self._seed, self._deck, self._moves, self._notes = seeds.resolve(None), None, (), ()
        self._results, self._record = _unused_names(self._first_files)
        if names := [str(file) for file in (self._results, self._record) if file]:
            notify(printable(f"The next game goes to {' and '.join(names)}."))

    def _check_outputs(self, deck_file: Path | None, tickets: Path | None) -> None:
        inputs = {path: "an agent" for entrant in self.entrants for path in entrant.paths}
        if deck_file:
            inputs[deck_file] = "the deck"
        outputs = {"results file": self._results, "record": self._record}
        require_outputs(outputs | {"tickets file": tickets}, inputs)

    def _as_record(self, outcome: Outcome | None) -> Record:
        names = tuple(entrant.name for entrant in self.entrants)
        record = Record(
            game=self.game.name,
            options=self._options,
            names=names,
            agents=tuple(printable(entrant.spec) for entrant in self.entrants),
            seed=self._seed,
            deck=self._deck,
            moves=tuple(outcome.moves if outcome else self._moves),
            forfeits=outcome.forfeits if outcome else (),
            scores=outcome.scores if outcome else (),
            winners=outcome.winners if outcome else (),
            interrupted=outcome is None,
            notes=tuple(outcome.notes if outcome else self._notes),
        )
        if outcome:
            return record
        # The interrupt may have caught the live referee in the middle of a move.
        *_, referee = steps(record)
        return replace(record, scores=referee.state.scores)


def _unused_names(files: Sequence[Path | None]) -> list[Path | None]:
    """`game.json` becomes `game-2.json`, or takes the first number that none of the files has."""

    def numbered(file: Path | None, number: int) -> Path | None:
        # A device, such as /dev/stdout, takes any number of games.
        return file.with_stem(f"{file.stem}-{number}") if file and file.is_file() else file

    candidates = ([numbered(file, number) for file in files] for number in count(2))
    return next(names for names in candidates if not any(n and n.is_file() for n in names))
