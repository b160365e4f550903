"""What a contest's pages are made from, and the parts that they have in common."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar, cast

import msgspec

from cardhall.dealer.common.cache import cache_folder, make_room_in
from cardhall.dealer.common.files import write_whole
from cardhall.dealer.common.wording import duration, options_in_words
from cardhall.dealer.contests.reporting.redaction import Redactor, kind_of, without_cards
from cardhall.dealer.contests.scoring.statistics import Estimate
from cardhall.dealer.contests.scoring.tally import Tally
from cardhall.dealer.contests.standings import ContestResult, LadderResult, Standing
from cardhall.dealer.contests.storing.archive import Archive
from cardhall.dealer.errors import CardhallError
from cardhall.dealer.pages.viewer import packed_frames
from cardhall.dealer.referee import seeds
from cardhall.dealer.referee.outcome import Forfeit
from cardhall.protocol.faults import Cause
from cardhall.protocol.game import Game
from cardhall.protocol.games import GAMES
from cardhall.protocol.viewer.frames import Json

MAX_KINDS_OF_FAULT = 8
"""A page shows so many for each entrant, and takes the most frequent."""

_SCORE_DIGITS = 3
_KEY_LENGTH = 10
_ON_ITS_OWN_PAGE = "the reason is on its own page"

T = TypeVar("T")


class ShownGames(NamedTuple):
    """The games that pages may show: each lineup's first deals in an archive, with their tally."""

    archive: Archive
    deals: int
    tally: Tally

    @classmethod
    def of(cls, archive: Archive, deals: int) -> Self:
        return cls(archive, deals, archive.tally(deals))


class Offence(NamedTuple):
    """An entrant's forfeits of one kind, with the first that a page may tell of."""

    games: int
    game: int | None
    """Its number in the archive of the shown games, if the page may show it."""
    forfeit: Forfeit


class Publication:
    """A contest as its pages see it. A `reader` is the entrant whose own page it is."""

    def __init__(
        self, result: ContestResult, tally: Tally, archive: Archive, shown: ShownGames
    ) -> None:
        self.result, self.tally, self.archive, self.shown = result, tally, archive, shown
        self.manifest, self.terms = archive.manifest, archive.manifest.terms
        self.redactor = Redactor(self.manifest.entries)
        self.numbers = {name: number for number, name in enumerate(self.terms.names)}
        self.is_unrated = self.terms.unrated is not None

    @cached_property
    def memo(self) -> "Memo":
        return Memo(GAMES[self.terms.game], self.archive.folder if self.terms.grows else None)

    @property
    def title(self) -> str:
        return f"{GAMES[self.terms.game].title} {self.terms.title}"

    def name(self, entrant: int, reader: int | None = None) -> str:
        return (self.terms.names if entrant == reader else self.manifest.public_names)[entrant]

    def conditions(self) -> Json:
        return {
            "options": options_in_words(self.terms.options),
            "timeout": self.manifest.timeout,
            "seats": self.terms.seats,
            "metric": self.terms.metric,
            "lowScoreWins": GAMES[self.terms.game].low_score_wins,
            "unrated": self.is_unrated,
            "firstDeals": self.terms.grows and not self.is_unrated,
            "isRated": self.terms.ranks_by_rating,
        }

    def standing(self, agent: Standing, reader: int | None = None) -> Json:
        # JavaScript rounds some halves otherwise, so the figures are rounded here.
        over = "over " if Cause.TIMEOUT in agent.forfeit_causes else ""
        return {
            key: each for key, each in vars(agent).items() if key not in ("spec", "numbers")
        } | {
            "name": self.name(self.numbers[agent.name], reader),
            "score": round(agent.score, _SCORE_DIGITS),
            "payoff": round(agent.payoff, _SCORE_DIGITS),
            "mean_decision": duration(agent.mean_decision_seconds),
            "slowest_decision": over + duration(agent.slowest_decision_seconds),
        }

    def offences(self, entrant: int, reader: int | None = None) -> list[Offence]:
        faults, shown = self.tally.totals[entrant].faults, self.shown.tally.totals[entrant].faults
        most_frequent = sorted(faults, key=lambda kind: -faults[kind].games)[:MAX_KINDS_OF_FAULT]
        offences = []
        for kind in sorted(most_frequent, key=faults.__getitem__):
            number, forfeit, _ = shown.get(kind, faults[kind])
            if kind in shown or (entrant == reader and not self.is_unrated):
                offences.append(Offence(faults[kind].games, number, forfeit))
            else:
                secret = without_cards(forfeit) if self.terms.grows else forfeit
                offences.append(Offence(faults[kind].games, None, secret))
        return offences

    def told(self, forfeit: Forfeit, offender: int, reader: int | None = None) -> Forfeit:
        """The forfeit as `reader` may see it. Only the offender sees its traceback and output."""
        if offender == reader:
            own, name = self.redactor.for_author, self.terms.names[offender]
            return forfeit._replace(
                summary=own(name, forfeit.summary), detail=own(name, forfeit.detail)
            )
        if reader is not None:
            return forfeit._replace(summary=_ON_ITS_OWN_PAGE, detail="")
        summary = kind_of(forfeit) if self.terms.aliases else self.redactor.public(forfeit.summary)
        return forfeit._replace(summary=summary, detail="")

    def problem(self, reason: str, entrant: int, reader: int | None = None) -> str:
        """Why an entrant cannot start."""
        if entrant != reader and self.name(entrant) != self.terms.names[entrant]:
            return _ON_ITS_OWN_PAGE
        return self.redactor.public(reason)

    def versions(self, entrant: int, reader: int | None = None) -> list[Json]:
        name = self.terms.names[entrant]
        versions = self.result.versions[name] if isinstance(self.result, LadderResult) else []
        return [
            asdict(each) | {"problem": each.problem and self.problem(each.problem, entrant, reader)}
            for each in versions
        ]

    def game_key(self, number: int) -> int | str:
        """What a page's address calls a game. Under aliases, its number would give names away."""
        is_secret = self.terms.aliases
        return (
            seeds.derive(self.terms.seed, f"game {number}")[:_KEY_LENGTH] if is_secret else number
        )

    def game_label(self, number: int, reader: int | None = None) -> str:
        label = "replay" if self.terms.aliases else f"game {number}"
        if reader is not None:
            label = self.shown.archive.schedule.game_name(
                number, reader, self.manifest.public_names
            )
        return f"Unrated {label}" if self.is_unrated else label[0].upper() + label[1:]

    def game(self, number: int, title: str, reader: int | None = None) -> Json:
        """A game to watch. Only the reader's own faults are told in full, and only its notes."""
        archive = self.shown.archive
        seating, stored = archive.schedule.seating(number), archive.record(number)
        record = replace(
            stored,
            names=tuple(self.name(entrant, reader) for entrant in seating),
            forfeits=tuple(self.told(each, seating[each.seat], reader) for each in stored.forfeits),
        )
        notes_of = {note.seat for note in record.notes if seating[note.seat] == reader}
        make_frames = partial(packed_frames, record, with_seed=False, notes_of=notes_of)
        offenders = {forfeit.seat for forfeit in record.forfeits}
        return {
            "key": self.game_key(number),
            "label": self.game_label(number, reader),
            "title": title,
            "moves": len(record.moves),
            "seats": [
                {
                    "name": name,
                    "score": record.scores[seat],
                    "won": seat in record.winners,
                    "forfeited": seat in offenders,
                }
                for seat, name in enumerate(record.names)
            ],
            "replay": self.memo.get((record, notes_of), make_frames),
        }


