"""Worker processes, and the handles by which their owner drives them.

The standard process pool would import the caller's script again, and outlive a SIGKILL.
"""

import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import Pipe
from queue import SimpleQueue
from time import sleep
from typing import Any, Generic, Protocol, TypeVar

from cardhall.agents.hosting import collect_garbage_rarely
from cardhall.dealer import system
from cardhall.dealer.common.log import LogStyle
from cardhall.dealer.entrants.pickling import dumps
from cardhall.dealer.errors import CardhallError
from cardhall.dealer.processes.output import Output
from cardhall.dealer.processes.usage import require_free_tasks, usable_cores
from cardhall.dealer.system.interface import users_environment

Task_contra = TypeVar("Task_contra", contravariant=True)
Result_co = TypeVar("Result_co", covariant=True)

_TRIES = 3
_STDERR = 2
_LOOK_SECONDS = 0.5
_LOOKS_WHILE_STOPPED = 6
"""Counted rather than timed, so that a pause of the whole run, us included, replaces nobody."""


class _Pipe(Protocol):
    """One end of a `Pipe`, whose class depends on the system."""

    def send(self, obj: Any) -> None: ...
    def send_bytes(self, buf: bytes) -> None: ...
    def recv(self) -> Any: ...
    def recv_bytes(self) -> bytes: ...


class Service(Protocol[Task_contra, Result_co]):
    """What a worker process does for its owner."""

    def run(self, task: Task_contra, /) -> Result_co: ...
    def close(self, *, politely: bool) -> Output:
        """Returns what agents printed on their way out."""


class Worker(Generic[Task_contra, Result_co]):
    """The handle on a worker process, which starts when first needed, and again after it is lost.

    A task is seeded, so it can be redone.
    """

    def __init__(
        self,
        start: Callable[[], Service[Task_contra, Result_co]],
        log_style: LogStyle,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        """`start` is sent to the process, and called there."""
        self._environment = {**users_environment(), **(environment or {})}
        self._briefing = dumps((start, log_style))
        self._lock = threading.Lock()
        self._closed = False
        self._running: tuple[system.Guard, _Pipe] | None = None

    def start(self) -> None:
        """Have Python start now. If that fails, `run` tries again."""
        with suppress(EOFError, OSError):
            self._connection()

    def run(self, task: Task_contra) -> Result_co:
        for _ in range(_TRIES):
            try:
                connection = self._connection()
                connection.send_bytes(dumps(task))
                answer: Result_co | CardhallError = connection.recv()
            except (EOFError, OSError):
                self._stop()
                continue
            if isinstance(answer, CardhallError):
                raise answer
            return answer
        raise CardhallError(f"a worker process died {_TRIES} times over the same games")

    def close(self, *, politely: bool) -> Output:
        """Also ends a `run` that another thread is waiting in. Returns the agents' last words."""
        self._closed = True
        output: Output = {}
        try:
            if politely and self._running:
                _, connection = self._running
                with suppress(EOFError, OSError):
                    connection.send(None)
                    output = connection.recv()  # The agents' clocks bound this wait.
        finally:
            self._stop()
        return output

    def _connection(self) -> _Pipe:
        with self._lock:
            if self._closed:
                raise EOFError
            if self._running is None:
                ours, theirs = Pipe()
                with theirs:
                    guard = system.Guard()
                    process = guard.start(
                        [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                        self._environment,
                        [theirs.fileno()],
                        stdin=subprocess.DEVNULL,
                        stdout=_STDERR,
                    )
                self._running = (guard, ours)
                threading.Thread(target=_kill_if_stopped, args=[process], daemon=True).start()
                self._running[1].send_bytes(self._briefing)
            return self._running[1]

    def _stop(self) -> None:
        with self._lock:
            running, self._running = self._running, None
        if running:
            # The connection closes with its last reference, which a waiting thread may hold.
            running[0].close()


class Workers(Generic[Task_contra, Result_co]):
    """A pool of worker processes on this machine."""

    def __init__(
        self, start: Callable[[], Service[Task_contra, Result_co]], log_style: LogStyle, size: int
    ) -> None:
        require_free_tasks(workers=size)
        self.size = size
        self._workers = [Worker(start, log_style) for _ in range(size)]
        self._idle: SimpleQueue[Worker[Task_contra, Result_co]] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(size)
        for worker in self._workers[: usable_cores()]:  # More would only hold one another up.
            self._threads.submit(worker.start)

    def submit(self, task: Task_contra, /) -> Future[Result_co]:
        return self._threads.submit(self._run, task)

    def close(self, *, politely: bool) -> list[Output]:
        politely &= self._idle.qsize() == self.size  # Nobody waits for a task that is not needed.
        with ThreadPoolExecutor(self.size) as closers:
            outputs = list(closers.map(lambda each: each.close(politely=politely), self._workers))
        self._threads.shutdown(cancel_futures=True)
        return outputs

    def _run(self, task: Task_contra) -> Result_co:
        worker = self._idle.get()
        try:
            return worker.run(task)
        finally:
            self._idle.put(worker)


def _kill_if_stopped(process: subprocess.Popen[bytes]) -> None:
    """A stopped worker would keep its task, and so the whole contest, waiting for ever."""
    is_stopped, looks = system.stop_watcher(process), 0
    while process.poll() is None and looks < _LOOKS_WHILE_STOPPED:
        sleep(_LOOK_SECONDS)
        looks = looks + 1 if is_stopped() else 0
    process.kill()


def _serve(owner: _Pipe) -> None:
    try:
        start, log_style = pickle.loads(owner.recv_bytes())  # noqa: S301 - from our owner
        log_style.apply()
        service = start()
        while (task := owner.recv()) is not None:
            owner.send(service.run(task))
        owner.send(service.close(politely=True))
    except (EOFError, ConnectionError):
        return  # The owner has gone, and the guards clean up.
    except CardhallError as error:
        owner.send(error)
    except Exception:
        owner.send(CardhallError("a worker failed; no agent is to blame", traceback.format_exc()))


if __name__ == "__main__":
    collect_garbage_rarely()
    _serve(system.inherited_connection(int(sys.argv[1])))
