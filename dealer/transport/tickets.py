"""How the ticket of a remote seat gets to its agent: through a person, a file or this machine.

For this machine it is left in a folder that only the dealer's user can read.
"""

import itertools
import json
import os
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cardhall.dealer import system
from cardhall.dealer.common.cache import cache_folder
from cardhall.dealer.common.files import FilePath, replacing
from cardhall.dealer.common.log import notify
from cardhall.dealer.errors import CardhallError, InputError, why
from cardhall.protocol.ticket import Ticket

PATIENCE_SECONDS = 10.0
"""How long an agent waits for a dealer, so that a script may start both at once."""

_LOOK_SECONDS = 0.05
_OWNER_ONLY = 0o600

_offer_numbers = itertools.count()


class _Offer(NamedTuple):
    """A seat that waits on this machine."""

    file: Path
    name: str
    ticket: str
    dealer: int
    """Its process id."""


class TicketIssuer:
    """The dealer's side: it hands out each ticket in every way, and takes it back when spent."""

    def __init__(self, recipient: FilePath | Callable[[str, str], object] | None) -> None:
        self._recipient = recipient
        self._files: dict[str, Path] = {}
        """By the ticket's secret."""
        self._is_first = True

    def issue(self, name: str, public: Ticket, local: Ticket) -> None:
        """Hand out a seat's ticket. `local` is the same ticket with an address for this machine."""
        with suppress(OSError):  # Without a home folder, the printed ticket has to do.
            self._files[local.secret] = _leave_offer(name, local)
        notify(f"Waiting for {name}: cardhall agent AGENT --join {public}")
        if self._is_first and self._files and sys.stderr.isatty():  # Scripts count on one line.
            notify("  As this user on this machine, `cardhall agent AGENT` needs no ticket.")
        if callable(self._recipient):
            self._recipient(name, str(public))
        elif self._recipient is not None:
            self._write_line(Path(self._recipient), {"name": name, "ticket": str(public)})
        self._is_first = False

    def take_back(self, secret: str) -> None:
        if file := self._files.pop(secret, None):
            with suppress(OSError):
                file.unlink()

    def close(self) -> None:
        for secret in list(self._files):
            self.take_back(secret)

    def _write_line(self, file: Path, fields: dict[str, str]) -> None:
        try:
            # Another user may have an old file open, so that one is replaced and not emptied.
            if self._is_first and file.is_file() and not file.is_symlink():
                with replacing(file) as draft:
                    draft.touch(_OWNER_ONLY, exist_ok=False)
            with open(file, "a", encoding="utf-8", opener=_private) as stream:
                stream.write(json.dumps(fields) + "\n")
        except OSError as error:
            raise CardhallError(f"cannot write {file}: {why(error)}") from None


def claim_ticket(name: str | None) -> Ticket:
    """The agent's side: take the seat of this name that waits on this machine, or the first."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        waiting = _offers()
        wanted = [offer for offer in waiting if name in (None, offer.name)]
        if len({offer.dealer for offer in wanted}) > 1:
            raise InputError(
                f"several dealers wait on this machine, for {_names(wanted)}: "
                "say whose seat you take with NAME=AGENT, or give its ticket with --join"
            )
        for offer in wanted:
            # Of two agents, only one can remove the file. On Windows, a reader holds that up.
            with suppress(FileNotFoundError, PermissionError):
                offer.file.unlink()
                return Ticket.parse(offer.ticket)
        if time.monotonic() > deadline:
            break
        time.sleep(_LOOK_SECONDS)
    if waiting:
        raise InputError(f"no seat waits for {name} on this machine, only for {_names(waiting)}")
    raise InputError(
        "no dealer of yours waits on this machine: start one with 'cardhall play remote random', "
        "or give another's ticket with --join"
    )


def _folder() -> Path:
    return cache_folder() / "seats" / socket.gethostname()  # Machines may share a home folder.


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, _OWNER_ONLY)


def _leave_offer(name: str, ticket: Ticket) -> Path:
    _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    # The time of day may move only every 16 ms, so the count keeps the offers apart and in order.
    file = _folder() / f"{time.time_ns()}-{os.getpid()}-{next(_offer_numbers):06}.json"
    with open(file, "x", encoding="utf-8", opener=_private) as stream:
        json.dump([name, str(ticket), os.getpid()], stream)
    return file


def _offers() -> list[_Offer]:
    """The seats that wait, oldest first. Those that a killed dealer has left are removed."""
    offers = []
    for file in sorted(_folder().glob("*.json")):
        with suppress(OSError, ValueError, TypeError):  # It may be half written, or just taken.
            offer = _Offer(file, *json.loads(file.read_bytes()))
            if system.is_running(offer.dealer):
                offers.append(offer)
            else:
                file.unlink()
    return offers


def _names(offers: list[_Offer]) -> str:
    return ", ".join(offer.name for offer in offers)
