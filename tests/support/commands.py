"""Run the installed commands as a user would, and watch the processes that they start."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

from tests.support.system import IS_WINDOWS, IS_WINE, OWN_CONSOLE, roomy_pipe

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent
PATIENCE = 600 if IS_WINE else 120
"""Seconds after which a test gives up. Never a claim about speed."""

needs_bubblewrap = pytest.mark.skipif(
    not shutil.which("bwrap"), reason="Windows has no sandbox" if IS_WINDOWS else "needs bubblewrap"
)


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {' and '.join(missing)}")


def needs_package(name, extra):
    """Unlike `importorskip`, this spares each of pytest's processes a slow import."""
    return pytest.mark.skipif(not find_spec(name), reason=f"needs the extra `{extra}`")


_MARK = "CARDHALL_TEST_RUN"


def run(*arguments, program="cardhall", status=0, stdin="", env=None):
    """Run to the end, and check the status, that no traceback of ours shows and nothing is left."""
    with started(*arguments, program=program, env=env) as command:
        return command.finish(status, stdin)


def run_json(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)


@contextmanager
def started(*arguments, program="cardhall", env=None, prefix=()):
    command = Running([*prefix, str(BIN / program), *map(str, arguments)], env)
    try:
        yield command
    finally:
        for process in command.family():
            with suppress(psutil.Error):
                process.kill()
        command.process.kill()
        command.process.communicate()


class Running:
    def __init__(self, words, env):
        self._mark = secrets.token_hex()
        self._descendants = set()
        reader, writer = roomy_pipe()
        self.process = subprocess.Popen(
            words,
            stdin=subprocess.PIPE,
            stdout=writer,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            env={**os.environ, **(env or {}), _MARK: self._mark},
            **OWN_CONSOLE,
        )
        os.close(writer)
        self.process.stdout = os.fdopen(reader, encoding="utf-8")

    def finish(self, status=0, stdin=""):
        stdout, stderr = self.process.communicate(stdin, timeout=PATIENCE)
        self.process.stdin = None
        assert self.process.returncode == status, f"{stdout[-2000:]}\n{stderr[-4000:]}"
        assert f"{ROOT / 'dealer'}{os.sep}" not in stderr, stderr
        wait_until(lambda: not self.family(), "every process to end")
        return subprocess.CompletedProcess(self.process.args, status, stdout, stderr)

    def ticket(self):
        """The next ticket that the dealer prints."""
        while line := self.process.stderr.readline():
            if "--join" in line:
                return line.split()[-1]
        raise AssertionError("the dealer printed no ticket")

    def family(self):
        """Its living descendants: those seen so far, and orphans that carry its environment."""
        with suppress(psutil.Error):
            if self.process.poll() is None:
                self._descendants |= set(psutil.Process(self.process.pid).children(recursive=True))
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get(_MARK) == self._mark and process.pid != self.process.pid:
                    self._descendants.add(process)
        return [process for process in self._descendants if is_alive(process)]


def leftovers():
    """The agents, guards and workers that this very process still has."""
    ours = ("fork_server", "guard.sh", "processes.worker", "bwrap", "raw.py", "agent.js")
    ours += ("-m cardhall.agents",)
    found = []
    for process in psutil.Process().children():
        with suppress(psutil.Error):
            found += [process] * any(word in " ".join(process.cmdline()) for word in ours)
    return found


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result
