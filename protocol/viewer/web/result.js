// The plaque that tells the result. It can be put away, to show the table beneath it.

import { closeButton, html, listing } from "viewer/dom.js";
import { sentence } from "viewer/names.js";

export class ResultPlaque {
  #box = html("div.result.plaque", { hidden: "" });
  #opener = html("button.show-result.pill", { type: "button", hidden: "" }, "Show the result");
  #closer = closeButton("Put the result away", () => this.#putAway(true));
  #text = html("div");
  #isPutAway = false;
  /** A page may put buttons here. */
  actions = html("div.actions");
  elements = [this.#box, this.#opener];

  constructor() {
    this.#box.append(this.#closer, this.#text, this.actions);
    this.#opener.addEventListener("click", () => this.#putAway(false));
  }

  /** No seat is told a forfeit's detail, which may give a hand away. */
  show(result, withDetails) {
    this.#isPutAway &&= Boolean(result);
    this.#box.hidden = !result || this.#isPutAway;
    this.#opener.hidden = !this.#isPutAway;
    this.#text.replaceChildren(...(result ? inWords(result, withDetails) : []));
  }

  #putAway(isPutAway) {
    this.#isPutAway = isPutAway;
    this.#box.hidden = isPutAway;
    this.#opener.hidden = !isPutAway;
    (isPutAway ? this.#opener : this.#closer).focus();
  }
}

function inWords({ headline, lines, forfeits }, withDetails) {
  const details = withDetails ? forfeits.filter((forfeit) => forfeit.detail) : [];
  return [
    html("h2", {}, ...sentence(headline)),
    ...lines.map((line) => html("p", {}, ...sentence(line))),
    ...details.map((forfeit) => listing("Details of the forfeit", forfeit.detail)),
  ];
}
