"""Play a game again from the first lines of its results file."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from cardhall.dealer.common.files import MAX_TEXT_FILE_BYTES
from cardhall.dealer.errors import InputError
from cardhall.dealer.referee.deck import errors_in
from cardhall.dealer.referee.games import find_game, settle_options
from cardhall.dealer.referee.referee import Referee
from cardhall.protocol.common import TURN
from cardhall.protocol.game import Game, SetupError
from cardhall.protocol.games import GAMES
from cardhall.protocol.message import Move
from cardhall.protocol.state import Events, Private
from cardhall.protocol.text import Word, quoted

_HEADING = re.compile(r"#\s*(\w+):\s*(.*)")

Ask = Callable[[Referee], Move | None]
"""Called before each move. It may return the one that the seat would make."""


class ResultsText:
    """The opening of a game, as its results file tells it. The heading may be left out."""

    def __init__(self, text: str, game: str | None, options: Mapping[str, object]) -> None:
        if len(text) > MAX_TEXT_FILE_BYTES:
            raise InputError(f"the text is over the limit of {MAX_TEXT_FILE_BYTES:,} characters")
        numbered = enumerate(text.removeprefix("\ufeff").splitlines(), start=1)
        lines = [Word(line.strip(), number) for number, line in numbered if line.strip()]
        heading = {f[1].lower(): f[2] for line in lines if (f := _HEADING.fullmatch(line.text))}
        plays = (line for line in lines if not line.text.startswith("#"))
        self._lines = [Word(" ".join(text.split()), number) for text, number in plays]
        self.seed = heading.get("seed")
        self.game = find_game(game) if game else self._recognise_game()
        self._names = self.game.players_in(self._lines)
        if not self._names:
            raise InputError("the text has no deal: paste a results file from its first line on")
        told = {
            each.name: int(value) if each.kind is int and value.isdecimal() else value
            for each in self.game.options
            if (value := heading.get(each.name))
        }
        with errors_in("the text"):
            self._options, self.seat = self._find_options({**told, **options})

    def replay(self, ask: Ask) -> Referee:
        """The referee at the end of the text. Where two moves read alike, `ask` picks."""
        with errors_in("the text"):
            return self._replay(self._options, ask)

    def _recognise_game(self) -> Game:
        games = list(GAMES.values())
        return next((game for game in games if game.players_in(self._lines)), games[0])

    def _find_options(self, given: Mapping[str, object]) -> tuple[Mapping[str, object], int]:
        """If none are given, those of the game's test cases are tried after its defaults."""
        errors = []
        for options in [given] if given else [{}, *(case.options for case in self.game.cases)]:
            try:
                return options, self._replay(options, lambda referee: None).state.seat
            except SetupError as error:
                errors.append(error)
            except InputError:
                if not errors:
                    raise
        raise max(errors, key=lambda error: error.line or 0)

    def _replay(self, options: Mapping[str, object], ask: Ask) -> Referee:
        game, names = self.game, self._names
        settled = settle_options(game, len(names), options)
        state, events = game.deal(names, settled, *game.deck_in(self._lines, settled))
        referee = Referee(game, (state, events))
        place, last_turn = self._match([events], 0, None)[1], None
        while state.prompt is not None and (place < len(self._lines) or state.prompt is not TURN):
            if state.prompt is TURN:
                last_turn = self._lines[place - 1]
            wanted = ask(referee)
            moves = sorted(state.legal_moves, key=lambda move: move != wanted)
            index, place = self._match(self._outcomes(referee, moves), place, last_turn)
            referee.play(moves[index])
        if state.prompt is None:
            line = last_turn.line if last_turn else None
            raise SetupError("the game is over here: cut the text before a turn", line)
        return referee

    def _outcomes(self, referee: Referee, moves: Sequence[Move]) -> Iterator[Events]:
        for move in moves:
            events: Events = []
            referee.state.copy().step(move, events)
            yield events

    def _match(
        self, outcomes: Iterable[Events], place: int, last_turn: Word | None
    ) -> tuple[int, int]:
        """The first outcome that the lines from `place` on tell, and the place after those."""
        nearest: list[tuple[int, str]] = []
        for index, events in enumerate(outcomes):
            whole = (each.event if isinstance(each, Private) else each for each in events)
            told = [line for event in whole for line in self.game.describe(event, self._names)]
            for at, line in enumerate(told, start=place):
                if at == len(self._lines) or _plain(self._lines[at].text) != _plain(line):
                    nearest.append((at, line))
                    break
            else:
                return index, place + len(told)
        at = max(at for at, _ in nearest)
        if at == len(self._lines):
            cure = "add"
            if last_turn:
                cure = f"end it after line {last_turn.line}, {quoted(last_turn.text)}, or add"
            raise SetupError(
                f"it stops in the middle of a play: {cure} the lines up to the next turn",
                self._lines[-1].line,
            )
        text, number = self._lines[at]
        expected = [line for each, line in nearest if each == at]
        rules_say = (
            f"the rules give '{expected[0]}'" if len(expected) == 1 else "it is no legal move"
        )
        raise SetupError(f"{quoted(text)} cannot come here: {rules_say}", number)


def _plain(line: str) -> str:
    return " ".join(line.casefold().split())
