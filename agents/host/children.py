"""The processes that run an author's code, as the one that has started them sees them."""

import codecs
import errno
import io
import math
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from time import perf_counter
from typing import IO, Protocol

from cardhall.agents import system
from cardhall.agents.kit.labels import KEPT_OUTPUT_LENGTH, LONGEST_LINE, output_detail
from cardhall.agents.kit.tracebacks import WHERE_TO_WRITE
from cardhall.agents.system.interface import TERM_SECONDS
from cardhall.agents.system.workplace import new_workplace, remove_workplace
from cardhall.protocol.faults import Cause, Fault

EXIT_SECONDS = 1.0
"""How long we wait for the exit status of a child that has closed its pipe or given up."""
LAST_EXIT_SECONDS = 1.5
"""How long the children that are left at the end get. The dealer gives the host a little more."""
FIRST_LOOK_SECONDS = 0.005
_LAST_LOOK_SECONDS = 0.1
"""The longer a child takes, the less often we wake to look at anything else."""
_LOOKS_IN_A_WAIT = 8
_READS_AFTER_END = 32
"""So many reads empty a pipe. The limit keeps a descendant that still prints from holding us up."""


class Process(Protocol):
    """As much of `subprocess.Popen` as a fork has too."""

    pid: int

    @property
    def stdin(self) -> IO[bytes] | None: ...
    @property
    def stdout(self) -> IO[bytes] | None: ...
    @property
    def stderr(self) -> IO[bytes] | None: ...
    def poll(self) -> int | None: ...
    def wait(self) -> int: ...


class Children:
    """An agent's processes in one lane. Only the one that is being spoken to has anything to do."""

    def __init__(self, *, own_groups: bool = False, scratch: str = "", home: str = "") -> None:
        """With `own_groups`, a signal to one child's process group spares the other children.

        With a `scratch` folder, each game works in a throwaway copy of `home` within that.
        """
        self._scratch, self._home = scratch, home
        self.living: list[Child] = []
        self.label = ""
        """What begins each line of output that is passed on now."""
        self.on_wait: Callable[[Child], str | None] = lambda child: None
        """Called while we wait for a child. It may return why the time for that is up."""
        self._options = system.OWN_GROUP if own_groups else {}

    @property
    def pids(self) -> set[int]:
        return {child.process.pid for child in self.living}

    def fresh_twin(self) -> "Children":
        """An empty set of children with the same settings, for another lane."""
        return Children(own_groups=bool(self._options), scratch=self._scratch, home=self._home)

    def new_workplace(self, original: str) -> str:
        """Make a throwaway copy of `original`. Returns "" if games work in the original."""
        try:
            return self._scratch and new_workplace(original, self._scratch, self._home)
        except OSError as error:
            summary = f"cannot copy its working folder: {error.strerror}"
            raise Fault(Cause.NO_START, summary) from None

    @contextmanager
    def workplace_for_start(self, original: str) -> Iterator[str]:
        """A new workplace, which is removed again unless a child starts in it."""
        workplace = self.new_workplace(original)
        try:
            yield workplace
        except Fault:
            remove_workplace(workplace)
            raise

    def start(self, words: Sequence[str], folder: str, environment: Mapping[str, str]) -> "Child":
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(
                system.runnable(words, folder),
                cwd=folder,
                env=environment,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                bufsize=0,
                **self._options,
            )
        except OSError as error:
            raise Fault(Cause.NO_START, f"cannot run its program: {error.strerror}") from None
        return Child(process, self)

    def pause_all_but(self, working: "Child | None") -> None:
        for child in self.living:
            child.set_paused(child is not working and not child.only_forks)

    def close(self, seconds: float) -> None:
        """Give the children `seconds` to end by themselves, and then kill the rest."""
        deadline = perf_counter() + seconds
        for child in self.living:
            child.end_input()
        while self.living:  # The youngest first, since a fork needs its parent to collect it.
            self.living[-1].close(deadline - perf_counter())


