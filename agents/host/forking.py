"""A host's start on Linux, where the agent is loaded once and each game is a fork of that."""

import atexit
import fcntl
import gc
import os
import select
import socket
import struct
import sys
import threading
import weakref
from collections.abc import Callable
from contextlib import ExitStack

from cardhall.agents import system
from cardhall.agents.host import starting
from cardhall.agents.host.link import Link
from cardhall.agents.host.player import Player
from cardhall.agents.system import family

assert sys.platform != "win32"

_ORDER = struct.Struct("=ii")
"""An order to the parent: a pid and options for `waitpid`; or zeros and pipes, to fork."""
_ANSWER = struct.Struct("=ii")
"""What `fork` or `waitpid` returned. A failure is 0 and its `errno`."""
_PIPES = 3

_Wait = Callable[[int, int], tuple[int, int]]


def main() -> None:
    """Called in a new child of the fork server."""
    briefing = starting.read_briefing()
    if briefing.needs_player:
        _split_into_host_and_player(briefing)
    else:
        starting.run(briefing)
    _exit_quickly()


def _split_into_host_and_player(briefing: starting.Briefing) -> None:
    # This comes before the host has a ZeroMQ context, which would not survive a fork.
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    our_pipes, their_pipes = _make_pipes()
    if pid := os.fork():
        theirs.close()
        _close_all(their_pipes)
        with ours:
            parent = _Parent(pid, our_pipes, ours)
            starting.run(briefing, parent, parent.fork)
    else:
        ours.close()
        _close_all(our_pipes)
        family.adopt_orphans()  # So that a daemon which the agent starts counts as its child.
        with theirs:
            link = _take_pipes(their_pipes)
            Player(link, _Forks(theirs, their_pipes[0])).run()


def _exit_quickly() -> None:
    """End without taking the interpreter apart, which costs more than a quick game does.

    If there are threads to wait for, or open files to flush, return and let Python end as usual.
    """
    if threading.active_count() == 1:
        atexit._run_exitfuncs()
        # Listing takes a descriptor itself.
        if len(os.listdir("/proc/self/fd")) == _PIPES + 1:  # noqa: PTH208
            sys.stdout.flush()
            os._exit(0)
    gc.unfreeze()  # Or a file that a class holds would never be closed.


class _Fork:
    """The host's handle on a forked process, which may be another's child."""

    def __init__(self, pid: int, pipes: list[int], wait: _Wait) -> None:
        self.pid = pid
        self.stdin, self.stdout, self.stderr = (
            os.fdopen(pipe, mode, buffering=0)
            for pipe, mode in zip(pipes, ("wb", "rb", "rb"), strict=True)
        )
        self._wait = wait
        self._status: int | None = None

    def poll(self, options: int = os.WNOHANG) -> int | None:
        if self._status is None:
            pid, status = self._wait(self.pid, options)
            self._status = os.waitstatus_to_exitcode(status) if pid else None
        return self._status

    def wait(self) -> int:
        return self.poll(0) or 0


class _Parent(_Fork):
    """The host's handle on the child that has loaded the agent. Any thread may use it."""

    def __init__(self, pid: int, pipes: list[int], orders: socket.socket) -> None:
        super().__init__(pid, pipes, os.waitpid)
        self._orders = orders
        self._lock = threading.Lock()

    def poll(self, options: int = os.WNOHANG) -> int | None:
        with self._lock:
            return super().poll(options)

    def fork(self) -> _Fork:
        """Raises `OSError` if the system has no room, and `EOFError` if the parent has gone."""
        our_pipes, their_pipes = _make_pipes()
        with ExitStack() as on_failure:
            on_failure.callback(_close_all, our_pipes)
            try:
                pid, code = self._ask(0, 0, their_pipes)
            finally:
                _close_all(their_pipes)
            if not pid:
                raise OSError(code, os.strerror(code))
            on_failure.pop_all()
        return _Fork(pid, our_pipes, self._wait_for_fork)

    def _wait_for_fork(self, pid: int, options: int) -> tuple[int, int]:
        try:
            return self._ask(pid, options, [])
        except EOFError:
            self.wait()  # Its forks become our children only when it has quite ended.
            return os.waitpid(pid, options)

    def _ask(self, pid: int, options: int, pipes: list[int]) -> tuple[int, int]:
        try:
            with self._lock:
                socket.send_fds(self._orders, [_ORDER.pack(pid, options)], pipes)
                return _ANSWER.unpack(self._orders.recv(_ANSWER.size))
        except (ConnectionError, struct.error):
            raise EOFError from None


class _Forks:
    """The parent's side of the forking. Make it before the agent loads."""

    def __init__(self, host: socket.socket, input_pipe: int) -> None:
        self._host = host
        self._input_pipe = input_pipe
        self._files_before = _open_files()

    def are_safe(self) -> bool:
        """Whether loading left nothing that a fork would lose or share.

        A fork loses threads and children, and shares mapped memory and the position in an open
        file.
        """
        has_threads = len(os.listdir("/proc/self/task")) > 1  # noqa: PTH208
        has_files = not all(map(_only_appends, _open_files() - self._files_before))
        shares_memory = b" rw-s " in family.read_proc("self/maps")
        return not (has_threads or has_files or shares_memory or system.has_children())

    def serve(self) -> Link:
        # A temporary folder from the loading must outlast each game: only the parent removes it.
        finalizers = [each for each in vars(weakref.finalize)["_registry"] if each.atexit]
        for finalizer in finalizers:
            finalizer.atexit = False
        gc.freeze()  # A collection in a fork would otherwise copy every page that it shares.
        host = self._host
        while host.fileno() in select.select([host.fileno(), self._input_pipe], [], [])[0]:
            order, pipes, *_ = socket.recv_fds(host, _ORDER.size, _PIPES)
            if not order:
                break
            try:
                answer = (os.fork(), 0) if pipes else os.waitpid(*_ORDER.unpack(order))
            except OSError as error:
                answer = (0, error.errno or 0)
            if pipes and answer == (0, 0):
                host.close()
                return _take_pipes(pipes)
            _close_all(pipes)
            host.send(_ANSWER.pack(*answer))
        for finalizer in finalizers:
            finalizer.atexit = True
        raise EOFError


def _make_pipes() -> tuple[list[int], list[int]]:
    """The host's ends and the child's ends of its input, its replies and its output."""
    (their_input, our_input), replies, output = os.pipe(), os.pipe(), os.pipe()
    return [our_input, replies[0], output[0]], [their_input, replies[1], output[1]]


def _take_pipes(pipes: list[int]) -> Link:
    """Make these pipes the new fork's link and its output, and give it a process group."""
    os.setpgid(0, 0)
    reading, writing, output = pipes
    for descriptor in (reading, writing):
        os.set_inheritable(descriptor, False)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    return Link(reading, writing)


def _close_all(descriptors: list[int]) -> None:
    for descriptor in descriptors:
        os.close(descriptor)


def _open_files() -> set[int]:
    listed = os.listdir("/proc/self/fd")  # noqa: PTH208 - its own descriptor is among them
    return {int(name) for name in listed if os.path.lexists(f"/proc/self/fd/{name}")}


def _only_appends(descriptor: int) -> bool:
    """Whether the file is open only for appending. Forks can safely share such a log file."""
    flags = fcntl.fcntl(descriptor, fcntl.F_GETFL)
    return flags & (os.O_ACCMODE | os.O_APPEND) == os.O_WRONLY | os.O_APPEND
