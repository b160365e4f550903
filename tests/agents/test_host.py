"""The parts of a host, with no dealer."""

from collections import deque
from time import perf_counter
from unittest.mock import Mock

import pytest

from cardhall.agents.adapter import Program
from cardhall.agents.host.children import Children
from cardhall.agents.host.lane import Lane
from cardhall.agents.host.python_games import PythonGames
from cardhall.protocol.codec import pack
from cardhall.protocol.envelopes import Bye, End, Start, Stop
from cardhall.protocol.faults import Fault


def test_a_start_that_fails_leaves_no_working_folder(tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    (scratch := tmp_path / "scratch").mkdir()
    children = Children(scratch=str(scratch))
    with pytest.raises(Fault, match="cannot run its program"):
        Program(children, ["./missing"], str(home))
    assert not list(scratch.iterdir())

    monkeypatch.setattr(PythonGames, "_load_in", Mock())
    no_room = Mock(side_effect=OSError(11, "no room"))
    games = PythonGames(children, b"", str(home), Mock(workplace=str(home)), no_room)
    with pytest.raises(Fault, match="no room"):
        games.start(Start(0, "seed"))
    assert not list(scratch.iterdir())


def ends_that_are_cut(seconds_to_end):
    """Which of these games' ends a lane cuts short. The dealer stops a hang (`None`) at once."""
    children, frames, cut = Children(), deque(), []

    def end(message):
        seconds, began = seconds_to_end[message.table], perf_counter()
        if seconds is None:
            frames.appendleft(pack([Stop(message.table, "time is up")]))
        while seconds is None or perf_counter() < began + seconds:
            if reason := children.on_wait(Mock()):
                cut.extend([message.table] if reason != "time is up" else [])
                return

    for table in range(len(seconds_to_end)):
        frames.append(pack([Start(table, "seed"), End(table, ())]))
    frames.append(pack([Bye()]))
    line = Mock(receive=frames.popleft, has_news=lambda wait=0: wait or b"stop" in frames[0])
    Lane(line, children, Mock(start=lambda _: Mock(end=end)), is_alone=False).run()
    return cut


def test_only_an_agent_that_has_never_ended_in_time_loses_its_full_timeout_at_the_end(capsys):
    assert ends_that_are_cut([0, None, None, None, 0.15]) == []
    assert "did not end in time" in capsys.readouterr().err
    assert ends_that_are_cut([None, None, None, 60, 0, 0.15]) == [3]
