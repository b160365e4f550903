"""The games that the dealer referees. A new game registers here."""

from cardhall.dealer.errors import InputError
from cardhall.dealer.games.base import Game
from cardhall.dealer.games.gofish.game import GoFish
from cardhall.dealer.games.skipbo.game import SkipBo

GAMES: dict[str, Game] = {game.public.name: game for game in (GoFish(), SkipBo())}
DEFAULT_GAME = GoFish.public.name


def find_game(name: str) -> Game:
    if name.lower() not in GAMES:
        raise InputError(f"unknown game '{name}': choose {' or '.join(GAMES)}")
    return GAMES[name.lower()]
