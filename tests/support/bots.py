"""Write agent files into the test's folder."""

import shlex
import sys
import textwrap
from pathlib import Path

from tests.support.commands import ROOT

HONEST = "return self.rng.choice(view.legal_moves)"


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return str(path)


def raw_bot(script):
    """The spec of a `cmd:` agent that runs `script` with a connected `RawAgent` as `agent`."""
    opening = [
        f"import sys, time; sys.path.insert(0, {str(ROOT)!r})",
        "from tests.support.wire import *",
        "agent = RawAgent()",
    ]
    write("raw.py", "\n".join([*opening, textwrap.dedent(script), "agent.socket.poll(100_000)"]))
    return f"cmd:{shlex.quote(sys.executable)} raw.py"


def bot(name="bot.py", choose="", *, top="", methods="", base="GoFishAgent", shares=False):
    """An agent that runs `choose` and then, unless that returned, moves as `random` does."""

    def block(text, depth):
        return textwrap.indent(textwrap.dedent(text).strip("\n"), "    " * depth)

    lines = [
        "import os, signal, subprocess, sys, time",
        f"from cardhall.agents import {base}",
        "from cardhall.protocol.gofish import Ask, Card",
        block(top, 0),
        f"class Bot({base}{', shares_process=True' * shares}):",
        "    def choose(self, view):",
        block(choose, 2),
        block(HONEST, 2),
        block(methods, 1),
    ]
    return write(name, "\n".join(lines) + "\n")
