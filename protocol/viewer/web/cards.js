// Lists of cards. A card is the number of its face.

/** Stands for a card whose face is hidden. */
export const BACK = null;

/** A guess at which cards have moved where, from what each pile has lost and gained. */
export function carriesBetween(before, after) {
  const lost = before.flatMap((cards, pile) => without(cards, after[pile]).map(lyingOn(pile)));
  const gained = after.flatMap((cards, pile) => without(cards, before[pile]).map(lyingOn(pile)));
  const carries = new Map();
  // Cards that are seen at both ends are paired first, and the hidden ones take what is left.
  for (const fits of [
    (one, other) => one === other,
    (one, other) => one === BACK || other === BACK,
  ]) {
    for (const end of gained.filter((each) => !each.isPaired)) {
      const start = lost.find(
        (each) => !each.isPaired && each.pile !== end.pile && fits(each.card, end.card),
      );
      if (start) {
        start.isPaired = true;
        end.isPaired = true;
        const way = `${start.pile} ${end.pile}`;
        const cards = [...(carries.get(way)?.cards ?? []), end.card ?? start.card];
        carries.set(way, { source: start.pile, target: end.pile, cards });
      }
    }
  }
  return [...carries.values()];
}

function lyingOn(pile) {
  return (card) => ({ pile, card, isPaired: false });
}

/** Each of `others` takes away one card that is equal to it. */
function without(cards, others) {
  const left = [...cards];
  for (const card of others) {
    const place = left.indexOf(card);
    if (place >= 0) {
      left.splice(place, 1);
    }
  }
  return left;
}