class Child:
    """One process, with pipes to its stdin, stdout and stderr.

    Whatever it writes to stderr is passed on to ours, and the end of it explains a crash.
    """

    def __init__(self, process: Process, siblings: Children) -> None:
        assert process.stdin
        assert process.stdout
        assert process.stderr
        self.process = process
        self.input = system.InputPipe(process.stdin)
        self.unread = b""
        """What it has written to stdout, and nobody has taken yet."""
        self.workplace = ""
        """A throwaway folder, which goes when the process or its game does."""
        self.only_forks = False
        """Whether it only forks games. Such a child is never paused, as that would pause them
        too."""
        self._siblings = siblings
        self._stdout, self._stderr = process.stdout, process.stderr
        self._output = system.OutputPipes([self._stderr, self._stdout])
        # Our stderr ends lines in the system's way, and on Windows would double the CR of a CRLF.
        utf8 = codecs.getincrementaldecoder("utf-8")("replace")
        self._decode = io.IncrementalNewlineDecoder(utf8, translate=True).decode
        self._last_output = self._open_line = ""
        self._is_paused = False
        self._told_at = perf_counter()
        siblings.living.append(self)

    @property
    def is_closed(self) -> bool:
        return self not in self._siblings.living

    def tell(self, data: bytes) -> bool:
        """Write to its stdin. False if that is closed; the next `listen` then finds out why."""
        self.set_paused(False)
        self._told_at = perf_counter()
        try:
            self.input.write(data)
        except OSError as error:
            if not system.is_broken_pipe(error):
                raise
            return False
        return True

    def listen(self, seconds: float | None = None) -> bool:
        """Take in what it has written, or wait a moment for some. False if no reply can come.

        Raises a `Fault` once its time is up.
        """
        self._require_time()
        if seconds is None:
            seconds = min(FIRST_LOOK_SECONDS + perf_counter() - self._told_at, _LAST_LOOK_SECONDS)
        if self.take_output(seconds) or self.process.poll() is None:
            return self._stdout in self._output.open
        # A descendant may hold the pipes open.
        return self.take_output(0)

    def take_output(self, seconds: float) -> bool:
        """Read what the child has written. False if nothing came within `seconds`."""
        pieces = self._output.read(seconds)
        for pipe, data in pieces:
            if pipe is self._stdout:
                self.unread += data
            elif data:
                self.pass_on(self._decode(data))
        return bool(pieces)

    def pass_on(self, text: str) -> None:
        """Add to its output. Only whole lines go out, so that games do not mix theirs."""
        self._last_output = (self._last_output + text)[-KEPT_OUTPUT_LENGTH:]
        lines, line_end, self._open_line = (self._open_line + text).rpartition("\n")
        if line_end:
            label = self._siblings.label
            sys.stderr.write(label + lines.replace("\n", f"\n{label}") + "\n")
        if len(self._open_line) >= LONGEST_LINE:
            self.pass_on("\n")

    def set_paused(self, paused: bool) -> None:
        if paused != self._is_paused:
            self._is_paused = paused
            system.set_paused(self.process.pid, paused)

    def end_input(self) -> None:
        self.set_paused(False)
        self.input.close()

    def await_end(self, seconds: float | None = None) -> int | None:
        """Its return code, or `None` if it still runs after `seconds`.

        Without `seconds`, the wait lasts until the dealer says that the time is up.
        """
        began = perf_counter()
        while True:
            waited, self.unread = perf_counter() - began, b""
            if seconds is None:
                self._require_time()
            # Its pipes close a moment before it ends, and then nothing wakes us.
            pause = FIRST_LOOK_SECONDS if self._output.open else 0
            has_news = self.take_output(min(pause + waited / _LOOKS_IN_A_WAIT, _LAST_LOOK_SECONDS))
            is_late = waited >= (seconds or math.inf)
            if has_news and self._output.open and waited < FIRST_LOOK_SECONDS:
                continue  # Polling a fork is slow, since its parent has to be asked.
            if (status := self.process.poll()) is not None or is_late:
                return status

    def give_up(self, cause: Cause, summary: str, status: int | None = None) -> Fault:
        """End the process, unless it has ended with `status`. Returns the fault to raise."""
        self.close()
        detail = output_detail(self._last_output)
        if os.strerror(errno.EROFS) in self._last_output:
            detail = f"{detail.rstrip()}\n{WHERE_TO_WRITE}."
        return Fault(cause, summary, detail, is_from_outside=system.is_outside_kill(status))

    def leave_workplace(self) -> None:
        remove_workplace(self.workplace)
        self.workplace = ""

    def close(self, seconds: float = 0) -> None:
        """Give it `seconds` to end by itself, and then kill it and its descendants."""
        if self.is_closed:
            return
        if seconds > 0:
            self.await_end(seconds)
        self._siblings.living.remove(self)
        system.kill(self.process.pid, has_ended=self.process.poll() is not None)
        self.process.wait()
        for _ in range(_READS_AFTER_END):
            if not (self._output.open and self.take_output(system.PIPE_DELAY_SECONDS)):
                break
        if self._open_line:
            self.pass_on("\n")
        self.input.close()
        self._output.close()
        self.leave_workplace()

    def _require_time(self) -> None:
        if reason := self._siblings.on_wait(self):
            system.terminate(self.process.pid)  # A Python agent then says where it is stuck.
            self.await_end(TERM_SECONDS)
            raise self.give_up(Cause.TIMEOUT, reason)
