"""Results go to stdout, and nothing else does."""

import os
import sys
from typing import TextIO

import click


def show(line: str, screen: TextIO | None = None) -> None:
    """Print a line. If the reader has gone, as `head` does, the game still ends and is written."""
    try:
        click.echo(line, screen, color=False if os.environ.get("NO_COLOR") else None)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), (screen or sys.stdout).fileno())
