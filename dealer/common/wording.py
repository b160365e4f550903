"""Values as people read them, alike in the terminal and on the pages."""

from collections.abc import Mapping, Sequence

_EXACT_DIGITS = 9
"""Beyond these, a float holds only rounding errors."""
_MOST_LISTED = 6


def duration(seconds: float) -> str:
    """`12 µs`, `3.4 ms`, `1.2 s`."""
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds * 1e6:.0f} µs"


def listed(names: Sequence[str]) -> str:
    """`a`, `a and b`, `a, b and c`. A long list ends in `and 12 others`."""
    if len(names) > _MOST_LISTED:
        names = [*names[: _MOST_LISTED - 1], f"{len(names) - _MOST_LISTED + 1} others"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def options_in_words(options: Mapping[str, object]) -> str:
    """`rules pairs`, `stock 30`."""
    return ", ".join(f"{name} {value}" for name, value in options.items())


def note_in_words(text: str | None, numbers: Mapping[str, float]) -> str:
    """An agent's note, with a last line such as `tokens 412, cost 0.0021`."""
    figures = [
        f"{name} {value:,}" if isinstance(value, int) else f"{name} {value:g}"
        for name, value in numbers.items()
    ]
    return "\n".join(filter(None, [text, ", ".join(figures)]))


def percent(share: float) -> int:
    """A whole percentage. Halves round to even, so that a pairing's two scores add up to 100."""
    return round(round(100 * share, _EXACT_DIGITS))
