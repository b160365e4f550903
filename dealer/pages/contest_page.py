"""The frame that a contest's report and its feedback pages have in common."""

from pathlib import Path
from typing import Literal

from cardhall.protocol.viewer.document import document

_WEB = Path(__file__).with_name("web")


def contest_page(kind: Literal["report", "feedback"], title: str, data: object) -> str:
    markup = [_WEB / name for name in ("page-start.html", f"{kind}.html", "page-end.html")]
    return document(title, data, f"pages/{kind}-page.js", folder=_WEB, markup=markup)
