"""The page that reports a contest to everybody, and the choice of the games that it holds."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import chain, zip_longest

from cardhall.dealer.common.wording import percent
from cardhall.dealer.contests.reporting.publication import Publication, rounded
from cardhall.dealer.contests.schedule import Lineup
from cardhall.dealer.contests.scoring.ranking import Ranking
from cardhall.dealer.contests.scoring.statistics import Samples
from cardhall.dealer.contests.scoring.tally import Tally, samples_for, shares_of
from cardhall.dealer.contests.scoring.verdict import verdict
from cardhall.dealer.contests.standings import GauntletResult, Standing
from cardhall.dealer.contests.storing.archive import Archive
from cardhall.dealer.pages.viewer import contest_page
from cardhall.dealer.records.packing import PackedOutcome
from cardhall.protocol.game import WINS
from cardhall.protocol.games import GAMES
from cardhall.protocol.viewer.frames import Json

MAX_SAMPLE_BYTES = 600_000
MAX_SAMPLES = 300
"""Each has to be replayed, so this bounds the time that a report takes."""

_PAYOFF_DIGITS = 2
_POINTS_OF_A_CURVE = 10
_WANTED_LOSSES = 3
"""The report tries to hold an agent's loss to each opponent, and at least this many in all."""
_TITLES = (
    "The narrowest win between the top two",
    "The biggest upset",
    "The widest win",
    "The longest game",
    "The first tie",
    "The first forfeit",
)
_CLOSEST, _UPSET, _WIDEST, _LONGEST, _TIE, _FORFEIT = _TITLES

Merit = tuple[int, ...]
"""A game's claim to a title. The greatest takes it, and among equals the earliest game."""


def report_page(publication: Publication, *, reloads: bool = False) -> str:
    result, terms, shown = publication.result, publication.terms, publication.shown
    name = publication.name
    agents = sorted(result.agents, key=lambda agent: _order(publication, agent.name, agent.place))
    ranked = [publication.numbers[agent.name] for agent in agents]
    absent = sorted(publication.manifest.absent, key=lambda n: _order(publication, terms.names[n]))
    places = {agent.name: agent.place for agent in agents}
    highlights = find_highlights(shown.archive, places, shown.deals)
    samples = _games(
        publication, [n for n in sample_games(publication, ranked) if n not in highlights]
    )
    learners = publication.tally.learners & publication.tally.totals.keys()
    ranked_learners = [each for each in (*ranked, *terms.first_copies) if each in learners]
    public_names = publication.manifest.public_names
    data = {
        "title": publication.title,
        **publication.conditions(),
        "reloads": reloads,
        "seed": None if terms.grows or terms.aliases else result.seed,
        "games": result.games,
        "decisions": result.decisions,
        "verdict": verdict(Ranking(publication.tally), public_names)
        if terms.aliases
        else result.verdict,
        "trusted": [name(each) for each in ranked if terms.names[each] in result.trusted],
        "agents": [_agent(publication, agent, {*highlights, *samples}) for agent in agents],
        "absent": [
            {
                "name": name(each),
                "reason": publication.problem(publication.manifest.absent[each], each),
            }
            for each in absent
        ],
        "histories": [
            {"name": name(each), "versions": versions}
            for each in (*ranked, *absent)
            if (versions := publication.versions(each))
        ],
        "notable": [publication.game(*game) for game in highlights.items()],
        "samples": list(samples.values()),
        "curves": [_curve(publication, each) for each in ranked_learners],
        "records": _records(publication, ranked),
    }
    if isinstance(result, GauntletResult):
        opponents = [terms.names[each] for each in terms.first_copies]
        data["gauntlet"] = _gauntlet(result, [agent.name for agent in agents], opponents)
    return contest_page("report", publication.title, data)


def _order(publication: Publication, name: str, place: int = 0) -> tuple[int, str]:
    """The key for sorting. Equals keep their order, unless that would give an alias away."""
    return place, publication.name(publication.numbers[name]) if publication.terms.aliases else ""


def _games(publication: Publication, numbers: Sequence[int]) -> dict[int, Json]:
    """As many of these games as the page has room for, by their numbers."""
    games, room = {}, MAX_SAMPLE_BYTES
    for number in numbers[:MAX_SAMPLES]:
        game = publication.game(number, title="")
        room -= len(game["replay"])
        if room < 0:
            break
        games[number] = game
    return games


def _agent(publication: Publication, agent: Standing, held: Container[int]) -> Json:
    entrant = publication.numbers[agent.name]
    faults = [
        {
            "cause": forfeit.cause.value,
            "count": games,
            "game": {"key": publication.game_key(number), "label": publication.game_label(number)}
            if number and number in held
            else None,
            "summary": publication.told(forfeit, entrant).summary,
        }
        for games, number, forfeit in publication.offences(entrant)
    ]
    return publication.standing(agent) | {"faults": faults}


