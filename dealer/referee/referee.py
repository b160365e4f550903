"""The referee of one game: it holds the true state, and tells each seat what it may see."""

from functools import partial
from typing import NamedTuple

from cardhall.dealer.referee import seeds
from cardhall.dealer.referee.deck import Deck
from cardhall.protocol.game import Game, Options
from cardhall.protocol.message import Event, Move
from cardhall.protocol.state import Events, Private, State, moved_after_the_end


class Setup(NamedTuple):
    """All that decides a game, apart from the moves."""

    names: tuple[str, ...]
    options: Options
    seed: str
    deck: str | None = None
    """A stacked deck, as the text of a deck file. Without one, the seed shuffles."""


def _deal(game: Game, setup: Setup) -> tuple[State, Events]:
    names, options, seed, stacked = setup
    if stacked:
        deck = Deck.parse(stacked, "deck", game, len(names), options)
        return game.deal(names, options, list(deck), None)
    deck = Deck(game.cards)
    deck.shuffle(seed)
    return game.deal(names, options, list(deck), partial(seeds.shuffled, seed))


class Referee:
    """The holder of one game's true state, who gives each seat the events that it may see."""

    def __init__(
        self, game: Game, start: Setup | tuple[State, Events], *, watched: bool = False
    ) -> None:
        """Deal by a `Setup`, or begin from a dealt state and the events of its deal."""
        self.game = game
        self.setup = start if isinstance(start, Setup) else None
        self.state, events = _deal(game, start) if isinstance(start, Setup) else start
        self.pending_events: list[list[Event]] = [[] for _ in self.state.names]
        """By seat. Whoever delivers them empties the list in place."""
        self.history: list[Event] = []
        """Every event with its hidden cards; kept only if the game is `watched`."""
        self.public_events: list[Event] = []
        """Every event as an onlooker sees it; kept only if the game is `watched`."""
        self.inboxes = self.pending_events + [self.history, self.public_events] * watched
        """All lists that still get events."""
        self._talk_inboxes = self.inboxes
        self._talk = game.talk
        self._deliver(events)

    def play(self, move: Move) -> None:
        """Play the reply of the seat whose move it is, or raise `Fault` and change nothing."""
        if self.state.prompt is None:
            raise moved_after_the_end()
        events: Events = []
        self.state.step(move, events)
        self._deliver(events)

    def mute(self, seat: int, *, only_talk: bool = False) -> None:
        """Stop keeping events for `seat`. With `only_talk`, stop only those that change no view."""
        own = self.pending_events[seat]
        self._talk_inboxes = [each for each in self._talk_inboxes if each is not own]
        if not only_talk:
            self.inboxes = [each for each in self.inboxes if each is not own]

    def _deliver(self, events: Events) -> None:
        for event in events:
            if not isinstance(event, Private):
                inboxes = self._talk_inboxes if type(event) in self._talk else self.inboxes
                for inbox in inboxes:
                    inbox.append(event)
            elif event.public is None:
                self.pending_events[event.seat].append(event.event)
            else:
                own = self.pending_events[event.seat]
                for inbox in self.inboxes:
                    may_see = inbox is own or inbox is self.history
                    inbox.append(event.event if may_see else event.public)
