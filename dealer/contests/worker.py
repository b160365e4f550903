"""A worker: a process with a floor of its own, and the handle by which its owner drives it."""

import os
import pickle
import socket
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection

from cardhall.dealer.contests.work import Done, Floor, Plan, Unit
from cardhall.dealer.entrants.pickling import dumps
from cardhall.dealer.errors import CardhallError
from cardhall.dealer.hall.link import FAREWELL_SECONDS
from cardhall.dealer.processes.warden import Warden

_TRIES = 3
_STDERR = 2


class Worker:
    """Started when first needed, and again if it dies. A unit is seeded, so it can be redone."""

    def __init__(self, plan: Plan) -> None:
        self._plan = dumps(plan)
        self._lock = threading.Lock()
        self._closed = False
        self._running: tuple[Warden, subprocess.Popen[bytes], Connection] | None = None

    def run(self, unit: Unit) -> Done:
        for _ in range(_TRIES):
            try:
                connection = self._connection()
                connection.send(unit)
                answer: Done | CardhallError = connection.recv()
            except (EOFError, OSError):
                self._stop(patience=0)
                continue
            if isinstance(answer, CardhallError):
                raise answer
            return answer
        raise CardhallError(f"a worker process died {_TRIES} times over the same games")

    def close(self, *, politely: bool) -> None:
        """Also ends a `run` that another thread is waiting in."""
        self._closed = True
        if politely and self._running:
            with suppress(OSError):
                self._running[2].send(None)
        self._stop(patience=FAREWELL_SECONDS + 1 if politely else 0)

    def _connection(self) -> Connection:
        with self._lock:
            if self._closed:
                raise EOFError
            if self._running is None:
                ours, theirs = socket.socketpair()
                with theirs:
                    warden = Warden()
                    process = warden.start(
                        [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                        os.environ,
                        stdin=subprocess.DEVNULL,
                        stdout=_STDERR,
                        pass_fds=[theirs.fileno()],
                    )
                self._running = (warden, process, Connection(ours.detach()))
                self._running[2].send_bytes(self._plan)
            return self._running[2]

    def _stop(self, patience: float) -> None:
        with self._lock:
            running, self._running = self._running, None
        if running:
            # The connection closes with its last reference, which a waiting thread may hold.
            warden, process, _ = running
            try:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(patience)
            finally:
                warden.close()


def _serve(owner: Connection) -> None:
    try:
        plan: Plan = pickle.loads(owner.recv_bytes())  # noqa: S301 - from the process that started us
        plan.log_style.apply()
        floor = Floor(plan)
        while unit := owner.recv():
            owner.send(floor.run(unit))
        floor.close(politely=True)
    except (EOFError, ConnectionError):
        return  # The owner has gone, and the wardens clean up.
    except CardhallError as error:
        owner.send(error)
    except Exception:
        owner.send(CardhallError("a worker failed; no agent is to blame", traceback.format_exc()))


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
