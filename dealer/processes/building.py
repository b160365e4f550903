"""Build a program once, in a copy of its files that is kept in the user's cache."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from cardhall.agents.hosting import AgentSource
from cardhall.dealer import system
from cardhall.dealer.common.cache import cache_folder, make_room_in
from cardhall.dealer.common.files import decode, write_whole
from cardhall.dealer.entrants.copies import MAX_ENTRANT_BYTES, own_files
from cardhall.dealer.entrants.identity import digest_of_file
from cardhall.dealer.entrants.languages import is_compiled, is_for_tools, is_source
from cardhall.dealer.entrants.programs import Command, Program
from cardhall.dealer.errors import CardhallError, InputError, StartError, why
from cardhall.dealer.processes.compilers import (
    BUILD_VARIABLES,
    as_copied,
    build_commands,
    build_files,
    cmake_commands,
    run_command,
)
from cardhall.dealer.processes.sandbox import Sandbox
from cardhall.dealer.processes.usage import require_free_tasks
from cardhall.protocol.limits import MAX_DETAIL_LENGTH

BUILD_SECONDS = 120.0
MAX_BUILD_BYTES = MAX_ENTRANT_BYTES
"""The limit for the entrant's files and what the build writes, together."""

_LOOK_SECONDS = 0.5
_PROBE_BYTES = 8 * 1024**2
_KILLED_COMPILER = re.compile(r"\bKilled\b")
_JAVA_BANNER = re.compile(r"^Picked up JAVA_TOOL_OPTIONS.*\n", re.MULTILINE)
_FIRST_ERROR = re.compile(
    r"^.*(\berror\b|undefined reference|not found|No such|\*\*\*).*", re.MULTILINE
)


def ready_to_run(entrant: Program, sandbox: Sandbox | None = None) -> Command:
    """The entrant's command, after any build that it needs. Raises `StartError`."""
    program = entrant.command
    if program.build is None:
        return program
    try:
        words, built = _Build(entrant, sandbox).result()
    except InputError as error:
        raise StartError(f"{error} to build") from None
    except OSError as error:  # A full disk, say, is no agent's fault.
        raise CardhallError(f"cannot build {entrant.name} in {_builds()}: {why(error)}") from None
    # What a makefile or a script makes may be anything, and is found only beside the program.
    seen_as = sandbox.seen_as(built) if sandbox else built
    folder = program.folder if program.build.kind == "compile" else str(seen_as)
    return program._replace(words=tuple(words), folder=folder, build=None, built=built)


def adapter_for(command: Command, input_file: Path | None = None) -> AgentSource:
    """The agent that stands in for a program that speaks in lines."""
    copy = str(input_file or "")
    return AgentSource("program", "", folder=command.folder, command=command.words, input_file=copy)


def _builds() -> Path:
    return cache_folder() / "builds"


