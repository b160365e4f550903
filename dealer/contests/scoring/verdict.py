"""A contest's result in plain words."""

from collections.abc import Iterable, Iterator, Sequence

from cardhall.dealer.common.wording import listed
from cardhall.dealer.contests.schedule import PAIR, Gauntlet, Match
from cardhall.dealer.contests.scoring.ranking import Ranking, at_place
from cardhall.dealer.contests.scoring.statistics import ERROR_RATE
from cardhall.dealer.contests.scoring.tally import Results, Tally
from cardhall.protocol.game import PAYOFF, WINS
from cardhall.protocol.text import counted

_NOTICEABLE_SECONDS = 1.0


def verdict(ranking: Ranking, names: Sequence[str]) -> str:
    """A few sentences, in which the entrants have these names."""
    tally = ranking.tally
    if not tally.schedule.contenders:
        sentences = ["No entrant can start."]
    elif tally.is_complete:
        sentences = list(_Verdict(ranking, names).sentences())
    else:
        sentences = [f"Unfinished, after {tally.games:,} of {tally.schedule.games:,} games."]
    # The intervals assume that no game affects another, so this goes wherever the verdict does.
    if writers := [
        f"{names[number]} ({file})" if names[number] == tally.terms.names[number] else names[number]
        for number, file in sorted(tally.written.items())
    ]:
        reason = f"own files changed during play: {', '.join(writers)}"
        sentences.append(f"Games were not independent, as {reason}.")
    if learners := sorted(names[number] for number in tally.learners):
        reason = f"{listed(learners)} learn{'s' * (len(learners) == 1)} from one to the next"
        sentences.append(f"Games are not independent, as {reason}, so intervals may be too narrow.")
    return " ".join(sentences)


def advice_on_waiting(tally: Tally) -> str:
    """A sentence, if an agent mostly waits and so could play many games at once."""
    names = [
        tally.terms.names[number]
        for number, totals in tally.totals.items()
        if totals.waiting > max(totals.seconds / 2, _NOTICEABLE_SECONDS)
        and number not in tally.learners
    ]
    verb = "waits" if len(names) == 1 else "wait"
    advice = f"{listed(names)} mostly {verb}: --concurrency 40 would play 40 games at once."
    return advice if names else ""


