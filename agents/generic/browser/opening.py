"""Bring the page's address to the person: on stderr, and in their browser if they have a screen."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from cardhall.protocol.text import printable

_SCREEN_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")


def announce(address: str, name: str) -> None:
    sys.stderr.write(f"To play as {printable(name)}, open {address}\n")
    sys.stderr.flush()
    # Without a screen, `webbrowser` would start a text browser, which cannot run the page.
    if sys.platform in ("win32", "darwin") or any(map(os.environ.get, _SCREEN_VARIABLES)):
        threading.Thread(target=_open_in_browser, args=(address,), daemon=True).start()


def _open_in_browser(address: str) -> None:
    """A short-lived process opens it, so that the browser is no child of ours.

    The dealer ends an agent's children with the game, and shows whatever they print.
    """
    command = [sys.executable, "-I", "-m", "webbrowser", "-t", address]
    silent: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with suppress(OSError):  # The printed address is enough.
        subprocess.run(command, check=False, start_new_session=True, **silent)