class _Build:
    """The build of one entrant. Equal files and commands share it, whoever they belong to."""

    def __init__(self, entrant: Program, sandbox: Sandbox | None) -> None:
        self._entrant = entrant
        self._program = program = entrant.command
        self._sandbox = sandbox
        self._folder = Path(program.folder)
        found = own_files(entrant, sandbox.hidden if sandbox else None)
        files = [file for file in found if file.is_relative_to(self._folder)]
        if program.build and program.build.kind == "compile":
            main = self._folder / program.build.source
            files = [f for f in files if f == main or not is_for_tools(f.relative_to(self._folder))]
        self._files = _without_old_products(files)
        self._ways = [*filter(None, [cmake_commands(program, self._files)])]
        """The lists of commands to try in turn. CMake may lack a version or the network."""
        self._ways.append(build_commands(program, self._files))
        self._added = build_files(program)

    def result(self) -> tuple[list[str], Path]:
        """The command that runs it, and the folder that it was built in."""
        cache, key = _builds(), self._key()
        note = cache / f"{key}.json"
        with suppress(OSError, ValueError):
            words, name = json.loads(note.read_bytes())
            for path in (note, cache / name):
                os.utime(path)
            return words, cache / name
        make_room_in(cache)
        failures = []
        for steps in self._ways:
            try:
                words, built = self._build(steps, prefix=f"{key[:16]}-")
            except StartError as error:
                failures.append(error)
            else:
                write_whole(note, json.dumps([words, built.name]))
                return words, built
        raise failures[0]

    def _build(self, steps: list[list[str]], prefix: str) -> tuple[list[str], Path]:
        # Two runs may build at once. Each has its own folder, and either result will do.
        built = Path(tempfile.mkdtemp(prefix=prefix, dir=_builds()))
        try:
            copied = self._copy_to(built)
            for command in steps:
                self._run_in(built, command)
            return run_command(self._entrant, built, self._seen_as(built), copied), built
        except BaseException:
            shutil.rmtree(built, ignore_errors=True)
            raise

    def _seen_as(self, built: Path) -> Path:
        return self._sandbox.seen_as(built) if self._sandbox else built

    def _key(self) -> str:
        assert self._program.build
        given = self._program.words if self._program.build.kind != "compile" else ()
        tool = Path(system.find_program(self._ways[-1][0][0], Path()) or "").stat()
        settings = [os.environ.get(name) for name in BUILD_VARIABLES]
        place = type(self._sandbox).__name__, str(self._seen_as(_builds()))
        facts = self._ways, self._added, given, self._entrant.entry, tool.st_mtime, settings, place
        digest = hashlib.sha256(repr(facts).encode())
        for file in self._files:
            digest.update(repr((str(file.relative_to(self._folder)), file.stat().st_mode)).encode())
            digest.update(digest_of_file(file).encode())
        return digest.hexdigest()

    def _copy_to(self, built: Path) -> set[Path]:
        assert self._program.build
        rename = as_copied if self._program.build.kind == "compile" else Path
        copies = {file: built / rename(file).relative_to(self._folder) for file in self._files}
        for file, copy in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            data = file.read_bytes()
            if is_source(file) or file.suffix == ".sh":  # javac minds a BOM, and make a CRLF.
                data = decode(data).replace("\r\n", "\n").encode()
            copy.write_bytes(data)
            shutil.copymode(file, copy)
        for name, data in self._added.items():
            (built / name).write_bytes(data)
        return {*copies.values(), *(built / name for name in self._added)}

    def _run_in(self, built: Path, command: list[str]) -> None:
        status, output = self._run(built, command)
        if status and (status < 0 or _KILLED_COMPILER.search(output)):
            status, output = self._run(built, command)  # The kill may have come from outside.
        _require_small(built)
        if status is None:
            raise StartError(f"its build took more than {BUILD_SECONDS:g} s", output)
        if status:
            _require_sound_machine(built)
            first = _FIRST_ERROR.search(output)
            reason = first[0].removeprefix("./") if first else f"it ended with status {status}"
            raise StartError(f"its build failed: {reason}", output)

    def _run(self, built: Path, words: list[str]) -> tuple[int | None, str]:
        prefix: Sequence[str] = ()
        environment = dict(os.environ)
        if self._sandbox:
            command = Command(tuple(words), str(self._seen_as(built)), built=built)
            prefix, environment = self._sandbox.confine(self._entrant, command, is_build=True)
        with closing(system.Guard()) as guard:
            process = guard.start(
                [*prefix, *words],
                environment,
                cwd=built,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            return _wait_for(process, built)


def _wait_for(process: subprocess.Popen[bytes], built: Path) -> tuple[int | None, str]:
    """Its status, or None if its time ran out, and its first messages, which matter most."""
    assert process.stdout
    kept, deadline = b"", time.monotonic() + BUILD_SECONDS
    next_look = 0.0
    with closing(system.OutputPipes([process.stdout])) as pipes:
        while pipes.open and (left := deadline - time.monotonic()) > 0:
            if pieces := pipes.read(min(left, _LOOK_SECONDS)):
                kept = b"".join([kept, *(data for _, data in pieces)])[:MAX_DETAIL_LENGTH]
            elif process.poll() is not None:  # A server that it started holds the pipe open.
                break
            if time.monotonic() > next_look:
                _require_small(built)
                next_look = time.monotonic() + _LOOK_SECONDS
        with suppress(subprocess.TimeoutExpired):
            process.wait(max(deadline - time.monotonic(), 0))
        status = process.returncode  # Closing the pipe ends a build that is still writing.
    output = _JAVA_BANNER.sub("", kept.decode(errors="replace").replace("\r\n", "\n"))
    # A fault keeps the end of a detail that is too long, and making it printable lengthens it.
    return status, output[: MAX_DETAIL_LENGTH * 3 // 4]


def _require_small(built: Path) -> None:
    size = 0
    for folder, _, names in os.walk(built):
        for name in names:
            with suppress(OSError):
                size += Path(folder, name).lstat().st_size
    if size > MAX_BUILD_BYTES:
        raise StartError(f"its build wrote more than the limit of {MAX_BUILD_BYTES // 1024**2} MiB")


def _require_sound_machine(built: Path) -> None:
    """Raise `OSError` or `CardhallError` if a build may have failed for want of room."""
    require_free_tasks()
    for folder in (built, None):  # Compilers also write to the temporary folder.
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(os.urandom(_PROBE_BYTES))


def _without_old_products(files: list[Path]) -> list[Path]:
    """Leave out what the author has built, perhaps for another system, so that make builds anew."""
    stems = {file.stem for file in files if is_source(file)}

    def is_product(file: Path) -> bool:
        if file.suffix in (".o", ".class", ".d"):
            return file.stem.partition("$")[0] in stems
        if file.name == "CMakeCache.txt" or "CMakeFiles" in file.parts:
            return True
        return file.suffix in ("", ".exe", ".out") and is_compiled(file)

    return [file for file in files if not is_product(file)]