class _Verdict:
    """Who is at the top of a finished contest, and whether the games prove it."""

    def __init__(self, ranking: Ranking, names: Sequence[str]) -> None:
        self._ranking, self._names = ranking, names
        self._tally, self._terms = ranking.tally, ranking.tally.terms
        self._leaders, self._rivals = at_place(ranking.places, 1), at_place(ranking.places, 2)
        """There are no rivals if the first place is shared."""
        self._best = self._leaders[0]
        if self._terms.margin:
            self._is_clear = self._tally.finding in ("better", "worse")
        else:
            leads = [ranking.is_clearly_ahead(self._best, rival) for rival in self._rivals]
            self._is_clear = bool(leads) and all(leads)

    def sentences(self) -> Iterator[str]:
        tally = self._tally
        forfeits = f"{counted(tally.forfeits, 'forfeit')} in {tally.games:,} games"
        if on_forfeits := self._rests_on_forfeits():
            withdrawn = sorted(tally.withdrawn)
            were = "was" if len(withdrawn) == 1 else "were"
            also = f", and {self._listed(withdrawn)} {were} withdrawn" if withdrawn else ""
            yield f"This result rests on forfeits: it counts {forfeits}{also}."
        match self._terms:
            case Match(margin=float(margin)):
                finding = self._of_sequential_test(margin)
            case Match():
                finding = self._of_match(on_forfeits=on_forfeits)
            case _ if len(self._leaders) > 1:
                finding = f"{self._listed(self._leaders)} share first place."
            case Gauntlet():
                finding = self._of_gauntlet()
            case _:
                finding = self._of_round_robin()
        yield finding if self._terms.metric == WINS else f"By payoff: {finding}"
        if not on_forfeits and any(each.finished < each.games for each in self._games_at_the_top()):
            yield f"That counts {forfeits}."
        if self._terms.metric == WINS:
            yield from self._contradiction()

    def _of_match(self, *, on_forfeits: bool) -> str:
        leaders, rivals = self._listed(self._leaders), self._listed(self._rivals)
        if on_forfeits and not self._rivals:
            return f"{leaders} are level."
        if not self._is_clear:
            contenders = self._listed(self._leaders + self._rivals)
            return f"No clear difference between {contenders}: more games may show one."
        if on_forfeits:
            return f"Counting them, {leaders} is ahead of {rivals}."
        if self._terms.seats == PAIR:
            return f"{leaders} is better than {rivals}, with 95 % confidence."
        return f"{leaders} is the best at this table, ahead of {rivals} with 95 % confidence."

    def _of_sequential_test(self, margin: float) -> str:
        first, *others = self._names
        rest = others[0] if len(others) == 1 else "the others on average"
        test = f"(SPRT, margin {margin:g}, error rates {ERROR_RATE * 100:g} %)"
        return {
            "better": f"{first} is better than {rest} {test}.",
            "worse": f"{first} is worse than {rest} {test}.",
            "level": f"{first} is level with {rest}, to within the margin {test}.",
            None: f"No answer after {self._tally.games:,} games {test}: raise --games or --margin.",
        }[self._tally.finding]

    def _of_gauntlet(self) -> str:
        best, rivals = self._names[self._best], self._listed(self._rivals)
        if not self._rivals:
            return f"{best} scores {self._tally.totals[self._best].samples.mean:.3f}."
        if self._is_clear:
            return f"{best} scores best, ahead of {rivals} with 95 % confidence."
        return f"{best} scores best, but more games could put {rivals} ahead."

    def _of_round_robin(self) -> str:
        best, rivals = self._names[self._best], self._listed(self._rivals)
        if self._is_clear:
            return f"{best} wins, clearly ahead of {rivals}."
        figure = "rating" if self._ranking.goes_by_rating else "payoff"
        theirs = "that" if len(self._rivals) == 1 else "those"
        return f"{best} comes first, but its {figure}'s interval overlaps {theirs} of {rivals}."

    def _games_at_the_top(self) -> list[Results]:
        """The results between the best and its nearest rivals. In a gauntlet, all of theirs."""
        top = [self._tally.totals[each] for each in self._leaders + self._rivals]
        return [*top] if self._terms.opponents else [each.against[self._best] for each in top[1:]]

    def _rests_on_forfeits(self) -> bool:
        """Whether forfeits ended half of the games at the top, or could account for the lead."""
        if any(2 * each.finished <= each.games for each in self._games_at_the_top()):
            return True
        others = (self._leaders + self._rivals)[1:]
        return bool(self._tally.forfeits) and any(map(self._forfeits_make_lead_over, others))

    def _forfeits_make_lead_over(self, other: int) -> bool:
        """Whether the lead would look different without the deals that had a forfeit.

        A clear lead does if it would halve, and any other if it would leave its interval.
        """
        tally, metric = self._tally, self._terms.metric
        ours, theirs = tally.totals[self._best].played_out, tally.totals[other].played_out
        played_out = tally.signs[metric] * (ours.mean - theirs.mean)
        lead = self._ranking.lead(self._best, other, metric)
        if self._is_clear:
            return played_out <= lead.value / 2
        return not lead.interval[0] <= played_out <= lead.interval[1]

    def _contradiction(self) -> Iterator[str]:
        """Say so if another is ahead by payoff. In poker, one can win most hands and lose chips."""
        tally, best = self._tally, self._best
        payoffs = {n: tally.totals[n].by_metric[PAYOFF].samples.mean for n in self._ranking.places}
        # A forfeit cuts a game short, so that its scores say little.
        sound = [n for n in payoffs if 2 * tally.totals[n].finished > tally.totals[n].games]
        richest = max(sound, key=lambda each: tally.signs[PAYOFF] * payoffs[each], default=best)
        if richest != best and self._ranking.lead(richest, best, PAYOFF).interval[0] > 0:
            yield (
                f"But by payoff {self._names[richest]} is clearly ahead of {self._names[best]}, "
                f"{payoffs[richest]:.3f} to {payoffs[best]:.3f}: see --metric payoff."
            )

    def _listed(self, entrants: Iterable[int]) -> str:
        names = [self._names[entrant] for entrant in entrants]
        # The order of the list of entrants would tell who is behind an alias.
        return listed(sorted(names) if self._terms.aliases else names)
