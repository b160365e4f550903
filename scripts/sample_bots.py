"""Agent files for the benchmark and the soak: bots that think, remember and misbehave."""

from pathlib import Path

_TEMPLATE = """\
import os, threading, time
from cardhall.agents import GoFishAgent
{top}

class Bot(GoFishAgent{keywords}):
    def __init__(self):
        {init}

    def choose(self, view):
        {choose}
        return self.rng.choice(view.legal_moves)
{methods}
"""
_SPIN = """
def spin(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        sum(range(100))
"""
_OBSERVE = """
    def observe(self, event):
        if type(event).__name__ == "Asked":
            {store}.add((event.seat, event.rank))
"""
_ASK_FOR_THOSE = (
    "for move in view.legal_moves:\n            if (move.target, move.rank) in {store}: return move"
)


def source(
    top: str = "", init: str = "pass", choose: str = "", methods: str = "", keywords: str = ""
) -> str:
    """Unless `choose` returns, the bot moves at random. With no arguments it is the README's."""
    return _TEMPLATE.format(top=top, init=init, choose=choose, methods=methods, keywords=keywords)


def thinker(seconds: float) -> str:
    """It spends this much processor time on each decision."""
    return source(_SPIN, choose=f"spin({seconds})")


def _remembering(store: str, top: str, init: str) -> str:
    return source(top, init, _ASK_FOR_THOSE.format(store=store), _OBSERVE.format(store=store))


BOTS = {
    "plain": source(),
    "shares": source(keywords=", shares_process=True"),
    "thinks": thinker(0.005),
    "remembers": _remembering("self.asks", "", "self.asks = set()"),
    "has_globals": _remembering("asks", "asks = set()", "asks.clear()"),
    "ponders": source(
        f"{_SPIN}\nthreading.Thread(target=spin, args=[3600], daemon=True).start()",
    ),
    "hoards": source(init="self.table = bytes(20_000_000)"),
    "leaks": source("kept = []", "kept.append(bytes(3_000_000))"),
    "crashes": source(
        init="self.is_doomed = self.rng.random() < 0.05", choose="if self.is_doomed: os._exit(1)"
    ),
    "hangs": source(
        init="self.is_doomed = self.rng.random() < 0.01",
        choose="if self.is_doomed: time.sleep(999)",
    ),
}
SLOW_LOADER = source("time.sleep(2); os.mkdir(f'load-{os.getpid()}')")
"""It leaves a folder for each load."""
EARN_FORFEITS = ("crashes", "hangs")


def write_field(folder: Path, bots: dict[str, str]) -> Path:
    """A folder with a file for each of these names and sources."""
    folder.mkdir()
    for name, text in bots.items():
        (folder / f"{name}.py").write_text(text)
    return folder
