// The card table: the seats, the piles in the middle, and the result.

import { html } from "viewer/dom.js";
import { fitCards } from "viewer/fitting.js";
import { Flights } from "viewer/flights.js";
import { Inspector } from "viewer/inspector.js";
import { PileView } from "viewer/piles.js";
import { ResultPlaque } from "viewer/result.js";
import { SeatView } from "viewer/seats.js";

const REDUCED_MOTION = matchMedia("(prefers-reduced-motion: reduce)");

export class Table {
  #replay;
  #root;
  #felt;
  #flights;
  #inspector;
  plaque = new ResultPlaque();

  constructor(root, replay) {
    this.#replay = replay;
    this.#root = root;
    root.classList.toggle("talks", replay.talks);
    this.#inspector = new Inspector(replay);
    this.pileViews = replay.piles.map((pile, number) => {
      const pileView = new PileView(pile, replay.faces, peakSize(replay, number));
      pileView.element.addEventListener("click", () => this.#inspector.open(pileView));
      return pileView;
    });
    this.seatViews = replay.names.map((_, seat) => new SeatView(replay, seat, this.#pilesOf(seat)));
    const middle = html("section.middle", { "aria-label": "Middle" }, ...this.#pilesOf(null));
    const seats = this.seatViews.map((seat) => seat.element);
    this.#felt = html("div.felt", { "data-seats": seats.length }, middle, ...seats);
    const air = html("div.air", { "aria-hidden": true });
    this.#flights = new Flights(air, replay.faces, this.pileViews);
    root.append(this.#felt, air, ...this.plaque.elements, this.#inspector.element);
  }

  /** Size the cards for the window, now and until `signal` aborts. */
  keepFitted(signal) {
    const fit = () => fitCards(this.#root, this.#felt);
    addEventListener("resize", fit, { signal });
    fit();
  }

  /**
   * The step's cards take `milliseconds` to arrive; with 0, they are simply there. So are those of
   * its first `carriesDone` carries.
   */
  show(step, view, milliseconds, carriesDone = 0) {
    // Speech needs room on a narrow table, and a game may speak without having said that it does.
    if (!this.#root.matches(".talks") && this.#replay.plays.some((play) => play.speech)) {
      this.#root.classList.add("talks");
      fitCards(this.#root, this.#felt);
    }
    const frame = this.#replay.frames[step];
    const plays = this.#replay.playsSeen(step, view);
    const carries = this.#replay.carriesSeen(step, view).slice(carriesDone);
    this.#lay(this.#pilesSeen(step, view), carries, milliseconds);
    for (const seatView of this.seatViews) {
      seatView.show(frame, plays);
    }
    this.plaque.show(frame.result, this.#replay.views[view].seesAll);
    this.#inspector.refresh();
  }

  /** Take the speech bubbles away. */
  hush() {
    for (const seatView of this.seatViews) {
      seatView.hush();
    }
  }

  /** Carry the card at `place` to the top of another pile, before the next step says so. */
  moveAhead(step, view, { source, place, target }, milliseconds) {
    const piles = this.#pilesSeen(step, view);
    const cards = [piles[source][place]];
    piles[source] = piles[source].toSpliced(place, 1);
    piles[target] = [...piles[target], ...cards];
    this.#lay(piles, [{ source, target, cards }], milliseconds);
  }

  #pilesSeen(step, view) {
    return this.pileViews.map((_, number) => this.#replay.cardsSeen(step, view, number));
  }

  #lay(piles, carries, milliseconds) {
    const redraw = () => {
      this.pileViews.forEach((pileView, number) => {
        pileView.show(piles[number]);
      });
    };
    const isAnimated = milliseconds > 0 && !REDUCED_MOTION.matches;
    this.#flights.around(redraw, isAnimated ? carries : [], milliseconds);
  }

  /** Neighbouring stacks and cascades form a row, which never wraps. */
  #pilesOf(seat) {
    const parts = [];
    for (const { pile, element } of this.pileViews.filter((each) => each.pile.seat === seat)) {
      if (pile.look === "fan" || pile.look === "sets") {
        parts.push(element);
      } else if (parts.at(-1)?.matches(".row")) {
        parts.at(-1).append(element);
      } else {
        parts.push(html("div.row", {}, element));
      }
    }
    return parts;
  }
}

function peakSize(replay, pile) {
  return replay.frames.reduce((most, frame) => Math.max(most, frame.cards[pile].length), 1);
}
