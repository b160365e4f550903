"""Make anybody's text safe for a line of a file or a terminal, and split it into words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

ELLIPSIS = "..."

_QUOTE_LENGTH = 80
# Byte-order marks, zero-width spaces and the end-of-file mark of DOS.
_INVISIBLE = str.maketrans("", "", "\ufeff\u200b\u2060\x1a")
_WORD = re.compile(r"[^\s,;]+")


class Word(NamedTuple):
    """A word of a text file, and the number of its line."""

    text: str
    line: int


def words(text: str) -> Iterator[Word]:
    """What stands between spaces, commas and line breaks, leaving out `#` comments."""
    for number, line in enumerate(text.translate(_INVISIBLE).splitlines(), start=1):
        for word in _WORD.findall(line.partition("#")[0]):
            yield Word(word, number)


def printable(text: str) -> str:
    """Spell out line breaks, escape codes and every other invisible character."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def one_line(text: str, limit: int) -> str:
    """The start of `text` as a single printable line of at most `limit` characters."""
    line = printable(text[: limit + 1])
    return line if len(line) <= limit else line[: limit - len(ELLIPSIS)] + ELLIPSIS


def quoted(text: str) -> str:
    """A user's words as an error message repeats them: short, printable and in quotes."""
    return f"'{one_line(text, _QUOTE_LENGTH)}'"


def first_lines(text: str, limit: int) -> str:
    """The start of `text` as printable lines, at most `limit` characters in all."""
    block = _printable_lines(text.strip()[: 2 * limit + 1])  # A CRLF becomes one character.
    return block if len(block) <= limit else block[: limit - len(ELLIPSIS)] + ELLIPSIS


def last_lines(text: str, limit: int) -> str:
    """The end of `text` as printable lines, at most `limit` characters in all."""
    block = _printable_lines(text.rstrip()[-limit - 1 :])
    return block if len(block) <= limit else ELLIPSIS + block[len(ELLIPSIS) - limit :]


def _printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.replace("\r\n", "\n").expandtabs(4).split("\n")))


def counted(number: int, noun: str) -> str:
    """`1 card`, `2 cards`."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
