"""Feed a recorded game to an agent in a child process, which may loop, exit or crash.

The child's reports travel as marked lines among all that it prints, so each piece of output is
known to belong to one decision.
"""

import base64
import io
import os
import pickle
import secrets
import subprocess
import sys
import threading
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

from cardhall.agents.hosting import AgentSource, own_stack
from cardhall.agents.system import ending_of
from cardhall.dealer import system
from cardhall.dealer.entrants.pickling import dumps
from cardhall.dealer.errors import CardhallError, cannot_start
from cardhall.dealer.records.debugging import Decision, DecisionPoint, replay_decisions
from cardhall.dealer.records.record import Record
from cardhall.dealer.system.interface import library_threads, users_environment
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.text import last_lines

MAX_PRINTED_LENGTH = 10_000
"""The most output that is kept for one decision. If there is more, its end is kept."""
PATIENT_SECONDS = 30.0
"""A record does not say how long a move could take, and some agents think for long."""
BRIEF_SECONDS = 5.0
"""The limit for the move that lost the game on time, where an endless loop is likely."""

_MOST_PRINTED_BYTES = 4 * (MAX_PRINTED_LENGTH + 1)
_LONGEST_LINE = 1 << 20
_LAST_WORDS_SECONDS = 2.0
_LOOK_SECONDS = 0.25
"""On Windows, Ctrl-C does not end a wait, so a long one is made of short ones."""


def rerun(record: Record, seat: int, source: AgentSource, timeout: float | None) -> list[Decision]:
    """Each decision with what the agent printed, up to the first that it does not survive."""
    was_late = any(each.seat == seat and each.cause is Cause.TIMEOUT for each in record.forfeits)
    decisions: list[Decision] = []
    point: DecisionPoint | None = None
    limit = max(timeout or 0, PATIENT_SECONDS)
    with closing(_Child(record, seat, source)) as child:
        while True:
            match child.next_report(limit):
                case DecisionPoint() as point:
                    is_suspect = was_late and not point.recorded
                    limit = timeout or (BRIEF_SECONDS if is_suspect else PATIENT_SECONDS)
                case Decision() as made:
                    decisions.append(made._replace(printed=child.take_printed()))
                case Fault() as fault if point:
                    return [*decisions, Decision(point, fault=fault, printed=child.take_printed())]
                case Fault(cause=cause, summary=summary, detail=detail):
                    fault = Fault(cause, summary, detail or child.take_printed())
                    raise cannot_start("the agent", fault)
                case CardhallError() as error:
                    raise error
                case _:
                    return decisions


class _Child:
    """The handle on the process, whose output a thread reads."""

    def __init__(self, record: Record, seat: int, source: AgentSource) -> None:
        self._mark = secrets.token_hex().encode()
        self._reports: SimpleQueue[tuple[object, bytes]] = SimpleQueue()
        self._printed = b""
        self._unreported = b""
        self._guard = system.Guard()
        self._process = self._guard.start(
            [sys.executable, "-P", "-u", "-m", __name__],
            library_threads() | users_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert self._process.stdin
        self._input = self._process.stdin
        threading.Thread(target=self._read, args=[self._process.stdout], daemon=True).start()
        self._input.write(dumps((self._mark, record, seat, source)))
        self._input.flush()

    def next_report(self, seconds: float) -> object:
        """What the child sends next; or a `Fault` if it has ended, or takes longer than this."""
        for _ in range(max(1, round(seconds / _LOOK_SECONDS))):
            has_ended = self._process.poll() is not None
            with suppress(Empty):
                return self._take_report(_LOOK_SECONDS)
            if has_ended:
                self._printed += self._unreported
                return ending_of(self._process.returncode)
        self._input.close()  # When its input closes, the child sends its stack.
        stack = ""
        with suppress(Empty):
            while not isinstance(stack := self._take_report(_LAST_WORDS_SECONDS), str):
                pass
        summary = f"no move within {seconds:g} s (--timeout allows more)"
        return Fault(Cause.TIMEOUT, summary, stack if isinstance(stack, str) else "")

    def take_printed(self) -> str:
        printed, self._printed = self._printed, b""
        return last_lines(printed.decode(errors="replace"), MAX_PRINTED_LENGTH)

    def close(self) -> None:
        self._guard.close()
        with suppress(OSError):
            self._input.close()

    def _take_report(self, seconds: float) -> Any:
        report, printed = self._reports.get(timeout=seconds)
        self._printed = (self._printed + printed)[-_MOST_PRINTED_BYTES:]
        return report

    def _read(self, output: IO[bytes]) -> None:
        with output:
            while line := output.readline(_LONGEST_LINE):
                if line.startswith(self._mark):
                    report = pickle.loads(base64.b64decode(line.removeprefix(self._mark)))  # noqa: S301
                    self._reports.put((report, self._unreported.removesuffix(b"\n")))
                    self._unreported = b""
                else:
                    self._unreported = (self._unreported + line)[-_MOST_PRINTED_BYTES:]


def _serve() -> None:
    """The child's side. It uses copies of its pipes, which the agent will not read or close."""
    orders, reports = os.fdopen(os.dup(0), "rb", 0), os.fdopen(os.dup(1), "wb")
    mark, record, seat, source = pickle.load(sys.stdin.buffer)  # noqa: S301 - from our parent
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for stream in (sys.stdout, sys.stderr):
        assert isinstance(stream, io.TextIOWrapper)
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.breakpointhook = lambda *_, **__: None
    main_thread, outermost = threading.get_ident(), sys._getframe()

    def send(report: object) -> None:
        reports.write(b"\n" + mark + base64.b64encode(pickle.dumps(report)) + b"\n")
        reports.flush()

    def report_place() -> None:
        orders.read(1)
        send(own_stack(sys._current_frames()[main_thread], outermost))
        os._exit(1)

    threading.Thread(target=report_place, daemon=True).start()
    try:
        for made in replay_decisions(record, seat, source, send):
            send(made)
    except CardhallError as error:
        send(error)
    send(None)


if __name__ == "__main__":
    _serve()
