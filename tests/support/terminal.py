"""Run a command on a pseudo-terminal."""

import os
import select
import subprocess
from contextlib import suppress

from tests.support.commands import BIN, PATIENCE


def on_terminal(*arguments, respond=lambda screen: None, status=0):
    """All that it shows. `respond` sees what is new since it last typed, and may type a line."""
    ours, theirs = os.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    words = [BIN / "cardhall", *map(str, arguments)]
    shown, answered = b"", 0
    with subprocess.Popen(
        words, stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    ) as process:
        os.close(theirs)
        try:
            with suppress(OSError):  # Linux reports the end of a terminal as an error.
                while select.select([ours], [], [], PATIENCE)[0] and (data := os.read(ours, 65536)):
                    shown += data
                    if (line := respond(shown[answered:].decode(errors="replace"))) is not None:
                        answered = len(shown)
                        os.write(ours, f"{line}\n".encode())
            assert process.wait(PATIENCE) == status, shown
        finally:
            process.kill()
            os.close(ours)
    return shown.decode().replace("\r\n", "\n")
