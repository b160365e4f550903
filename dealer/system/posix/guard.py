"""Start processes in a group, which a small shell kills when we end."""

import os
import secrets
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from cardhall.dealer.system.interface import CLEAN_UP_SECONDS, SAME_HASHES, BaseGuard

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

assert sys.platform != "win32"

_SCRIPT = Path(__file__).with_name("guard.sh")
_MARK_VARIABLE = "CARDHALL_GUARD"


class Guard(BaseGuard):
    """A tiny shell that leads a process group, and kills the group when our pipe to it closes.

    It starts before what it guards, so there is no moment at which a process is unguarded.
    """

    def __init__(self, remove: Path | None = None) -> None:
        """`remove` is a folder that goes when the processes have."""
        self._mark = secrets.token_hex()
        self._guarded: list[subprocess.Popen[bytes]] = []
        self._shell = subprocess.Popen(
            ["/bin/sh", _SCRIPT, f"{_MARK_VARIABLE}={self._mark}", remove or ""],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.environ.get("PATH", "") + os.pathsep + os.defpath},
            process_group=0,
        )

    def start(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        inherit: Sequence[int] = (),
        **options: Any,
    ) -> subprocess.Popen[bytes]:
        marked = {**SAME_HASHES, **environment, _MARK_VARIABLE: self._mark}
        process = subprocess.Popen(
            command, env=marked, process_group=self._shell.pid, pass_fds=inherit, **options
        )
        self._guarded = [each for each in self._guarded if each.returncode is None] + [process]
        return process

    def close(self) -> None:
        if self._shell.returncode is not None:
            return
        assert self._shell.stdin
        self._shell.stdin.close()
        # An agent may have stopped its whole group, or killed the shell.
        with suppress(ProcessLookupError, PermissionError):
            os.kill(self._shell.pid, signal.SIGCONT)
        with suppress(subprocess.TimeoutExpired):
            self._shell.wait(CLEAN_UP_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._shell.pid, signal.SIGKILL)
        for process in (self._shell, *self._guarded):
            process.kill()
            with suppress(subprocess.TimeoutExpired):
                process.wait(CLEAN_UP_SECONDS)


def exec_program(words: Sequence[str], folder: str, environment: Mapping[str, str]) -> NoReturn:
    """Have a program take the place of this process. Raises `OSError` if it does not start."""
    os.chdir(folder)
    os.execvpe(words[0], list(words), environment)


def inherited_connection(number: int) -> "Connection[Any, Any]":
    """The end of a `multiprocessing.Pipe` that `Guard.start` has passed down to this process."""
    from multiprocessing.connection import Connection  # Only workers need it.

    return Connection(number)
