// A player's place at the table: the name plate, the speech bubble and room for the piles.

import { html } from "viewer/dom.js";
import { nameTag, sentence } from "viewer/names.js";

/** The seat's number, as agents know it. The sign keeps it from being taken for a score. */
export function seatNumber(seat) {
  return `#${seat}`;
}

/** That number on its colour, wherever a seat is meant. */
export function seatChip(seat) {
  return html(`span.chip.seat-${seat}`, { "aria-hidden": true, "data-seat": seatNumber(seat) });
}

export class SeatView {
  #seat;
  #score = html("span.score");
  #status = html("span.status");
  #bubble = html("span.bubble", { "aria-hidden": true });

  constructor(replay, seat, piles) {
    const name = replay.names[seat];
    const { side, order, across } = placeOf(seat, replay.names.length, replay.seat);
    this.#seat = seat;
    this.#score.title = replay.scoreLabel;
    this.#score.dataset.label = replay.scoreLabel;
    const plate = html("div.plate", {}, seatChip(seat), nameTag(name), this.#score);
    this.element = html(
      `section.seat.${side}`,
      { "aria-label": `Seat ${seat}: ${name}`, "--order": order, "--across": across },
      html("div.player", {}, this.#bubble, plate, this.#status),
      html("div.piles", {}, ...piles),
    );
  }

  show(frame, plays) {
    const speech = plays.findLast((play) => play.speech?.seat === this.#seat)?.speech;
    this.#status.textContent = this.#statusIn(frame);
    this.element.dataset.status = this.#status.textContent;
    this.#score.textContent = frame.scores[this.#seat];
    this.#bubble.replaceChildren(...(speech ? sentence(speech.text) : []));
  }

  hush() {
    this.#bubble.replaceChildren();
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

/**
 * The seats go clockwise from the left of the near side, which a person's `ownSeat` has to itself.
 * `order` counts from the left of a side, and `across` is the number of seats on it.
 */
function placeOf(seat, seats, ownSeat) {
  const turn = (seat - (ownSeat ?? 0) + seats) % seats;
  const far = ownSeat === null ? Math.ceil(seats / 2) : seats - 1;
  if (turn >= 1 && turn <= far) {
    return { side: "far", order: turn - 1, across: far };
  }
  const side = seat === ownSeat ? "near.own" : "near";
  return { side, order: (seats - turn) % seats, across: seats - far };
}
