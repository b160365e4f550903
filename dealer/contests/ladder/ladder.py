"""Bring a ladder up to date: choose the versions, play what is missing, and publish it."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from os import PathLike
from os.path import isdir
from pathlib import Path
from time import perf_counter

from cardhall.dealer.common.log import notify
from cardhall.dealer.common.wording import listed
from cardhall.dealer.contests.contest_runner import SHORT_CONTEST_GAMES, ContestRunner, OnProgress
from cardhall.dealer.contests.ladder.candidates import Candidate, Copies
from cardhall.dealer.contests.ladder.changes import versions_of
from cardhall.dealer.contests.out_folder import OutFolder
from cardhall.dealer.contests.reporting.publishing import Publication, PublishableGames
from cardhall.dealer.contests.scheduling.manifest import Manifest, require_playable
from cardhall.dealer.contests.scheduling.schedule import PAIR, ContestSpec
from cardhall.dealer.contests.scoring.tally import Tally
from cardhall.dealer.contests.settings import Settings
from cardhall.dealer.contests.standings import LadderResult
from cardhall.dealer.contests.storing.agent_logs import AgentLogs
from cardhall.dealer.contests.storing.archive import FILE_NAME, Archive
from cardhall.dealer.contests.storing.history import History
from cardhall.dealer.contests.storing.rows import MAX_PAIRING_GAMES
from cardhall.dealer.contests.summary import result_of
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.field import Field
from cardhall.dealer.entrants.specs import AgentSpec
from cardhall.dealer.errors import FileInUse, InputError
from cardhall.dealer.referee import seeds
from cardhall.protocol.faults import Fault
from cardhall.protocol.text import printable

UNRATED = "unrated"
"""The folder of the games that the pages show, since the rated deals must stay secret."""
UNRATED_DEALS = 3
UNRATED_REACH = 2
"""Unrated games pair an entrant with this many neighbours on each side, in the order of names."""

_FEW_STARTS = 8
"""With more processes to start than this, workers are used from the beginning."""


class Ladder:
    """A ladder's folder, which is locked until this is closed. `run` may be called again."""

    def __init__(self, specs: Sequence[AgentSpec], settings: Settings) -> None:
        if settings.out is None:
            raise InputError("a ladder needs a folder to stand in: add --out")
        if PAIR not in settings.game.seats:
            raise InputError(
                f"a ladder is for two players: hold a tournament of {settings.game.title}"
            )
        if (settings.games or 0) >= MAX_PAIRING_GAMES:
            raise InputError(f"--games must be below {MAX_PAIRING_GAMES:,} in a ladder")
        folders = [spec for spec in specs if isinstance(spec, str | PathLike) and isdir(spec)]  # noqa: PTH112 - never raises
        if any(Path(folder).resolve() == settings.out.resolve() for folder in folders):
            raise InputError(f"{settings.out} holds the entrants: choose another --out")
        self._specs = specs
        self._settings = settings
        self._out = settings.out
        self._failures: dict[str, Fault] = {}
        """By fingerprint, so that a version that hangs at its start does so only once."""
        self._seen: list[tuple[str, str]] | None = None
        self._result: LadderResult | None = None
        self._began = perf_counter()
        self._games_before = 0
        self.manifest = Manifest.of(
            settings.terms("ladder", [], PAIR), [], [], settings.run_options
        )
        self.tally: Tally | None = None
        self._asked_for_sandbox = settings.run_options.sandbox
        field = self._read_field()  # A wrong spec is refused before the folder is made.
        if not (self._out / FILE_NAME).exists():
            self._settings = settings.settled_for(field.entrants)
        self._folder = OutFolder(self._out)
        try:
            self._take_over_terms()
        except BaseException:
            self.close()
            raise
        self._copies = Copies(self._out, settings.game.name, self._settings.run_options)

    def field_changed(self) -> bool:
        """Whether the field has changed since the last `run` read it."""
        return _versions(self._copies.submitted(self._read_field(), self._history())) != self._seen

    def run(self, on_progress: OnProgress = lambda tally: None) -> None:
        self._began, self.tally, self._result = perf_counter(), None, None
        field, history = self._read_field(), self._history()
        submitted = self._copies.submitted(field, history)
        self._seen = _versions(submitted)
        for note in field.notes:
            notify(note)
        is_unasked = self._asked_for_sandbox is None and not self._settings.run_options.sandbox
        if is_unasked and any(entrant.is_handed_in for entrant in field.entrants):
            notify(
                "This ladder was begun without the sandbox, so the download runs with all your "
                "rights. For the sandbox, begin another --out."
            )

        placed = self._choose(submitted, history)
        entrants = [each.entrant for each in placed]
        fingerprints = [each.version.fingerprint for each in placed]
        terms = self._terms_for(entrants)
        self.manifest = Manifest.of(terms, entrants, fingerprints, self._settings.run_options)
        require_playable(self.manifest)
        if self._folder.archive:
            before = self._folder.archive.manifest.terms.names
            if gone := [name for name in before if name not in terms.names]:
                notify(printable(f"No longer in the field: {', '.join(gone)}."))
            self._folder.archive.amend(self.manifest, history)
        else:
            self._folder.begin(self.manifest, history)
        assert self._folder.archive
        logs = AgentLogs(self._out, history.names)
        logs.list_skipped(field.skipped)

        # Replaying all stored games would cost more than playing those of a new version.
        self.tally = self._folder.archive.tally(replays=False)
        self._games_before = self.tally.games
        self._play(self._folder.archive, self.tally, entrants, logs, on_progress)
        with closing(self._unrated_archive(history)) as unrated:
            publishable = PublishableGames(
                unrated, unrated.tally(), AgentLogs(self._out / UNRATED, history.names)
            )
            self._play(unrated, publishable.tally, entrants, publishable.logs, lambda tally: None)
            self._result = self.result()
            try:
                self._folder.publish(Publication(self._result, self.tally, entrants, publishable))
            except FileInUse:
                self._seen = None  # The next look at the field must publish again.
                raise

    def result(self) -> LadderResult:
        if self._result:
            return replace(self._result, seconds=round(perf_counter() - self._began, 3))
        assert self.tally and self._folder.archive  # noqa: PT018
        result = result_of(self.tally, self.manifest, perf_counter() - self._began)
        played, versions = self.tally.games - self._games_before, versions_of(self._folder.archive)
        return LadderResult(**vars(result), played=played, versions=versions)

    def close(self) -> None:
        self._folder.close()

    def _history(self) -> History:
        """A copy, which counts only once the archive has stored it."""
        return History(self._folder.archive.history.versions if self._folder.archive else ())

    def _read_field(self) -> Field:
        field = Field(self._specs, self._settings.game.name, self._out)
        if any(entrant.is_remote for entrant in field.entrants):
            raise InputError("a ladder must start its entrants itself, so none can be remote")
        self._settings.terms("ladder", field.entrants, PAIR)
        return field

    def _take_over_terms(self) -> None:
        """The folder's seed, games and sandbox hold, unless others are asked for."""
        if self._folder.archive is None:
            return
        stored = self._folder.archive.manifest._replace(entries=()).with_terms(names=())
        if self._asked_for_sandbox is None:
            options = replace(self._settings.run_options, sandbox=stored.sandbox)
            self._settings = replace(self._settings, run_options=options)
            self.manifest = self.manifest._replace(sandbox=stored.sandbox)
        if self._settings.seed is None:
            self.manifest = self.manifest.with_terms(seed=stored.terms.seed)
        if self._settings.games is None:
            self.manifest = self.manifest.with_terms(deals=stored.terms.deals)
        self._folder.require_same(stored.with_terms(deals=self.manifest.terms.deals), self.manifest)

    def _terms_for(self, entrants: Sequence[Entrant]) -> ContestSpec:
        return replace(self.manifest.terms, names=tuple(entrant.name for entrant in entrants))

    def _choose(self, submitted: list[Candidate], history: History) -> list[Candidate]:
        """For each entrant, the version that plays. The new ones are added to `history`."""
        placed = {each.version.name: each for each in self._tried(submitted)}
        stand_ins = []
        for name, (_, version) in placed.items():
            for old in history.of(name)[-1:]:
                is_new = old.fingerprint != version.fingerprint
                if is_new and (files := self._copies.changed_files(old, version)):
                    notify(f"{name} has a new version, with changes in {listed(files)}.")
            history.add(version)
            last = history.last_good(name, version.fingerprint) if version.absence else None
            if last and (stand_in := self._copies.stored(last)):
                stand_ins.append(stand_in)
        for stand_in in self._tried(stand_ins):
            name = stand_in.version.name
            if not stand_in.version.absence:
                why = placed[name].version.absence
                notify(
                    printable(
                        f"{name} keeps its last good version. The new one cannot start: {why}"
                    )
                )
                placed[name] = stand_in
        return list(placed.values())

    def _tried(self, candidates: list[Candidate]) -> list[Candidate]:
        """The same, with those refused that cannot start."""
        entrants = [each.entrant for each in candidates]
        fingerprints = [each.version.fingerprint for each in candidates]
        untried = [
            (number,)
            for number, entrant in enumerate(entrants)
            if not entrant.absence and fingerprints[number] not in self._failures
        ]
        if untried:
            terms, is_long = self._terms_for(entrants), len(untried) > _FEW_STARTS
            with ContestRunner(terms, entrants, self._settings, None, is_long=is_long) as runner:
                for number, fault in runner.failed_starts(untried):
                    self._failures[fingerprints[number]] = fault
        return [
            each.refused(self._failures[key]) if key in self._failures else each
            for each, key in zip(candidates, fingerprints, strict=True)
        ]

    def _play(
        self,
        archive: Archive,
        tally: Tally,
        entrants: Sequence[Entrant],
        logs: AgentLogs,
        on_progress: OnProgress,
    ) -> None:
        if tally.is_complete:
            return
        terms = archive.manifest.terms
        # Each pairing starts processes of its own, which is work even if its games are few.
        is_long = tally.schedule.games - tally.games >= SHORT_CONTEST_GAMES
        is_long |= len(tally.missing()) > _FEW_STARTS
        with ContestRunner(terms, entrants, self._settings, logs, is_long=is_long) as runner:
            runner.play(tally, archive, on_progress)
        archive.flush()

    def _unrated_archive(self, history: History) -> Archive:
        folder, seed = self._out / UNRATED, seeds.derive(self.manifest.terms.seed, UNRATED)
        manifest = self.manifest.with_terms(seed=seed, deals=UNRATED_DEALS, reach=UNRATED_REACH)
        if not (folder / FILE_NAME).exists():
            return Archive.create(folder, manifest, history)
        archive, logs = Archive(folder), AgentLogs(folder, history.names)
        before = {entry.name: entry.fingerprint for entry in archive.manifest.entries}
        for entry in manifest.entries:
            if entry.fingerprint != before.get(entry.name):
                logs.clear(entry.name)  # Its feedback shows the output of the version in place.
        archive.amend(manifest, history)
        return archive


def _versions(candidates: Sequence[Candidate]) -> list[tuple[str, str]]:
    return [(each.version.name, each.version.fingerprint) for each in candidates]
