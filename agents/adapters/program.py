"""A running program that speaks the line protocol, and the ways in which that goes wrong."""

import codecs
import io
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic

from cardhall.agents import system
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.lines import GREETING, REMINDER
from cardhall.protocol.ticket import TICKET_VARIABLE

MAX_REPLY_BYTES = 4096
UNTIMED_SECONDS = 5.0
"""Without a clock, a program is asked after this long whether it is still thinking."""

_SMALL_BYTES = 16 * 1024**2
"""A compiled bot stays well below this, and Java and node well above."""
_KEPT_ERROR_CHARACTERS = 3000
_QUICK_LOOK_SECONDS = 0.002
_LOOK_SECONDS = 0.05
_EXIT_SECONDS = 1.0

_FLUSH_ADVICE = (
    "Out of time. The program is waiting for more input, but no whole line has come from it.\n"
    "After each `go`, print a move, end the line and flush stdout:\n"
    "cout << endl in C++, fflush(stdout) in C, System.out.flush() in Java.\n"
)
_CRASH_ADVICE = (
    "To find the line, play with --record game.json, and run your debugger on the input from\n"
    "`cardhall debug game.json --agent YOUR_FILE --save-input input.txt`."
)


class Program:
    """One process of the program, with pipes to its stdin, stdout and stderr.

    Whatever it writes to stderr is passed on to ours, and the end of it explains a crash.
    """

    def __init__(self, words: Sequence[str], folder: str, input_file: str = "") -> None:
        """Start it, and wait until it reads. With `input_file`, its input is also copied there."""
        self._is_between_games = False
        self._input_file = input_file
        self._unread = b""
        self._errors = ""
        # Our stderr ends lines in the system's way, and on Windows would double the CR of a CRLF.
        utf8 = codecs.getincrementaldecoder("utf-8")("replace")
        self._decode_errors = io.IncrementalNewlineDecoder(utf8, translate=True).decode
        environment = {name: text for name, text in os.environ.items() if name != TICKET_VARIABLE}
        pipe = subprocess.PIPE
        try:
            self._process = process = subprocess.Popen(
                system.runnable(words, folder),
                cwd=folder,
                env=environment,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                bufsize=0,
            )
        except OSError as error:
            raise Fault(Cause.NO_START, f"cannot run its program: {error.strerror}") from None
        assert process.stdin
        assert process.stdout
        assert process.stderr
        self._stdin = system.InputPipe(process.stdin)
        self._stdout, self._stderr = process.stdout, process.stderr
        self._output = system.OutputPipes([self._stderr, self._stdout])
        self._wait_until_it_reads()

    @property
    def is_small(self) -> bool:
        """Whether dozens of it would cost little."""
        return system.is_small(self._process.pid, _SMALL_BYTES)

    @property
    def is_closed(self) -> bool:
        return self._stdin.closed

    def note_end_of_game(self) -> None:
        self._is_between_games = True

    def tell(self, text: str) -> bool:
        """False if its stdin is closed. The next reading then finds out how it has ended."""
        data = text.encode()
        if self._input_file:
            with Path(self._input_file).open("ab") as file:
                file.write(data)
        try:
            self._stdin.write(data)
        except OSError as error:
            if not system.is_broken_pipe(error):
                raise
            return False
        return True

    def read_line(self, timeout: float | None) -> str:
        """Its next line that is not blank. Only the dealer's clock decides that it is too late."""
        due: float | None = monotonic() + (timeout or UNTIMED_SECONDS)
        while b"\n" not in (text := self._unread.lstrip()):
            if len(self._unread) > MAX_REPLY_BYTES:
                raise self.give_up(
                    Cause.UNREADABLE_MOVE,
                    f"printed over {MAX_REPLY_BYTES:,} bytes without ending a move's line: "
                    "print one move and a newline, and all else to stderr",
                )
            if not self._listen(_LOOK_SECONDS):
                raise self._ended()
            if due and monotonic() > due and b"\n" not in self._unread.lstrip():
                due = None
                if self._is_stuck():
                    sys.stderr.write(_FLUSH_ADVICE)
                    if timeout is None:  # Nothing else would end the wait.
                        raise self.give_up(Cause.TIMEOUT, "its program did not flush its move")
        line, _, self._unread = text.partition(b"\n")
        self._is_between_games = False
        return line.decode("utf-8-sig", "replace").strip()

    def give_up(self, cause: Cause, summary: str) -> Fault:
        """End the program, which is of no more use. Returns the fault to raise."""
        self._process.kill()
        self.close()
        detail = f"Its last output on stderr:\n{self._errors}" if self._errors.strip() else ""
        return Fault(cause, summary, detail)

    def end_input(self) -> None:
        self._stdin.close()

    def close(self) -> None:
        """Let it end by itself if it will, and pass on its last words."""
        self.end_input()
        deadline = monotonic() + _EXIT_SECONDS
        while self._stderr in self._output.open and monotonic() < deadline:
            self._unread = b""
            self._listen(_LOOK_SECONDS)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(max(deadline - monotonic(), 0))
        self._process.kill()
        self._process.wait()
        self._output.close()

    def _wait_until_it_reads(self) -> None:
        """So that its start-up is over before any clock for a move begins."""
        is_sent = self.tell(GREETING)
        while len(self._unread) <= MAX_REPLY_BYTES:
            is_running = self._listen(_QUICK_LOOK_SECONDS)
            if is_sent and self._stdin.is_drained():
                return
            if not is_running:
                fault = self._ended()
                advice = "it must read its stdin, or be named with cmd: if it speaks ZeroMQ"
                summary = f"{self._how_it_ended()} before it read a line"
                has_failed = self._process.returncode != 0
                raise Fault(
                    Cause.NO_START, summary if has_failed else f"{summary}: {advice}", fault.detail
                )

    def _listen(self, seconds: float) -> bool:
        """Take in what it has written, or wait so long for some. False if no move can come."""
        if self._take_output(seconds) or self._process.poll() is None:
            return self._stdout in self._output.open
        # A child of the program may hold the pipes open.
        return self._take_output(_LOOK_SECONDS)

    def _take_output(self, seconds: float) -> bool:
        """False if nothing came in so long."""
        pieces = self._output.read(seconds)
        for pipe, data in pieces:
            if pipe is self._stdout:
                self._unread += data
            else:
                sys.stderr.write(text := self._decode_errors(data))
                self._errors = (self._errors + text)[-_KEPT_ERROR_CHARACTERS:]
        return bool(pieces)

    def _is_stuck(self) -> bool:
        """A program that takes another line is not thinking, so its move must be stuck."""
        is_sent, was_read = self.tell(REMINDER), False
        deadline = monotonic() + _LOOK_SECONDS
        while is_sent and b"\n" not in self._unread.lstrip():
            if monotonic() > deadline:
                return was_read
            was_read = self._stdin.is_drained()
            self._take_output(_QUICK_LOOK_SECONDS)
        return False

    def _ended(self) -> Fault:
        try:
            status = self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            return self.give_up(Cause.EXITED, "its program closed its stdout")
        summary = self._how_it_ended()
        if status == 0 and self._is_between_games:
            summary = "its program ended after a game: one process plays many, so read on"
            summary += " until the input ends, and begin anew at each `start`"
        elif status == 0:
            summary += " in the middle of a game: read on until the input ends"
        if not system.crash_reason(status):
            return self.give_up(Cause.EXITED, summary)
        fault = self.give_up(Cause.KILLED, summary)
        return Fault(fault.cause, summary, f"{fault.detail.rstrip()}\n{_CRASH_ADVICE}".lstrip())

    def _how_it_ended(self) -> str:
        status = self._process.returncode
        if (end := system.crash_reason(status)) is None:
            return f"its program ended with status {status}"
        usual = f" (often {end.usual_cause})" if end.usual_cause else ""
        return f"its program died of {end.name}{usual}"
