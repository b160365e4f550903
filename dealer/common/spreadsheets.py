"""CSV files in which every name and every reason stays text."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

# What a spreadsheet would take for a formula, a number, a date or a truth value.
_NOT_PLAIN_TEXT = re.compile(
    r"[\W\d]|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d+$",
    re.IGNORECASE,
)
# A spreadsheet that splits on semicolons, bars or spaces starts a new cell within a name, and
# quotes around the name do not stop it. A sign that stands alone between spaces is harmless.
_INNER_FORMULA = re.compile(r"""(?<=[;|])(?=[\s"]*[-+=@])|(?<=\s)(?="*[-+=@]\S)""")


def csv_text(rows: Sequence[Mapping[str, object]]) -> str:
    """The columns come in the order in which the rows first have them."""
    columns = list(dict.fromkeys(key for row in rows for key in row))
    return table_text([columns, *([row.get(key) for key in columns] for row in rows)])


def table_text(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    # Excel needs the mark to read UTF-8, and other readers are happier without it.
    return text.getvalue() if text.getvalue().isascii() else "\ufeff" + text.getvalue()


def as_text(cell: str) -> str:
    guarded = _INNER_FORMULA.sub("'", cell)
    return f"'{guarded}" if _NOT_PLAIN_TEXT.match(cell) else guarded
