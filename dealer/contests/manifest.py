"""What a contest is, as opposed to how far it has come; and how two contests differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import NamedTuple

from cardhall.dealer.common.options import flag_for
from cardhall.dealer.common.wording import listed
from cardhall.dealer.contests.schedule import PAIR, Schedule, Terms
from cardhall.dealer.entrants.identity import changed_files
from cardhall.dealer.errors import StartError
from cardhall.dealer.referee import seeds

_COLOURS = """
    Amber Azure Bronze Cedar Cobalt Copper Coral Crimson Emerald Golden Hazel Indigo Ivory Jade
    Lemon Lilac Maple Mint Misty Olive Opal Pearl Plum Ruby Russet Saffron Sandy Scarlet Silver
    Teal Topaz Violet
""".split()
_ANIMALS = """
    Badger Beaver Bison Condor Crane Dolphin Eagle Falcon Finch Fox Gazelle Gecko Heron Ibis Jaguar
    Koala Lark Lemur Lynx Marten Orca Otter Owl Panda Puffin Raven Robin Salmon Seal Swan Tiger Wren
""".split()
_PLAIN_TRIES = 8
"""After so many taken aliases, the next has a number, so that a field of any size gets enough."""


VersionKey = tuple[str, str]
"""An entrant's name and fingerprint, which together tell a version from all others."""


class Entry(NamedTuple):
    """An entrant as the archive knows it: enough to write the pages with no agent at hand."""

    name: str
    spec: str
    fingerprint: str
    trusted: bool
    absence: str | None = None
    """Why it could not start."""
    detail: str = ""
    """More on that, such as a traceback."""
    student: str = ""
    late: bool = False
    remark: str = ""
    """Which of its files plays, if there was a choice."""
    built_in: bool = False
    paths: tuple[str, ...] = ()
    """The files or the folder that its spec names."""

    @property
    def key(self) -> VersionKey:
        return self.name, self.fingerprint


class StoredVersion(NamedTuple):
    """One version of an entrant of a contest that grows."""

    name: str
    fingerprint: str
    student: str
    spec: str
    """As it was handed in."""
    copy: str
    """The spec of a ladder's own copy, from the folder of the copies; or empty."""
    arrived: str
    absence: str | None = None
    """Why it could not start when it was last tried."""
    detail: str = ""


@dataclass
class History:
    """The versions in the order of their arrival. None is removed, so each keeps its number."""

    versions: list[StoredVersion]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(version.name for version in self.versions))

    def of(self, name: str) -> list[StoredVersion]:
        return [version for version in self.versions if version.name == name]

    def numbers(self) -> dict[VersionKey, int]:
        """The number under which each version's games are stored. One that returns keeps it."""
        latest_first = reversed(list(enumerate(self.versions)))
        return {(each.name, each.fingerprint): number for number, each in latest_first}

    def add(self, version: StoredVersion) -> None:
        """Add a version, or bring it up to date if it is the entrant's latest already."""
        numbers = [n for n, known in enumerate(self.versions) if known.name == version.name]
        if numbers and (latest := self.versions[numbers[-1]]).fingerprint == version.fingerprint:
            self.versions[numbers[-1]] = version._replace(arrived=latest.arrived)
        else:
            self.versions.append(version)

    def last_good(self, name: str, other_than: str) -> StoredVersion | None:
        """The latest version that could start, and that differs from this fingerprint."""
        good = (each for each in reversed(self.of(name)) if not each.absence)
        return next((each for each in good if each.fingerprint != other_than), None)

    def before(self, name: str, fingerprint: str) -> StoredVersion | None:
        """The last good version that came before this one."""
        earlier = self.of(name)
        while earlier.pop().fingerprint != fingerprint:
            pass
        return History(earlier).last_good(name, other_than=fingerprint)


