"""Each game begins from the state just after loading, and has a process to itself."""

from contextlib import chdir
from pathlib import Path

import pytest

from cardhall.agents import GoFishAgent
from cardhall.agents.gofish.baselines import Random
from cardhall.dealer import match, play, tournament
from tests.support.bots import bot, raw_bot, write
from tests.support.commands import needs_bubblewrap, started
from tests.support.programs import script
from tests.support.real_bots import global_rememberer, rememberer
from tests.support.results import games_of, stored_games
from tests.support.system import needs_fork

COUNT_LOADS = "print(end='x', file=open('loads', 'a'))"
CANNOT_BE_FORKED = "reading = open(__file__)"
# Each keeps a set of asks that it never clears. A name is a table's row of `top` and `store`.
PLACES = {
    "a global": ("asks = set()", "asks"),
    "a cache": ("import functools; asks = functools.cache(set)", "asks()"),
    "a thread-local": ("import threading; own = threading.local(); own.asks = set()", "own.asks"),
    "a context variable": (
        "import contextvars; asks = contextvars.ContextVar('asks', default=set())",
        "asks.get()",
    ),
    "a large dict": ("table = {n: set() for n in range(30_000)}", "table[29_999]"),
    "a NumPy array": (
        """
        import numpy
        class Asks:
            cells = numpy.zeros((6, 14, 2000))
            def add(self, ask): self.cells[ask][0] = 1
            def __contains__(self, ask): return self.cells[ask][0]
        """,
        "Asks()",
    ),
    "SQLite in memory": (
        """
        import sqlite3
        run = sqlite3.connect(":memory:").execute
        run("CREATE TABLE asks (seat, rank)")
        class Asks:
            def add(self, ask): run("INSERT INTO asks VALUES (?, ?)", ask)
            def __contains__(self, ask): return ask in run("SELECT * FROM asks").fetchall()
        """,
        "Asks()",
    ),
    "a helper module, where nothing is forked": (
        f"import helper; {CANNOT_BE_FORKED}",
        "helper.asks",
    ),
}


@pytest.fixture(scope="module")
def tidy_games(tmp_path_factory):
    """The games of an agent that keeps the asks in its instance."""
    with chdir(tmp_path_factory.mktemp("tidy")):
        return games_of(rememberer("tidy.py"), in_process=True)


def loads():
    return len(Path("loads").read_text())


def printed(folder="out0"):
    return sorted(Path(folder, "logs/A.log").read_text().splitlines())


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("place", PLACES)
def test_state_outside_the_instance_gives_the_games_of_state_inside_it(place, tidy_games):
    write("helper.py", "asks = set()")
    top, store = PLACES[place]
    assert games_of(rememberer("untidy.py", store, "pass", top)) == tidy_games


@needs_bubblewrap
def test_so_it_does_in_the_sandbox(tidy_games):
    assert games_of(global_rememberer("bots/untidy.py"), sandbox=True) == tidy_games


@pytest.mark.slow
def test_so_it_does_for_a_class_from_python_which_inherits_no_declaration():
    turns = []

    class Untidy(Random):
        def choose(self, view):
            turns.append(1)
            return view.legal_moves[len(turns) % len(view.legal_moves)]

    class Tidy(GoFishAgent):
        turns = 0

        def choose(self, view):
            self.turns += 1
            return view.legal_moves[self.turns % len(view.legal_moves)]

    found, right = (match(each, "random", games=20, seed=1) for each in (Untidy, Tidy))
    assert (found.decisions, found.agents[0].score) == (right.decisions, right.agents[0].score)


def test_a_cmd_agent_that_does_not_say_many_tables_is_started_for_each_game():
    agent = raw_bot(f"{COUNT_LOADS}; agent.greet(); agent.play(); sys.exit()")
    assert {game[-1] for game in games_of(agent, 6)} == {None}
    assert loads() == 6


@pytest.mark.slow
def test_a_remote_agent_with_globals_gets_one_game_at_a_time(tidy_games):
    with started("match", "A=remote", "random", "--games", 24, "--seed", 1, "--out", "far") as run:
        with started("agent", global_rememberer("untidy.py"), "--join", run.ticket()) as agent:
            agent.finish()
        run.finish()
    assert stored_games("far") == tidy_games


@pytest.mark.slow_after(1)
@needs_fork
@pytest.mark.parametrize(
    "top", ["", "import numpy", "import logging; logging.basicConfig(filename='log')"]
)
def test_an_agent_is_loaded_once_and_plays_no_game_but_those_that_count(top):
    games_of(bot(top=f"{COUNT_LOADS}; {top}", methods="def __init__(self): print('hello')"), 40)
    assert (loads(), len(printed())) == (1, 40)


def test_an_agent_that_declares_it_plays_many_games_at_once_in_one_process():
    count = "def __init__(self): print(os.getpid(), sum(type(x) is Bot for x in gc.get_objects()))"
    games_of(bot(top="import gc", methods=count, shares=True), 100)
    pids, open_games = zip(*(line.split()[2:] for line in printed()), strict=True)
    assert len(set(pids)) == 2  # One for each rotation.
    assert max(map(int, open_games)) >= 10


