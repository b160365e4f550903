// Animate cards on their way between piles. Only what the view shows goes in, so nothing leaks.

import { BACK } from "viewer/cards.js";
import { cardElement, faceOf } from "viewer/piles.js";

const MOST_CARDS_IN_FLIGHT = 7;
/** The part of a carry's time over which its cards set off, one after another. */
const STAGGER = 0.3;

export class Flights {
  #air;
  #faces;
  #pileViews;
  #animations = [];

  constructor(air, faces, pileViews) {
    this.#air = air;
    this.#faces = faces;
    this.#pileViews = pileViews;
  }

  /** Call `redraw`, and then let the cards of each carry in turn catch up with it. */
  around(redraw, carries, milliseconds) {
    for (const animation of this.#animations.splice(0)) {
      animation.cancel();
    }
    this.#air.replaceChildren();
    const duration = milliseconds / (carries.length + 1);
    const flights = carries.flatMap(({ source, target, cards }, order) =>
      cards.slice(-MOST_CARDS_IN_FLIGHT).map((card, place, { length }) => {
        const delay = duration * (order + (STAGGER * place) / length);
        return { source, target, card, timing: { delay, duration } };
      }),
    );
    const starts = this.#locate(flights, "source");
    redraw();
    const ends = this.#locate(flights.toReversed(), "target").reverse();
    flights.forEach((flight, number) => {
      this.#fly(flight, starts[number], ends[number]);
    });
  }

  /** For each flight, its card as drawn in the pile at one end, or else the pile itself. */
  #locate(flights, end) {
    const taken = new Set();
    return flights.map((flight) => {
      const { cards, pile } = this.#pileViews[flight[end]];
      const free = [...cards.children].filter((element) => !taken.has(element));
      const same = free.findLast((element) => faceOf(element) === flight.card);
      const element = same ?? free.findLast((each) => faceOf(each) === BACK);
      taken.add(element);
      const air = this.#air.getBoundingClientRect();
      const box = (element ?? cards).getBoundingClientRect();
      const x = box.x + box.width / 2 - air.x;
      const y = box.y + box.height / 2 - air.y;
      // One back is like another, so a stack of them need not wait for the card.
      const isOneOfMany = pile.look === "stack" && element && faceOf(element) === BACK;
      return { element: isOneOfMany ? null : element, isSame: Boolean(same), at: `${x}px ${y}px` };
    });
  }

  #fly({ card, timing }, start, end) {
    const ghost = cardElement(this.#faces, card);
    this.#air.append(ghost);
    const path = [
      { translate: start.at, visibility: "visible" },
      { scale: 1.18 },
      { translate: end.at, visibility: "visible" },
    ];
    const fill = start.isSame ? "backwards" : "none";
    const flight = ghost.animate(path, { ...timing, fill, easing: "ease-in-out" });
    flight.onfinish = () => ghost.remove();
    this.#animations.push(flight);
    if (end.element) {
      const unseen = { visibility: ["hidden", "hidden"] };
      this.#animations.push(end.element.animate(unseen, timing.delay + timing.duration));
    }
  }
}
