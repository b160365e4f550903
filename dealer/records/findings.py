"""What `cardhall debug` says of a recorded game, alike on the terminal and on its page."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from cardhall.dealer.common.wording import duration
from cardhall.dealer.records import coaching
from cardhall.dealer.records.debugging import Decision, in_words
from cardhall.dealer.records.record import Record
from cardhall.dealer.records.replay import steps
from cardhall.dealer.referee.outcome import Forfeit
from cardhall.protocol.common import TURN
from cardhall.protocol.faults import Cause, Fault
from cardhall.protocol.games import GAMES
from cardhall.protocol.text import counted

_FOUND_BY_THE_REFEREE = (Cause.ILLEGAL_MOVE, Cause.FALSE_ANSWER)


class Finding(NamedTuple):
    """What there is to say of one decision."""

    number: int
    step: int
    """The moves that were made before it."""
    kind: Literal["plain", "differs", "fault"]
    fact: str
    """A sentence on what the player did in the game."""
    comment: str = ""
    """A sentence on what the agent or the expert makes of it now."""
    detail: str = ""
    note: str = ""
    """The note that the agent makes now."""
    printed: str = ""
    is_turn: bool = True

    @property
    def heading(self) -> str:
        if self.is_turn:
            return f"Decision {self.number}"
        return f"After decision {self.number}" if self.number else "Before its first decision"


class Findings(NamedTuple):
    """All that there is to say of one seat."""

    seat: int
    decisions: Sequence[Finding]
    verdict: str
    first_step: int
    """The step at which the page opens."""
    mark: str = "Difference"
    """What a decision that is not plain is called."""


def compare(record: Record, seat: int, agent: str, made: Decision) -> Finding:
    """Set what the agent does now beside what the player did."""
    player, point, forfeit = record.names[seat], made.point, _forfeit_of(record, seat)
    subject = agent if agent != player else f"Run again, {agent}"
    kind: Literal["plain", "differs", "fault"] = "plain"
    fact, comment, detail = f"{player} chose to {point.recorded}.", "", ""
    if not point.recorded and forfeit:
        kind, fact, detail = "fault", f"{player} forfeited here: {forfeit.reason}", _detail(forfeit)
    elif not point.recorded:
        fact = f"The game ended before {player} had made this move."

    if made.fault and _is_as_recorded(record, seat, made):
        comment, detail = f"{subject} fails in the same way.", _detail(made.fault) or detail
    elif made.fault:
        kind, comment, detail = "fault", f"{subject} fails {_how(made.fault)}", _detail(made.fault)
    elif not point.recorded and forfeit and forfeit.cause is Cause.TIMEOUT:
        comment = f"{subject} answers after {duration(made.seconds)}."
    elif not point.recorded:
        comment = f"{subject} would {made.chosen}, but that move was never made."
    elif made.chosen != point.recorded:
        kind, fact = "differs", f"In the recorded game, {fact}"
        comment = f"{subject} would {made.chosen}."
    texts = _closed(fact), comment and _closed(comment), detail, made.note, made.printed
    return Finding(point.number, point.moves_made, kind, *texts, point.is_turn)


def of_agent(record: Record, seat: int, agent: str, decisions: Sequence[Decision]) -> Findings:
    """The findings of an agent that was run in the seat."""
    player, found = record.names[seat], [compare(record, seat, agent, each) for each in decisions]
    turns = [each for each in decisions if each.point.is_turn and each.point.recorded]
    differing = sum(each.chosen != each.point.recorded for each in turns)
    whose = "its" if agent == player else f"{player}'s"
    total = f"{whose} {counted(len(turns), 'move')}"
    sentences = _forfeit_in_words(record, seat)
    if turns:
        sentences.append(
            f"{agent} differs in {differing} of {total}."
            if differing
            else f"{agent} repeats {total}{' before that' * bool(sentences)}."
        )
    if decisions and decisions[-1].point.recorded and _is_fatal(decisions[-1].fault):
        sentences.append(f"It fails at move {found[-1].step + 1}, and is not asked again.")
    faults = [each for each in found if each.kind == "fault"]
    marked = faults or [each for each in found if each.kind == "differs"] or found
    verdict = " ".join(sentences) or f"{player} made no move in this game."
    return Findings(seat, found, verdict, marked[0].step if marked else 0)


def of_coach(record: Record, seat: int) -> Findings:
    """The findings of the expert, who marks only what is clearly worse than its own move."""
    player, game = record.names[seat], GAMES[record.game]
    reviews = dict(coaching.reviews(record, seat))
    costs = {step: review.mistake.cost for step, review in reviews.items() if review.mistake}
    found: list[Finding] = []
    for step, (move, referee) in enumerate(zip(record.moves, steps(record), strict=False)):
        if step in costs and (mistake := reviews[step].mistake):
            sentences = coaching.in_words(mistake, player)
            found.append(Finding(len(found) + 1, step, "differs", *sentences))
        elif step in reviews:
            fact = f"{player} chose to {in_words(game, referee.state, move)}."
            found.append(Finding(len(found) + 1, step, "plain", fact))
    mistakes = counted(len(costs), "clear mistake") if costs else "no clear mistake"
    verdict = f"The expert finds {mistakes} in {player}'s {counted(len(found), 'move')}."
    first_step = max(costs, key=costs.__getitem__, default=found[0].step if found else 0)
    if forfeit := _forfeit_of(record, seat):
        *_, referee = steps(record)
        is_turn = referee.state.prompt is TURN and referee.state.seat == seat
        first_step, fact = len(record.moves), _closed(f"{player} forfeited here: {forfeit.reason}")
        lost = Finding(len(found) + is_turn, first_step, "fault", fact, "", _detail(forfeit))
        found.append(lost._replace(is_turn=is_turn))
    verdict = " ".join([*_forfeit_in_words(record, seat), verdict])
    return Findings(seat, found, verdict, first_step, "Mistake")


def _forfeit_of(record: Record, seat: int) -> Forfeit | None:
    return next((each for each in record.forfeits if each.seat == seat), None)


def _forfeit_in_words(record: Record, seat: int) -> list[str]:
    forfeit = _forfeit_of(record, seat)
    return [f"{record.names[seat]} lost this game by forfeit ({forfeit.cause})."] if forfeit else []


def _is_as_recorded(record: Record, seat: int, made: Decision) -> bool:
    fault, forfeit = made.fault, _forfeit_of(record, seat)
    if made.point.recorded or not (fault and forfeit) or fault.cause is not forfeit.cause:
        return False
    # An exception's line may have moved, and a timeout's summary names another limit.
    now, then = (each.summary.rpartition(" (")[0] or each.summary for each in (fault, forfeit))
    return now == then or fault.cause is Cause.TIMEOUT


def _is_fatal(fault: Fault | None) -> bool:
    return fault is not None and fault.cause not in _FOUND_BY_THE_REFEREE


def _detail(fault: Fault | Forfeit) -> str:
    """The fault's traceback or last output. A list of legal moves is left out, as it is code."""
    return "" if fault.detail.startswith("Legal moves:") else fault.detail


def _how(fault: Fault) -> str:
    if fault.cause in _FOUND_BY_THE_REFEREE:
        return f"with a move that is not legal: it {fault.summary}"
    return f"here: {fault}"


def _closed(sentence: str) -> str:
    return sentence if sentence.endswith((".", "?", "!")) else f"{sentence}."
