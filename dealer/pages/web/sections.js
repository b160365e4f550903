// The frame of a report or a feedback page: its heading, its sections and its last lines.

import { html } from "viewer/dom.js";
import { sentence } from "viewer/names.js";

/** `figures` are texts by their labels. */
export function showHeading(title, verdict, figures) {
  document.getElementById("title").replaceChildren(...sentence(title));
  document.getElementById("verdict").replaceChildren(...sentence(verdict));
  document.getElementById("figures").append(...figureEntries(figures));
}

export function figureEntries(figures) {
  return Object.entries(figures).map(([label, figure]) =>
    html("div", {}, html("dt", {}, label), html("dd", {}, figure)),
  );
}

/** `sections` are elements by the section's id. A section with nothing to show goes. */
export function showSections(sections) {
  for (const [id, content] of Object.entries(sections)) {
    if (content) {
      document.getElementById(id).append(content);
    } else {
      document.getElementById(id).remove();
    }
  }
}

export function showColophon({ options, timeout, seed, unrated, firstDeals }, ...notes) {
  const facts = ["Refereed by cardhall", options, `${timeout} s a decision`];
  const lines = [(seed ? [...facts, `seed ${seed}`] : facts).join(" · "), ...notes];
  if (unrated) {
    lines.push(
      "The rated deals stay in use, so all games and output here are of unrated games on other deals.",
    );
  }
  if (firstDeals) {
    lines.push("The deals stay in use, so the games and output here are of the first few only.");
  }
  document
    .querySelector(".colophon")
    .append(...lines.map((line) => html("p", {}, ...sentence(line))));
}
