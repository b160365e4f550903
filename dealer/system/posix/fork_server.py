"""A program that starts agents by forking itself, and that ends them with all of their children.

Importing the agent kit is most of the cost of a start, so the server does that once. It never runs
an agent's code, and never reads a ticket or a card, so each child begins knowing nothing.

This file runs as a script, also inside the sandbox, where nothing else of the dealer is in reach.
"""

import gc
import json
import os
import pickle
import select
import shutil
import signal
import socket
import struct
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from cardhall.agents.system import family
from cardhall.agents.system.interface import TERM_SECONDS
from cardhall.agents.system.workplace import in_workplace

assert sys.platform != "win32"

_FORKED_AGENT, _NEW_AGENT = "cardhall.agents.host.forking", "cardhall.agents"

REPORT = struct.Struct("=bi")
"""What the server says on a child's control socket: one of these kinds, and a number."""
STARTED, ENDED, CANNOT_FORK, CANNOT_EXECUTE = range(4)

_DESCRIPTORS = 3
"""A request brings the child's control socket, its stdin and its output."""


class Settings(NamedTuple):
    """The server's one argument, as JSON."""

    descriptor: int
    """Of the socket that brings the requests."""
    preloads: bool
    """If not, each Python agent starts a Python of its own. The libraries of macOS may crash in a
    process that was forked and has not done so."""
    sends_receipts: bool
    scratch_folders: Sequence[str]


def _report(control: socket.socket, kind: int, number: int) -> None:
    with suppress(OSError):
        control.send(REPORT.pack(kind, number))


@dataclass
class _ForkedProcess:
    """A living agent process, as its server knows it."""

    control: socket.socket
    """Each byte from the dealer is a signal to pass on. The end of the stream means: stop it."""
    stopping: bool = False
    kill_at: float | None = None


