"""The page that replays one game."""

from cardhall.agents.viewer.document import document
from cardhall.dealer.pages.replay_frames import Json, packed_frames
from cardhall.dealer.records.record import Record
from cardhall.protocol.games import GAMES


def viewer_page(record: Record, debugging: Json | None = None) -> str:
    title = f"{GAMES[record.game].title}: {', '.join(record.names)}"
    return document(title, packed_frames(record, debugging=debugging), "viewer/game-page.js")
