import { createHash } from "node:crypto";
import { chooseMove } from "./strategy.js";

/** What the agent knows of one game. Many are open at once, so keep state here, not in globals. */
export class Table {
  seat = null;
  hand = [];
  events = [];

  constructor(game, seed) {
    this.game = game;
    this.random = seededRandom(seed);
  }

  decide(events, prompt, legalMoves) {
    for (const event of events) this.observe(event);
    if (prompt.type === "question") return this.giveOrFish(prompt.rank);
    return chooseMove(this, legalMoves);
  }

  observe(event) {
    this.events.push(event);
    if (event.type === "started") this.seat = event.seat;
    if (this.game === "gofish") this.updateHand(event);
  }

  updateHand({ type, seat, target, card, cards }) {
    if (type === "gave" && target === this.seat) this.hand.push(...cards);
    if (seat !== this.seat) return;
    if (type === "dealt") this.hand.push(...cards);
    if (type === "drew") this.hand.push(card);
    if (type === "gave" || type === "booked") {
      this.hand = this.hand.filter((held) => !cards.some((gone) => sameCard(held, gone)));
    }
  }

  giveOrFish(askedRank) {
    const cards = this.hand.filter(([rank]) => rank === askedRank);
    return cards.length > 0 ? { type: "give", cards } : { type: "fish" };
  }
}

function sameCard([rank, suit], [otherRank, otherSuit]) {
  return rank === otherRank && suit === otherSuit;
}

/** Like `Math.random`, which cannot be seeded: a linear congruential generator. */
function seededRandom(seed) {
  let state = createHash("sha256").update(seed).digest().readUInt32BE();
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}