def rounded(estimate: Estimate) -> list[float]:
    """The value, and then the ends of its interval."""
    return [round(figure, _SCORE_DIGITS) for figure in (estimate.value, *estimate.interval)]


class Memo:
    """The costly parts of the pages, so that each is made only once.

    The next run of a contest that grows needs most of them again, so those of its `out` folder are
    kept in the user's cache.
    """

    def __init__(self, game: Game, out: Path | None) -> None:
        self._file = out and cache_folder() / "pages" / f"{_digest(out.resolve())}.json"
        self._code = _last_change_of_code(game) if out else 0
        self._known: dict[str, Any] = {}
        self._used: set[str] = set()
        if self._file:
            with suppress(OSError, msgspec.DecodeError):
                self._known = msgspec.json.decode(self._file.read_bytes(), type=dict[str, Any])

    def get(self, facts: object, make: Callable[[], T]) -> T:
        """What `make` returns. It must fit into JSON, and depend only on the `repr` of `facts`."""
        key = _digest((self._code, facts))
        self._used.add(key)
        if key not in self._known:
            self._known[key] = make()
        return cast(T, self._known[key])

    def save(self) -> None:
        """Keep what was used. If that fails, the next run merely takes longer."""
        if self._file:
            used = {key: self._known[key] for key in self._used}
            with suppress(OSError, CardhallError):
                make_room_in(self._file.parent)
                write_whole(self._file, msgspec.json.encode(used))


def _last_change_of_code(game: Game) -> int:
    """When cardhall or the game last changed. What earlier code has made is of no use."""
    layers = [Path(__file__).parents[3] / name for name in ("agents", "dealer", "protocol")]
    sources = [file for layer in layers for each in ("*.py", "*/*.py") for file in layer.glob(each)]
    with suppress(TypeError):  # A game from a notebook has no file.
        sources.append(Path(inspect.getfile(type(game))))
    return max(file.stat().st_mtime_ns for file in sources if file.exists())


def _digest(facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()
