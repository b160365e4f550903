"""The agent behind the page. It is told its seat's events like any other, and nothing more.

It sends the page these messages, which `web/live-game.js` reads:

    start   the game's number and title, the names and the seat
    frames  the deal, or one move
    turn    the legal moves, each as a gesture
    played  the one that was chosen, in whichever copy of the page
    result  how the game ended, and the tally of all games so far
    offer   the dealer would deal again
    agreed  the person has taken up that offer
    closed  there will be no other game
"""

import queue
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

from cardhall.agents.generic.browser.opening import follow_invitation, invitation
from cardhall.agents.generic.browser.server import SeatServer, Wish
from cardhall.agents.kit.agent import Agent, AgentMaker, Resignation, Seating
from cardhall.agents.kit.client import LOOK_SECONDS
from cardhall.agents.kit.history import SeatHistory
from cardhall.protocol.common import GameOver, Stalemate
from cardhall.protocol.derived import piles_seen, plays_among
from cardhall.protocol.game import Game
from cardhall.protocol.message import Event, Move
from cardhall.protocol.scene import Pile
from cardhall.protocol.text import printable
from cardhall.protocol.viewer.document import document
from cardhall.protocol.viewer.frames import FrameBuilder, Json, Piles, gesture_for

_WEB = Path(__file__).with_name("web")


class Page:
    """The page of one seat, over all of its games."""

    def __init__(self, seating: Seating) -> None:
        markup = [_WEB / "seat.html"]
        entry = "browser/seat-page.js"
        html = document("cardhall", None, entry, folder=_WEB, markup=markup, connects=True)
        self.server = SeatServer(html)
        self._dealer_has_news = seating.dealer_has_news
        self._turns = count(1)
        self._game = 0
        self._wins: Counter[str] = Counter()
        self._has_offered_game = False
        text = invitation(printable(seating.name), self.server.address)
        sys.stderr.write(text)
        sys.stderr.flush()
        if not seating.was_started_by_dealer:
            follow_invitation(text)

    def begin_game(self, start: Json) -> None:
        self._game += 1
        self.server.begin_game()
        self.server.publish({"type": "start", "game": self._game, **start})

    def ask(self, moves: list[Json]) -> int | None:
        """Offer the moves, and wait for a choice; `None` if the dealer no longer waits for one."""
        turn = next(self._turns)
        self.server.publish(offer={"type": "turn", "number": turn, "moves": moves})
        while not self._dealer_has_news():
            for wish in self._wishes(LOOK_SECONDS):
                if wish.give_up == self._game:
                    raise Resignation
                # A second click, or a click in a second tab, names a turn that is over.
                if wish.turn == turn and wish.move in range(len(moves)):
                    self.server.publish({"type": "played", "move": moves[wish.move]})
                    return wish.move
        return None

    def gives_up(self) -> bool:
        return any(wish.give_up == self._game for wish in self._wishes())

    def end_game(self, result: Json, names: Sequence[str]) -> None:
        if len(winners := result["winners"]) == 1:
            self._wins[names[winners[0]]] += 1
        tally = {"games": self._game, "wins": [self._wins[name] for name in names]}
        self.server.publish({"type": "result", **result, "tally": tally})

    def plays_again(self) -> bool | None:
        """Whether the person wants another game, or `None` so far. Closing the page means no."""
        if not self._has_offered_game:
            self._has_offered_game = True
            self.server.publish(offer={"type": "offer"})
        if any(wish.again == self._game for wish in self._wishes()):
            self._has_offered_game = False
            self.server.publish(offer={"type": "agreed"})
            return True
        return False if self.server.is_deserted else None

    def await_closing(self) -> None:
        """Keep the last result there for a reload, until the person closes the page."""
        if self._game and not self.server.is_deserted:
            self.server.publish({"type": "closed"})
            while not self.server.is_deserted:
                time.sleep(LOOK_SECONDS)

    def _wishes(self, seconds: float = 0) -> Iterator[Wish]:
        with suppress(queue.Empty):
            while True:
                yield self.server.wishes.get(timeout=seconds)
                seconds = 0


class SeatFrames:
    """A maker of frames for one seat.

    The piles come from a sampled state. All cards that the seat cannot see are blanked, so what is
    left is the same in every sample, and true.
    """

    def __init__(self, game: Game, first_event: Any) -> None:
        self.seat: int = first_event.seat
        self.names: Sequence[str] = first_event.names
        self.builder = FrameBuilder(game, self.names)
        self.piles: Piles = {}
        """As of the last frame."""
        self._game = game
        self._events: list[Event] = []
        self._framed = 0

    def note(self, event: Event) -> None:
        self._events += plays_among([event])

    def catch_up(self, turn: int | None) -> Json:
        """Make one frame of the events since the last call. They must end with a whole move."""
        if new := self._events[self._framed :]:
            state = self._game.sampler(self._events)(Random(0))
            self.piles = piles_seen(self._game.scene, state, self.seat)
            self.builder.add(self.piles, [new], state.scores, turn)
            self._framed = len(self._events)
        return self.builder.take()


class Browser(Agent[Any]):
    """A person in a web page, who chooses the moves. Replies that leave no choice are automatic."""

    page: Page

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
            self._end(event)

    def choose(self, view: Any) -> Move:
        legal_moves: tuple[Move, ...] = view.legal_moves
        choice = self.page.ask([self._offer(move, view) for move in legal_moves])
        # Without a choice, the dealer has stopped waiting, and will ignore whatever we return.
        return legal_moves[choice or 0]

    def _await_move_of(self, seat: int) -> None:
        self._show_news(seat)

    def _show_news(self, turn: int | None) -> None:
        if (news := self._frames.catch_up(turn))["frames"]:
            self.page.server.publish({"type": "frames", **news})

    def _begin(self, first_event: Event) -> None:
        self._has_begun = True
        self._frames = frames = SeatFrames(self._game, first_event)
        about = {"seat": frames.seat, "howToPlay": self._game.scene.how_to_play}
        self.page.begin_game(frames.builder.heading() | about)

    def _offer(self, move: Move, view: Any) -> Json:
        label, source, places, target = gesture_for(self._game, move, view, self._frames.piles)
        numbers = self._frames.builder.pile_numbers
        offer: Json = {"label": label}
        if source is not None:
            offer |= {"source": numbers[source], "places": list(places)}
        if target is not None:
            offer |= {"pile": numbers[target]} if isinstance(target, Pile) else {"seat": target}
        return offer

    def _end(self, ending: GameOver) -> None:
        *lines, headline = self._last_words + self._game.describe(ending, self._frames.names)
        result = {
            "headline": headline,
            "lines": lines,
            "winners": ending.winners,
            "forfeits": [{"seat": seat} for seat, _ in ending.forfeits],
        }
        self._show_news(None)
        self.page.end_game(result, self._frames.names)


class BrowserMaker(AgentMaker):
    """The maker of `Browser`s, which opens their page as soon as the dealer has welcomed it."""

    is_person = True

    def __init__(self) -> None:
        super().__init__(Browser)

    @contextmanager
    def seated(self, seating: Seating) -> Iterator[None]:
        self._page = Page(seating)
        with closing(self._page.server):
            yield
            self._page.await_closing()

    def gives_up(self) -> bool:
        return self._page.gives_up()

    def plays_again(self) -> bool | None:
        return self._page.plays_again()

    def make(self, seed: str, history: SeatHistory) -> Agent[Any]:
        agent = super().make(seed, history)
        assert isinstance(agent, Browser)
        agent.page = self._page
        return agent
