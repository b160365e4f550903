"""Start each agent as a new process in a job of its own, since Windows cannot fork.

Windows cannot wait for sockets, pipes and processes in one call either. So each agent has one
thread that reads its output and one that awaits its end, and they wake the dealer through a socket.
"""

import _winapi
import os
import select
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from queue import Queue

from cardhall.agents.system import ending_of, terminate, windows
from cardhall.agents.system.interface import READ_BYTES, TERM_SECONDS
from cardhall.agents.system.workplace import in_workplace
from cardhall.dealer.errors import StartError
from cardhall.dealer.system.interface import (
    CLEAN_UP_SECONDS,
    PLAIN_OUTPUT,
    Activity,
    BaseSpawner,
    Child,
    Footprint,
    OnOutput,
    StartOrder,
    library_threads,
    users_environment,
)
from cardhall.dealer.system.windows import guard, kernel, usage

assert sys.platform == "win32"

_QUEUED_PIECES = 64
"""With so many unread, an agent that goes on printing has to wait, as it would for a full pipe."""
_LOOK_SECONDS = 0.01


class Spawner(BaseSpawner):
    """The owner of the agents' jobs."""

    def __init__(self) -> None:
        self._children: list[_JobChild] = []
        self._table = usage.ProcessTable()
        self._woken, self._wake = socket.socketpair()
        self._wake.setblocking(False)
        self._wake.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

    def start(self, order: StartOrder, on_output: OnOutput) -> Child:
        assert order.confinement is None, "no sandbox can be made on Windows"
        child = _JobChild(order, on_output, self._wake_dealer, self._table)
        self._children = [each for each in self._children if not each.is_closed] + [child]
        return child

    def fileno(self) -> int:
        return self._woken.fileno()

    def news(self, seconds: float) -> list[Callable[[], None]]:
        if not select.select([self._woken], [], [], seconds)[0]:
            return []
        self._woken.recv(READ_BYTES)
        return [child.take_news for child in self._children if not child.is_closed]

    def close(self) -> None:
        with self._woken, self._wake:
            for child in self._children:
                child.close()

    def _wake_dealer(self) -> None:
        with suppress(OSError):  # A full socket wakes it anyway.
            self._wake.send(b"!")


class _JobChild(Child):
    """An agent's job, with the two threads that watch it."""

    def __init__(
        self,
        order: StartOrder,
        on_output: OnOutput,
        wake: Callable[[], None],
        table: usage.ProcessTable,
    ) -> None:
        self.is_closed = False
        self._on_output = on_output
        self._wake = wake
        self._pieces: Queue[bytes] = Queue(_QUEUED_PIECES)
        self._status: int | None = None
        self._paused: list[int] = []
        # Only the agent kit listens for the request to end.
        self._grace_seconds = 0 if order.command else TERM_SECONDS
        with ExitStack() as stack:
            self._guard = stack.enter_context(closing(guard.Guard()))
            self._termination = stack.enter_context(closing(kernel.Event()))
            self._process = self._start(order)
            self._resources = stack.pop_all()
        self._meter = usage.Meter(self._guard.job, table)
        self._reader = threading.Thread(target=self._read_output, daemon=True)
        self._waiter = threading.Thread(target=self._await_end, daemon=True)
        self._reader.start()
        self._waiter.start()

    def take_news(self) -> None:
        status = self._status  # Read first, so that all output from before the end is passed on.
        for _ in range(self._pieces.qsize()):
            self._on_output(self._pieces.get())
        if status is not None and self.ending is None:
            self.ending = ending_of(status)

    def activity(self) -> Activity:
        return self._meter.activity()

    def footprint(self, *, reserved: bool) -> Footprint:
        return self._meter.footprint()

    def set_paused(self, paused: bool) -> None:
        """Windows counts the suspensions of a thread, so only those that we made are undone."""
        windows.with_each(self._paused, "resume")
        self._paused = windows.with_each(self._guard.job.pids() if paused else (), "suspend")

    def terminate(self) -> None:
        self.set_paused(False)
        for pid in self._guard.job.pids():
            terminate(pid)
        self._termination.set()

    def close(self) -> None:
        if self.is_closed:
            return
        self.is_closed = True
        with self._resources:
            self._guard.job.kill()
            while self._waiter.is_alive():
                self.take_news()
                self._waiter.join(_LOOK_SECONDS)
            self.take_news()

    def _start(self, order: StartOrder) -> subprocess.Popen[bytes]:
        environment = {**users_environment(), **PLAIN_OUTPUT, **library_threads()}
        environment |= order.environment
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        if order.command:
            try:
                words, folder = in_workplace(*order.command)
                return self._guard.start(
                    words, environment, (), cwd=folder, stdin=subprocess.DEVNULL, **output
                )
            except OSError as error:
                raise StartError(f"cannot run its program: {error.strerror}") from None
        with tempfile.TemporaryFile() as briefing:
            briefing.write(order.briefing)
            briefing.seek(0)
            words = [sys.executable, "-P", "-m", "cardhall.agents"]
            return self._guard.start(words, environment, (), stdin=briefing, **output)

    def _read_output(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe, suppress(OSError):
            while data := os.read(pipe.fileno(), READ_BYTES):
                self._pieces.put(data)
                self._wake()

    def _await_end(self) -> None:
        handles = [vars(self._process)["_handle"], self._termination.handle]
        _winapi.WaitForMultipleObjects(handles, False, _winapi.INFINITE)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(self._grace_seconds)
        self._guard.kill()
        self._reader.join(CLEAN_UP_SECONDS)
        self._status = self._process.wait()
        self._wake()
