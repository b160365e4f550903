"""Hold a contest of any kind: from its entrants, through the games that it lacks, to its result."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from cardhall.dealer.common.files import require_writable
from cardhall.dealer.common.log import notify
from cardhall.dealer.common.options import RunOptions
from cardhall.dealer.common.wording import listed
from cardhall.dealer.contests.manifest import History, Manifest, VersionKey
from cardhall.dealer.contests.reporting.feedback import Marks
from cardhall.dealer.contests.reporting.publishing import InterimReport, publish
from cardhall.dealer.contests.running.dispatch import ContestRunner, OnProgress
from cardhall.dealer.contests.schedule import UNRATED, Terms
from cardhall.dealer.contests.scoring.tally import Tally
from cardhall.dealer.contests.scoring.verdict import advice_on_waiting
from cardhall.dealer.contests.settings import Settings
from cardhall.dealer.contests.standings import ContestResult, result_of
from cardhall.dealer.contests.storing.agent_logs import AgentLogs
from cardhall.dealer.contests.storing.archive import FILE_NAME, Archive
from cardhall.dealer.contests.storing.out_folder import OutFolder
from cardhall.dealer.contests.versions import Candidate, Copies, as_they_are, changes
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.identity import (
    changed_files,
    fingerprint_with_files,
    note_state_after_play,
)
from cardhall.dealer.errors import FileInUse, InputError, StartError, cannot_start
from cardhall.dealer.processes.output import Output
from cardhall.dealer.processes.sandbox import settle_sandbox
from cardhall.protocol.faults import Fault
from cardhall.protocol.text import printable


class Arrangement(NamedTuple):
    """Who is to play, and on which terms."""

    terms: Terms
    entrants: Sequence[Entrant]
    skipped: Mapping[Path, str] = {}
    """The files of a field's folders that are not entered, with the reasons."""
    notes: Sequence[str] = ()
    """Sentences to show to whoever runs the contest."""


