"""An environment's game in words, with every card."""

from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from gymnasium import logger

from cardhall.dealer.errors import InputError
from cardhall.protocol.game import Game
from cardhall.protocol.message import Event

RenderMode = Literal["ansi", "human"]
RENDER_MODES = list(get_args(RenderMode))


def checked_mode(mode: RenderMode | None) -> RenderMode | None:
    if mode not in (None, *RENDER_MODES):
        raise InputError(f"unknown render_mode {mode!r}: choose {' or '.join(RENDER_MODES)}")
    return mode


def render(
    mode: str | None, game: Game, names: Sequence[str], events: Iterable[Event]
) -> str | None:
    """Returns the events' lines, or in the mode "human" prints them."""
    if mode is None:
        logger.warn("render() does nothing in an environment made without a render_mode")
        return None
    text = "".join(f"{line}\n" for event in events for line in game.describe(event, names))
    if mode == "ansi":
        return text
    print(text, end="")  # noqa: T201 - printing is what this mode is for
    return None
