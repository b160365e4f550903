// The play-by-play, from the deal up to the step that is shown, and the caption with its last step.

import { html } from "viewer/dom.js";
import { sentence } from "viewer/names.js";

/** The browser lays out only the sheets that are in view, which keeps a long game quick. */
const STEPS_ON_A_SHEET = 100;

/** The lines of one step, as elements. */
export function lineElements(replay, step, view) {
  return replay.linesSeen(step, view).map((line) => html("span", {}, ...sentence(line)));
}

export class Log {
  #window = html("div.log-window.scrolls", { role: "group", tabindex: 0, "aria-label": "Plays" });
  #sheets = html("div.log");
  #replay;
  #remark;
  #view = null;
  #entries = [];

  /** `seek` goes to the step that is clicked. `remark` gives what else is to be said of a step. */
  constructor(panel, replay, { seek = null, remark = () => "" } = {}) {
    this.#replay = replay;
    this.#remark = remark;
    panel.appendChild(this.#window).append(this.#sheets);
    if (seek) {
      this.#sheets.classList.add("seeks");
      this.#sheets.addEventListener("click", ({ target }) => {
        const step = this.#entries.indexOf(target.closest("li"));
        if (step >= 0) {
          seek(step);
        }
      });
    }
  }

  show(step, view) {
    const isJump = view !== this.#view || step !== this.#entries.length;
    this.#cutTo(view === this.#view ? step + 1 : 0);
    this.#view = view;
    while (this.#entries.length <= step) {
      this.#append(this.#entries.length);
    }
    if (isJump) {
      this.#window.scrollTop = 0; // The window is reversed, so this is its newest end.
    }
  }

  #cutTo(length) {
    while (this.#sheets.childElementCount > Math.ceil(length / STEPS_ON_A_SHEET)) {
      this.#sheets.lastElementChild.remove();
    }
    for (const entry of this.#entries.splice(length).slice(0, STEPS_ON_A_SHEET)) {
      entry.remove();
    }
  }

  #append(step) {
    if (step % STEPS_ON_A_SHEET === 0) {
      this.#sheets.append(html("ol"));
    }
    const number = html("span.step", {}, this.#replay.stepName(step));
    const lines = html("div", {}, ...lineElements(this.#replay, step, this.#view));
    const note = this.#replay.noteSeen(step, this.#view);
    const noted = note ? html(`p.agent-note.seat-${note.seat}`, { dir: "auto" }, note.text) : "";
    const entry = html("li", {}, number, lines, noted, this.#remark(step, this.#view));
    this.#entries.push(entry);
    this.#sheets.lastElementChild.append(entry);
  }
}
