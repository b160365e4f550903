"""Find the game that a user names, and check the table and the options that they ask for."""

from collections.abc import Mapping

from cardhall.dealer.errors import InputError
from cardhall.protocol.game import Game, Options, SetupError
from cardhall.protocol.games import GAMES


class MissingGame(InputError):
    """The game is not installed, or its plug-in is broken."""


def find_game(name: str) -> Game:
    if not isinstance(name, str):
        raise InputError(
            f"a game is installed, and then named by its `name`, not given as {name!r}"
        )
    if name.lower() not in GAMES:
        raise MissingGame(GAMES.why_missing(name.lower()))
    return GAMES[name.lower()]


def settle_options(game: Game, players: int, given: Mapping[str, object]) -> Options:
    """The game's options, with those that are missing or `None` filled in."""
    if players not in game.seats:
        fewest, most = game.seats[0], game.seats[-1]
        wanted = f"{fewest} to {most}" if most > fewest else fewest
        more = "an opponent" if players == fewest - 1 else "opponents"
        hint = f": add {more}, such as random" if 0 < players < fewest else ""
        raise InputError(f"{game.title} takes {wanted} players, not {players}{hint}")
    chosen = {name: value for name, value in given.items() if value is not None}
    for name in chosen.keys() - {option.name for option in game.options}:
        raise InputError(f"{game.title} has no option '{name}'")
    try:
        return game.complete_options(players, chosen)
    except SetupError as error:
        raise InputError(str(error)) from None
