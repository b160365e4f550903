"""The pages that replay games: that of one game, and the frame of a contest's report and feedback.

A game's frames have these views, in order: everything, an onlooker's, and each seat's.
"""

import base64
import json
import zlib
from collections.abc import Container
from pathlib import Path
from typing import Literal

from cardhall.dealer.common.wording import note_in_words, options_in_words
from cardhall.dealer.records.findings import Findings
from cardhall.dealer.records.game_result import closing_lines
from cardhall.dealer.records.record import Record
from cardhall.dealer.records.replay import steps
from cardhall.dealer.referee.referee import Referee
from cardhall.protocol.common import Stalemate
from cardhall.protocol.games import GAMES
from cardhall.protocol.message import Event
from cardhall.protocol.viewer.document import document
from cardhall.protocol.viewer.frames import FrameBuilder, Json

_WEB = Path(__file__).with_name("web")


def viewer_page(record: Record, debugging: Json | None = None) -> str:
    title = f"{GAMES[record.game].title}: {', '.join(record.names)}"
    frames = packed_frames(record, notes_of=range(len(record.names)), debugging=debugging)
    return document(title, frames, "viewer/game-page.js")


def debugging_page(record: Record, findings: Findings) -> str:
    """The viewer from one seat, with what `cardhall debug` has to say of each decision."""
    decisions = [each._asdict() | {"heading": each.heading} for each in findings.decisions]
    about = {"seat": findings.seat, "verdict": findings.verdict, "mark": findings.mark}
    return viewer_page(record, about | {"step": findings.first_step, "decisions": decisions})


def packed_frames(
    record: Record,
    *,
    with_seed: bool = True,
    notes_of: Container[int] = (),
    debugging: Json | None = None,
) -> str:
    """Deflated JSON, in base 64. Notes are private, so it holds only those of the given seats."""
    notes = [
        {"step": note.move + 1, "seat": note.seat, "text": note_in_words(note.text, note.numbers)}
        for note in record.notes
        if note.seat in notes_of
    ]
    extras = {"seed": record.seed if with_seed else None, "notes": notes, "debugging": debugging}
    text = json.dumps(_replay_frames(record) | extras, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode())).decode()


def _replay_frames(record: Record) -> Json:
    game = GAMES[record.game]
    builder, last_event = FrameBuilder(game, record.names), None
    for referee in steps(record):
        state, views = referee.state, _views(referee)
        turn = None if state.over else state.seat
        builder.add(game.scene.piles(state), views, state.scores, turn)
        last_event = referee.history[-1] if referee.history else last_event
        for events in views:
            events.clear()
    return {
        **builder.heading(),
        "options": options_in_words(record.options),
        **builder.take(),
        "result": _result(record, last_event),
    }


def _views(referee: Referee) -> list[list[Event]]:
    return [referee.history, referee.public_events, *referee.pending_events]


def _result(record: Record, last_event: Event | None) -> Json:
    *lines, headline = closing_lines(record)
    if isinstance(last_event, Stalemate):
        lines = GAMES[record.game].describe(last_event, record.names) + lines
    return {
        "headline": headline,
        "lines": lines,
        "winners": record.winners,
        "forfeits": [{"seat": each.seat, "detail": each.detail} for each in record.forfeits],
    }


def contest_page(kind: Literal["report", "feedback"], title: str, data: object) -> str:
    markup = [_WEB / name for name in ("page-start.html", f"{kind}.html", "page-end.html")]
    return document(title, data, f"pages/{kind}-page.js", folder=_WEB, markup=markup)