@pytest.mark.slow_after(1)
@pytest.mark.parametrize(
    ("top", "use"),
    [
        (
            "import concurrent.futures as f; pool = f.ThreadPoolExecutor(1); pool.submit(int)",
            "pool.submit(int).result()",
        ),
        (
            "words = [sys.executable, '-c', 'print(input())']\n"
            "child = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)",
            "assert child.communicate(b'hello')[0].strip() == b'hello'",
        ),
        ("file = open(__file__)", "assert file.read().startswith('import')"),
        ("import mmap; seen = mmap.mmap(-1, 1)", "assert seen[0] == 0; seen[0] = 1"),
        (
            "import tempfile; folder = tempfile.TemporaryDirectory(dir='.')",
            "assert os.path.isdir(folder.name)",
        ),
    ],
    ids=["a thread", "a child", "an open file", "shared memory", "a temporary folder"],
)
def test_what_an_agent_sets_up_while_loading_is_there_for_every_game(top, use):
    agent = bot(top=top, methods=f"def __init__(self): {use}")
    assert games_of(agent, 4) == games_of("random", 4, in_process=True)
    assert not list(Path().glob("tmp*"))


def test_where_nothing_is_forked_libraries_stay_loaded_and_log_each_line_once():
    top = f"""
        {CANNOT_BE_FORKED}
        import logging
        logging.getLogger("mine").addHandler(logging.StreamHandler())
    """
    hello = "def __init__(self): logging.getLogger('mine').warning(os.getpid())"
    games_of(bot(top=top, methods=hello), 8, tables=1)
    assert len(printed()) == 8
    assert len({line.split()[-1] for line in printed()}) == 1


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("top", ["", CANNOT_BE_FORKED])
@pytest.mark.parametrize("module", ["random", "numpy.random"])
def test_an_unseeded_global_generator_repeats_with_the_games_seed(module, top):
    agent = bot(
        top=f"import {module} as chance; {top}",
        methods="def __init__(self): print(chance.random())",
    )
    games_of(agent, 6), games_of(agent, 6, workers=2)
    assert printed("out0") == printed("out1")
    assert len({line.split()[-1] for line in printed()}) == 6


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("top", ["", CANNOT_BE_FORKED])
@pytest.mark.parametrize(
    ("module", "first"), [("random", "0.1343642441"), ("numpy.random", "0.4170220047")]
)
def test_a_generator_that_is_seeded_while_loading_keeps_its_own_sequence(module, first, top):
    draw = "def __init__(self): print(f'{chance.random():.10f}')"
    games_of(bot(top=f"import {module} as chance; chance.seed(1); {top}", methods=draw), 4)
    assert {line.split()[-1] for line in printed()} == {first}


def test_debug_repeats_the_moves_of_an_agent_that_uses_the_random_module(cardhall):
    agent = bot(choose="return random.choice(view.legal_moves)", top="import random")
    play(agent, "random", seed=1, record="game.json")
    with started("debug", "game.json", "--agent", agent) as debug:
        assert "recorded" not in debug.finish().stdout


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("kind", ["forked", "shared", "program"])
def test_an_agent_has_a_full_timeout_for_the_end_of_each_game(monkeypatch, kind):
    monkeypatch.setattr("cardhall.dealer.transport.session.FAREWELL_SECONDS", 0.1)
    save = "time.sleep(0.4); print('saved', file=sys.stderr)"
    observe = f"def observe(self, event):\n    if event.tag == 'game_over': {save}"
    agent = script(end=save) if kind == "program" else bot(methods=observe, shares=kind == "shared")
    games_of(agent, 4, timeout=1)
    assert printed() == [f"[game {number}] saved" for number in (1, 2, 3, 4)]


def two_with_helpers():
    for name, place in (("first", 0), ("last", -1)):
        write(f"{name}/helper.py", f"PLACE = {place}")
        yield bot(f"{name}/{name}.py", "import helper; return view.legal_moves[helper.PLACE]")


def test_in_process_each_agent_imports_its_own_helper_inside_a_method():
    found, right = (
        match(*two_with_helpers(), games=20, seed=1, in_process=here) for here in (True, False)
    )
    assert (found.decisions, found.agents[0].score) == (right.decisions, right.agents[0].score)


def test_so_does_each_opponent_of_an_environment():
    from cardhall.dealer import envs

    for name in ("ann", "ben"):
        write(f"{name}/helper.py", f"WHO = {name!r}")
        bot(f"{name}/{name}.py", f"import helper; open(f'{name}-{{helper.WHO}}', 'w')")
    env = envs.against("ann/ann.py", "ben/ben.py")
    (_, info), is_over = env.reset(seed=1), False
    while not is_over:
        _, _, is_over, _, info = env.step(info["action_mask"].argmax())
    assert sorted(file.name for file in Path().glob("*-*")) == ["ann-ann", "ben-ben"]


@pytest.mark.slow_after(1)
@pytest.mark.parametrize("place", ["'memory.txt'", "os.path.dirname(__file__) + '/memory.txt'"])
def test_the_result_says_when_an_agents_games_write_into_its_own_files(place):
    bot("bots/learner.py", f"open({place}, 'a').write('x')")
    bot("bots/cache.py", top="open('cache.txt', 'w').write('the same at each load')")
    agents = ("bots/learner.py", "bots/cache.py")
    verdict = tournament(*agents, games=4, seed=1, out="out").verdict
    assert verdict.endswith(
        "not independent, as own files changed during play: learner (memory.txt)."
    )
    Path("memory.txt").unlink(missing_ok=True), Path("bots/memory.txt").unlink(missing_ok=True)
    Path("cache.txt").unlink()
    assert tournament(*agents, games=4, seed=1, out="out").verdict == verdict
