"""Find work that may not be a student's own: the same moves as another's, or a built-in."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

from cardhall.dealer.common.wording import listed
from cardhall.dealer.contests.storing.archive import Archive
from cardhall.dealer.entrants.detection import is_starter
from cardhall.dealer.entrants.entrant import Entrant
from cardhall.dealer.entrants.folders import BOTS, way_of
from cardhall.dealer.entrants.identity import builtins_used

_DEALS = 50
"""So many deals against each opponent are compared. More would only take longer."""
_NEARLY_ALL = 0.9
_FEWEST_GAMES = 4
_NO_HELP = "Random"
"""This built-in earns nothing, and Python's own `random.Random` has the same name."""


def same_play(archive: Archive, entrants: Sequence[Entrant]) -> dict[str, list[str]]:
    """For each entrant's name, the others that make the same moves in nearly all games.

    Games with a forfeit do not count, since bots that crash at once all play alike.
    """
    terms = archive.manifest.terms
    players = defaultdict[tuple[object, ...], list[str]](list)
    finished = Counter[str]()
    for number, game in archive.games(min(_DEALS, terms.deals)):
        (entrant, opponent, *_), deal, rotation = archive.schedule.locate(number)
        if not game.forfeits:
            players[opponent, deal, rotation, game.moves].append(terms.names[entrant])
            finished[terms.names[entrant]] += 1
    shared = Counter(pair for names in players.values() for pair in combinations(names, 2))
    alike: dict[str, list[str]] = {entrant.name: [] for entrant in entrants}
    for (one, other), games in shared.items():
        if games >= max(_FEWEST_GAMES, _NEARLY_ALL * max(finished[one], finished[other])):
            alike[one].append(other)
            alike[other].append(one)
    # A starter that has only gained its author's name is no copy of anybody's work either.
    starters = {entrant.name for entrant in entrants if _is_untouched(entrant)}
    return {
        name: sorted(others) if starters.isdisjoint([name, *others]) else []
        for name, others in alike.items()
    }


def borrowing(entrant: Entrant) -> str:
    """Words to follow the entrant's name, if its code names one of cardhall's own players."""
    names = {each.class_name for _, each in builtins_used(entrant)} - {_NO_HELP}
    return f"uses the built-in {listed(sorted(names))}." if names else ""


def _is_untouched(entrant: Entrant) -> bool:
    """Whether all of the entrant's bots are unchanged starters, whatever else it has."""
    sources = [file for file in entrant.files() if way_of(file) in BOTS]
    return bool(sources) and all(map(is_starter, sources))
