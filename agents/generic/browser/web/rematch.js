// What follows a result: the tally of all games so far, and the way to the next one.

import { button, html } from "viewer/dom.js";
import { sentence } from "viewer/names.js";

const REMARKS = {
  offer: "To stop, close this page.",
  agreed: "Waiting for the others to agree…",
  closed: "There will be no other game. You can close this page.",
};

export class Rematch {
  #names;
  #state = null;
  #onClick;
  #tally = html("p.rematch.games-won");
  #button = button(".pill", { hidden: "" }, () => this.#onClick(), "Play again");
  #remark = html("p.rematch.hint", { role: "status" });
  elements = [this.#tally, this.#button, this.#remark];

  constructor(names, agree) {
    this.#names = names;
    this.#onClick = agree;
  }

  /** A game that is broken off has no tally. */
  showTally(tally) {
    if (tally?.games > 1) {
      const wins = this.#names.map((name, seat) => `${name} ${tally.wins[seat]}`);
      const ties = tally.games - tally.wins.reduce((sum, each) => sum + each);
      const parts = ties ? [...wins, `and ${ties} tied`] : wins;
      this.#tally.append(...sentence(`Wins after ${tally.games} games: ${parts.join(", ")}`));
    }
  }

  /** `state` is the type of one of the agent's messages about another game, or `null`. */
  show(state) {
    this.#state = state;
    this.#button.hidden = state !== "offer";
    this.#remark.textContent = REMARKS[state] ?? "";
  }

  /** The next game has been dealt. In a match, that happens without the person's asking. */
  offerNext(open) {
    if (this.#state === "agreed") {
      open();
      return;
    }
    this.#onClick = open;
    this.#button.hidden = false;
    this.#button.textContent = "Next game";
  }
}
