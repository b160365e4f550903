"""Go Fish for a person at the keyboard."""

import re

from cardhall.agents.gofish.agent import GoFishAgent
from cardhall.agents.kit.terminal import NotUnderstood, Person
from cardhall.protocol.cards import parse_rank, rank_plural, rank_symbol, spell
from cardhall.protocol.gofish import Ask, Card, View
from cardhall.protocol.text import counted


class Human(Person[View], GoFishAgent):
    """A person at the terminal, who chooses the asks. The answers are honest and automatic."""

    how_to_move = "Type a rank, such as 9 or queens; with several opponents, a name too: bob 9."

    def picture(self, view: View) -> str:
        width = max(map(len, view.names))
        lines = [f"Pack: {counted(view.pack_size, 'card')}"]
        for seat, name in enumerate(view.names):
            cards = counted(view.hand_sizes[seat], "card")
            books = view.all_books[seat]
            ranks = " ".join(rank_symbol(book[0].rank) for book in books)
            lines.append(f"{name:<{width}}  {cards:>8}  {counted(len(books), 'book'):>8}  {ranks}")
        return "\n".join([*map(str.rstrip, lines), f"Your hand: {spell(view.hand)}"])

    def interpret(self, words: str, view: View) -> Ask:
        targets = sorted({move.target for move in view.legal_moves})
        target, rest = _find_target(words, view)
        ranks = [rank for word in re.findall(r"[^\s,.:?']+", rest) if (rank := _read_rank(word))]
        if not ranks:
            raise NotUnderstood(self.how_to_move)
        rank = ranks[-1]  # In "got a nine?", "a" is no ace.
        if not view.by_rank[rank]:
            raise NotUnderstood(f"You hold no {rank_plural(rank)}. Ask for a rank in your hand.")
        if target is None and len(targets) == 1:
            target = targets[0]
        if target not in targets:
            names = [view.names[seat] for seat in targets]
            example = f"{names[0]} {rank_symbol(rank)}"
            raise NotUnderstood(f"You can ask {' or '.join(names)}, as in: {example}")
        return Ask(target, rank)


def _find_target(words: str, view: View) -> tuple[int | None, str]:
    """The opponent named in `words`, in full or by a unique start, and the other words."""
    others = {name.lower(): seat for seat, name in enumerate(view.names) if seat != view.seat}
    for name in sorted(others, key=len, reverse=True):
        rest, found = re.subn(rf"(?<!\w){re.escape(name)}(?!\w)", " ", words, count=1)
        if found and rest.strip():
            return others[name], rest
    first, _, rest = words.partition(" ")
    starting = [seat for name, seat in others.items() if name.startswith(first)]
    return (starting[0], rest) if len(starting) == 1 and rest else (None, words)


def _read_rank(word: str) -> int | None:
    try:
        return Card.parse(word).rank
    except ValueError:
        return parse_rank(word)
