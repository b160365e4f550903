"""What generic code assumes of every game that is registered."""

import pytest

from cardhall.agents.hosting import RANDOM, players_of
from cardhall.dealer.referee.referee import Referee, Setup
from cardhall.protocol.codec import Reader
from cardhall.protocol.common import TURN
from cardhall.protocol.games import GAMES
from cardhall.protocol.gofish import Ask, Card
from cardhall.protocol.lines import decision_lines, message_line, read_move
from cardhall.protocol.message import Event, Move
from tests.games.test_properties import catch_up
from tests.support.referees import random_play


@pytest.mark.parametrize("name", GAMES)
def test_trackers_actions_and_lines_agree_with_the_state(name):
    game = GAMES[name]
    assert RANDOM in players_of(name).builtins
    for players in (game.seats[0], game.seats[-1]):
        names = tuple(map(str, range(players)))
        referee = Referee(game, Setup(names, game.complete_options(players, {}), "1"))
        state, trackers = referee.state, [game.tracker() for _ in names]
        for _, _ in zip(range(300), random_play(referee), strict=False):
            catch_up(game, trackers, referee)
            assert [tracker.view() for tracker in trackers] == list(map(state.view, range(players)))
            if type(state.prompt) is type(TURN):
                assert state.prompt is TURN
                assert set(state.legal_moves) <= set(game.actions)
                lines = decision_lines(game, state.view(state.seat), 1)
                offered = [line.removeprefix("legal ") for line in lines if line[:6] == "legal "]
                assert [read_move(game, line) for line in offered] == list(state.legal_moves)


def test_games_that_share_an_option_agree_on_its_type():
    options = [option for game in GAMES.values() for option in game.options]
    assert len({(each.name, each.kind) for each in options}) == len({each.name for each in options})


def test_a_program_can_play_a_move_that_holds_a_card():
    class Lead(Move, tag="lead"):
        card: Card

    class Tricks:
        moves, actions = (Lead,), (Lead(Card(10, "H")),)

    assert read_move(Tricks, message_line(Tricks.actions[0])) == Tricks.actions[0]


def test_two_messages_with_one_tag_are_refused():
    class Asked(Event, tag="ask"):
        rank: int

    with pytest.raises(TypeError, match="two kinds of message have the tag 'ask'"):
        Reader([Ask, Asked])
