"""Start processes in a job object, which Windows itself empties when we end."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from multiprocessing import connection
from pathlib import Path
from typing import Any, NoReturn

import psutil

from cardhall.agents.system import python_command, runnable
from cardhall.dealer.system.interface import CLEAN_UP_SECONDS, SAME_HASHES, BaseGuard
from cardhall.dealer.system.windows import kernel

assert sys.platform == "win32"

_CREATE_SUSPENDED = 0x4
_LOOK_SECONDS = 0.002
_INTERRUPT_SECONDS = 0.2
"""Ctrl-C does not end a wait for a process, so a long wait is made of short ones."""


class Guard(BaseGuard):
    """A job. Each process joins it before its first instruction, so no child can slip away."""

    def __init__(self, remove: Path | None = None) -> None:
        """Nothing of ours runs after we are killed, so `remove` is then left where it is."""
        self.job = kernel.Job()
        self._is_closed = False

    def start(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        inherit: Sequence[int] = (),
        **options: Any,
    ) -> subprocess.Popen[bytes]:
        words = runnable(command, options.get("cwd", os.curdir))
        variables = {**SAME_HASHES, **environment}
        if command[0] == sys.executable:
            words[0], for_python = python_command()
            variables |= for_python
        flags = _CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
        if not kernel.has_console():  # The child would open a window of its own.
            flags |= subprocess.CREATE_NO_WINDOW
        for handle in inherit:
            os.set_handle_inheritable(handle, True)
        process = subprocess.Popen(
            words,
            env=variables,
            creationflags=flags,
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": list(inherit)}),
            **options,
        )
        try:
            self.job.add(process.pid)
            psutil.Process(process.pid).resume()
        except BaseException:
            process.kill()
            raise
        return process

    def kill(self) -> None:
        """Kill its processes, and wait until they have let go of their files."""
        self.job.kill()
        deadline = time.monotonic() + CLEAN_UP_SECONDS
        while self.job.pids() and time.monotonic() < deadline:
            time.sleep(_LOOK_SECONDS)

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            with closing(self.job):
                self.kill()


def exec_program(words: Sequence[str], folder: str, environment: Mapping[str, str]) -> NoReturn:
    """Windows cannot replace a process, so this one waits for the program and ends as it did."""
    with closing(Guard()) as guard:
        process = guard.start(words, environment, cwd=folder)
        while process.poll() is None:
            time.sleep(_INTERRUPT_SECONDS)
    sys.exit(process.returncode)


def inherited_connection(number: int) -> "connection.PipeConnection[Any, Any]":
    os.set_handle_inheritable(number, False)
    return connection.PipeConnection(number)
