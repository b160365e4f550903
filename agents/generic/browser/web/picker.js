// Let a person pick one of the legal moves: first a card, and then, if need be, where it goes.

import { button, html } from "viewer/dom.js";
import { plainSentence, sentence } from "viewer/names.js";

/** The prompt names the kinds of move, by the first words of their labels, if they are this few. */
const MOST_VERBS = 2;

export class Picker {
  #table;
  #bar;
  #say;
  #choose;
  #offered = null;
  /** The cards that can be picked: `{elements, name, moves}` for each group that goes together. */
  #groups = [];
  #cardless = [];
  #picked = null;
  #buttons = [];
  #usesKeyboard = false;

  /** `choose` gets the move's number. `bar` holds the buttons of moves that have no place. */
  constructor(table, bar, { say, choose, signal }) {
    this.#table = table;
    this.#bar = bar;
    this.#say = say;
    this.#choose = choose;
    const putBack = ({ key }) => key === "Escape" && this.#picked && this.#pick(null);
    document.addEventListener("keydown", putBack, { signal });
  }

  offer(moves) {
    if (moves === this.#offered) {
      return;
    }
    this.withdraw();
    this.#offered = moves;
    const groups = new Map();
    moves.forEach((move, number) => {
      const key = `${move.source} ${move.places}`;
      if (!("source" in move)) {
        this.#cardless.push({ ...move, number });
      } else {
        groups.set(key, [...(groups.get(key) ?? []), { ...move, number }]);
      }
    });
    this.#groups = [...groups.values()].map((each) => this.#groupOf(each));
    this.#pick(null);
    this.#bar.parentElement.scrollIntoView({ block: "nearest" }); // A crowded table is taller than a phone.
  }

  withdraw() {
    this.#clear();
    this.#offered = null;
    this.#picked = null;
    this.#groups = [];
    this.#cardless = [];
  }

  #groupOf(moves) {
    const [{ source, places }] = moves;
    const pileView = this.#table.pileViews[source];
    const elements = places.map((place) => pileView.cardAt(place)).filter(Boolean);
    const names = places.map((place) => pileView.nameAt(place)).join(", ");
    return { elements, moves, name: `${pileView.pile.label}: ${names}` };
  }

  #clear() {
    for (const element of this.#buttons.splice(0)) {
      element.remove();
    }
    for (const element of this.#groups.flatMap((group) => group.elements)) {
      element.classList.remove("playable", "builds", "picked", "pointed");
    }
  }

  /** Draw the choices that there are with this group picked up, or with none. */
  #pick(group) {
    const before = this.#picked;
    this.#clear();
    this.#picked = group;
    const cards = this.#groups.map((each) => this.#markCards(each));
    const endings = (group?.moves ?? this.#cardless).map((move) => this.#markEnding(move));
    this.#say(this.#prompt());
    // A turn that arrives must not take the focus, or an Enter meant for a button plays a card.
    if (this.#usesKeyboard && document.activeElement === document.body) {
      const first = group ? endings[0] : (cards[this.#groups.indexOf(before)] ?? cards[0]);
      (first ?? endings[0]).focus();
    }
  }

  #prompt() {
    if (!this.#picked) {
      const verbs = [...new Set(this.#offered.map(({ label }) => label.split(" ")[0]))];
      const task = verbs.length <= MOST_VERBS ? ` to ${verbs.join(" or ").toLowerCase()}` : "";
      return `Your turn${task}: choose a ${this.#groups.length ? "lit card" : "move"}.`;
    }
    const { moves } = this.#picked;
    if (moves.every((move) => "seat" in move)) {
      return "Now choose a player.";
    }
    return moves.every((move) => "pile" in move) ? "Now choose a pile." : "Now choose a move.";
  }

  /** Returns the button of the first card, which is the only one that Tab stops at. */
  #markCards(group) {
    const { elements, moves, name } = group;
    const isPicked = group === this.#picked;
    const label = moves.length === 1 ? moves[0].label : name;
    const act = () =>
      moves.length === 1 ? this.#choose(moves[0].number) : this.#pick(isPicked ? null : group);
    const point = (isPointed) => () => {
      for (const element of elements) {
        element.classList.toggle("pointed", isPointed);
      }
    };
    const reachesMiddle = moves.some(({ pile }) => this.#table.pileViews[pile]?.pile.seat === null);
    return elements.map((element, place) => {
      const pick = this.#button(".pick", label, act, element);
      pick.tabIndex = place ? -1 : 0;
      pick.ariaPressed = moves.length > 1 ? isPicked : null;
      pick.addEventListener("pointerenter", point(true));
      pick.addEventListener("pointerleave", point(false));
      element.classList.add("playable");
      element.classList.toggle("builds", reachesMiddle);
      element.classList.toggle("picked", isPicked);
      return pick;
    })[0];
  }

  /** The button whose click makes the move: over its pile or its seat, or else in the bar. */
  #markEnding({ label, number, pile, seat }) {
    const act = () => this.#choose(number);
    const words = html("span", {}, ...sentence(label));
    if (this.#picked && pile !== undefined) {
      return this.#button(".target", label, act, this.#table.pileViews[pile].element);
    }
    if (this.#picked && seat !== undefined) {
      return this.#button(".target", label, act, this.#table.seatViews[seat].element, words);
    }
    return this.#button(".pill", label, act, this.#bar, words);
  }

  #button(selector, label, act, parent, ...children) {
    const onClick = (event) => {
      event.stopPropagation(); // The pile would spread out its cards.
      this.#usesKeyboard = event.detail === 0;
      act();
    };
    const attributes = { "aria-label": label, title: plainSentence(label) };
    this.#buttons.push(parent.appendChild(button(selector, attributes, onClick, ...children)));
    return this.#buttons.at(-1);
  }
}
