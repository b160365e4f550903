"""The errors that end a run. An agent's mistake in a game is none of these: it is a `Fault`."""

from pathlib import Path

from cardhall.protocol.faults import Fault


class CardhallError(Exception):
    """The run failed. The text is one line for the user; `detail` may add a traceback."""

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail


class InputError(CardhallError):
    """An argument or an input file is wrong. Nothing was played or written.

    >>> from cardhall.dealer import play
    >>> play("random")
    Traceback (most recent call last):
    cardhall.dealer.errors.InputError: Go Fish takes 2 to 6 players, not 1: add an opponent, ...
    """


class FileInUse(CardhallError):
    """A file cannot be replaced for as long as another program has it open, as on Windows."""

    def __init__(self, message: str, path: Path) -> None:
        super().__init__(message)
        self.path = path


class CodeChanged(CardhallError):
    """An entrant's code was edited during a contest. The games that were counted still hold."""


class StartError(CardhallError):
    """An agent could not start."""


def cannot_start(name: str, fault: Fault) -> StartError:
    return StartError(f"{name} cannot start: {fault.summary}", fault.detail)


def why(error: Exception) -> str:
    """The cause in words, without the number and the path that an `OSError` adds."""
    return getattr(error, "strerror", None) or str(error)
