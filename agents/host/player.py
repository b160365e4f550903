"""The child of a host that loads a Python agent, and plays its games. `link.py` has their talk."""

import os
import pickle
import sys
from contextlib import closing, suppress
from pathlib import Path
from time import perf_counter
from typing import Protocol

from cardhall.agents.host.link import EXITS, FORKS, PLAYS, RESTS, Link
from cardhall.agents.host.unloading import Unloader
from cardhall.agents.host.warming import reader_for
from cardhall.agents.kit.agent import AgentMaker
from cardhall.agents.kit.awaiting import close_loop
from cardhall.agents.kit.client import collect_garbage_rarely, hello_of, serve
from cardhall.agents.kit.connection import DealerGone
from cardhall.agents.kit.driver import AgentDriver
from cardhall.agents.kit.generators import GlobalGenerators
from cardhall.agents.kit.loader import AgentSource, load, maker_for, start_faults
from cardhall.agents.kit.watchdog import Watchdog
from cardhall.protocol.codec import Reader, envelopes_from_dealer, pack
from cardhall.protocol.envelopes import VERSION, Hello, Request
from cardhall.protocol.faults import Fault
from cardhall.protocol.game import Game
from cardhall.protocol.games import GAMES
from cardhall.protocol.ticket import TICKET_VARIABLE, Ticket


class Forks(Protocol):
    """A way to make each game a fork of this process."""

    def are_safe(self) -> bool: ...
    def serve(self) -> Link:
        """Fork whenever the host asks. Returns only in each fork, and ends with `EOFError`."""


def _no_debugger(*_: object, **__: object) -> None:
    sys.stderr.write("breakpoint() skipped: this process has no keyboard. Use --in-process.\n")
    sys.breakpointhook = lambda *_, **__: None  # Once is enough.


class Player:
    """The work of one child. It ends by returning, so that exit handlers run as in a script."""

    def __init__(self, link: Link, forks: Forks | None = None) -> None:
        del sys.argv[1:]  # The fork server's settings would upset an agent's argparse.
        sys.breakpointhook = _no_debugger
        self._link = link
        self._forks = forks
        self._ticket = Ticket.parse(os.environ[TICKET_VARIABLE])
        self._generators = GlobalGenerators()
        self._unloader = Unloader()

    def run(self) -> None:
        with suppress(EOFError, BrokenPipeError, DealerGone):  # Nobody is left to tell.
            while self._load_and_play():
                is_clean = self._unloader.unload()
                self._link.send(RESTS if is_clean else EXITS)
                if not is_clean:
                    break
                self._generators.begin_loading()
        self._link.close()

    def _load_and_play(self) -> bool:
        """True if this process has played a game, and might go on to another."""
        workplace, pickled = os.fsdecode(self._link.receive()), self._link.receive()
        try:
            with start_faults():
                source: AgentSource = pickle.loads(pickled)  # noqa: S301 - from our dealer
                if folder := workplace or (source.runs_in_folder and source.folder):
                    os.chdir(folder)
            makers = load(source._replace(runs_in_folder=False), own_process=True)
        except Fault as fault:
            self._link.send(pack([Hello(VERSION, "", problem=fault.summary, detail=fault.detail)]))
            return False
        self._link.send(pack([hello_of(makers, self._ticket)]))
        if not (frame := self._link.receive()):
            serve(makers, self._ticket, is_local=True, generators=self._generators)
            return False

        [welcome] = Reader().from_dealer(frame)
        game = GAMES[welcome.game]
        maker, reader = maker_for(makers, game), reader_for(game)
        maker.timeout = welcome.timeout_ms / 1000
        self._unloader.note_loaded(source, maker.agent_class, game)
        if self._forks and (self._unloader.has_exit_handlers or not self._forks.are_safe()):
            self._forks = None
        forks = self._forks
        with closing(Watchdog(maker.timeout, on_sigterm=True)) as watchdog:
            self._link.send(FORKS if forks else PLAYS)
            if forks:
                self._generators.before_forks()
                parents_link, self._link = self._link, forks.serve()
                parents_link.close()
                if own_workplace := os.fsdecode(self._link.receive()):
                    _move(workplace, source.folder, to=own_workplace)
            self._play(game, maker, reader, watchdog)
            close_loop()
        return not forks

    def _play(self, game: Game, maker: AgentMaker, reader: Reader, watchdog: Watchdog) -> None:
        link = self._link
        [start] = reader.from_dealer(link.receive())
        self._generators.begin_game(start.seed)
        driver = AgentDriver(game, maker, start.seed, game.tracker())
        while True:
            watchdog.busy_since = None
            [message] = messages = envelopes_from_dealer(link.receive())
            watchdog.busy_since = perf_counter()
            if type(message) is Request or driver.observes:
                reader.read_payloads(messages)
            if type(message) is not Request:
                driver.leave(message.events)
                return
            link.send(pack([driver.answer(message)]))


def _move(*originals: str, to: str) -> None:
    """Go to the same place in a copy. The agent may have changed its folder while it loaded."""
    here = Path.cwd()
    for original in (Path(each).resolve() for each in originals):
        if here.is_relative_to(original):
            os.chdir(to / here.relative_to(original))
            return


def _link_on_standard_streams() -> Link:
    """Take stdin and stdout for the link. The agent gets an empty stdin, and prints to stderr."""
    link = Link(os.dup(0), os.dup(1))
    os.dup2(nothing := os.open(os.devnull, os.O_RDONLY), 0)
    os.close(nothing)
    os.dup2(2, 1)
    return link


if __name__ == "__main__":
    collect_garbage_rarely()
    Player(_link_on_standard_streams()).run()
