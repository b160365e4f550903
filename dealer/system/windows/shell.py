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

assert sys.platform == "win32"

INTERRUPTS = (signal.SIGBREAK,)

_SHELL = [os.environ.get("COMSPEC", "cmd.exe"), "/d", "/s", "/c"]
_QUOTED = re.compile(
    r""" "[^"]*" | (?<!\S) (?P<single> '[^']*' (?:"'"'[^']*')* ) (?!\S) """, re.VERBOSE
)
_ESCAPE = re.compile(r'\\[\\"]')
_NO_COMMAND = re.compile(r"\s*($|#|::|@?rem\b|@?echo off)", re.IGNORECASE)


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


def script_command(script: str) -> list[str]:
    lines = [line.strip() for line in script.splitlines() if not _NO_COMMAND.match(line)]
    return [*_SHELL, "&&".join(lines)]


def command_line(words: Sequence[str]) -> str:
    """The one text that Windows gives a new process. Unlike other programs, cmd takes it raw."""
    *start, last = words
    if start == _SHELL:
        return f'{subprocess.list2cmdline(start)} "{last}"'
    return subprocess.list2cmdline(words)


def prepare_terminal() -> None:
    """Python writes any character to a console, but to a file only those of an old code page."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not os.environ.get("PYTHONIOENCODING"):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    colorama.just_fix_windows_console()
