"""Seeds, and all that follows from one. A seed gives the same deal in every release."""

import hashlib
import re
import secrets
import struct
from collections.abc import Sequence
from typing import TypeVar

from cardhall.dealer.errors import InputError

T = TypeVar("T")

SEED_BYTES = 16
MAX_SEED_LENGTH = 200

_ROTATED = re.compile(r"([0-9a-f]{32})/\d")


def resolve(seed: str | int | None) -> str:
    """The user's seed as text, or a new one."""
    if seed is None:
        return secrets.token_hex(SEED_BYTES)
    text = str(seed)
    if not (0 < len(text) <= MAX_SEED_LENGTH and text.isprintable()):
        raise InputError(f"a seed is 1 to {MAX_SEED_LENGTH} printable characters")
    return text


def derive(seed: str, purpose: str) -> str:
    """A seed for one purpose. The hash is keyed by `seed`, and gives away nothing of it."""
    return _stream(seed, purpose, SEED_BYTES).hex()


def for_agent(game_seed: str, seat: int) -> str:
    return derive(game_seed, f"agent {seat}")


def for_contest_game(seed: str, lineup: Sequence[int], deal: int, rotation: int) -> str:
    """A game's seed. The rotations of a deal share the part before the slash, and so the cards."""
    purpose = f"deal {deal} between {' '.join(map(str, lineup))}"
    return f"{derive(seed, purpose)}/{rotation}"


def of_deal(game_seed: str) -> str:
    """The part of a game's seed that decides its cards."""
    rotated = _ROTATED.fullmatch(game_seed)
    return rotated[1] if rotated else game_seed


def shuffled(seed: str, cards: Sequence[T], round_number: int) -> list[T]:
    """Sort by keyed random numbers: `random.shuffle` may change between Python versions."""
    layout = struct.Struct(f"<{len(cards)}Q")
    keys = layout.unpack(_stream(of_deal(seed), f"shuffle {round_number}", layout.size))
    return [cards[index] for index in sorted(range(len(cards)), key=keys.__getitem__)]


def _stream(seed: str, purpose: str, size: int) -> bytes:
    return hashlib.shake_256(f"{seed}\0{purpose}".encode()).digest(size)
