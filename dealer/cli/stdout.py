"""Results go to stdout, and nothing else does."""

import io
import os
import sys
from typing import TextIO

import click

from cardhall.dealer import system


def prepare_output() -> None:
    """Let a command print any name or card, whatever its terminal or file can show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    system.prepare_terminal()


def show(line: str, screen: TextIO | None = None) -> None:
    """Print a line. If the reader has gone, as `head` does, the game still ends and is written."""
    try:
        click.echo(line, screen, color=False if os.environ.get("NO_COLOR") else None)
    except OSError as error:
        if not system.is_broken_pipe(error):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), (screen or sys.stdout).fileno())
