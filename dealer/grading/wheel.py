"""A wheel of the cardhall that is running, whether that was installed or is a clone."""

import base64
import csv
import hashlib
import io
from collections.abc import Iterator
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from cardhall.dealer.entrants.copies import File
from cardhall.dealer.grading.zips import zipped

_LAYERS = ("agents", "dealer", "protocol")
_NOT_PACKAGED = ("__pycache__", "javascript")
_TAG = "py3-none-any"
_WHEEL = f"Wheel-Version: 1.0\nGenerator: cardhall\nRoot-Is-Purelib: true\nTag: {_TAG}\n"


def place_of(part: str) -> Path:
    """The file or the folder of `cardhall.PART`."""
    spec = find_spec(f"cardhall.{part}")
    assert spec
    return Path(next(iter(spec.submodule_search_locations or [spec.origin or ""])))


def wheel() -> tuple[str, bytes]:
    """Its file's name and content. A build tool would need the source tree and the network."""
    installed = distribution("cardhall")
    info = f"cardhall-{installed.version}.dist-info"
    files = {f"cardhall/{name}": file.read_bytes() for name, file in _files()}
    for name, text in (
        ("METADATA", installed.read_text("METADATA") or installed.read_text("PKG-INFO")),
        ("entry_points.txt", installed.read_text("entry_points.txt")),
        ("WHEEL", _WHEEL),
    ):
        files[f"{info}/{name}"] = (text or "").encode()
    record = io.StringIO()
    rows = [(name, f"sha256={_digest(data)}", len(data)) for name, data in files.items()]
    csv.writer(record).writerows([*rows, (f"{info}/RECORD", "", "")])
    files[f"{info}/RECORD"] = record.getvalue().encode()
    contents = {PurePosixPath(name): File(data) for name, data in files.items()}
    return f"cardhall-{installed.version}-{_TAG}.whl", zipped(contents)


def _files() -> Iterator[tuple[str, Path]]:
    yield "__main__.py", place_of("__main__")
    yield from ((f"manual/{page.name}", page) for page in sorted(place_of("manual").glob("*.md")))
    for layer in _LAYERS:
        top = place_of(layer)
        for file in sorted(top.rglob("*")):
            parts = file.relative_to(top).parts
            if file.is_file() and not any(p in _NOT_PACKAGED or p[0] == "." for p in parts):
                yield "/".join([layer, *parts]), file


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
