"""An entrant's files, packed for a machine that shares no folder with this one, or for a ladder."""

from pathlib import Path, PurePosixPath
from typing import NamedTuple, Self

from cardhall.dealer import system
from cardhall.dealer.entrants.agent_files import all_files, folder_of
from cardhall.dealer.entrants.copies import MAX_ENTRANT_BYTES, File, Files, keep_copy
from cardhall.dealer.entrants.entrant import Command, Entrant
from cardhall.dealer.entrants.hiding import HiddenPaths
from cardhall.dealer.errors import InputError, why


class AgentBundle(NamedTuple):
    """A copy of an entrant's files, which can be unpacked elsewhere."""

    folder: Path | None
    files: Files

    @classmethod
    def of(cls, entrant: Entrant, hidden: HiddenPaths | None = None) -> Self:
        """With `hidden`, it holds only what the entrant could read in the sandbox."""
        folder = folder_of(entrant)
        if folder is None or entrant.program is None:
            return cls(None, {})
        try:
            found = all_files(entrant)
            if hidden:
                found = hidden.visible_among(found, entrant)
            if sum(file.stat().st_size for file in found) > MAX_ENTRANT_BYTES:
                raise _cannot_copy(entrant, f"they are over {MAX_ENTRANT_BYTES:,} bytes")
            files = {
                PurePosixPath(file.relative_to(folder).as_posix()): File(
                    file.read_bytes(), system.is_executable(file)
                )
                for file in found
            }
        except OSError as error:
            raise _cannot_copy(entrant, why(error)) from None
        return cls(folder, files)

    def unpack(self, entrant: Entrant, target: Path) -> Entrant:
        """Write the files under `target`, and return the entrant as it starts from there."""
        program = entrant.program
        if self.folder is None or program is None:
            return entrant
        keep_copy(self.files, target)
        moved = {self.folder / path: target / path for path in self.files}
        inside = entrant.home and Path(program.folder).is_relative_to(self.folder)
        folder = str(target / Path(program.folder).relative_to(self.folder) if inside else target)
        if isinstance(program, Command):
            words = [str(moved.get(Path(program.folder, w).resolve(), w)) for w in program.words]
            program = program._replace(words=tuple(words), folder=folder)
        else:
            location = str(moved.get(Path(program.location), program.location))
            program = program._replace(location=location, folder=folder)
        return entrant._replace(program=program, home=target if entrant.home else None)


def _cannot_copy(entrant: Entrant, reason: str) -> InputError:
    return InputError(f"cannot copy the files of {entrant.name}: {reason}")