def _curve(publication: Publication, learner: int) -> Json:
    """A learner's results in each stretch of its series, over all of its lineups."""
    terms, schedule = publication.terms, publication.archive.schedule
    stretch = math.ceil(terms.deals / _POINTS_OF_A_CURVE)
    sums: Counter[tuple[Lineup, int]] = Counter()
    lineups = [lineup for lineup in schedule.lineups if learner in lineup]
    for number, played in publication.archive.games(lineups=lineups):
        lineup, deal, _ = schedule.locate(number)
        gains = shares_of(played.winners, terms.seats) if terms.metric == WINS else played.scores
        sums[lineup, deal] += gains[schedule.seating(number).index(learner)]
    stretches: dict[int, Samples] = defaultdict(lambda: samples_for(terms.metric, terms.seats))
    for (_, deal), total in sums.items():
        last_deal = min((deal // stretch + 1) * stretch, terms.deals)
        stretches[last_deal * terms.seats].add(total)
    points = [[games, *rounded(each.estimate())] for games, each in sorted(stretches.items())]
    return {"name": publication.name(learner), "points": points}


def _records(publication: Publication, ranked: Sequence[int]) -> Json:
    """A row for each ranked agent, with its results against each opponent; `None` if none.

    A result is the score in per cent or the payoff, the wins, the ties and the losses. Bare lists
    keep this small, for it grows with the square of the field.
    """
    opponents = publication.terms.first_copies or ranked

    def figure(mean: float) -> float:
        return percent(mean) if publication.terms.metric == WINS else round(mean, _PAYOFF_DIGITS)

    return {
        "opponents": list(map(publication.name, opponents)),
        "rows": [
            [
                each and [figure(each.samples.mean), each.wins, each.ties, each.losses]
                for each in map(publication.tally.totals[agent].against.get, opponents)
            ]
            for agent in ranked
        ],
    }


def _gauntlet(result: GauntletResult, names: Sequence[str], opponents: Sequence[str]) -> Json:
    """Each agent's scores, and its lead over each agent below it; `None` if not yet known."""
    return {
        "scores": [
            [each and rounded(each) for each in map(result.against[name].get, opponents)]
            for name in names
        ],
        "differences": [
            [
                each and rounded(each)
                for each in map(result.differences.get(name, {}).get, names[place:])
            ]
            for place, name in enumerate(names, start=1)
        ],
    }


def find_highlights(
    archive: Archive, places: Mapping[str, int], deals: int | None = None
) -> dict[int, str]:
    """The notable games' titles, by their numbers. `places` has each ranked agent's, by name."""
    schedule, names = archive.schedule, archive.manifest.terms.names
    top_two = sorted(places.values())[:2]
    sign = -1 if GAMES[archive.manifest.terms.game].low_score_wins else 1
    holders: dict[str, tuple[Merit, int]] = {}
    for number, played in archive.games(deals):
        seat_places = [places.get(names[entrant]) for entrant in schedule.seating(number)]
        for title, merit in _claims(played, sign, seat_places, top_two):
            if title not in holders or merit > holders[title][0]:
                holders[title] = (merit, number)
    titles: dict[int, str] = {}
    for title in sorted(holders, key=_TITLES.index):
        titles.setdefault(holders[title][1], title)
    return titles


def _claims(
    played: PackedOutcome, sign: int, ranked: Sequence[int | None], top_two: list[int]
) -> Iterator[tuple[str, Merit]]:
    """The titles for which a game qualifies. Times `sign`, a higher score is a better one."""
    if played.forfeits:
        yield _FORFEIT, ()
        return
    yield _LONGEST, (len(played.moves),)
    if len(played.winners) > 1:
        yield _TIE, ()
        return
    scores = [sign * score for score in played.scores]
    *_, second_score, best_score = sorted(scores)
    lead, [winner] = best_score - second_score, played.winners
    yield _WIDEST, (lead,)
    seat_places = [place for place in ranked if place]
    if len(seat_places) < len(ranked):  # The opponents of a gauntlet have no places.
        return
    if places_below := seat_places[winner] - min(seat_places):
        yield _UPSET, (places_below, lead)
    rival_scores = [
        score
        for seat, score in enumerate(scores)
        if seat != winner and sorted((seat_places[seat], seat_places[winner])) == top_two
    ]
    if rival_scores:
        yield _CLOSEST, (max(rival_scores) - best_score,)


def sample_games(publication: Publication, ranked: Sequence[int]) -> list[int]:
    """Games to show, the most wanted first: each kind of fault, each lineup, and then more.

    The agents take turns, so that each has one game before any has two.
    """
    shown = publication.shown.tally
    faults = [[each.game for each in publication.offences(agent) if each.game] for agent in ranked]
    wishes = in_turns([_preferred_games(shown, agent) for agent in ranked])
    for_lineups: dict[tuple[int, ...], int] = {}
    for number in [*wishes, *map(shown.schedule.first_game, shown.tables)]:
        for_lineups.setdefault(shown.schedule.locate(number)[0], number)
    return list(dict.fromkeys([*in_turns(faults), *for_lineups.values(), *wishes]))


def _preferred_games(tally: Tally, entrant: int) -> list[int]:
    """An entrant's losses and wins by turns, against as many different opponents as can be."""
    opponents, totals = hardest_first(tally, entrant), tally.totals
    losses = in_turns([totals[entrant].against[other].first_losses for other in opponents])
    del losses[max(len(opponents), _WANTED_LOSSES) :]
    # A win is kept only as a loss of the opponent.
    wins = [totals[other].against[entrant].first_losses[:1] for other in opponents]
    return in_turns([losses, list(chain(*wins))])


def hardest_first(tally: Tally, entrant: int) -> list[int]:
    """An entrant's opponents, the hardest first. A gauntlet's copies of one count once."""
    against, sign = tally.totals[entrant].against, tally.signs[tally.terms.metric]
    opponents = [other for other in against if tally.terms.first_copy(other) == other]
    return sorted(opponents, key=lambda other: (sign * against[other].samples.mean, other))


def in_turns(lists: Sequence[Sequence[int]]) -> list[int]:
    """The first of each list, then the second of each, and so on, with no game twice."""
    numbers: Iterator[int | None] = chain(*zip_longest(*lists))
    return list(dict.fromkeys(filter(None, numbers)))
