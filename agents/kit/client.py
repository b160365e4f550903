"""The loop of an agent that plays all of its games in one process, at any number of tables."""

import gc
from collections.abc import Mapping
from contextlib import closing
from time import perf_counter

from cardhall.agents.kit.agent import ANY_GAME, AgentMaker, Resignation, Seating
from cardhall.agents.kit.connection import Connection, DealerGone
from cardhall.agents.kit.driver import AgentDriver
from cardhall.agents.kit.generators import GlobalGenerators
from cardhall.agents.kit.labels import LineLabels, table_mark
from cardhall.agents.kit.loader import maker_for
from cardhall.agents.kit.watchdog import Watchdog
from cardhall.protocol.codec import Reader, pack
from cardhall.protocol.envelopes import (
    NO_REQUEST,
    VERSION,
    Answer,
    Bye,
    End,
    Failure,
    Hello,
    News,
    Offer,
    Refusal,
    Reply,
    Request,
    Start,
    Welcome,
)
from cardhall.protocol.faults import Fault
from cardhall.protocol.game import Game
from cardhall.protocol.games import GAMES
from cardhall.protocol.message import Event, Move
from cardhall.protocol.ticket import Ticket

WELCOME_SECONDS = 10.0
FLUSH_SECONDS = 0.05
"""Replies gather for at most this long. Each frame sent shows the dealer that we are not hung."""
LOOK_SECONDS = 0.1
"""A person's seat waits for both the dealer and the person, and looks at each this often."""
_OBJECTS_PER_COLLECTION = 10_000


class Listener:
    """Callbacks through which `cardhall agent` tells its user how the games go."""

    def welcomed(self, welcome: Welcome) -> None: ...
    def failed(self, failure: Failure) -> None: ...
    def ended(self, last_event: Event | None) -> None: ...


def serve(
    makers: Mapping[str, AgentMaker],
    ticket: Ticket,
    *,
    is_local: bool,
    human: bool = False,
    listener: Listener | None = None,
    generators: GlobalGenerators | None = None,
) -> None:
    """Play until the dealer says goodbye. Raises `DealerGone` if it ends any other way.

    `is_local` says that the dealer has started this process, and so reads its output and ends it.
    """
    listener = listener or Listener()
    with Connection(ticket) as connection:
        welcome = greet(connection, hello_of(makers, ticket, human=human))
        listener.welcomed(welcome)
        game = GAMES[welcome.game]
        maker = maker_for(makers, game)
        maker.timeout = welcome.timeout_ms / 1000
        # A decision may begin as late as this after the watchdog was last told.
        with (
            closing(Watchdog(maker.timeout + FLUSH_SECONDS, on_sigterm=is_local)) as watchdog,
            maker.seated(Seating(welcome.name, is_local, connection.has_news)),
        ):
            _Client(connection, game, maker, listener, watchdog, generators, is_local).run()


def hello_of(makers: Mapping[str, AgentMaker], ticket: Ticket, *, human: bool = False) -> Hello:
    human = human or any(maker.is_person for maker in makers.values())
    many_tables = all(maker.shares_process for maker in makers.values()) and not human
    games = None if ANY_GAME in makers else tuple(makers)
    return Hello(
        VERSION,
        ticket.secret,
        games,
        many_tables,
        human=human,
        live=human,
        only_turns=all(maker.only_chooses for maker in makers.values()),
        learns=any(maker.learns for maker in makers.values()),
    )


def collect_garbage_rarely() -> None:
    """Spare a process of ours the collection that each frame's new objects would start."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)


def decline(ticket: Ticket, fault: Fault) -> None:
    """Tell the dealer why this agent cannot start."""
    with Connection(ticket) as connection:
        hello = Hello(VERSION, ticket.secret, problem=fault.summary, detail=fault.detail)
        connection.send(pack([hello]))
        connection.receive(WELCOME_SECONDS)


def greet(connection: Connection, hello: Hello) -> Welcome:
    connection.send(pack([hello]))
    match Reader().from_dealer(connection.receive(WELCOME_SECONDS)):
        case [Welcome(game=game)] if game not in GAMES:
            raise DealerGone(f"cannot play at this table: {GAMES.why_missing(game)}")
        case [Welcome() as welcome]:
            return welcome
        case [Refusal(reason)]:
            raise DealerGone(f"the dealer refused: {reason}")
    raise DealerGone("the dealer did not answer the greeting")


class _Client:
    """The agent's end of a connection that has been welcomed, with a driver for each open table."""

    def __init__(
        self,
        connection: Connection,
        game: Game,
        maker: AgentMaker,
        listener: Listener,
        watchdog: Watchdog,
        generators: GlobalGenerators | None,
        is_local: bool,
    ) -> None:
        self._connection = connection
        self._game = game
        self._maker = maker
        self._listener = listener
        self._watchdog = watchdog
        self._generators = generators
        self._reader = Reader(game.messages)
        self._drivers: dict[int, AgentDriver] = {}
        self._replies: list[Reply[Move] | Failure] = []
        self._flush_at = 0.0
        self._is_offered_a_game = False
        self._labels = LineLabels(table_mark)
        if is_local:
            self._labels.label_standard_streams()

    def run(self) -> None:
        while True:
            self._watchdog.busy_since = self._labels.current = None
            if self._maker.is_person or self._is_offered_a_game:
                self._attend_to_person()
            frame = self._connection.receive()
            self._restart_clocks()
            for message in self._reader.from_dealer(frame):
                if type(message) is Request:
                    self._labels.current = message.table
                    self._replies.append(reply := self._drivers[message.table].answer(message))
                    if type(reply) is Failure:
                        self._flush()  # Tracebacks are long, and many would overfill a frame.
                        self._listener.failed(reply)
                    elif reply.numbers is not None or perf_counter() > self._flush_at:
                        self._flush()  # Many notes would overfill a frame.
                elif type(message) is Bye:
                    self._labels.current = None
                    return
                else:
                    self._handle(message)
            if self._replies:
                self._flush()

    def _handle(self, message: object) -> None:
        match message:
            case Start(table, seed):
                if self._generators:
                    self._generators.begin_game(seed)
                game = self._game
                self._drivers[table] = AgentDriver(game, self._maker, seed, game.tracker())
            case News(table, events, seat):
                self._drivers[table].follow(events, seat)
            case Offer():
                self._is_offered_a_game = True
            case End(table, events):
                self._labels.current = table
                self._drivers.pop(table).leave(events)
                self._listener.ended(events[-1] if events else None)
                if perf_counter() > self._flush_at:
                    self._flush()  # Even an empty frame shows that we are only busy.
            case Refusal(reason):
                raise DealerGone(f"the dealer dismissed this agent: {reason}")

    def _attend_to_person(self) -> None:
        """Until the next frame comes, tell the dealer what the person decides out of turn."""
        while not self._connection.has_news(LOOK_SECONDS):
            if self._is_offered_a_game and (again := self._maker.plays_again()) is not None:
                self._is_offered_a_game = False
                self._connection.send(pack([Answer(again)]))
            if self._drivers and self._maker.gives_up():
                [table] = self._drivers  # A person sits at one table at a time.
                resignation = Failure(table, NO_REQUEST, str(Resignation()), cause="resigned")
                self._connection.send(pack([resignation]))

    def _flush(self) -> None:
        self._connection.send(pack(self._replies))
        self._replies = []
        self._restart_clocks()

    def _restart_clocks(self) -> None:
        self._watchdog.busy_since = now = perf_counter()
        self._flush_at = now + FLUSH_SECONDS
