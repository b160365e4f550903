"""What a contest is, as opposed to how far it has come; and how two contests differ."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

from cardhall.dealer.common.options import RunOptions, flag_for
from cardhall.dealer.common.wording import listed
from cardhall.dealer.contests.scheduling.schedule import PAIR, ContestSpec
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.identity import changed_files, is_unchanged
from cardhall.dealer.errors import StartError
from cardhall.protocol.text import printable


class Entry(NamedTuple):
    """An entrant as the archive knows it."""

    name: str
    spec: str
    fingerprint: str
    trusted: bool
    absence: str | None = None
    """Why it could not start."""


class Manifest(NamedTuple):
    """The description of a contest that its archive stores, and that a resumed run must match."""

    terms: ContestSpec
    entries: tuple[Entry, ...]
    timeout: float
    in_process: bool
    sandbox: bool

    @classmethod
    def of(
        cls,
        terms: ContestSpec,
        entrants: Sequence[Entrant],
        fingerprints: Sequence[str],
        options: RunOptions,
    ) -> Self:
        entries = tuple(
            Entry(
                entrant.name,
                printable(entrant.spec),
                fingerprint,
                trusted=entrant.is_remote or options.in_process,
                absence=entrant.absence,
            )
            for entrant, fingerprint in zip(entrants, fingerprints, strict=True)
        )
        return cls(terms, entries, options.timeout, options.in_process, bool(options.sandbox))

    def with_terms(self, **changes: Any) -> Self:
        return self._replace(terms=replace(self.terms, **changes))

    @property
    def absent(self) -> dict[int, str]:
        return {number: each.absence for number, each in enumerate(self.entries) if each.absence}

    @property
    def can_be_played(self) -> bool:
        """Whether enough entrants can start to fill a table."""
        terms, absent = self.terms, self.absent
        if terms.opponents:
            return absent.keys() < set(terms.contenders)
        return len(self.entries) - len(absent) >= terms.seats

    @property
    def trusted(self) -> list[str]:
        return [entry.name for entry in self.entries if entry.trusted and not entry.absence]


def require_playable(manifest: Manifest) -> None:
    if not manifest.can_be_played:
        terms = manifest.terms
        fewest = "two" if terms.seats == PAIR else terms.seats
        problem = "no entrant" if terms.opponents else f"fewer than {fewest} entrants"
        reasons = [f"{each.name}: {each.absence}" for each in manifest.entries if each.absence]
        raise StartError(f"{problem} can start", "\n".join(reasons))


def recognised(stored: Manifest, wanted: Manifest, entrants: Sequence[Entrant]) -> Manifest:
    """`wanted`, with the stored fingerprint for each entrant that still answers to it."""
    known = {entry.name: entry.fingerprint for entry in stored.entries}
    entries = [
        entry._replace(fingerprint=known[entry.name])
        if entry.name in known and is_unchanged(entrant, known[entry.name], entry.fingerprint)
        else entry
        for entrant, entry in zip(entrants, wanted.entries, strict=True)
    ]
    return wanted._replace(entries=tuple(entries))


def differences(stored: Manifest, wanted: Manifest) -> Iterator[str]:
    """In words, the most telling first."""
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
            files = listed(changed_files(before.fingerprint, now.fingerprint))
            yield f"the agent {now.name} has changed since{files and f' ({files})'}"


def _settings(manifest: Manifest) -> dict[str, object]:
    terms = manifest.terms
    return {
        "the command": terms.kind,
        "--game": terms.game,
        "--against": ", ".join(terms.names[each] for each in terms.first_copies) or "none",
        "--seats": terms.table_size,
        "the agents": ", ".join(terms.names),
        **{flag_for(name): value for name, value in terms.options.items()},
        "--sprt": f"with margin {terms.margin:g}" if terms.margin else "off",
        "--games": terms.deals * terms.seats,
        "--seed": terms.seed,
        "--timeout": manifest.timeout,
        "--in-process": "on" if manifest.in_process else "off",
        "--sandbox": "on" if manifest.sandbox else "off",
    }