class _Server:
    """The server's loop, which forks on request and watches over its children."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._requests: socket.socket | None = socket.socket(fileno=settings.descriptor)
        self._children: dict[int, _ForkedProcess] = {}
        self._scratch = {path: set(path.iterdir()) for path in map(Path, settings.scratch_folders)}
        self._woken, self._wake = socket.socketpair()
        self._wake.setblocking(False)
        signal.set_wakeup_fd(self._wake.fileno())
        signal.signal(signal.SIGCHLD, lambda *_: None)
        family.adopt_orphans()

    def run(self) -> list[int] | None:
        """Returns in each new child, with its descriptors; and with `None` when all is over."""
        while self._requests or self._children:
            ready = self._wait()
            if self._woken in ready:
                self._woken.recv(4096)
                self._reap()
            for pid, child in self._children.items():
                if child.control in ready:
                    self._obey(pid, child)
                if child.kill_at and monotonic() > child.kill_at:
                    family.signal_family(pid, signal.SIGKILL)
                    child.kill_at = None
            if self._requests and self._requests in ready:
                descriptors = self._take_request(self._requests)
                if not descriptors:
                    self._requests = None
                elif self._fork(descriptors):
                    return descriptors
        return None

    def _take_request(self, requests: socket.socket) -> list[int]:
        _, descriptors, *_ = socket.recv_fds(requests, 1, _DESCRIPTORS)
        if descriptors and self._settings.sends_receipts:
            with suppress(OSError):
                requests.send(b"+")
        return descriptors

    def _wait(self) -> list[socket.socket]:
        children = self._children.values()
        watched = [self._woken, *(child.control for child in children if not child.stopping)]
        watched += filter(None, [self._requests])
        waits = [max(child.kill_at - monotonic(), 0) for child in children if child.kill_at]
        return select.select(watched, [], [], min(waits, default=None))[0]

    def _fork(self, descriptors: list[int]) -> bool:
        """Fork a child for one request. Returns True in the child, and False in the server."""
        try:
            kind, number = STARTED, os.fork()
        except OSError as error:
            kind, number = CANNOT_FORK, error.errno or 0
        if kind == STARTED and number == 0:
            self._leave_behind()
            return True
        control = socket.socket(fileno=descriptors[0])
        for descriptor in descriptors[1:]:
            os.close(descriptor)
        if kind == STARTED:
            with suppress(OSError):  # The child does this too, but a signal may come sooner.
                os.setpgid(number, number)
            self._children[number] = _ForkedProcess(control)
        _report(control, kind, number)
        return False

    def _leave_behind(self) -> None:
        """In a new child, drop all that belongs to the server or to its other children."""
        os.setpgid(0, 0)
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        controls = [child.control for child in self._children.values()]
        for each in filter(None, [self._requests, self._woken, self._wake, *controls]):
            each.close()

    def _obey(self, pid: int, child: _ForkedProcess) -> None:
        try:
            numbers = child.control.recv(64)
        except ConnectionError:
            numbers = b""
        if not numbers:
            numbers = bytes([signal.SIGTERM, signal.SIGCONT])
            child.stopping, child.kill_at = True, monotonic() + TERM_SECONDS
        for number in numbers:
            family.signal_family(pid, number)

    def _reap(self) -> None:
        for pid in list(self._children):
            ended, status = os.waitpid(pid, os.WNOHANG)
            if ended:
                with self._children.pop(pid).control as control:
                    family.signal_family(pid, signal.SIGKILL)
                    self._kill_orphans()
                    self._empty_scratch_folders()
                    _report(control, ENDED, os.waitstatus_to_exitcode(status))

    def _kill_orphans(self) -> None:
        """Kill the processes that we have adopted. Their agent is dead, or it would have them."""
        while orphans := set(family.children_of(os.getpid())) - self._children.keys():
            for pid in orphans:
                os.kill(pid, signal.SIGKILL)
            for pid in orphans:
                os.waitpid(pid, 0)

    def _empty_scratch_folders(self) -> None:
        """Remove what a child has written, so that the next one cannot read it."""
        for folder, mount_points in self._scratch.items():
            for path in set(folder.iterdir()) - mount_points:
                shutil.rmtree(path, ignore_errors=True)
                with suppress(OSError):
                    path.unlink()


def _become_agent(control: int, briefing: int, output: int) -> None:
    for source, standard in ((briefing, 0), (output, 1), (output, 2)):
        os.dup2(source, standard)
    os.close(briefing)
    os.close(output)
    name, environment, command = pickle.load(sys.stdin.buffer)  # noqa: S301 - from our dealer
    os.environ.update(environment)
    family.adopt_orphans()
    if command is None and _FORKED_AGENT in sys.modules:
        os.close(control)
        family.show_name(name)
        import_module(_FORKED_AGENT).main()
        return
    if command is None:
        os.lseek(0, sys.stdin.buffer.tell(), os.SEEK_SET)  # Give back what was read ahead.
        command = ([sys.executable, "-P", "-m", _NEW_AGENT], os.curdir, "")
    os.set_inheritable(control, False)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        words, folder = in_workplace(*command)
        os.chdir(folder)
        os.execvp(words[0], words)
    except OSError as error:
        os.write(control, REPORT.pack(CANNOT_EXECUTE, error.errno))
        os._exit(1)


def _main(settings: Settings) -> None:
    with suppress(PermissionError):  # In the sandbox it leads a session, and so a group, already.
        os.setpgid(0, 0)  # It has to outlast its guard's SIGTERM, to end its children in turn.
    gc.disable()
    if settings.preloads:
        import_module(_FORKED_AGENT)
        import_module("cardhall.agents.host.warming").warm_up()
    gc.freeze()  # A collection in a child would otherwise copy every page that it shares with us.
    gc.enable()
    if descriptors := _Server(settings).run():
        _become_agent(*descriptors)


if __name__ == "__main__":
    _main(Settings(*json.loads(sys.argv[1])))
