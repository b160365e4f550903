"""The dealer's handle on one child of a fork server."""

import os
import selectors
import signal
import socket
import subprocess
import sys
from collections.abc import Container
from contextlib import suppress

from cardhall.agents.system import ending_of, family
from cardhall.agents.system.interface import READ_BYTES
from cardhall.dealer.errors import CardhallError
from cardhall.dealer.system.interface import Activity, Child, Footprint, OnOutput
from cardhall.dealer.system.posix import fork_server, usage
from cardhall.protocol.faults import Cause, Fault

assert sys.platform != "win32"

_READS_AT_A_TIME = 4
"""A flood must not keep the dealer from its clocks."""
_LOST = Fault(Cause.KILLED, "its process was lost, with the one that started it")


class ForkedChild(Child):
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
        """An agent plays on without its server, but then only its output tells of its end."""
        if descriptor in self._unfinished:
            self._unfinished.remove(descriptor)
            self._selector.unregister(descriptor)
        if not self._unfinished and self.ending is None:
            self.ending = _LOST
            if (complaints := self._server.stdout) and not complaints.closed:
                self._on_output(complaints.read(READ_BYTES) or b"")
