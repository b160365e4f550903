"""Make anybody's text safe to put in a line of a file or on a terminal."""

ELLIPSIS = "..."


def printable(text: str) -> str:
    """Spell out line breaks, escape codes and every other invisible character."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def one_line(text: str, limit: int) -> str:
    """The start of `text` as a single printable line of at most `limit` characters."""
    line = printable(text[: limit + 1])
    return line if len(line) <= limit else line[: limit - len(ELLIPSIS)] + ELLIPSIS


def last_lines(text: str, limit: int) -> str:
    """The end of `text` as printable lines, at most `limit` characters in all."""
    lines = text.rstrip()[-limit - 1 :].replace("\r\n", "\n").expandtabs(4).split("\n")
    block = "\n".join(map(printable, lines))
    return block if len(block) <= limit else ELLIPSIS + block[len(ELLIPSIS) - limit :]


def counted(number: int, noun: str) -> str:
    """`1 card`, `2 cards`."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
