"""The Skip-Bo expert's verdict on somebody else's moves, with its reasons."""

from cardhall.agents.kit.coaching import Coach, Habit, Mistake, Review
from cardhall.agents.skipbo.expert import HELD_CARD, HELD_WILD, STOCK_CARD, Judge, best_plan
from cardhall.agents.skipbo.turns import Position
from cardhall.protocol.skipbo import WILD, Build, Discard, View
from cardhall.protocol.skipbo.rules import BUILD_LETTERS, SkipBoMove, card_face

CLEARLY_WORSE = STOCK_CARD / 10
"""The judge's points are rough, so a move that is worth nearly as much counts as equal."""

MISSED_STOCK = Habit(
    "missed a way to play its stock card",
    "chances",
    "Before any other move, look for a run from the hand and the discards up to the stock card.",
)
OPENED_STOCK = Habit(
    "left the way to a rival's stock card more open than need be",
    "moves",
    "Do not build a pile up to just below a rival's stock card, and build past it if you can.",
)
SPENT_WILD = Habit(
    "gave up a wild too cheaply",
    "moves",
    "Keep a wild in the hand until it gets the stock card out.",
)
KEPT_CARDS = Habit(
    "kept cards in hand that were better played",
    "moves",
    "Each card that leaves the hand is one more to draw, and an empty hand is refilled at once.",
)
BURIED_CARDS = Habit(
    "left its own cards harder to use",
    "moves",
    "Discard onto an equal or a higher card, and keep the numbers that lead to the stock card.",
)
_ANY_MOVE = (OPENED_STOCK, SPENT_WILD, KEPT_CARDS, BURIED_CARDS)


class SkipBoCoach(Coach):
    """A coach who compares the best turn there is with the best that follows from a move.

    So an equal card from another place, or the same builds in another order, are no mistake.
    """

    def review(self, view: View, played: SkipBoMove) -> Review:
        judge, start = Judge(view), Position.of(view)
        value, best = best_plan(judge, start)
        own_value, own = best_plan(judge, start.after(played))
        habits = dict.fromkeys(_ANY_MOVE + (MISSED_STOCK,) * best.has_scored, False)
        if own_value >= value - CLEARLY_WORSE:
            return Review(None, habits)
        habit, reason = _why_better(view, judge, best, own)
        did, would = _in_words(start, played, past=True), _plan_in_words(start, best)
        # To miss the winning card loses infinitely many points, but no more than the game.
        cost = min((value - own_value) / STOCK_CARD, max(view.stock_sizes))
        return Review(Mistake(did, would, reason, cost), habits | {habit: True})


def _why_better(view: View, judge: Judge, best: Position, own: Position) -> tuple[Habit, str]:
    """The habit and the reason for which the best plan beats the player's by most."""
    if best.has_scored and not own.has_scored:
        is_last = view.stock_sizes[view.seat] == 1
        return MISSED_STOCK, "that wins the game" if is_last else "that gets a stock card out"
    if best.needs_refill and not own.needs_refill:
        return KEPT_CARDS, "that empties the hand, so the turn goes on with five new cards"
    wilds = HELD_WILD * (best.hand.count(WILD) - own.hand.count(WILD))
    cards = HELD_CARD * (len(best.hand) - len(own.hand))
    rivals = [name for seat, name in enumerate(view.names) if seat != view.seat]
    whose = f"{rivals[0]}'s stock card" if len(rivals) == 1 else "the rivals' stock cards"
    danger = judge.danger(best) - judge.danger(own)
    rest = judge.prospects(best) - judge.prospects(own) - wilds - cards
    gains = [
        (danger, OPENED_STOCK, f"that leaves the build piles further from {whose}"),
        (wilds, SPENT_WILD, "that keeps a wild for when it counts"),
        (cards, KEPT_CARDS, "that leaves fewer cards in the hand, so more new ones are drawn"),
        (rest, BURIED_CARDS, "that leaves the hand and the discards easier to build with"),
    ]
    return max(gains, key=lambda gain: gain[0])[1:]


def _plan_in_words(position: Position, plan: Position) -> str:
    """As in "play 3 on build d, 4 on build d, and then discard 9 on discard 1"."""
    steps: list[str] = []
    for move in plan.moves:
        words = _in_words(position, move)
        steps.append(words.removeprefix("play ") if steps else words)
        position = position.after(move)
    *earlier, last = steps
    return f"{', '.join(earlier)}, and then {last}" if earlier else last


def _in_words(position: Position, move: SkipBoMove, *, past: bool = False) -> str:
    ending = "ed" * past
    if isinstance(move, Discard):
        card = card_face(position.hand[move.index])
        return f"discard{ending} {card} on discard {move.pile + 1}"
    if not isinstance(move, Build):
        return f"pass{ending}"
    if move.source == "stock":
        card = "the stock card"
    elif move.source == "hand":
        card = card_face(position.hand[move.index])
    else:
        card = f"{card_face(position.discards[move.index][-1])} from discard {move.index + 1}"
    return f"play{ending} {card} on build {BUILD_LETTERS[move.pile]}"


COACH = SkipBoCoach
