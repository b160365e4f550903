"""Bring the page's address to the person: on stderr, and in their browser if they have a screen."""

import os
import re
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

_SCREEN_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
_INVITATION = re.compile(r"^To play as .*, open (http://127\.0\.0\.1:\d+/\w+)\s*$", re.MULTILINE)


def invitation(name: str, address: str) -> str:
    return f"To play as {name}, open {address}\n"


def follow_invitation(text: str) -> None:
    """Open the page to which `text` invites, if it does.

    A dealer ends all that its agents have started, which would include the person's browser. So a
    dealer that started the agent calls this itself, with what the agent prints.
    """
    # Without a screen, `webbrowser` would start a text browser, which cannot run the page.
    has_screen = sys.platform in ("win32", "darwin") or any(map(os.environ.get, _SCREEN_VARIABLES))
    if has_screen and (found := _INVITATION.search(text)):
        threading.Thread(target=_open_in_browser, args=(found[1],), daemon=True).start()


def _open_in_browser(address: str) -> None:
    """The browser gets a session of its own, so that it neither prints here nor gets our Ctrl-C."""
    command = [sys.executable, "-I", "-m", "webbrowser", "-t", address]
    silent: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with suppress(OSError):  # The printed address is enough.
        subprocess.run(command, check=False, start_new_session=True, **silent)