@dataclass(frozen=True)
class Manifest:
    """The description of a contest that its archive stores, and that a later run must fit."""

    terms: Terms
    entries: tuple[Entry, ...]
    timeout: float
    in_process: bool
    sandbox: bool
    history: History
    """Empty unless the contest grows."""

    @cached_property
    def absent(self) -> dict[int, str]:
        return {number: each.absence for number, each in enumerate(self.entries) if each.absence}

    @cached_property
    def schedule(self) -> Schedule:
        return Schedule(self.terms, self.absent)

    @cached_property
    def lasting_names(self) -> list[str]:
        """The names of all who ever took part. Newcomers are added at the end."""
        return list(dict.fromkeys([*self.history.names, *self.terms.names]))

    @cached_property
    def public_names(self) -> list[str]:
        """What the entrants are called in front of one another."""
        names = self.terms.names
        if not self.terms.aliases:
            return list(names)
        # The seed may be known, so an alias also depends on code that the class has not seen.
        first, *_ = self.history.versions or self.entries
        aliases = aliases_for(self.lasting_names, key=self.terms.seed + first.fingerprint)
        return [
            aliases[entry.name] if number in self.terms.contenders and not entry.built_in else name
            for number, (entry, name) in enumerate(zip(self.entries, names, strict=True))
        ]

    @property
    def can_be_played(self) -> bool:
        """Whether enough entrants can start to fill a table."""
        terms, absent = self.terms, self.absent
        if terms.opponents:
            return absent.keys() < set(terms.contenders)
        return len(self.entries) - len(absent) >= terms.seats

    @property
    def can_be_stored(self) -> bool:
        """Like `can_be_played`, except that a class is graded even if no bot of it can start."""
        lacks_only_contenders = self.absent.keys() <= set(self.terms.contenders)
        return self.can_be_played or bool(self.terms.opponents and lacks_only_contenders)

    def require_playable(self) -> None:
        if not self.can_be_played:
            fewest = "two" if self.terms.seats == PAIR else self.terms.seats
            problem = "no entrant" if self.terms.opponents else f"fewer than {fewest} entrants"
            reasons = [f"{each.name}: {each.absence}" for each in self.entries if each.absence]
            raise StartError(f"{problem} can start", "\n".join(reasons))

    def obstacles(self, wanted: "Manifest") -> Iterator[str]:
        """Why the games of this contest do not hold for `wanted`, the most telling reason first."""
        old, new = self.terms, wanted.terms
        grows = type(old) is type(new) and old.grows
        if type(old) is type(new) and not grows:
            if added := [name for name in new.names if name not in old.names]:
                yield f"it did not have {', '.join(added)}"
            if gone := [name for name in old.names if name not in new.names]:
                yield f"it also has {', '.join(gone)}"
        is_longer_match = old.has_one_table and new.deals > old.deals
        before, now = (
            each._settings(with_field=not grows, with_games=not (grows or is_longer_match))
            for each in (self, wanted)
        )
        for name, value in before.items():
            if now.get(name) != value:
                yield f"it has {name} {value}, not {now.get(name)}"
        for stored, entry in () if grows else zip(self.entries, wanted.entries, strict=False):
            if stored.fingerprint != entry.fingerprint:
                files = listed(changed_files(stored.fingerprint, entry.fingerprint))
                yield f"the agent {entry.name} has changed since{files and f' ({files})'}"

    def _settings(self, *, with_field: bool, with_games: bool) -> dict[str, object]:
        """What a later run must repeat, under the names that the user knows."""
        terms = self.terms
        opponents = ", ".join(terms.names[each] for each in terms.first_copies) or "none"
        return {
            "the command": terms.command,
            "--game": terms.game,
            "--against": with_field and opponents,
            "--seats": terms.table_size,
            "the agents": with_field and ", ".join(terms.names),
            **{flag_for(name): value for name, value in terms.options.items()},
            "--sprt": f"by {terms.metric} with margin {terms.margin:g}" if terms.margin else "off",
            "--games": with_games and terms.deals * terms.seats,
            "--seed": terms.seed,
            "the deals of": "a contest" if terms.repeats_deals else "'cardhall grade'",
            "--timeout": self.timeout,
            "--in-process": "on" if self.in_process else "off",
            "--sandbox": "on" if self.sandbox else "off",
        }


def aliases_for(names: Sequence[str], key: str) -> dict[str, str]:
    """A different alias for each name. A name's alias does not depend on the names after it."""
    aliases, taken = {}, set(names)
    for name in names:
        for attempt in count():
            number = int(seeds.derive(key, f"alias {attempt} of {name}"), base=16)
            animal, colour = divmod(number, len(_COLOURS))
            alias = f"{_COLOURS[colour]} {_ANIMALS[animal % len(_ANIMALS)]}"
            aliases[name] = alias if attempt < _PLAIN_TRIES else f"{alias} {attempt}"
            if aliases[name] not in taken:
                break
        taken.add(aliases[name])
    return aliases
