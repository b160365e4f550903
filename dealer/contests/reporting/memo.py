"""Keep the costly parts of a contest's pages for its next run, which needs most of them again."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from cardhall.dealer.common.cache import cache_folder, make_room_in
from cardhall.dealer.common.files import write_whole
from cardhall.dealer.errors import CardhallError
from cardhall.protocol.game import Game

T = TypeVar("T")


class Memo:
    """Values that JSON can hold, by all that they are made from. It lies in the user's cache."""

    def __init__(self, out: Path, game: Game) -> None:
        self._file = cache_folder() / "pages" / f"{_digest(out.resolve())}.json"
        # Whatever other code has made is of no use.
        layers = [Path(__file__).parents[3] / name for name in ("agents", "dealer", "protocol")]
        sources = [file for layer in layers for file in layer.glob("*/*.py")]
        sources += [file for layer in layers for file in layer.glob("*.py")]
        with suppress(TypeError):  # A game from a notebook has no file.
            sources.append(Path(inspect.getfile(type(game))))
        self._code = max(file.stat().st_mtime_ns for file in sources if file.exists())
        self._earlier: dict[str, Any] = {}
        self._used: dict[str, Any] = {}
        with suppress(OSError, msgspec.DecodeError):
            self._earlier = msgspec.json.decode(self._file.read_bytes(), type=dict[str, Any])

    def get(self, facts: object, make: Callable[[], T]) -> T:
        """What `make` returns, which must depend only on the `repr` of `facts`."""
        key = _digest((self._code, facts))
        self._used[key] = value = self._earlier[key] if key in self._earlier else make()
        return value

    def save(self) -> None:
        """Only what was used is kept. If that fails, the next run merely takes longer."""
        with suppress(OSError, CardhallError):
            make_room_in(self._file.parent)
            write_whole(self._file, msgspec.json.encode(self._used).decode())


def _digest(facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()
