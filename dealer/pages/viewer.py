"""The page that replays one game."""

from cardhall.dealer.pages.replay_frames import Json, packed_frames
from cardhall.dealer.records.findings import Findings
from cardhall.dealer.records.record import Record
from cardhall.protocol.games import GAMES
from cardhall.protocol.viewer.document import document


def viewer_page(record: Record, debugging: Json | None = None) -> str:
    title = f"{GAMES[record.game].title}: {', '.join(record.names)}"
    frames = packed_frames(record, notes_of=range(len(record.names)), debugging=debugging)
    return document(title, frames, "viewer/game-page.js")


def debugging_page(record: Record, findings: Findings) -> str:
    """The viewer from one seat, with what `cardhall debug` has to say of each decision."""
    decisions = [each._asdict() | {"heading": each.heading} for each in findings.decisions]
    about = {"seat": findings.seat, "verdict": findings.verdict, "mark": findings.mark}
    return viewer_page(record, about | {"step": findings.first_step, "decisions": decisions})