class Contest:
    """A contest, which holds the lock on its folder, if it has one, until it is closed."""

    def __init__(self, arrange: Callable[[], Arrangement], settings: Settings) -> None:
        self._began = perf_counter()
        self.manifest: Manifest
        self.tally: Tally | None = None
        """The totals so far, also after an interrupt."""
        self.start_errors: list[StartError] = []
        """Why each entrant that the contest went on without could not start."""
        self.advice = ""
        """How the last run could have been quicker. It depends on timings, so no file has it."""
        self.is_watched = False
        """Whether it will run again, so that its report should keep reloading itself."""
        self._arrange, self._arranged, self._settings = arrange, arrange(), settings
        self._failures: dict[VersionKey, Fault] = {}
        """The versions that could not start. One that hangs at its start should do so only once."""
        self._learners: set[VersionKey] = set()
        self._seen: list[VersionKey] | None = None
        """The field that the last run has published."""
        self._result: ContestResult | None = None
        self._games_before = 0
        out, is_standing = settings.out, self._arranged.terms.is_standing
        if not (out and is_standing and (out / FILE_NAME).exists()):
            settled = settle_sandbox(settings.run_options, self._arranged.entrants)
            # A ladder stores one setting, which must also hold for those who come later.
            self._run_with(replace(settled, spares_named=settled.spares_named and not is_standing))
        self._folder = out and OutFolder(out)
        try:
            self._take_over_folder()
            options = self._settings.run_options
            self._copies = Copies(out, settings.game.name, options) if out and is_standing else None
            self._enter()
        except BaseException:
            self.close()
            raise

    def field_changed(self) -> bool:
        """Read the field again. True unless it is the one that the last `run` has published."""
        self._began, self._arranged = perf_counter(), self._arrange()
        self._enter()
        return [each.key for each in self._submitted] != self._seen

    def run(
        self,
        on_progress: OnProgress = lambda tally: None,
        grade: Callable[[ContestResult], Marks] | None = None,
    ) -> None:
        """Play whatever is not yet played, and write the pages, with the marks of `grade`."""
        self.tally, self._result = None, None
        self._seen = [each.key for each in self._submitted]
        for note in self._arranged.notes:
            notify(note)
        with ContestRunner(self._settings) as runner:
            entrants, tally, start_output = self._admit(runner, is_graded=bool(grade))
            self._store_description(start_output)
            tally = self._with_whole_series(tally, self._archive)
            self.tally, self._games_before = tally, tally.games
            if tally.games and not self._terms.grows:
                done = "all its" if tally.is_complete else "resuming after its"
                folder = printable(str(self._settings.out))
                notify(f"{folder} holds this run: {done} {tally.games:,} games.")
            if not tally.is_complete:
                self._play(runner, tally, entrants, on_progress)
            self._play_unrated(runner, entrants, tally.learners)
        self._result = self.result()
        self.advice = "" if self._settings.run_options.concurrency else advice_on_waiting(tally)
        if self._archive:
            marks = grade(self._result) if grade else {}
            try:
                publish(self._archive, self._result, tally, marks, reloads=self.is_watched)
            except FileInUse:
                self._seen = None  # The next look at the field must publish again.
                raise

    def result(self) -> ContestResult:
        assert self.tally
        seconds = perf_counter() - self._began
        if self._result:
            return replace(self._result, seconds=round(seconds, 3))
        played = self.tally.games - self._games_before
        return result_of(self.tally, self.manifest, self._archive, seconds, played)

    def close(self) -> None:
        if self._folder:
            self._folder.close()

    @property
    def _archive(self) -> Archive | None:
        return self._folder.archive if self._folder else None

    @property
    def _stored(self) -> Manifest | None:
        return self._archive.manifest if self._archive else None

    def _run_with(self, options: RunOptions) -> None:
        self._settings = replace(self._settings, run_options=options)

    def _take_over_folder(self) -> None:
        """Refuse a folder that cannot go on, and take the sandbox's setting from one that can."""
        if self._folder:
            require_writable(self._folder.path / FILE_NAME, "archive")
        if self._archive is None:
            return
        stored, path = self._archive.manifest, self._archive.folder
        if self._archive.is_of_earlier_release and not stored.terms.is_standing:
            raise InputError(
                f"{path} holds a {stored.terms.title} of an earlier release, which cannot go on: "
                "a bot's games could share a process then, and may have been played wrongly. "
                f"'cardhall report {path}' writes its pages; to play, choose another --out"
            )
        if self._settings.run_options.sandbox is None:
            self._run_with(replace(self._settings.run_options, sandbox=stored.sandbox))
            if not stored.sandbox and any(each.is_handed_in for each in self._arranged.entrants):
                notify(
                    "This ladder was begun without the sandbox, so the download runs with all "
                    "your rights. For the sandbox, begin another --out."
                )

    def _enter(self) -> None:
        """Find the version of each entrant, and refuse a folder whose games would not hold."""
        terms, entrants, skipped, _ = self._arranged
        stored = self._stored
        if self._copies:
            self._submitted = self._copies.submitted(entrants, skipped, self._stored_history())
        else:
            private = self._settings.options_for([]).private if self._folder else None
            self._submitted = as_they_are(entrants, stored, private)
        terms = replace(terms, names=tuple(each.entrant.name for each in self._submitted))
        self._terms = self._settings.continuing(stored.terms, terms) if stored else terms
        wanted = self._manifest_of(self._submitted, History([]))
        if stored and (obstacle := next(stored.obstacles(wanted), None)):
            raise InputError(
                f"{self._settings.out} holds a different run: {obstacle}. "
                "Undo that to resume it, or choose another --out"
            )

    def _stored_history(self) -> History:
        """A copy of the archive's history, so that additions count only once they are stored."""
        return History(list(self._stored.history.versions) if self._stored else [])

    def _manifest_of(self, placed: Sequence[Candidate], history: History) -> Manifest:
        options = self._settings.run_options
        entries = tuple(each.entry(in_process=options.in_process) for each in placed)
        flags = options.in_process, bool(options.sandbox)
        return Manifest(self._terms, entries, options.timeout, *flags, history)

    def _admit(
        self, runner: ContestRunner, *, is_graded: bool
    ) -> tuple[list[Entrant], Tally, list[Output]]:
        """Start each entrant that has games to play, and go on without those that cannot.

        Returns the entrants that are in place, the tally of their stored games, and their output.
        """
        started: set[VersionKey] = set()
        output: list[Output] = []
        while True:
            placed = self._place()
            if not (is_graded and self.manifest.can_be_stored):
                self.manifest.require_playable()
            entrants = [each.entrant for each in placed]
            if self._archive:
                # Replaying all games of a contest that grows would cost more than its new ones.
                tally = self._archive.as_of(self.manifest).tally(replays=not self._terms.grows)
            else:
                tally = Tally(self.manifest.schedule)
            lineups = [p.lineup for p in tally.missing() if not tally.seats_withdrawn(p.lineup)]
            due = sorted({n for lineup in lineups for n in lineup if placed[n].key not in started})
            if not due:
                return entrants, tally, output
            runner.seat(self.manifest, entrants, tally)
            groups = [tuple(due)] if self._terms.has_one_table else [(each,) for each in due]
            failures, learners, printed = runner.try_starts(groups)
            self._learners |= {placed[number].key for number in learners}
            if learners and self._terms.margin:
                name = self._terms.names[min(learners)]
                raise InputError(f"--sprt needs independent games, but {name} learns: use --games")
            output += printed
            started |= {placed[number].key for number in due}
            if not failures:
                return entrants, tally, output
            for number, fault in failures.items():
                self._note_failure(number, placed[number], fault)

    def _note_failure(self, number: int, candidate: Candidate, fault: Fault) -> None:
        terms, error = self._terms, cannot_start(candidate.entrant.name, fault)
        # Opponents and parameters come from whoever runs the contest, who can mend them now.
        is_organisers = number not in terms.contenders or candidate.entrant.parameters
        is_needed = terms.has_one_table or (self._archive and not terms.grows)
        if is_needed or (is_organisers and not terms.is_standing):
            raise error
        self.start_errors.append(error)
        self._failures[candidate.key] = fault

    def _place(self) -> list[Candidate]:
        """For each entrant the version that plays, as far as we know who can start."""
        history, placed = self._stored_history(), []
        for number, submitted in enumerate(self._submitted):
            fault = self._failures.get(submitted.key)
            newest = submitted.refused(fault) if fault else submitted
            if self._terms.grows and self._terms.first_copy(number) == number:
                history.add(newest.version)
            last = history.last_good(*newest.key) if newest.version.absence else None
            stand_in = last and self._copies and self._copies.stored(last)
            placed.append(stand_in if stand_in and stand_in.key not in self._failures else newest)
        self.manifest = self._manifest_of(placed, history)
        return placed

    def _store_description(self, start_output: Sequence[Output]) -> None:
        if not self._folder:
            return
        before = self._stored
        if before and self._terms.grows:
            for change in changes(before, self.manifest, self._copies):
                notify(printable(change))
        self._folder.archive = _described(self._folder.path, self._archive, self.manifest)
        logs = AgentLogs(self._folder.path, self.manifest)
        logs.list_skipped(self._arranged.skipped)
        refusals = {
            entry.name: f"{entry.name} cannot start: {entry.absence}\n{entry.detail}".encode()
            for entry in self.manifest.entries
            if entry.absence and not (before and entry in before.entries)
        }
        for output in (*start_output, refusals):
            logs.add_output(output, is_loading=True)

    def _with_whole_series(self, tally: Tally, archive: Archive | None) -> Tally:
        """Drop each unfinished series of a learner, since what it has learned is not stored."""
        names, known = self._terms.names, tally.learners
        missing = [part for part in tally.missing() if not known.isdisjoint(part.lineup)]
        if again := sorted({each for part in missing for each in part.lineup} & known):
            who = listed([names[each] for each in again])
            notify(f"Each unfinished series of {who} starts from its first game, to learn anew.")
        if archive and (begun := [part.lineup for part in missing if part.deals.start]):
            archive.drop(begun)
            tally = archive.tally()
        for number, entry in enumerate(self.manifest.entries):
            if entry.key in self._learners and number not in tally.learners:
                tally.learners.add(number)
                if archive:
                    archive.note_learner(number)
        return tally

    def _play(
        self, runner: ContestRunner, tally: Tally, entrants: list[Entrant], on_progress: OnProgress
    ) -> None:
        interim = InterimReport(self._archive) if self._archive else None

        def show_progress(tally: Tally) -> None:
            on_progress(tally)
            if interim:
                interim.update(tally)

        runner.seat(self.manifest, entrants, tally)
        try:
            runner.play(tally, self._archive, show_progress)
        finally:
            if self._folder and not self._copies:
                self._note_changes(tally)

    def _play_unrated(
        self, runner: ContestRunner, entrants: list[Entrant], learners: set[int]
    ) -> None:
        if not (self._archive and (terms := self._terms.unrated)):
            return
        self._archive.flush()
        folder, manifest = self._archive.folder / UNRATED, replace(self.manifest, terms=terms)
        stored = Archive(folder) if (folder / FILE_NAME).exists() else None
        with closing(_described(folder, stored, manifest)) as archive:
            if not (tally := archive.tally()).is_complete:
                tally.learners = learners
                runner.seat(manifest, entrants, tally)
                runner.play(tally, archive, lambda tally: None)
                archive.flush()

    def _note_changes(self, tally: Tally) -> None:
        private = self._settings.options_for([]).private
        for number, (entrant, version) in enumerate(self._submitted):
            if entrant.is_class and self._settings.run_options.in_process:
                note_state_after_play(entrant, version.fingerprint)
            elif number not in tally.written and changed_files(
                version.fingerprint, fingerprint_with_files(entrant, private)
            ):
                notify(f"{entrant.name} changed during the run, and is not as it was entered.")


def _described(folder: Path, archive: Archive | None, manifest: Manifest) -> Archive:
    """Create the folder's archive, or amend it, so that it has this description."""
    if archive is None:
        return Archive.create(folder, manifest)
    AgentLogs(folder, manifest).set_aside_changed(archive.manifest)
    archive.amend(manifest)
    return archive
