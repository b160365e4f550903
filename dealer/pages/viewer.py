"""The page that replays one game."""

from cardhall.dealer.games import GAMES
from cardhall.dealer.pages.document import document
from cardhall.dealer.pages.film import packed_film
from cardhall.dealer.records.record import Record


def viewer_page(record: Record) -> str:
    title = f"{GAMES[record.game].public.title}: {', '.join(record.names)}"
    return document(title, "game-page", ["viewer.html"], packed_film(record))
