"""Coverage-guided fuzzing of everything that reads untrusted bytes.

    .venv/bin/pip install atheris
    .venv/bin/python scripts/fuzz.py frames -max_total_time=600

The targets are `frames` (what agents send) and `files` (decks, saves and records). Further
arguments go to libFuzzer. A finding is any exception but the reader's one error.
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["cardhall"]):
    from cardhall.dealer import Deck, InputError, play
    from cardhall.dealer.cli.skipbo.saves import format_save, parse_save
    from cardhall.dealer.common.files import read_text
    from cardhall.dealer.records.record import parse_record
    from cardhall.dealer.records.results import results_text
    from cardhall.protocol.cards import spell
    from cardhall.protocol.codec import Reader, pack
    from cardhall.protocol.envelopes import Failure, Hello, Reply
    from cardhall.protocol.faults import ProtocolError
    from cardhall.protocol.games import GAMES
    from cardhall.protocol.gofish.messages import Fish, Give
    from cardhall.protocol.skipbo.board import Board

SCRATCH = tempfile.TemporaryDirectory()
READERS = [Reader(game.moves + game.answers) for game in GAMES.values()]


def read_frame(data: bytes) -> None:
    for reader in READERS:
        with suppress(ProtocolError):
            messages = reader.from_agent(data)
            assert reader.from_agent(pack(messages)) == messages


def frame_samples() -> Iterator[bytes]:
    yield pack([Hello(1, "secret", ("gofish",), many_tables=True)])
    yield pack([Failure(0, 1, "summary", "detail"), Reply(1, 2, Fish())])
    yield pack([Reply(0, 1, Give(tuple(Deck.stacked(""))[:2]), 5)])
    for game in GAMES.values():
        yield from (pack([Reply(0, 1, move)]) for move in game.actions[::20])


def read_file(data: bytes) -> None:
    file = Path(SCRATCH.name, "input")
    file.write_bytes(data)
    text = read_text(file)
    with suppress(InputError):
        Deck.parse(text)
    with suppress(InputError):
        Deck.parse(text, "deck", GAMES["skipbo"], 2, {"stock": 1})
    with suppress(InputError):
        board = parse_save(text, "save")
        assert parse_save(format_save(board), "save") == board
    with suppress(InputError):
        record, _ = parse_record(text)
        results_text(record).encode()


def file_samples() -> Iterator[bytes]:
    deck = [1, 2, 3, 0, 12] * 4
    yield spell(Deck.stacked("")).encode()
    yield format_save(Board.deal(deck, 2, 3, None)).encode()
    record = Path(SCRATCH.name, "record")
    play(game="skipbo", stock=1, deck=deck, record=record, in_process=True)
    yield record.read_bytes()
    play(seed=1, record=record, in_process=True)
    yield record.read_bytes()


TARGETS: dict[str, tuple[Callable[[bytes], None], Callable[[], Iterator[bytes]]]] = {
    "frames": (read_frame, frame_samples),
    "files": (read_file, file_samples),
}


def main(arguments: list[str]) -> None:
    if not arguments or arguments[0] not in TARGETS:
        sys.exit(__doc__)
    target, samples = TARGETS[arguments[0]]
    corpus = Path(SCRATCH.name, "corpus")
    corpus.mkdir()
    for number, sample in enumerate(samples()):
        (corpus / str(number)).write_bytes(sample)
    atheris.Setup([sys.argv[0], str(corpus), *arguments[1:]], target)
    atheris.Fuzz()


if __name__ == "__main__":
    main(sys.argv[1:])
