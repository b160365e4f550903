"""Contests whose games end as a test says, without being played."""

from dataclasses import replace
from functools import partial

from cardhall.dealer.contests.manifest import Entry, History, Manifest
from cardhall.dealer.contests.schedule import Gauntlet, Match, RoundRobin, Schedule
from cardhall.dealer.contests.scoring.ratings import rate
from cardhall.dealer.contests.scoring.statistics import TableSamples
from cardhall.dealer.contests.scoring.tally import Tally
from cardhall.dealer.contests.standings import result_of
from cardhall.dealer.records.packing import PackedOutcome
from cardhall.dealer.referee.outcome import Forfeit, Timing, winners
from cardhall.protocol.faults import Cause

KINDS = {"match": Match, "tournament": RoundRobin, "gauntlet": partial(Gauntlet, opponents=1)}


def tallied(kind, names, games, margin=None, deals=None):
    """Each game is the names of its best scorers, or `!` and the name of one that forfeits.

    In game n, each agent makes one decision, which takes 1/n seconds. With `deals` for each
    lineup, the games may end before the contest does.
    """
    terms = KINDS[kind]("gofish", {"rules": "pairs"}, tuple(names), "1", 1, margin)
    deals = deals or len(games) // Schedule(terms).games
    tally = Tally(Schedule(replace(terms, deals=deals)))
    outcomes = []
    for number, game in enumerate(games, start=1):
        seated = [names[entrant] for entrant in tally.schedule.seating(number)]
        forfeits = (Forfeit(seated.index(game[1]), Cause.EXITED, ""),) if "!" in game else ()
        scores = tuple(int(name in game) for name in seated)
        timings = (Timing(1, 1 / number, 1 / number),) * len(seated)
        outcomes.append(PackedOutcome(scores, winners(scores, forfeits), forfeits, b"", timings))
    for part in tally.missing():
        if left := outcomes[tally.games :]:
            tally.add_played(part, left)
    return tally


def result(kind, names, games, margin=None, deals=None):
    tally = tallied(kind, names, games, margin, deals)
    return result_of(tally, manifest_of(tally), None, 0.0)


def manifest_of(tally):
    entries = tuple(Entry(name, name, "", trusted=False) for name in tally.terms.names)
    return Manifest(tally.terms, entries, 1.0, False, False, History([]))


def tables_of(pairings):
    """The first entrant's samples in each pairing, as those of both."""
    return {
        lineup: TableSamples(
            each.scale,
            each.count,
            [each.total, each.count * each.scale - each.total],
            [
                each.squares,
                *[each.scale * each.total - each.squares] * 2,
                each.scale * (each.count * each.scale - 2 * each.total) + each.squares,
            ],
        )
        for lineup, each in pairings.items()
    }


def rate_pairings(count, pairings):
    return rate(count, tables_of(pairings))
