"""Start each agent as the child of a fork server, in or out of the sandbox."""

import json
import os
import pickle
import resource
import selectors
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Container, Sequence
from contextlib import ExitStack, suppress

from cardhall.agents.system import ending_of, family
from cardhall.agents.system.interface import READ_BYTES
from cardhall.dealer.errors import CardhallError
from cardhall.dealer.system.interface import (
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
from cardhall.dealer.system.posix import fork_server, guard, usage
from cardhall.protocol.faults import Cause, Fault

assert sys.platform != "win32"

IS_MACOS = sys.platform == "darwin"

_SPARE_SANDBOXES = 4
"""So many stay up without an agent in them, so that starting that agent again is only a fork."""
_OPEN_FILES = 1024
"""What Linux allows by default. macOS allows 256, and each agent takes two of ours."""
_RECEIPT_SECONDS = 10.0
_READS_AT_A_TIME = 4
"""A flood must not keep the dealer from its clocks."""
_LOST = Fault(
    Cause.KILLED, "its process was lost, with the one that started it", is_from_outside=True
)


class Spawner(BaseSpawner):
    """The owner of the fork servers: one for all agents, or one in each sandbox."""

    def __init__(self) -> None:
        _allow_open_files()
        self._selector = selectors.DefaultSelector()
        self._guard: guard.Guard | None = None
        self._servers: list[_ForkServer] = []
        """The least recently used first."""

    def start(self, order: StartOrder, on_output: OnOutput) -> Child:
        with ExitStack() as theirs, ExitStack() as ours:
            briefing = theirs.enter_context(tempfile.TemporaryFile())
            pickle.dump((order.name, order.environment, order.command), briefing)
            briefing.write(order.briefing)
            briefing.seek(0)
            control, far_control = socket.socketpair()
            pipe, far_pipe = os.pipe()
            ours.enter_context(control)
            ours.callback(os.close, pipe)
            theirs.enter_context(far_control)
            theirs.callback(os.close, far_pipe)

            server = self._server_for(order)
            server.request([far_control.fileno(), briefing.fileno(), far_pipe])
            ours.pop_all()
        server.child = _ForkedChild(
            server.process, control, pipe, self._selector, on_output, bool(order.confinement)
        )
        return server.child

    def fileno(self) -> int:
        return self._selector.fileno()

    def news(self, seconds: float) -> list[Callable[[], None]]:
        return [key.data for key, _ in self._selector.select(seconds)]

    def close(self) -> None:
        with self._selector:
            for server in self._servers:
                server.close()
            if self._guard:
                self._guard.close()

    def _server_for(self, order: StartOrder) -> "_ForkServer":
        owner = order.confinement and order.confinement.owner
        free = [each for each in self._servers if owner is None or each.is_empty]
        server = next((each for each in free if each.owner == owner and each.is_alive), None)
        for spare in free:
            if spare is not server and (spare.is_spent or spare in free[:-_SPARE_SANDBOXES]):
                self._servers.remove(spare)
                spare.close()
        if server:
            self._servers.remove(server)
        self._guard = self._guard or guard.Guard()
        self._servers.append(server or _ForkServer(self._guard, order))
        return self._servers[-1]


class _ForkServer:
    """The dealer's handle on a running `fork_server.py`."""

    def __init__(self, its_guard: guard.Guard, first_order: StartOrder) -> None:
        confinement = first_order.confinement
        self.owner = confinement and confinement.owner
        self.child: Child | None = None
        """The child that it has started last."""
        prefix, environment = confinement.build() if confinement else ([], users_environment())
        self._requests, theirs = socket.socketpair()
        with theirs:
            settings = fork_server.Settings(
                descriptor=theirs.fileno(),
                preloads=not (IS_MACOS or (confinement and first_order.command)),
                sends_receipts=IS_MACOS,
                scratch_folders=confinement.scratch_folders if confinement else (),
            )
            self.process = its_guard.start(
                # -P keeps the script's neighbours from standing in for an agent's own imports.
                [*prefix, sys.executable, "-P", fork_server.__file__, json.dumps(settings)],
                environment | PLAIN_OUTPUT | library_threads(),
                [theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
        assert self.process.stdout
        os.set_blocking(self.process.stdout.fileno(), False)

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    @property
    def is_empty(self) -> bool:
        return not (self.is_alive and self._has_child)

    @property
    def is_spent(self) -> bool:
        """Whether it has gone, and its latest child no longer needs what it printed."""
        return not (self.is_alive or self._has_child)

    @property
    def _has_child(self) -> bool:
        return self.child is not None and self.child.ending is None

    def request(self, descriptors: Sequence[int]) -> None:
        self.process.send_signal(signal.SIGCONT)  # A stopped server would start nobody.
        # If the server has gone, the child's control socket closes, which tells it.
        with suppress(ConnectionError, TimeoutError):
            socket.send_fds(self._requests, [b"+"], descriptors)
            if IS_MACOS:  # It may lose descriptors that their sender closes before they arrive.
                self._requests.settimeout(_RECEIPT_SECONDS)
                self._requests.recv(1)

    def close(self) -> None:
        self._requests.close()
        self.process.kill()
        self.process.wait()
        assert self.process.stdout
        self.process.stdout.close()


class _ForkedChild(Child):
    """A process that we hear through a pipe, and steer through a socket to its server."""

    def __init__(
        self,
        server: subprocess.Popen[bytes],
        control: socket.socket,
        output: int,
        selector: selectors.BaseSelector,
        on_output: OnOutput,
        sandboxed: bool,
    ) -> None:
        self._server = server
        self._control = control
        self._output = output
        self._selector = selector
        self._on_output = on_output
        self._sandboxed = sandboxed
        self._pid: int | None = None
        """Never set in a sandbox, whose process ids mean nothing outside it."""
        readers = {output: self._read_output, control.fileno(): self._read_report}
        self._unfinished = set(readers)
        for descriptor, read in readers.items():
            os.set_blocking(descriptor, False)
            selector.register(descriptor, selectors.EVENT_READ, read)

    def activity(self) -> Activity:
        return usage.activity_of(self._pid or self._server.pid)

    def activities(self, pids: Container[int]) -> dict[int, Activity]:
        members = family.family_of(self._pid or self._server.pid)
        known_as = {usage.inner_pid(each) if self._sandboxed else each: each for each in members}
        return {pid: usage.activity_of(member) for pid, member in known_as.items() if pid in pids}

    def footprint(self, *, reserved: bool) -> Footprint:
        return usage.footprint_of(self._pid or self._server.pid, reserved=reserved)

    def set_paused(self, paused: bool) -> None:
        with suppress(OSError):
            self._control.send(bytes([signal.SIGSTOP if paused else signal.SIGCONT]))

    def terminate(self) -> None:
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        if self._sandboxed and self.ending is None:
            self._server.kill()
        elif self._pid and (self.ending is None or self.ending is _LOST):
            family.signal_family(self._pid, signal.SIGKILL)
        self._read_output()
        for descriptor in self._unfinished:
            self._selector.unregister(descriptor)
        os.close(self._output)
        self._control.close()

    def _read_output(self) -> None:
        """Empty the pipe, so that printing never holds the agent up."""
        for _ in range(_READS_AT_A_TIME):
            try:
                data = os.read(self._output, READ_BYTES)
            except BlockingIOError:
                return
            if not data:
                self._note_end_of(self._output)
                return
            self._on_output(data)

    def _read_report(self) -> None:
        try:
            report = self._control.recv(fork_server.REPORT.size)
        except BlockingIOError:
            return
        except ConnectionError:
            report = b""
        if len(report) < fork_server.REPORT.size:
            self._note_end_of(self._control.fileno())
            return
        match fork_server.REPORT.unpack(report):
            case fork_server.STARTED, pid if not self._sandboxed:
                self._pid = pid
            case fork_server.ENDED, status:
                self.ending = self.ending or ending_of(status)
            case fork_server.CANNOT_EXECUTE, code:
                self.ending = Fault(Cause.NO_START, f"cannot run its program: {os.strerror(code)}")
            case fork_server.CANNOT_FORK, code if not self._sandboxed:
                raise CardhallError(f"cannot start a process: {os.strerror(code)}")

    def _note_end_of(self, descriptor: int) -> None:
        """Stop watching a descriptor. If both close without a report, the server has died too."""
        if descriptor in self._unfinished:
            self._unfinished.remove(descriptor)
            self._selector.unregister(descriptor)
        if not self._unfinished and self.ending is None:
            self.ending = _LOST
            if (complaints := self._server.stdout) and not complaints.closed:
                self._on_output(complaints.read(READ_BYTES) or b"")


def _allow_open_files() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _OPEN_FILES:
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
