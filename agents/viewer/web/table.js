// The card table: the seats, the piles in the middle, and the result.

import { html } from "viewer/dom.js";
import { Flights } from "viewer/flights.js";
import { PileView } from "viewer/piles.js";
import { cardsSeen, EVERYTHING, playsSeen } from "viewer/replay.js";
import { SeatView } from "viewer/seats.js";

const WIDEST_CARD = 84;
const NARROWEST_CARD = 26;

export class Table {
  #replay;
  #root;
  #felt;
  #pileViews;
  #seatViews;
  #flights;

  constructor(root, replay) {
    this.#replay = replay;
    this.#root = root;
    this.#felt = root.querySelector(".felt");
    this.#pileViews = replay.piles.map(
      (pile, number) => new PileView(pile, replay.faces, peakSize(replay, number)),
    );
    this.#seatViews = replay.names.map(
      (_, seat) => new SeatView(replay, seat, this.#pilesOf(seat)),
    );
    this.#flights = new Flights(root.querySelector(".air"), replay.faces, this.#pileViews);
    const middle = html("section.middle", { "aria-label": "Middle" }, ...this.#pilesOf(null));
    this.#felt.dataset.seats = replay.names.length;
    this.#felt.append(middle, ...this.#seatViews.map((seat) => seat.element));
    new ResizeObserver(() => this.#fitCards()).observe(root);
  }

  /** The step's cards take `milliseconds` to arrive; with 0, they are simply there. */
  show(step, view, milliseconds) {
    const frame = this.#replay.frames[step];
    const plays = playsSeen(this.#replay, step, view);
    const redraw = () => {
      this.#pileViews.forEach((pileView, number) => {
        pileView.show(cardsSeen(pileView.pile, frame.cards[number], view));
      });
    };
    const carries = milliseconds ? plays.flatMap((play) => play.carry ?? []) : [];
    this.#flights.around(redraw, carries, milliseconds);
    for (const seatView of this.#seatViews) {
      seatView.show(frame, plays);
    }
    const plaque = this.#root.querySelector(".result");
    plaque.hidden = !frame.result;
    plaque.replaceChildren(...(frame.result ? resultParts(frame.result, view) : []));
  }

  /** Neighbouring stacks and cascades form a row, which never wraps. */
  #pilesOf(seat) {
    const parts = [];
    for (const { pile, element } of this.#pileViews.filter((each) => each.pile.seat === seat)) {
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

  /** Take the largest cards with which everything lies on the felt. */
  #fitCards() {
    const felt = this.#felt;
    const holders = [...felt.querySelectorAll(".piles, .middle")];
    const isTooWide = (holder) =>
      [...holder.children].some((part) => part.offsetWidth > holder.offsetWidth);
    let [fitting, tooLarge] = [NARROWEST_CARD, WIDEST_CARD + 1];
    while (tooLarge - fitting > 1) {
      const width = Math.floor((fitting + tooLarge) / 2);
      this.#root.style.setProperty("--card", `${width}px`);
      if (felt.offsetHeight <= this.#root.clientHeight && !holders.some(isTooWide)) {
        fitting = width;
      } else {
        tooLarge = width;
      }
    }
    this.#root.style.setProperty("--card", `${fitting}px`);
  }
}

function peakSize(replay, pile) {
  return replay.frames.reduce((most, frame) => Math.max(most, frame.cards[pile].length), 1);
}

/** No seat is told a forfeit's detail, which may give a hand away. */
function resultParts({ headline, lines, forfeits }, view) {
  const details = view === EVERYTHING ? forfeits.filter((forfeit) => forfeit.detail) : [];
  return [
    html("h2", {}, headline),
    ...lines.map((line) => html("p", {}, line)),
    ...details.map((forfeit) => html("pre", { tabindex: 0 }, forfeit.detail)),
  ];
}
