"""What an agent may have stored with a decision: a text, and some numbers by their names."""

from collections.abc import Mapping
from itertools import islice
from numbers import Integral, Real

from cardhall.protocol.text import first_lines, one_line

MAX_NOTE_LENGTH = 8000
MAX_NUMBERS = 10
MAX_NUMBER_NAME_LENGTH = 32
MAX_NUMBER = 2**53
"""JSON and JavaScript keep whole numbers exact up to here, and no total can overflow."""
MAX_NOTES_IN_GAME = 2000
MAX_TEXT_IN_GAME = 500_000
"""These two limits hold for each seat. They keep a record small enough to be opened."""

Numbers = dict[str, int | float]


def cut_text(text: str | None) -> str | None:
    return first_lines(text, MAX_NOTE_LENGTH) or None if text else None


def cut_numbers(numbers: Mapping[str, int | float]) -> Numbers:
    """The first `MAX_NUMBERS` numbers, leaving out any that is too large, infinite or NaN."""
    fitting = (pair for pair in numbers.items() if abs(pair[1]) <= MAX_NUMBER)
    return {
        one_line(name, MAX_NUMBER_NAME_LENGTH): value
        for name, value in islice(fitting, MAX_NUMBERS)
    }


class Notepad:
    """The note of a decision that is being made. Texts are joined, and numbers added up."""

    def __init__(self) -> None:
        self.text: str | None = None
        self.numbers: Numbers = {}

    def add(self, text: str | None, numbers: Mapping[str, object]) -> None:
        self.text = cut_text("\n".join(filter(None, [self.text, text])))
        totals = dict(self.numbers)
        for name, value in numbers.items():
            if isinstance(value, Real):  # NumPy's numbers are, but they cannot be sent.
                number = int(value) if isinstance(value, Integral) else float(value)
                totals[name] = totals.get(name, 0) + number
            elif value is not None:
                raise TypeError(f"note() needs a number for {name}, not a {type(value).__name__}")
        self.numbers = cut_numbers(totals)
