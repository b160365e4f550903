"""Sharing a process never changes a result: each game ends as it would alone."""

import json
from pathlib import Path

import pytest

from cardhall.agents import GoFishAgent
from cardhall.dealer import match
from tests.support.bots import bot, raw_bot
from tests.support.commands import needs_bubblewrap, started
from tests.support.real_bots import (
    crasher,
    global_rememberer,
    hoarder,
    leaker,
    ponderer,
    rememberer,
)
from tests.support.results import stored_games
from tests.support.system import IS_WINDOWS, needs_fork, not_on_windows, not_under_wine

COUNT_STARTS = "open('starts', 'a').write('x')"


def games_of(agent, games=24, **options):
    folder = f"out{len(list(Path().glob('out*')))}"
    match(f"A={agent}", "random", games=games, seed=1, out=folder, **{"workers": 1} | options)
    return stored_games(folder)


def starts():
    return len(Path("starts").read_text())


@pytest.mark.parametrize(
    "place",
    [
        {"store": "asks", "init": "asks.clear()", "top": "asks = set()"},
        {"init": "pass", "members": "asks = set()"},
    ],
    ids=["a global that it clears", "a class attribute that it never clears"],
)
def test_state_outside_the_instance_gives_the_games_of_state_inside_it(place):
    expected = games_of(rememberer("tidy.py"), in_process=True)
    assert games_of(rememberer("untidy.py", **place)) == expected
    assert "A keeps state in globals or on its class" in Path("out1/logs/A.log").read_text()


def test_state_that_first_changes_in_a_rare_game_undoes_the_games_beside_it():
    choose = """
        if self.is_rare: {owner}.mood = 0
        if {owner}.mood == 0: return view.legal_moves[0]
    """
    methods = "mood = 1\ndef __init__(self): self.is_rare = self.rng.random() < 0.1"
    tidy, untidy = (
        bot(f"{owner}.py", choose.format(owner=owner), methods=methods) for owner in ("self", "Bot")
    )
    assert games_of(untidy, 40) == games_of(tidy, 40, in_process=True)


def test_a_seeded_global_generator_gives_the_same_games_however_they_are_split():
    agent = bot(
        choose="return random.choice(view.legal_moves)", top="import random; random.seed(1)"
    )
    assert games_of(agent, 12, workers=2) == games_of(agent, 12, tables=1)


def test_a_class_that_comes_by_value_is_watched_too():
    asks = set()

    class Closure(GoFishAgent):
        def choose(self, view):
            asks.add(view.pack_size)
            return view.legal_moves[len(asks) % len(view.legal_moves)]

    first, second = (match(Closure, "random", games=12, seed=1, tables=n) for n in (1, 512))
    assert first.decisions == second.decisions


@pytest.mark.parametrize("choose", ["", "return random.choice(view.legal_moves)"])
def test_a_tidy_agent_shares_its_process_even_if_it_never_repeats(choose):
    count_open_games = """
        def __init__(self):
            print(sum(type(each) is Bot for each in gc.get_objects()), file=open("open", "a"))
    """
    games_of(bot(choose=choose, top="import gc, random", methods=count_open_games), 100)
    assert max(map(int, Path("open").read_text().split())) >= 10


def test_an_agent_that_is_slow_to_warm_up_keeps_its_process():
    load_once = "global model\nif model is None: time.sleep(0.3); model = 1"
    games_of(bot(choose=load_once, top=f"model = None; {COUNT_STARTS}"))
    assert starts() <= 10
    assert "plays one game at a time" in Path("out0/logs/A.log").read_text()


def test_a_program_in_another_language_is_tried_before_it_shares():
    script = """
        agent.greet(many_tables=True)
        turns = dict()
        for message in agent.messages():
            key = {key}
            if message["type"] == "start":
                turns[key] = 0
            elif message["type"] == "request":
                turns[key] += 1
                legal = message["legal_moves"]
                agent.send(reply_to(message, move=legal[turns[key] % len(legal)]))
        sys.exit()
    """
    tidy = games_of(raw_bot(script.format(key="message['table']")), 12)
    assert not Path("out0/logs").exists()
    assert games_of(raw_bot(script.format(key="'one for all'")), 12) == tidy
    assert (
        "plays differently when its process has other games" in Path("out1/logs/A.log").read_text()
    )


