"""What holds in every archive that cardhall wrote. A breach raises `InputError`."""

import math

from cardhall.dealer.contests.scheduling.manifest import Manifest
from cardhall.dealer.contests.scheduling.schedule import PAIR, ContestSpec
from cardhall.dealer.entrants.names import name_problem
from cardhall.dealer.errors import InputError
from cardhall.dealer.records.packing import PackedOutcome
from cardhall.dealer.referee.games import MissingGame, settle_options
from cardhall.dealer.referee.outcome import winners
from cardhall.protocol.games import GAMES


def check_manifest(manifest: Manifest) -> None:
    terms = manifest.terms
    names = tuple(entry.name for entry in manifest.entries)
    if names != terms.names or len(set(names)) != len(names) or any(map(name_problem, names)):
        raise InputError("its entrants are not those that its terms name")
    if terms.game not in GAMES:
        raise MissingGame(GAMES.why_missing(terms.game))
    if settle_options(GAMES[terms.game], terms.seats, terms.options) != terms.options:
        raise InputError("its options are incomplete")
    if terms.kind == "ladder" and (terms.seats, terms.opponents) != (PAIR, 0):
        raise InputError("its ladder is no round robin of pairings")
    if min(terms.opponents, terms.reach) < 0 or not manifest.can_be_played:
        raise InputError("too few of its entrants could start")
    if terms.deals < 1:
        raise InputError("its number of deals is less than 1")
    if terms.margin is not None and not (terms.kind == "match" and 0 < terms.margin < 0.5):
        raise InputError("its margin is not one that --sprt takes")


def check_outcome(played: PackedOutcome, terms: ContestSpec) -> None:
    """All that can be checked without replaying the game."""
    seats = terms.seats
    if len(played.scores) != seats:
        raise InputError("its scores are not one for each seat")
    if not all(forfeit.seat in range(seats) for forfeit in played.forfeits):
        raise InputError("a forfeit names no seat")
    if played.winners != winners(played.scores, played.forfeits, GAMES[terms.game].low_score_wins):
        raise InputError("its winners do not follow from its scores")
    if len(played.timings) != seats or not all(
        0 <= seconds < math.inf and 0 <= slowest < math.inf
        for _, seconds, slowest in played.timings
    ):
        raise InputError("its timings are not one valid time for each seat")
    if type(played.moves) is not bytes:
        raise InputError("its moves are not a blob")
