// Draw cards, and piles of them. piles.css lays them out from the numbers set here.

import { html } from "viewer/dom.js";
import { BACK } from "viewer/replay.js";
import { counted } from "viewer/words.js";

/** How many cards of a pile show; the others are covered. */
const CARDS_DRAWN = { stack: 2, cascade: 4, fan: Infinity, sets: Infinity };
/** Asks for a glyph, where phones would draw a suit as an emoji. */
const AS_TEXT = "\ufe0e";

export function cardElement(faces, card) {
  if (card === BACK) {
    return html("div.card.face-down");
  }
  const { text, colour, symbol } = faces[card];
  const glyph = symbol && symbol + AS_TEXT;
  return html(
    `div.card.${colour}.${symbol ? "suited" : "numbered"}`,
    { "data-face": card },
    html("span.corner", {}, text, html("span", {}, glyph)),
    html("span.centre", {}, glyph || text),
  );
}

export function faceOf(element) {
  return "face" in element.dataset ? Number(element.dataset.face) : BACK;
}

export class PileView {
  #faces;
  #count = html("span.count");
  #drawn = null;

  /** `peak` is the most cards that it ever holds, by which it shares the room with its neighbours. */
  constructor(pile, faces, peak) {
    this.pile = pile;
    this.#faces = faces;
    this.cards = html("div.cards");
    const label = html("span.label", {}, pile.label);
    const attributes = { role: "img", "--peak": peak };
    this.element = html(`div.pile.${pile.look}`, attributes, this.cards, this.#count, label);
  }

  show(cards) {
    if (JSON.stringify(cards) === this.#drawn) {
      return;
    }
    this.#drawn = JSON.stringify(cards);
    const uncovered = cards.slice(-CARDS_DRAWN[this.pile.look]);
    const groups = this.#groups(uncovered);
    this.cards.replaceChildren(...groups.flatMap((group, place) => this.#draw(group, place)));
    this.element.style.setProperty("--places", groups.length);
    this.element.style.setProperty("--depth", cards.length);
    this.element.classList.toggle("empty", cards.length === 0);
    this.element.classList.toggle("deep", cards.length > uncovered.length);
    this.#count.textContent = cards.length;
    this.element.title = this.#inWords(cards);
  }

  #draw(group, place) {
    return group.map((card, layer) => {
      const element = cardElement(this.#faces, this.pile.shown === "to nobody" ? BACK : card);
      element.style.setProperty("--place", place);
      element.style.setProperty("--layer", layer);
      return element;
    });
  }

  #groups(cards) {
    const groups = [];
    for (const card of cards) {
      const last = groups.at(-1);
      if (last && this.pile.look === "sets" && this.#text(last[0]) === this.#text(card)) {
        last.push(card);
      } else {
        groups.push([card]);
      }
    }
    return groups;
  }

  #text(card) {
    return card === BACK ? "" : this.#faces[card].text;
  }

  #inWords(cards) {
    const names = cards.filter((card) => card !== BACK).map((card) => this.#faces[card].name);
    const size = `${this.pile.label}, ${counted(cards.length, "card")}`;
    if (names.length === 0) {
      return size;
    }
    const isSpread = CARDS_DRAWN[this.pile.look] === Infinity;
    return isSpread
      ? `${size}: ${names.join(", ")}`
      : `${size}, from the top: ${names.reverse().join(", ")}`;
  }
}
