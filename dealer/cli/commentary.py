"""The play-by-play in the terminal."""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict

import click

from cardhall.dealer.cli.stdout import show
from cardhall.dealer.records.game_result import closing_lines, game_result, plays
from cardhall.dealer.records.record import Record
from cardhall.dealer.referee.referee import Referee
from cardhall.protocol.game import Game

_SEAT_COLOURS = ("cyan", "yellow", "magenta", "green", "blue", "red")


class Commentary:
    """A game's plays on stdout, with each speaker in a colour if that is a terminal."""

    def __init__(self, game: Game, names: Sequence[str]) -> None:
        self._game = game
        self._names = names
        self._coloured = sorted(zip(names, _SEAT_COLOURS, strict=False), key=lambda n: -len(n[0]))
        self._events_told = 0
        self._is_live = False
        # It is kept, since `sys.stdout` is redirected while agents play in this process.
        self._screen = sys.stdout

    def follow(self, referee: Referee, *, secrets: bool) -> None:
        """Tell what has happened since the last call: all of it, or what an onlooker sees."""
        events = referee.history if secrets else referee.public_events
        for event in events[self._events_told :]:
            self._say(self._game.describe(event, self._names))
        self._events_told, self._is_live = len(events), True

    def conclude(self, record: Record, *, with_plays: bool = True) -> None:
        if with_plays and not self._is_live:
            self._say(plays(record))
        self._say([""])
        self._say(click.style(line, bold=True) for line in closing_lines(record))
        self._say([click.style(f"Seed: {record.seed}", dim=True)])
        self._events_told = 0

    def show_json(self, record: Record) -> None:
        fields = asdict(game_result(record))
        del fields["plays"]
        if record.interrupted:
            fields["interrupted"] = True
        show(json.dumps(fields), self._screen)

    def _say(self, lines: Iterable[str]) -> None:
        for line in lines:
            show(self._colour(line), self._screen)

    def _colour(self, line: str) -> str:
        for name, colour in self._coloured:
            if line.startswith(f"{name} "):
                return click.style(name, fg=colour) + line[len(name) :]
        return line
