"""The Go Fish expert's verdict on somebody else's asks, with its reasons."""

from cardhall.agents.gofish.expert import Worth, appraise, sure_ask, useful_asks
from cardhall.agents.gofish.knowledge import Knowledge
from cardhall.agents.kit.coaching import Coach, Habit, Mistake, Review
from cardhall.protocol import Event
from cardhall.protocol.cards import rank_plural
from cardhall.protocol.gofish import Ask, Asked, Booked, Drew, Gave, Missed, View

CLEARLY_WORSE = 0.1
"""In books. The chances are estimates, so an ask that is worth nearly as much counts as equal."""

SURE_ASK = Habit(
    "passed over a sure ask",
    "chances",
    "Remember what the others ask for: they hold that rank until they give it away or book it.",
)
SURE_MISS = Habit(
    "asked for a rank that could not be there",
    "asks",
    'Remember each "go fish" and each gift: that player has none of the rank until they draw.',
)
WEAK_ASK = Habit(
    "made a clearly weaker guess",
    "guesses",
    "Prefer ranks of which many cards are unseen, and that you have not asked for lately.",
)


class GoFishCoach(Coach):
    """A coach who also remembers how each certainty came about."""

    def __init__(self) -> None:
        self._knowledge = Knowledge()
        self._moves = 0
        self._shown: dict[tuple[int, int], str] = {}
        """By seat and rank: how the table learned that the seat holds it."""
        self._denied: dict[tuple[int, int], str] = {}
        """And how it learned that the seat holds none."""

    def observe(self, event: Event) -> None:
        self._knowledge.observe(event)
        self._moves += isinstance(event, Asked | Gave | Missed)
        when = f"at move {self._moves}"
        match event:
            case Asked(seat, _, rank):
                self._shown[seat, rank] = f"asked for them {when}"
            case Missed(_, target, rank):
                self._denied[target, rank] = f"had none {when}"
            case Gave(seat, target, cards):
                self._shown[target, cards[0].rank] = f"was given some {when}"
                self._shown.pop((seat, cards[0].rank), None)
                self._denied[seat, cards[0].rank] = f"gave them all away {when}"
            case Booked(seat, cards):
                self._shown.pop((seat, cards[0].rank), None)
            case Drew(seat):
                self._denied = {key: how for key, how in self._denied.items() if key[0] != seat}

    def review(self, view: View, played: Ask) -> Review:
        knowledge, asks = self._knowledge, view.legal_moves
        sure = sure_ask(asks, view, knowledge)
        if len(asks) == 1 or (sure and self._must_hit(played)):  # It cannot be a mistake.
            return Review(None, {SURE_ASK if sure else WEAK_ASK: False, SURE_MISS: False})
        worths = dict(zip(asks, appraise(asks, view, knowledge), strict=True))
        best = sure or max(useful_asks(view, knowledge), key=lambda ask: worths[ask].total())
        cost = worths[best].total() - worths[played].total()
        is_hopeless = self._cannot_hit(played) and not self._cannot_hit(best)
        if sure:
            habit, is_mistake = SURE_ASK, True
            cost = max(cost, 1 - knowledge.chance(played.target, played.rank))
        else:
            habit, is_mistake = WEAK_ASK, cost >= CLEARLY_WORSE
        habits = {habit: is_mistake, SURE_MISS: is_mistake and is_hopeless}
        if not is_mistake:
            return Review(None, habits)
        reason = self._why_better(view, best, worths[best], played, worths[played])
        if is_hopeless:
            reason += f". {self._why_hopeless(view, played)}"
        did, would = f"asked {_in_words(view, played)}", f"ask {_in_words(view, best)}"
        return Review(Mistake(did, would, reason, cost), habits)

    def _must_hit(self, ask: Ask) -> bool:
        return self._knowledge.at_least(ask.target, ask.rank) > 0

    def _cannot_hit(self, ask: Ask) -> bool:
        return self._knowledge.at_most(ask.target, ask.rank) == 0

    def _why_better(self, view: View, best: Ask, worth: Worth, played: Ask, own: Worth) -> str:
        name, ranks = view.names[best.target], rank_plural(best.rank)
        if self._must_hit(best) and not self._must_hit(played):
            if how := self._shown.get((best.target, best.rank)):
                return f"{name} {how}, so it is sure to hit"
            return f"all that has been played shows {name} to hold some, so it is sure to hit"
        reasons = (
            f"that has a {_percent(worth.book)} chance of a book, against {_percent(own.book)}",
            f"only one of the {ranks} is still unseen, and a draw will seldom bring it",
            "if that misses, it tells the others less about the hand",
            f"a third player is less likely to hold {ranks}, and to take them away afterwards",
        )
        gains = [better - worse for better, worse in zip(worth, own, strict=True)]
        return reasons[gains.index(max(gains))]

    def _why_hopeless(self, view: View, ask: Ask) -> str:
        opening = f"{view.names[ask.target]} could hold no {rank_plural(ask.rank)}"
        how = self._denied.get((ask.target, ask.rank))
        return f"{opening}: they {how}, and have not drawn since" if how else opening


def _in_words(view: View, ask: Ask) -> str:
    whom = f"{view.names[ask.target]} " if len(view.names) > 2 else ""
    return f"{whom}for {rank_plural(ask.rank)}"


def _percent(chance: float) -> str:
    return f"{100 * chance:.0f} %"


COACH = GoFishCoach
