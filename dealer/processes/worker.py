"""Run tasks on this machine: in this process, or in worker processes.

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
from functools import partial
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
Result = TypeVar("Result")
Result_co = TypeVar("Result_co", covariant=True)

TASK_SECONDS = 2.0
"""Long enough to keep many tables busy, and short enough that a kill loses little."""

_SECONDS_BEFORE_WORKERS = 0.7
"""About what it takes to start workers and their agents."""
_TRIES = 3
_STDERR = 2
_LOOK_SECONDS = 0.5
_LOOKS_WHILE_STOPPED = 6
"""We count looks and not seconds, so that pausing the whole run kills no worker."""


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


class Executor(Protocol[Task_contra, Result]):
    """A place where tasks run: this machine, or a cluster."""

    @property
    def size(self) -> int:
        """How many tasks can run at once."""

    @property
    def task_seconds(self) -> float:
        """How long a task should take."""

    def submit(self, task: Task_contra, /) -> Future[Result]: ...
    def close(self, *, politely: bool) -> list[Output]:
        """Returns what agents printed after their last task."""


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


class LocalExecutor(Generic[Task_contra, Result_co]):
    """This machine as an `Executor`: `workers` processes that share its cores, or else this one.

    `start` takes a worker's share of the cores. With `seconds_of`, which tells from a result how
    long its task took, work begins here and moves to the workers only if it turns out slow.
    """

    def __init__(
        self,
        start: Callable[[int], Service[Task_contra, Result_co]],
        log_style: LogStyle,
        workers: int,
        seconds_of: Callable[[Result_co], float] | None = None,
    ) -> None:
        self._start, self._log_style, self._wanted = start, log_style, workers
        self._seconds_of, self._seconds = seconds_of, 0.0
        self._here: Service[Task_contra, Result_co] | None = None
        self._workers: list[Worker[Task_contra, Result_co]] = []
        self._idle: SimpleQueue[Worker[Task_contra, Result_co]] = SimpleQueue()
        self._threads = ThreadPoolExecutor(workers)
        self._last_words: list[Output] = []
        if self.size == 1:
            self._here = start(usable_cores())
        else:
            self._start_workers()

    @property
    def size(self) -> int:
        is_quick = self._seconds_of and self._seconds <= _SECONDS_BEFORE_WORKERS
        return 1 if is_quick else self._wanted

    @property
    def task_seconds(self) -> float:
        return TASK_SECONDS if self.size == self._wanted else _SECONDS_BEFORE_WORKERS / 2

    def submit(self, task: Task_contra, /) -> Future[Result_co]:
        """In this process, the task is done by the time that this returns."""
        if self.size > 1 and not self._workers:
            self._close_here(politely=True)
            self._start_workers()
        if self._here is None:
            return self._threads.submit(self._run, task)
        future: Future[Result_co] = Future()
        future.set_result(self._here.run(task))
        self._seconds += self._seconds_of(future.result()) if self._seconds_of else 0.0
        return future

    def close(self, *, politely: bool) -> list[Output]:
        self._close_here(politely=politely)
        politely &= self._idle.qsize() == len(self._workers)  # Nobody waits for a needless task.
        with ThreadPoolExecutor(self._wanted) as closers:
            outputs = list(closers.map(lambda each: each.close(politely=politely), self._workers))
        self._threads.shutdown(cancel_futures=True)
        return self._last_words + outputs

    def _close_here(self, *, politely: bool) -> None:
        here, self._here = self._here, None
        if here:
            self._last_words.append(here.close(politely=politely))

    def _start_workers(self) -> None:
        require_free_tasks(workers=self._wanted)
        start = partial(self._start, max(usable_cores() // self._wanted, 1))
        self._workers = [Worker(start, self._log_style) for _ in range(self._wanted)]
        for worker in self._workers:
            self._idle.put(worker)
        for worker in self._workers[: usable_cores()]:  # More would only hold one another up.
            self._threads.submit(worker.start)

    def _run(self, task: Task_contra) -> Result_co:
        worker = self._idle.get()
        try:
            return worker.run(task)
        finally:
            self._idle.put(worker)


def _kill_if_stopped(process: subprocess.Popen[bytes]) -> None:
    """Kill a worker that stays stopped, since it would keep the whole contest waiting for ever."""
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
