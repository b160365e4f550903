// The frames that replay.py packed, and what each view may see of them.

export const EVERYTHING = 0;
export const ONLOOKER = 1;
const FIRST_SEAT_VIEW = 2;

/** Stands for a card whose face is hidden. */
export const BACK = null;

export function viewOf(seat) {
  return FIRST_SEAT_VIEW + seat;
}

export async function unpackReplay(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const replay = await new Response(text).json();
  let cards = replay.piles.map(() => []);
  for (const frame of replay.frames) {
    cards = [...cards];
    for (const [pile, kept, added] of frame.changes) {
      cards[pile] = [...cards[pile].slice(0, kept), ...added];
    }
    frame.cards = cards;
  }
  replay.moves = replay.frames.length - 1;
  // The result has a frame of its own, so that it does not cover the last move.
  const last = replay.frames.at(-1);
  replay.frames.push({ ...last, told: last.told.map(() => []), turn: null, result: replay.result });
  return replay;
}

export function cardsSeen(pile, cards, view) {
  const isOwner = pile.shown === "to owner" && view === viewOf(pile.seat);
  if (view === EVERYTHING || pile.shown === "to all" || isOwner) {
    return cards;
  }
  const shownPlace = pile.shown === "top only" ? cards.length - 1 : -1;
  return cards.map((card, place) => (place === shownPlace ? card : BACK));
}

export function playsSeen(replay, step, view) {
  return replay.frames[step].told[view].map((play) => replay.plays[play]);
}

export function linesSeen(replay, step, view) {
  const { result } = replay.frames[step];
  if (result) {
    return [...result.lines, result.headline];
  }
  return playsSeen(replay, step, view).flatMap((play) => play.lines);
}

export function stepName(replay, step) {
  if (step === 0) {
    return "Deal";
  }
  return step > replay.moves ? "End" : String(step);
}