def test_a_remote_agent_with_globals_gets_one_game_at_a_time():
    expected = games_of(rememberer("tidy.py"), in_process=True)
    with started("match", "A=remote", "random", "--games", 24, "--seed", 1, "--out", "far") as run:
        with started("agent", global_rememberer("untidy.py"), "--join", run.ticket()) as agent:
            agent.finish()
        run.finish()
    assert stored_games("far") == expected


@needs_bubblewrap
@pytest.mark.parametrize("make", [hoarder, leaker])
def test_memory_that_would_pass_the_cap_only_in_company_costs_no_game(make):
    found = games_of(make("bot.py", 150), 40, sandbox=True)
    assert found == games_of("random", 40, in_process=True)


@not_under_wine("does not count memory that is reserved but unused")
def test_a_process_is_given_few_large_games_and_replaced_before_it_has_leaked_much():
    reserved = "private" if IS_WINDOWS else "data"
    note_size = f"print(psutil.Process().memory_info().{reserved}, file=open('sizes', 'a'))"
    for make in (hoarder, leaker):
        text = Path(make("bot.py", 40)).read_text()
        text = "import psutil\n" + text.replace("view):\n", f"view):\n        {note_size}\n")
        Path("bot.py").write_text(text)
        games_of("bot.py", 60)
    assert max(map(int, Path("sizes").read_text().split())) < 600 * 2**20


def test_a_forfeit_that_does_not_come_alone_does_not_stand():
    # The environment is state that no watch sees.
    tire = "def __init__(self): os.environ['GAMES'] = os.environ.get('GAMES', '') + 'x'"
    agent = bot(choose="assert len(os.environ['GAMES']) < 4", methods=tire)
    assert games_of(agent) == games_of("random", in_process=True)


def test_an_agent_that_never_repeats_gets_no_second_chance_by_luck():
    fail_often = "def __init__(self): assert int.from_bytes(os.urandom(2)) % 2"
    choose = "return view.legal_moves[os.urandom(1)[0] % len(view.legal_moves)]"
    result = match(bot(choose=choose, methods=fail_often), "random", games=400, workers=1)
    # With a second chance it would forfeit a quarter. Either is five deviations from this bound.
    assert result.agents[0].forfeits > 150


def test_crashes_cost_a_few_starts_each_and_leave_the_other_games_as_they_were():
    expected = games_of(crasher("raises.py", 0.05, "raise OSError"), 300, in_process=True)
    found = games_of(crasher("dies.py", 0.05, top=COUNT_STARTS), 300)
    assert [game[:-1] for game in found] == [game[:-1] for game in expected]
    crashes = sum(game[-1] == "exited" for game in found)
    # Each seat needs a first process. A crash then takes up to three more: one for the earlier
    # games that it undid, one to confirm it, and one to go on. A quick machine needs fewer,
    # since its waves are larger and several crashes share a replay.
    seats = 2
    assert 5 < crashes < starts() <= seats + 3 * crashes


def test_the_crashes_of_a_program_that_marks_no_table_are_narrowed_down():
    script = """
        import random
        agent.greet(many_tables=True)
        doomed = set()
        for message in agent.messages():
            if message["type"] == "start" and random.Random(message["seed"]).random() < 0.08:
                doomed.add(message["table"])
            elif message["type"] == "request" and message["table"] in doomed:
                {doom}
            elif message["type"] == "request":
                agent.send(reply_to(message))
        sys.exit()
    """
    give_up = "agent.send(reply_to(message, type='failure', summary='doomed'))"
    expected = games_of(raw_bot(script.format(doom=give_up)), 60)
    found = games_of(raw_bot(script.format(doom="os._exit(1)")), 60)
    assert [game[:-1] for game in found] == [game[:-1] for game in expected]
    assert {game[-1] for game in found} == {None, "exited"}


