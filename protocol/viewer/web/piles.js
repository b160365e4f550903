// Draw cards, and piles of them. piles.css lays them out from the numbers set here.

import { BACK } from "viewer/cards.js";
import { html } from "viewer/dom.js";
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
    html("span.corner", { "aria-hidden": true }, text, html("span", {}, glyph)),
    html("span.centre", { "aria-hidden": true }, glyph || text),
  );
}

export function faceOf(element) {
  return "face" in element.dataset ? Number(element.dataset.face) : BACK;
}

export class PileView {
  #faces;
  #count = html("span.count");
  /** It lets the keyboard do what a click anywhere on the pile does. */
  #opener = html("button.opener", { type: "button", "aria-haspopup": "dialog" }, this.#count);
  #held = null;

  /** `peak` is the most cards that it ever holds, by which it shares the room with its neighbours. */
  constructor(pile, faces, peak) {
    this.pile = pile;
    this.#faces = faces;
    this.cards = html("div.cards");
    const label = html("span.label", { "aria-hidden": true }, pile.label);
    const parts = [this.cards, this.#opener, label];
    this.element = html(`div.pile.${pile.look}`, { "--peak": peak }, ...parts);
  }

  show(cards) {
    if (JSON.stringify(cards) === JSON.stringify(this.#held)) {
      return;
    }
    this.#held = cards;
    const uncovered = cards.slice(-CARDS_DRAWN[this.pile.look]);
    const groups = this.#groups(uncovered);
    this.cards.replaceChildren(...groups.flatMap((group, place) => this.#draw(group, place)));
    this.element.style.setProperty("--places", groups.length);
    this.element.style.setProperty("--depth", cards.length);
    this.element.classList.toggle("empty", cards.length === 0);
    this.element.classList.toggle("deep", cards.length > uncovered.length);
    this.#count.textContent = this.pile.look === "sets" ? groups.length : cards.length;
    const { heading, known } = this.contents();
    const names = known.map((card) => this.#faces[card].name).join(", ");
    this.element.title = names ? `${heading}: ${names}` : heading;
    this.#opener.ariaLabel = this.element.title;
    this.#opener.tabIndex = cards.length ? 0 : -1;
  }

  /** The cards whose faces the view knows, in the order that the heading gives. */
  contents() {
    const known = this.#held.filter((card) => card !== BACK);
    const sets = this.pile.look === "sets" ? this.#groups(this.#held).length : 0;
    const inSets = sets ? ` in ${counted(sets, "set")}` : "";
    const size = `${this.pile.label}, ${counted(this.#held.length, "card")}${inSets}`;
    if (known.length === 0 || CARDS_DRAWN[this.pile.look] === Infinity) {
      return { heading: size, known };
    }
    return { heading: `${size}, from the top`, known: known.reverse() };
  }

  /** The element of the card at this place, counted from the bottom, unless it is covered. */
  cardAt(place) {
    return this.cards.children[place - this.#held.length + this.cards.childElementCount];
  }

  nameAt(place) {
    return this.#faces[this.#held[place]]?.name ?? "a card";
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
      if (last && this.pile.look === "sets" && this.#belongsTo(last, card)) {
        last.push(card);
      } else {
        groups.push([card]);
      }
    }
    return groups;
  }

  #belongsTo(set, card) {
    const size = this.pile.set_size;
    return size ? set.length < size : this.#text(set[0]) === this.#text(card);
  }

  #text(card) {
    return card === BACK ? "" : this.#faces[card].text;
  }
}
