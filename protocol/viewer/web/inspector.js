// The box in which a pile is spread out when it is clicked, tapped or opened with a key.

import { closeButton, closeOnOutsideTap, html } from "viewer/dom.js";
import { sentence } from "viewer/names.js";
import { cardElement } from "viewer/piles.js";

export class Inspector {
  #replay;
  #pileView = null;
  #heading = html("h2");
  #spread = html("div.spread");

  constructor(replay) {
    this.#replay = replay;
    const close = closeButton("Close", () => this.element.close());
    const attributes = { "aria-label": "Pile", tabindex: 0 };
    this.element = html("dialog.inspector.plaque.scrolls", attributes, close);
    this.element.append(this.#heading, this.#spread);
    this.element.addEventListener("close", () => this.refresh());
    closeOnOutsideTap(this.element);
  }

  open(pileView) {
    this.#pileView = pileView;
    this.element.showModal();
    this.refresh();
    this.element.focus();
  }

  /** Follow the pile as the game goes on. */
  refresh() {
    if (!this.element.open) {
      this.#spread.replaceChildren();
      return;
    }
    const { names, faces } = this.#replay;
    const { seat } = this.#pileView.pile;
    const { heading, known } = this.#pileView.contents();
    this.#heading.replaceChildren(
      ...sentence(seat === null ? heading : `${names[seat]}: ${heading}`),
    );
    this.#spread.replaceChildren(
      ...known.map((card) =>
        html("div", { role: "img", "aria-label": faces[card].name }, cardElement(faces, card)),
      ),
    );
  }
}
