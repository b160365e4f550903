"""File names that every system takes, so that a folder which we write can move between them."""

import re

_DEVICE = re.compile(
    r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?", re.IGNORECASE
)
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f]|[. ]$')


def is_portable(name: str) -> bool:
    """Windows is the strictest. It takes `con.txt` for a device, and `c:x` for another drive."""
    return not (_DEVICE.fullmatch(name) or _FORBIDDEN.search(name))
