"""The `logs` of an `--out` folder: for each agent, what it printed and why it forfeited."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from cardhall.agents.hosting import remarks_in
from cardhall.dealer.common.files import file_stem
from cardhall.dealer.contests.manifest import Entry, Manifest
from cardhall.dealer.contests.storing.database import writing
from cardhall.dealer.processes.output import as_lines
from cardhall.dealer.records.packing import PackedOutcome
from cardhall.protocol.faults import Cause
from cardhall.protocol.text import printable

MAX_LOG_BYTES = 10 * 1024 * 1024
SKIPPED_FILE = "skipped.txt"

_EARLIER = "earlier"
_LOADING = "[loading] "
_NUMBERED = re.compile(r"^\[game (\d{1,15})\] ")
_IN_A_PAIRING = re.compile(r"\[game (\d{1,15}) against ")


class AgentLogs:
    """The agents' log files."""

    def __init__(self, out: Path, manifest: Manifest) -> None:
        self._folder = out / "logs"
        self._manifest = manifest

    def add_output(self, output: Mapping[str, bytes], *, is_loading: bool = False) -> None:
        label = _LOADING if is_loading and self._manifest.terms.grows else ""
        for name, data in output.items():
            self._append(name, [label + line for line in self._relabelled(name, as_lines(data))])

    def add_forfeits(self, first_number: int, games: Sequence[PackedOutcome]) -> None:
        schedule = self._manifest.schedule
        for number, game in enumerate(games, first_number):
            for forfeit in game.forfeits:
                if forfeit.cause is not Cause.WITHDRAWN:
                    entrant = schedule.seating(number)[forfeit.seat]
                    called = schedule.game_name(number, entrant, self._manifest.public_names)
                    lines = [f"Forfeit in {called}: {forfeit.reason}", *forfeit.detail.splitlines()]
                    self._append(schedule.terms.names[entrant], lines)

    def list_skipped(self, skipped: Mapping[Path, str]) -> None:
        """Record the files that were not entered, so that a missing student can be traced."""
        file = self._folder / SKIPPED_FILE
        with writing(file):
            file.unlink(missing_ok=True)
        if skipped:
            _add_to(file, [printable(f"{path}: {reason}") for path, reason in skipped.items()])

    def set_aside_changed(self, before: Manifest) -> None:
        """Begin a new log for each new version, since its feedback shows that version's output."""
        known = {entry.key for entry in before.entries}
        for entry in self._manifest.entries:
            if entry.key not in known and (lines := self._read(entry.name)):
                file = self._file(entry.name)
                _add_to(self._folder / _EARLIER / file.name, lines)
                with writing(file):
                    file.unlink()

    def for_author(self, name: str) -> str:
        """The log, less all that could give away a deal which the pages do not show."""
        terms, lines = self._manifest.terms, self._read(name)
        if terms.shown_deals == terms.deals:
            return "\n".join(lines)

        def is_shown(line: str) -> bool:
            game = _IN_A_PAIRING.match(line)
            return int(game[1]) <= terms.shown_deals * terms.seats if game else False

        lines = self._relabelled(name, lines)
        return "\n".join(line for line in lines if line.startswith(_LOADING) or is_shown(line))

    def note_on(self, entry: Entry, *, for_author: bool = False) -> str:
        """The entrant's remark, with those that its processes have made."""
        log = self.for_author(entry.name) if for_author else "\n".join(self._read(entry.name))
        return " It ".join(filter(None, [entry.remark, *remarks_in(log)]))

    def _relabelled(self, name: str, lines: list[str]) -> list[str]:
        """Replace each game's number by its name, since numbers change when a field grows."""
        schedule, names = self._manifest.schedule, self._manifest.public_names
        entrant = schedule.terms.names.index(name)

        def label(found: re.Match[str]) -> str:
            if not 0 < int(found[1]) <= schedule.games:  # The agent printed that itself.
                return found[0]
            return f"[{schedule.game_name(int(found[1]), entrant, names)}] "

        return [_NUMBERED.sub(label, line) for line in lines]

    def _read(self, name: str) -> list[str]:
        with suppress(FileNotFoundError):
            return self._file(name).read_text("utf-8", errors="replace").splitlines()
        return []

    def _append(self, name: str, lines: Sequence[str]) -> None:
        _add_to(self._file(name), lines)

    def _file(self, name: str) -> Path:
        return self._folder / f"{file_stem(name, self._manifest.lasting_names)}.log"


def _add_to(path: Path, lines: Sequence[str]) -> None:
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as log:
            if (room := MAX_LOG_BYTES - log.tell()) > 0:
                text = "".join(f"{line}\n" for line in lines).encode()
                log.write(text if len(text) < room else text[:room] + b"\n(log is full)\n")
