"""Coverage-guided fuzzing of everything that reads untrusted bytes.

    .venv/bin/pip install atheris
    .venv/bin/python scripts/fuzz.py frames -max_total_time=600

The targets are `frames` (what agents send), `files` (decks, saves and records), `lines` (what a
program prints), `specs`, `archives` (with downloads and notebooks), `results` (pasted into a test)
and `grading` (assignments and rosters). Further arguments go to libFuzzer. A finding is any
exception but the reader's one error.
"""

import io
import json
import os
import re
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

import atheris

with atheris.instrument_imports(include=["cardhall"]):
    from cardhall.dealer import CardhallError, Deck, InputError, play
    from cardhall.dealer.cli.skipbo.saves import format_save, parse_save
    from cardhall.dealer.common.files import read_text
    from cardhall.dealer.entrants.archives import Unpacker
    from cardhall.dealer.entrants.downloads import open_download
    from cardhall.dealer.entrants.names import name_problem
    from cardhall.dealer.entrants.python_files import translate_notebook
    from cardhall.dealer.entrants.specs import parse_entrant
    from cardhall.dealer.grading.assignment import read_assignment, template
    from cardhall.dealer.grading.roster import read_roster
    from cardhall.dealer.records.game_result import results_text
    from cardhall.dealer.records.packing import unpack_notes
    from cardhall.dealer.records.record import parse_record
    from cardhall.dealer.testing import decide
    from cardhall.protocol.cards import spell
    from cardhall.protocol.codec import Reader, pack
    from cardhall.protocol.envelopes import Failure, Hello, Reply
    from cardhall.protocol.faults import ProtocolError
    from cardhall.protocol.games import GAMES
    from cardhall.protocol.gofish.messages import Fish, Give
    from cardhall.protocol.lines import message_line, read_move, read_note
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
    yield pack([Reply(0, 1, Fish(), note="a note", numbers={"tokens": 4, "cost": 0.5})])
    yield pack([Reply(0, 1, Give(tuple(Deck.stacked(""))[:2]), 5)])
    for game in GAMES.values():
        yield from (pack([Reply(0, 1, move)]) for move in game.actions[::20])


def read_file(data: bytes) -> None:
    file = Path(SCRATCH.name, "input")
    file.write_bytes(data)
    text = read_text(file)
    with suppress(InputError):
        Deck.parse(text, "deck", GAMES["gofish"], 2, {})
    with suppress(InputError):
        Deck.parse(text, "deck", GAMES["skipbo"], 2, {"stock": 1})
    with suppress(InputError):
        board = parse_save(text, "save")
        assert parse_save(format_save(board), "save") == board
    with suppress(InputError):
        record, _ = parse_record(text)
        results_text(record).encode()
    with suppress(InputError):
        unpack_notes(data)


def file_samples() -> Iterator[bytes]:
    deck = [1, 2, 3, 0, 12] * 4
    yield b'[[0, 1, "a note", {"tokens": 4}]]'
    yield spell(Deck.stacked("")).encode()
    yield format_save(Board.deal(deck, 2, 3, None)).encode()
    record = Path(SCRATCH.name, "record")
    play(game="skipbo", stock=1, deck=deck, record=record, in_process=True)
    yield record.read_bytes()
    play(seed=1, record=record, in_process=True)
    yield record.read_bytes()


def read_line(data: bytes) -> None:
    for game in GAMES.values():
        if move := read_move(game, data.decode(errors="replace")):
            message_line(move)
    read_note(data.decode(errors="replace"))


def line_samples() -> Iterator[bytes]:
    yield b"note depth=4 worth=-1.5e3 Ben has nines"
    for game in GAMES.values():
        yield from (message_line(move).encode() for move in game.actions[::20])


def read_spec(data: bytes) -> None:
    """No agent starts, so nothing that a spec names is run."""
    spec = os.fsdecode(data)
    if "\0" not in spec and not re.search(r"[/~]|\.\.", spec):  # It stays in the scratch folder.
        with suppress(InputError):
            assert name_problem(parse_entrant(spec, "gofish").name) is None


