// A player's place at the table: the name plate, the speech bubble and room for the piles.

import { html, nameTag } from "viewer/dom.js";

/** Divisible by the one, two or three seats that share a side. */
const GRID_COLUMNS = 6;

/** The seat's number, as agents know it, on its colour, wherever a seat is meant. */
export function seatChip(seat) {
  return html(`span.chip.seat-${seat}`, { "aria-hidden": true }, seat);
}

export class SeatView {
  #seat;
  #score = html("span.score");
  #status = html("span.status");
  #bubble = html("span.bubble", { "aria-hidden": true });

  constructor(replay, seat, piles) {
    const name = replay.names[seat];
    const { isFar, ...place } = gridPlace(seat, replay.names.length);
    this.#seat = seat;
    this.#score.title = replay.scoreLabel;
    const plate = html("div.plate", {}, seatChip(seat), nameTag(name), this.#score);
    this.element = html(
      `section.seat.${isFar ? "far" : "near"}`,
      { "aria-label": name, ...place },
      html("div.player", {}, plate, this.#status),
      html("div.piles", {}, ...piles),
      this.#bubble,
    );
  }

  show(frame, plays) {
    const status = this.#statusIn(frame);
    const speech = plays.findLast((play) => play.speech?.seat === this.#seat)?.speech;
    this.element.dataset.status = status;
    this.#status.textContent = status;
    this.#score.textContent = frame.scores[this.#seat];
    this.#bubble.textContent = speech?.text ?? "";
  }

  #statusIn({ result, turn }) {
    if (result?.forfeits.some((forfeit) => forfeit.seat === this.#seat)) {
      return "forfeits";
    }
    if (result?.winners.includes(this.#seat)) {
      return result.winners.length === 1 ? "wins" : "ties";
    }
    return turn === this.#seat ? "to play" : "";
  }
}

/** Clockwise, from the left of the near side. */
function gridPlace(seat, seats) {
  const far = Math.ceil(seats / 2);
  const isFar = seat >= 1 && seat <= far;
  const span = GRID_COLUMNS / (isFar ? far : seats - far);
  const fromLeft = isFar ? seat - 1 : (seats - seat) % seats;
  return { isFar, "--column": 1 + fromLeft * span, "--span": span };
}