@not_on_windows("does not tell a kill from an exit")
def test_a_kill_from_outside_costs_nothing_even_in_a_first_game():
    killed_once = "if not os.path.exists('killed'): open('killed', 'w'); os.kill(os.getpid(), 9)"
    assert games_of(bot(choose=killed_once), 4) == games_of("random", 4, in_process=True)


@not_on_windows("does not tell a kill from an exit")
@pytest.mark.parametrize("first_end", ["os.kill(os.getpid(), 9)", "os._exit(1)"])
def test_a_kill_from_outside_costs_nothing_while_a_forfeit_is_being_confirmed(first_end):
    count_games = f"def __init__(self): {COUNT_STARTS}; self.number = os.path.getsize('starts')"
    ends = f"if self.number == 3: {first_end}\nif self.number == 4: os.kill(os.getpid(), 9)"
    found = games_of(bot(choose=ends, methods=count_games), 8, tables=1)
    assert found == games_of("random", 8, in_process=True)


@not_on_windows("does not tell a kill from an exit")
def test_a_death_by_a_signal_that_recurs_alone_stands():
    expected = games_of(crasher("raises.py", 0.2, "raise OSError"), in_process=True)
    found = games_of(crasher("dies.py", 0.2, "os.kill(os.getpid(), 9)"))
    assert [game[:-1] for game in found] == [game[:-1] for game in expected]
    assert {game[-1] for game in found} == {None, "killed"}


def dying_program(condition, many_tables=True):
    """It speaks ZeroMQ itself, so it has a trial after its first game."""
    return raw_bot(f"""
        agent.greet(many_tables={many_tables})
        games_here = 0
        for message in agent.messages():
            if message["type"] == "start":
                {COUNT_STARTS}
                games_here, games_anywhere = games_here + 1, os.path.getsize("starts")
                if {condition}:
                    os.kill(os.getpid(), 9)
            elif message["type"] == "request":
                agent.send(reply_to(message))
        sys.exit()
    """)


@not_on_windows("does not tell a kill from an exit")
@pytest.mark.parametrize("game", [3, 5, 10], ids=["repeated", "after another", "in company"])
def test_a_kill_from_outside_in_a_trial_is_not_taken_for_a_habit(game):
    games_of(dying_program(f"games_anywhere == {game}"), 4)
    assert starts() > game
    assert [log.read_text() for log in Path("out0").glob("logs/*")] == []


@not_on_windows("does not tell a kill from an exit")
def test_a_death_by_a_signal_that_recurs_in_a_trial_is_a_habit():
    games_of(dying_program("games_here == 2", many_tables=False), 4)
    assert "Each of its games therefore gets a new process" in Path("out0/logs/A.log").read_text()


@needs_fork
def test_an_agent_that_kills_the_fork_server_harms_nobody():
    once = "if not os.path.exists('killed'): open('killed', 'w'); os.kill(os.getppid(), 9)"
    assert games_of(bot(choose=once), 8) == games_of("random", 8, in_process=True)


@pytest.mark.parametrize(
    ("make", "warning"),
    [
        (global_rememberer, "bot keeps state in globals or on its class (asks)"),
        (
            lambda name: bot(name, "return random.choice(view.legal_moves)", top="import random"),
            "bot does not repeat its moves under one seed",
        ),
        (ponderer, "bot burns CPU out of turn"),
        (rememberer, None),
    ],
)
def test_check_warns_of_costly_habits(cardhall, monkeypatch, make, warning):
    monkeypatch.setattr("cardhall.dealer.checking.cases.GAMES_PER_CASE", 1)
    report = json.loads(cardhall("check", make("bot.py"), "--json").out)
    assert report["passed"]
    assert [each[: len(warning or "")] for each in report["warnings"]] == [warning] * bool(warning)
