"""The parts of a host, with no dealer."""

from unittest.mock import Mock

import pytest

from cardhall.agents.adapter import Program
from cardhall.agents.host.children import Children
from cardhall.agents.host.python_games import PythonGames
from cardhall.protocol.envelopes import Start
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
