"""Put the files of `web/` folders and a page's data together as one HTML document.

The scripts stay ES modules, each with a scope of its own. An import map holds them as `data:` URLs,
under names such as `viewer/dom.js`: the package that has the `web/` folder, and then the file.
"""

import hashlib
import html
import json
import re
import string
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from urllib.parse import quote

_WEB = Path(__file__).with_name("web")
_SLOT = re.compile(r"<!-- (head|body) -->")
_PLAIN_IN_DATA_URL = " " + "".join(sorted(set(string.punctuation) - set("%#?<")))


def document(
    title: str,
    data: object,
    entry: str,
    *,
    folder: Path | None = None,
    markup: Sequence[Path] = (),
    connects: bool = False,
) -> str:
    """A page that runs the module `entry`, and has all scripts and styles of the viewer.

    Those of `folder` are added. Only a page that `connects` may talk to the server it came from.
    """
    folders = (_WEB, folder) if folder else (_WEB,)
    style, modules, data_text = _styles(folders), _import_map(folders), _inline_json(data)
    # A saved page cannot get a new nonce for each visit. A digest of its content is as safe,
    # because text that is smuggled into the content cannot contain that digest.
    nonce = hashlib.sha256((style + modules + data_text).encode()).hexdigest()
    slots = {
        "head": [
            f'<meta http-equiv="Content-Security-Policy" content="{_policy(nonce, connects)}">',
            f"<title>{html.escape(title)}</title>",
            f'<style nonce="{nonce}">{style}</style>',
            f'<script type="importmap" nonce="{nonce}">{modules}</script>',
        ],
        "body": [
            *map(_read, (*markup, _WEB / "viewer.html")),
            f'<script type="application/json" id="data">{data_text}</script>',
            f'<script type="module" nonce="{nonce}">import "{entry}";</script>',
        ],
    }
    return _SLOT.sub(lambda slot: "\n".join(slots[slot[1]]), _read(_WEB / "document.html"))


def _policy(nonce: str, connects: bool) -> str:
    """Only our own style and scripts count, nothing is fetched, and no text becomes markup."""
    directives = [
        "default-src 'none'",
        f"style-src 'nonce-{nonce}'",
        f"script-src 'nonce-{nonce}'",
        "img-src data:",
        "base-uri 'none'",
        "form-action 'none'",
        "require-trusted-types-for 'script'",
    ]
    return "; ".join([*directives, "connect-src 'self'"] if connects else directives)


@cache
def _styles(folders: tuple[Path, ...]) -> str:
    """The style sheets of these folders as one. Within a folder, they are in the order of names."""
    return "\n".join(_read(file) for folder in folders for file in sorted(folder.glob("*.css")))


@cache
def _import_map(folders: tuple[Path, ...]) -> str:
    files = {
        f"{folder.parent.name}/{file.name}": file
        for folder in folders
        for file in sorted(folder.glob("*.js"))
    }
    return _inline_json({"imports": {name: _module_url(name, files[name]) for name in files}})


def _module_url(name: str, file: Path) -> str:
    """The last line gives the module its name in a debugger and in stack traces."""
    source = f"{_read(file)}//# sourceURL={name}"
    return f"data:text/javascript,{quote(source, safe=_PLAIN_IN_DATA_URL)}"


def _inline_json(value: object) -> str:
    """JSON with every "<" escaped, so that no text in it can close the element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _read(file: Path) -> str:
    return file.read_text("utf-8")
