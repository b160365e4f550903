"""Run a match or a tournament: from its entrants, through the games, to its result."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from time import perf_counter

from cardhall.dealer.common.log import notify
from cardhall.dealer.contests.contest_runner import SHORT_CONTEST_GAMES, ContestRunner, OnProgress
from cardhall.dealer.contests.out_folder import OutFolder
from cardhall.dealer.contests.reporting.publishing import Publication, PublishableGames
from cardhall.dealer.contests.scheduling.manifest import Manifest, recognised, require_playable
from cardhall.dealer.contests.scheduling.schedule import ContestSpec, Schedule
from cardhall.dealer.contests.scoring.tally import Tally
from cardhall.dealer.contests.settings import Settings
from cardhall.dealer.contests.standings import ContestResult
from cardhall.dealer.contests.storing.agent_logs import AgentLogs
from cardhall.dealer.contests.summary import result_of
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.identity import (
    fingerprint,
    fingerprint_with_files,
    note_state_after_play,
)
from cardhall.dealer.errors import StartError, cannot_start
from cardhall.protocol.text import printable


class Contest:
    """One run of a match or a tournament, which resumes from its folder if it has one."""

    def __init__(
        self,
        terms: ContestSpec,
        entrants: Sequence[Entrant],
        settings: Settings,
        skipped: Mapping[Path, str] | None = None,
    ) -> None:
        """`skipped` holds the files of a field's folders that are not entered, with the reasons."""
        self._began = perf_counter()
        self._entrants = entrants
        self._settings = settings = settings.settled_for(entrants)
        self._skipped = skipped or {}
        self._folder: OutFolder | None = None
        self._logs = AgentLogs(settings.out, terms.names) if settings.out else None
        self._fingerprints = [self._fingerprint(each) if settings.out else "" for each in entrants]
        self.manifest = Manifest.of(terms, entrants, self._fingerprints, settings.run_options)
        self.tally: Tally | None = None
        """The totals so far, also after an interrupt."""
        self.start_errors: list[StartError] = []
        """Why each entrant that a tournament went on without could not start."""

    def run(self, on_progress: OnProgress = lambda tally: None) -> None:
        """Play whatever is not yet played."""
        with ExitStack() as stack:
            if self._settings.out:
                self._folder = stack.enter_context(closing(OutFolder(self._settings.out)))
                self._resume(self._folder)
            if self.tally is None or not self.tally.is_complete:
                if self._folder:
                    stack.callback(self._note_changes)
                self._play(on_progress)
            if self._folder:
                assert self._folder.archive and self._logs and self.tally  # noqa: PT018
                publishable = PublishableGames(self._folder.archive, self.tally, self._logs)
                self._folder.publish(
                    Publication(self.result(), self.tally, self._entrants, publishable)
                )

    def result(self) -> ContestResult:
        assert self.tally
        return result_of(self.tally, self.manifest, perf_counter() - self._began)

    def _resume(self, folder: OutFolder) -> None:
        if folder.archive is None:
            return
        stored, wanted = folder.archive.manifest, self.manifest
        if self._settings.seed is None:
            wanted = wanted.with_terms(seed=stored.terms.seed)
        if stored.terms.kind == "match" and stored.terms.deals < wanted.terms.deals:
            stored = stored.with_terms(deals=wanted.terms.deals)
        folder.require_same(stored, recognised(stored, wanted, self._entrants))
        if stored != folder.archive.manifest:
            folder.archive.amend(stored)
        self.manifest, self.tally = stored, folder.archive.tally()
        done = "all its" if self.tally.is_complete else "resuming after its"
        notify(f"{printable(str(folder.path))} holds this run: {done} {self.tally.games:,} games.")

    def _play(self, on_progress: OnProgress) -> None:
        terms = self.manifest.terms
        is_long = Schedule(terms).games >= SHORT_CONTEST_GAMES
        with ContestRunner(
            terms, self._entrants, self._settings, self._logs, is_long=is_long
        ) as runner:
            self._try_each_start(runner)
            if self.tally is None:
                self.tally = Tally(Schedule(terms, list(self.manifest.absent)))
                if self._folder and self._logs:
                    self._folder.begin(self.manifest)
                    self._logs.list_skipped(self._skipped)
            runner.play(self.tally, self._folder.archive if self._folder else None, on_progress)

    def _try_each_start(self, runner: ContestRunner) -> None:
        """Start each agent once. A new tournament goes on without the entrants that cannot."""
        terms, entries = self.manifest.terms, list(self.manifest.entries)
        is_new, is_match = self.tally is None, terms.kind == "match"
        gone = {*self.manifest.absent, *(self.tally.withdrawn if self.tally else ())}
        playing = [number for number in range(len(entries)) if number not in gone]
        for entry in entries:
            if is_new and entry.absence:
                runner.keep_output(
                    {entry.name: f"{entry.name} cannot start: {entry.absence}".encode()}
                )
        lineups = [tuple(playing)] if is_match else [(number,) for number in playing]
        for number, fault in runner.failed_starts(lineups):
            error = cannot_start(entries[number].name, fault)
            # Opponents and parameters come from whoever runs the contest, who can mend them now.
            is_organisers = number not in terms.contenders or self._entrants[number].parameters
            if is_match or not is_new or is_organisers:
                raise error
            self.start_errors.append(error)
            entries[number] = entries[number]._replace(absence=fault.summary)
            runner.keep_output({entries[number].name: f"{error}\n{error.detail}".encode()})
        self.manifest = self.manifest._replace(entries=tuple(entries))
        require_playable(self.manifest)

    def _note_changes(self) -> None:
        for entrant, before in zip(self._entrants, self._fingerprints, strict=True):
            if entrant.is_class and self._settings.run_options.in_process:
                note_state_after_play(entrant, before)
            elif fingerprint(entrant) != before.partition("\n")[0]:
                notify(f"{entrant.name} changed during the run: its new code may have played.")

    def _fingerprint(self, entrant: Entrant) -> str:
        return fingerprint_with_files(entrant, self._settings.run_options_for([]).private)
