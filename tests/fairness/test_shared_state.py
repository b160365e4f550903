"""The kit notices state that the games in a process would share, wherever an author puts it."""

import sys
from pathlib import Path
from types import ModuleType

import pytest

from cardhall.agents.hosting import load, private_imports
from cardhall.agents.kit.shared_state import MAX_WATCHED_ITEMS, StateWatch
from cardhall.agents.kit.tracebacks import is_library
from cardhall.dealer.entrants.specs import parse_entrant
from cardhall.protocol.envelopes import RANDOM_GENERATOR
from tests.support.bots import bot, write

NOTEPAD = "class Notepad:\n    def __init__(self): self.pages = [{}]\npad = Notepad()"
SLOTS = "class Tally:\n    __slots__ = ['count']\ntally = Tally(); tally.count = 0"
CLOSURE = "def make():\n    seen = []\n    return lambda: seen.append(1)\nnote = make()"
LARGE = f"table = dict.fromkeys(range({10 * MAX_WATCHED_ITEMS}))"


def hide_other_tests_modules(monkeypatch):
    """No agent's process holds them. The watch would follow them, until it had no room left."""
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if type(module) is ModuleType else None
        if file and not is_library(file) and not name.startswith(("cardhall", "__main__")):
            monkeypatch.delitem(sys.modules, name)


def changes_from(top, action, monkeypatch):
    """What the watch reports before and after each of two runs of `action`."""
    hide_other_tests_modules(monkeypatch)
    monkeypatch.syspath_prepend(Path.cwd())
    write("helper.py", "counts = {}")
    file = bot(top=top, methods=f"seen = []\ndef act(self, memo={{}}): {action}")
    with private_imports(Path.cwd()):
        [maker] = load(parse_entrant(file, "gofish").program).values()
        watch = StateWatch([maker])
        reports = [watch.changes()]
        for _ in range(2):
            maker.agent_class().act()
            reports.append(watch.changes())
    return reports


@pytest.mark.parametrize(
    ("top", "action", "name"),
    [
        ("held = set()", "held.add(1)", "held"),
        ("turn = 0", "global turn; turn += 1", "turn"),
        ("", "global hand; hand = [1]", "hand"),
        ("", "self.seen.append(1)", "Bot.seen"),
        ("", "Bot.games = 1", "Bot.games"),
        ("", "memo[1] = 2", "Bot.act"),
        ("import helper", "helper.counts[1] = 2", "helper.counts"),
        (NOTEPAD, "pad.pages[0]['ace'] = 1", "pad"),
        (SLOTS, "tally.count += 1", "tally"),
        (CLOSURE, "note()", "note"),
        ("import collections; last = collections.deque([0], 1)", "last.append(1)", "last"),
        ("import numpy; counts = numpy.zeros(13)", "counts[3] += 1", "counts"),
        ("import numpy; counts = numpy.zeros(13)", "global counts; counts = counts + 1", "counts"),
        (LARGE, "table['new'] = 1", "table"),
        (f"{LARGE}; held = [[]]", "held[0].append(1)", "held"),
        ("import random", "random.random()", RANDOM_GENERATOR),
        ("import random; dice = random.Random(1)", "dice.random()", RANDOM_GENERATOR),
        ("import numpy.random", "numpy.random.rand()", RANDOM_GENERATOR),
        ("import numpy; dice = numpy.random.default_rng()", "dice.random()", RANDOM_GENERATOR),
    ],
)
def test_shared_state_is_reported_once_by_its_name(monkeypatch, top, action, name):
    assert changes_from(top, action, monkeypatch) == [(), (name,), ()]


def test_the_state_of_a_module_that_is_imported_late_is_watched_from_then_on(monkeypatch):
    action = "import helper; helper.counts[len(helper.counts)] = 1"
    assert changes_from("", action, monkeypatch) == [(), (), ("helper.counts",)]


@pytest.mark.parametrize(
    ("top", "action"),
    [
        ("WEIGHTS = {1: [0.5, float('nan')]}", "self.mine = [WEIGHTS[1][0]]"),
        ("import numpy; WEIGHTS = numpy.ones(9)", "WEIGHTS @ WEIGHTS"),
        ("import functools; square = functools.cache(lambda n: n * n)", "square(3)"),
        ("import logging; log = logging.getLogger('bot')", "log.debug('hello')"),
        ("import pathlib; HERE = pathlib.Path(__file__).parent", "str(HERE / 'x'); hash(HERE)"),
        ("import copy", "copy.deepcopy(self); isinstance(1, Bot)"),
        ("import re; WORD = re.compile('a')", "WORD.match('a'); import colorsys"),
        ("import enum; Mood = enum.Enum('Mood', 'CALM BOLD')", "Mood(1).name"),
    ],
)
def test_reading_and_harmless_caches_are_no_shared_state(monkeypatch, top, action):
    assert changes_from(top, action, monkeypatch) == [(), (), ()]
