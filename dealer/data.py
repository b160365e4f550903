"""Kept games as rows: plain dicts, one at a time, which `pandas.DataFrame` takes as they are."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cardhall.dealer.common.files import FilePath
from cardhall.dealer.contests.storing.archive import is_out_folder, open_archive
from cardhall.dealer.entrants.names import find_name
from cardhall.dealer.records.game_result import ending_of, result_fields
from cardhall.dealer.records.record import Record
from cardhall.dealer.records.replay import open_record, steps
from cardhall.dealer.referee.outcome import reward
from cardhall.protocol.common import TURN
from cardhall.protocol.games import GAMES

Row = dict[str, Any]

_ONLY_GAME = 1
"""The number of a record's game."""


def games(source: FilePath, player: str | None = None) -> Iterator[Row]:
    """A row for each game of an `--out` folder or a record; with `player`, for that one's games.

    >>> from cardhall.dealer import match
    >>> _ = match("memory", "random", games=2, out="run", in_process=True)
    >>> [row["game"] for row in games("run")]
    [1, 2]
    """
    for number, record, _ in _kept_games(Path(source), player):
        yield game_row(number, record)


def decisions(source: FilePath, player: str | None = None) -> Iterator[Row]:
    """A row for each decision that was played, in order; with `player`, for that one's alone.

    >>> from cardhall.dealer import play
    >>> _ = play("memory", "random", seed=1, record="game.json", in_process=True)
    >>> first = next(decisions("game.json", player="memory"))
    >>> first["move"] in first["view"].legal_moves
    True
    """
    for number, record, seats in _kept_games(Path(source), player):
        yield from _decision_rows(number, record, seats)


def game_row(number: int, record: Record) -> Row:
    """The keys of `cardhall play --json`, with the game's number and the names by seat."""
    return {"game": number, "players": list(record.names), **result_fields(record)}


def _kept_games(source: Path, player: str | None) -> Iterator[tuple[int, Record, list[int]]]:
    """Each game that is wanted, verified, with its number and the seats that are wanted."""
    if not is_out_folder(source):
        record = open_record(source)
        seats = range(len(record.names)) if player is None else [find_name(record.names, player)]
        yield _ONLY_GAME, record, list(seats)
        return
    with open_archive(source) as archive:
        wanted = None if player is None else find_name(archive.manifest.terms.names, player)
        for number, played in archive.games():
            seating = enumerate(archive.schedule.seating(number))
            if seats := [seat for seat, entrant in seating if wanted in (None, entrant)]:
                yield number, archive.verified(number, played), list(seats)


def _decision_rows(number: int, record: Record, seats: list[int]) -> Iterator[Row]:
    import numpy as np  # It takes longer to import than `cardhall games` takes to run.

    encoders = {seat: GAMES[record.game].encoder() for seat in seats}
    ending, made = ending_of(record), Counter[int]()
    notes = {note.move: note for note in record.notes}
    for place, (move, referee) in enumerate(zip(record.moves, steps(record), strict=False)):
        state, seat = referee.state, referee.state.seat
        if state.prompt is not TURN or seat not in encoders:
            continue
        encoder, events = encoders[seat], referee.pending_events[seat]
        for event in events:
            encoder.observe(event)
        events.clear()
        made[seat] += 1
        note = notes.get(place)
        yield {
            "game": number,
            "player": record.names[seat],
            "seat": seat,
            "decision": made[seat],
            "view": state.view(seat),
            "move": move,
            "note": note.text if note else None,
            "numbers": note.numbers if note else {},
            "observation": np.array(encoder.observation(), np.float32),
            "action_mask": np.array(encoder.action_mask(), np.bool_),
            "action": encoder.action(move),
            "score": record.scores[seat],
            "reward": reward(GAMES[record.game], seat, record.scores, record.winners),
            "ending": ending,
        }
