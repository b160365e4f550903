"""Command lines as cmd and Windows programs read them, and the console."""

import io
import os
import re
import shlex
import signal
import subprocess
import sys
from collections.abc import Sequence

import colorama
import mslex

from cardhall.dealer.system.interface import Script

assert sys.platform == "win32"

INTERRUPTS = (signal.SIGBREAK,)

_QUOTED = re.compile(
    r""" "[^"]*" | (?<!\S) (?P<single> '[^']*' (?:"'"'[^']*')* ) (?!\S) """, re.VERBOSE
)
_ESCAPE = re.compile(r'\\[\\"]')
_NO_COMMAND = re.compile(r"\s*($|#|::|@?rem\b|@?echo off)", re.IGNORECASE)
_CONTROL = re.compile(r"\s*(@|if\b|for\b|call\b)", re.IGNORECASE)
_STOP_ON_FAILURE = 'if not "%errorlevel%"=="0" exit /b %errorlevel%'
_SCRIPT_FILE = ".build.cmd"


def split_command(line: str) -> list[str]:
    """A backslash is part of a path, and double quotes group words.

    So do single quotes around a whole word, as in PowerShell or in a cmd.txt from another system.
    """

    def in_double_quotes(quoted: re.Match[str]) -> str:
        return subprocess.list2cmdline(shlex.split(quoted[0])) if quoted["single"] else quoted[0]

    line = _QUOTED.sub(in_double_quotes, line)
    if _ESCAPE.sub("", line).count('"') % 2:
        raise ValueError("No closing quotation")
    return mslex.split(line, like_cmd=False, ucrt=True)


def join_command(words: Sequence[str]) -> str:
    return " ".join(map(mslex.quote, words))


def redirected_command(words: Sequence[str], folder: str, input_file: str) -> str:
    return f"cd /d {mslex.quote(folder)} && {join_command(words)} < {mslex.quote(input_file)}"


def shell_script(text: str) -> Script:
    """cmd goes on after a failure, and never returns from a batch file that it did not `call`."""
    lines = ["@echo off"]
    for line in text.splitlines():
        if not _NO_COMMAND.match(line):
            lines += [line if _CONTROL.match(line) else f"call {line}", _STOP_ON_FAILURE]
    content = "\r\n".join([*lines, ""]).encode("oem", "replace")
    return Script(["cmd", "/d", "/c", f".\\{_SCRIPT_FILE}"], {_SCRIPT_FILE: content})


def prepare_terminal() -> None:
    """Python writes any character to a console, but to a file only those of an old code page."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not os.environ.get("PYTHONIOENCODING"):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    colorama.just_fix_windows_console()