def spec_samples() -> Iterator[bytes]:
    Path("bot.py").write_text("class Mine: ...")
    yield from (b"A=bot.py:Mine(depth=3, style=['a', {1: 2.5}])", b"search(rollouts=5)", b"remote")
    yield from (b"stdio:python 'my bot.py' -x", b"B=cmd:python bot.py", b"bot:Mine")


def read_archive(data: bytes) -> None:
    for name in ("bot.zip", "bot.tar", "bot.tgz"):
        with suppress(InputError):
            Unpacker().open(PurePosixPath(name), data)
    file = Path("download.zip")
    file.write_bytes(data)
    with suppress(CardhallError), open_download(file) as download:
        for submission in download.submissions:
            with suppress(InputError):
                submission.files()
    with suppress(ValueError):
        translate_notebook(data.decode(errors="replace"))


def archive_samples() -> Iterator[bytes]:
    def zipped(files: dict[str, bytes]) -> bytes:
        with io.BytesIO() as buffer:
            with zipfile.ZipFile(buffer, "w") as archive:
                for name, content in files.items():
                    archive.writestr(name, content)
            return buffer.getvalue()

    one = zipped({"a/bot.py": b"pass", "a/b/c.txt": b""})
    yield one
    yield zipped({"doejan_41_90_bot.zip": one, "doejan_LATE_41_91_bot-1.py": b""})
    yield zipped({"Jan Doe_52_assignsubmission_file_/bot.py": b""})
    for compression in ("w", "w:gz"):
        with tarfile.open("sample", compression) as archive:
            archive.addfile(tarfile.TarInfo("a/bot.py"))
        yield Path("sample").read_bytes()
    cell = {"cell_type": "code", "source": ["%time x\n", "import IPython\n", "class A: ..."]}
    yield json.dumps({"cells": [cell]}).encode()


def read_results(data: bytes) -> None:
    with suppress(InputError):
        decide("random", after=data.decode(errors="replace"))


def results_samples() -> Iterator[bytes]:
    games: list[dict[str, Any]] = [{"rules": "pairs"}, {"rules": "classic"}, {"game": "skipbo"}]
    for options in games:
        play("random", "random", seed=1, results="results.txt", in_process=True, **options)
        lines = Path("results.txt").read_bytes().splitlines(keepends=True)
        yield from (b"".join(lines[:count]) for count in range(8, 24))


def read_grading(data: bytes) -> None:
    file = Path("hw.toml")
    file.write_bytes(data)
    with suppress(InputError):
        read_assignment(file)
    with suppress(InputError):
        read_roster(file, "Homework", 100).filled([])


def grading_samples() -> Iterator[bytes]:
    yield from (template(game).encode() for game in GAMES.values())
    yield b'Student,ID,Section,Homework (7)\n Points Possible,,,100\n"Doe, Jan",41001,A,\n'
    yield b"Identifier;Full name;Grade;Maximum Grade\nParticipant 52001;Jan Doe;;100,00\n"


TARGETS: dict[str, tuple[Callable[[bytes], None], Callable[[], Iterator[bytes]]]] = {
    "frames": (read_frame, frame_samples),
    "files": (read_file, file_samples),
    "lines": (read_line, line_samples),
    "specs": (read_spec, spec_samples),
    "archives": (read_archive, archive_samples),
    "results": (read_results, results_samples),
    "grading": (read_grading, grading_samples),
}


def main(arguments: list[str]) -> None:
    if not arguments or arguments[0] not in TARGETS:
        sys.exit(__doc__)
    target, samples = TARGETS[arguments[0]]
    findings = f"-artifact_prefix={Path.cwd()}/"
    os.chdir(SCRATCH.name)
    corpus = Path(SCRATCH.name, "corpus")
    corpus.mkdir()
    for number, sample in enumerate(samples()):
        (corpus / str(number)).write_bytes(sample)
    atheris.Setup([sys.argv[0], str(corpus), findings, *arguments[1:]], target)
    atheris.Fuzz()


if __name__ == "__main__":
    main(sys.argv[1:])
