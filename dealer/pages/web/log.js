// The play-by-play, up to the step that is shown.

import { html } from "./dom.js";
import { linesSeen, stepName } from "./film.js";

/** Drawing thousands of lines at every step would make a long game stutter. */
const STEPS_LOGGED = 60;

export function showLog(list, film, step, view, seek) {
  const entries = [];
  for (let past = Math.max(0, step - STEPS_LOGGED + 1); past <= step; past++) {
    const lines = linesSeen(film, past, view).map((line) => html("span", {}, line));
    const number = html("span.step", {}, stepName(film, past));
    const entry = html("li", { "aria-current": past === step }, number, html("div", {}, ...lines));
    entry.addEventListener("click", () => seek(past));
    entries.push(entry);
  }
  list.replaceChildren(...entries);
  list.scrollTop = list.scrollHeight;
}
