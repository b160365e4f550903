"""Write agent files into the test's folder."""

import textwrap
from pathlib import Path

HONEST = "return self.rng.choice(view.legal_moves)"


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return str(path)


def bot(name="bot.py", choose="", *, top="", methods="", base="GoFishAgent"):
    """An agent that runs `choose` and then, unless that returned, moves as `random` does."""

    def block(text, depth):
        return textwrap.indent(textwrap.dedent(text).strip("\n"), "    " * depth)

    lines = [
        "import os, signal, subprocess, sys, time",
        f"from cardhall.agents import {base}",
        "from cardhall.protocol.gofish import Ask, Card",
        block(top, 0),
        f"class Bot({base}):",
        "    def choose(self, view):",
        block(choose, 2),
        block(HONEST, 2),
        block(methods, 1),
    ]
    return write(name, "\n".join(lines) + "\n")
