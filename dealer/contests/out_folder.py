"""An `--out` folder: the archive, standings, report and agents' logs, for one run at a time."""

import fcntl
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cardhall.dealer.contests.archive import FILE_NAME, Archive, Manifest, cannot_write
from cardhall.dealer.contests.report.page import report_page
from cardhall.dealer.contests.spreadsheet import standings_csv
from cardhall.dealer.contests.standings import MatchResult, TournamentResult
from cardhall.dealer.errors import InputError
from cardhall.dealer.files import require_writable, write_whole
from cardhall.dealer.processes.output import as_lines

MAX_LOG_BYTES = 10 * 1024 * 1024
REPORT = "report.html"

_STANDINGS_CSV, _STANDINGS_JSON, _LOGS = "standings.csv", "standings.json", "logs"
_LOG_NAME_LENGTH = 48


class OutFolder:
    """Holds a lock on the folder until it is closed, or this process ends in any way."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.archive: Archive | None = None
        try:
            path.mkdir(parents=True, exist_ok=True)
            self._lock = os.open(path, os.O_RDONLY)
        except OSError as error:
            why = "it is a file" if isinstance(error, FileExistsError) else error.strerror
            raise InputError(f"cannot use the folder {path}: {why}") from None
        try:
            self._claim()
        except BaseException:
            self.close()
            raise

    def require_same(self, wanted: Manifest) -> None:
        """Refuse to mix games of two different contests."""
        if self.archive and (change := next(_differences(self.archive.manifest, wanted), None)):
            raise InputError(
                f"{self.path} holds a different run: {change}. "
                "Undo that to resume it, or choose another --out"
            )

    def begin(self, manifest: Manifest) -> None:
        self.archive = Archive.create(self.path, manifest)

    def append_logs(self, names: Sequence[str], output: Mapping[str, bytes]) -> None:
        for name, data in output.items():
            path = self.path / _LOGS / _log_name(names, name)
            try:
                path.parent.mkdir(exist_ok=True)
                with path.open("ab") as log:
                    if (room := MAX_LOG_BYTES - log.tell()) > 0:
                        text = "".join(f"{line}\n" for line in as_lines(data)).encode()
                        log.write(text if len(text) < room else text[:room] + b"\n(log is full)\n")
            except OSError as error:
                raise cannot_write(path, error) from None

    def write_results(self, result: MatchResult | TournamentResult) -> None:
        """As a report, and as data: that has no timings, so the same games give the same bytes."""
        assert self.archive
        fields = _untimed(asdict(result))
        fields["agents"] = [_untimed(asdict(agent)) for agent in result.agents]
        write_whole(
            self.path / _STANDINGS_JSON, json.dumps(fields, indent=2, ensure_ascii=False) + "\n"
        )
        write_whole(self.path / _STANDINGS_CSV, standings_csv(result))
        write_whole(self.path / REPORT, report_page(self.archive, result))

    def close(self) -> None:
        if self.archive:
            self.archive.close()
        os.close(self._lock)

    def _claim(self) -> None:
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another run is using {self.path} right now") from None
        require_writable(self.path / FILE_NAME, "archive")
        if (self.path / FILE_NAME).exists():
            self.archive = Archive(self.path)
            return
        for name in (_STANDINGS_CSV, _STANDINGS_JSON, REPORT):
            if (self.path / name).exists():
                raise InputError(f"{self.path} has a {name} of its own: choose another --out")


def _differences(stored: Manifest, wanted: Manifest) -> Iterator[str]:
    old, new = _settings(stored), _settings(wanted)
    if stored.terms.kind == wanted.terms.kind:
        if added := [name for name in wanted.terms.names if name not in stored.terms.names]:
            yield f"it did not have {', '.join(added)}"
        if gone := [name for name in stored.terms.names if name not in wanted.terms.names]:
            yield f"it also has {', '.join(gone)}"
    for name, value in old.items():
        if new.get(name) != value:
            yield f"it has {name} {value}, not {new.get(name)}"
    for before, now in zip(stored.entries, wanted.entries, strict=False):
        if before.fingerprint != now.fingerprint:
            yield f"the agent {now.name} has changed since"


def _settings(manifest: Manifest) -> dict[str, object]:
    terms = manifest.terms
    return {
        "the command": terms.kind,
        "--game": terms.game,
        "the agents": ", ".join(terms.names),
        **{f"--{name}": value for name, value in terms.options.items()},
        "--sprt": f"with margin {terms.margin:g}" if terms.margin else "off",
        "--games": terms.deals * terms.seats,
        "--seed": terms.seed,
        "--timeout": manifest.timeout,
        "--in-process": "on" if manifest.in_process else "off",
        "--sandbox": "on" if manifest.sandbox else "off",
    }


def _log_name(names: Sequence[str], name: str) -> str:
    """A file name for any agent's name, distinct even where case does not count."""

    def plain(text: str) -> str:
        return re.sub(r"[^\w-]", "_", text)[:_LOG_NAME_LENGTH]

    alike = [other for other in names if plain(other).casefold() == plain(name).casefold()]
    return (
        f"{plain(name)}.log" if alike[0] == name else f"{plain(name)}.{alike.index(name) + 1}.log"
    )


def _untimed(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if not name.endswith("seconds")}
