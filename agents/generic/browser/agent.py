"""The agent behind the page. It is told its seat's events like any other, and so has no secrets.

It sends the page these messages, which `web/live-game.js` reads:

    start   the game's title, the names and the seat
    frames  what has happened since the last of these
    turn    the legal moves, each as a gesture
    played  the one that was chosen, in whichever copy of the page
    result  how the game ended
"""

import queue
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from cardhall.agents.generic.browser.opening import follow_invitation, invitation
from cardhall.agents.generic.browser.seat_frames import SeatFrames
from cardhall.agents.generic.browser.server import Choice, SeatServer
from cardhall.agents.kit.agent import Agent, AgentMaker, Resignation, Seating
from cardhall.agents.kit.history import SeatHistory
from cardhall.agents.viewer.document import document
from cardhall.agents.viewer.frames import Json
from cardhall.agents.viewer.gestures import gesture_for
from cardhall.protocol.common import GameOver, Stalemate
from cardhall.protocol.game import Game
from cardhall.protocol.message import Event, Move
from cardhall.protocol.scene import Pile
from cardhall.protocol.text import printable

_WEB = Path(__file__).with_name("web")
_LOOK_SECONDS = 0.1
"""How often a wait for the person looks for news from the dealer, and lets Ctrl-C through."""


class Page:
    """The page of one seat, over all of its games."""

    def __init__(self, seating: Seating) -> None:
        markup = [_WEB / "seat.html"]
        entry = "browser/seat-page.js"
        html = document("cardhall", None, entry, folder=_WEB, markup=markup, connects=True)
        self.server = SeatServer(html)
        self._dealer_has_news = seating.dealer_has_news
        self._turns = count(1)
        text = invitation(printable(seating.name), self.server.address)
        sys.stderr.write(text)
        sys.stderr.flush()
        if not seating.was_started_by_dealer:
            follow_invitation(text)

    def ask(self, frames: Json, moves: list[Json]) -> Choice | None:
        """Offer the moves, and wait for a choice; `None` if the dealer no longer waits for one."""
        turn = next(self._turns)
        self.server.publish(frames, turn={"type": "turn", "number": turn, "moves": moves})
        while not self._dealer_has_news():
            with suppress(queue.Empty):
                choice = self.server.choices.get(timeout=_LOOK_SECONDS)
                # A second click, or a click in a second tab, names a turn that is over.
                if choice.turn == turn and choice.move in (None, *range(len(moves))):
                    return choice
        return None

    def close(self) -> None:
        self.server.close()


class Browser(Agent[Any]):
    """A person in a web page, who chooses the moves. Replies that leave no choice are automatic."""

    shared_page: Page | None = None
    """In the dealer's own process there is none, and each game opens and closes a page."""

    def __init__(self) -> None:
        assert self._seat_history
        self._game: Game = self._seat_history.game
        self._has_begun = False
        self._last_words: list[str] = []

    def observe(self, event: Event) -> None:
        if not self._has_begun:
            self._begin(event)
        self._frames.note(event)
        if isinstance(event, Stalemate):
            self._last_words = self._game.describe(event, self._frames.names)
        elif isinstance(event, GameOver):
            lines = self._last_words + self._game.describe(event, self._frames.names)
            self._end(lines, event.winners, [seat for seat, _ in event.forfeits])

    def choose(self, view: Any) -> Move:
        frames = self._new_frames(view.seat)
        legal_moves: tuple[Move, ...] = view.legal_moves
        offers = [self._offer(move, view) for move in legal_moves]
        try:
            choice = self._page.ask(frames, offers)
        except KeyboardInterrupt:
            self._page.close()
            raise
        if choice is None:
            return legal_moves[0]  # It will not count. The kit goes on to read why.
        if choice.move is None:
            self._end(["You gave up"], (), [view.seat])  # The kit tells us nothing after a fault.
            raise Resignation("left the game")
        self._page.server.publish({"type": "played", "move": offers[choice.move]})
        return legal_moves[choice.move]

    @classmethod
    def _answers_itself(cls) -> bool:
        return True

    def _own_answer(self, view: Any, prompt: Any) -> Move:
        """The reply is the usual one. But news comes only with a prompt, so it is shown now."""
        self._page.server.publish(self._new_frames(view.seat))
        return self.sample().answer

    def _new_frames(self, turn: int | None) -> Json:
        return {"type": "frames", **self._frames.catch_up(turn)}

    def _begin(self, first_event: Event) -> None:
        self._has_begun = True
        self._frames = frames = SeatFrames(self._game, first_event)
        self._page = self.shared_page or Page(Seating(frames.names[frames.seat]))
        self._page.server.begin_game()
        about = {"seat": frames.seat, "howToPlay": self._game.scene.how_to_play}
        self._page.server.publish({"type": "start", **frames.builder.heading(), **about})

    def _offer(self, move: Move, view: Any) -> Json:
        label, source, places, target = gesture_for(self._game, move, view, self._frames.piles)
        numbers = self._frames.builder.pile_numbers
        offer: Json = {"label": label}
        if source is not None:
            offer |= {"source": numbers[source], "places": list(places)}
        if target is not None:
            offer |= {"pile": numbers[target]} if isinstance(target, Pile) else {"seat": target}
        return offer

    def _end(self, lines: list[str], winners: tuple[int, ...], offenders: list[int]) -> None:
        result = {
            "headline": lines[-1],
            "lines": lines[:-1],
            "winners": winners,
            "forfeits": [{"seat": seat} for seat in offenders],
        }
        self._page.server.publish(self._new_frames(None), {"type": "result", **result})
        if not self.shared_page:
            self._page.close()


class BrowserMaker(AgentMaker):
    """The maker of `Browser`s, which opens their page as soon as the dealer has welcomed it."""

    is_person = True

    def __init__(self) -> None:
        super().__init__(Browser)
        self._page: Page | None = None

    @contextmanager
    def seated(self, seating: Seating) -> Iterator[None]:
        with closing(Page(seating)) as self._page:
            yield

    def make(self, seed: str, history: SeatHistory) -> Agent[Any]:
        agent = super().make(seed, history)
        assert isinstance(agent, Browser)
        agent.shared_page = self._page
        return agent
