// The play-by-play, up to the step that is shown.

import { html } from "viewer/dom.js";
import { linesSeen, stepName } from "viewer/replay.js";

/** Drawing thousands of lines at every jump would make scrubbing stutter. */
const STEPS_LOGGED = 60;

export class Log {
  #list;
  #replay;
  #seek;
  #shown = {};

  constructor(list, replay, seek) {
    this.#list = list;
    this.#replay = replay;
    this.#seek = seek;
  }

  show(step, view) {
    const goesOn = view === this.#shown.view && step === this.#shown.step + 1;
    this.#shown = { step, view };
    if (!goesOn) {
      this.#list.replaceChildren();
    }
    for (let past = goesOn ? step : Math.max(0, step - STEPS_LOGGED + 1); past <= step; past++) {
      this.#list.append(this.#entry(past, view));
    }
    if (this.#list.childElementCount > STEPS_LOGGED) {
      this.#list.firstElementChild.remove();
    }
  }

  #entry(step, view) {
    const lines = linesSeen(this.#replay, step, view).map((line) => html("span", {}, line));
    const number = html("span.step", {}, stepName(this.#replay, step));
    const entry = html("li", {}, number, html("div", {}, ...lines));
    entry.addEventListener("click", () => this.#seek(step));
    return entry;
  }
}
