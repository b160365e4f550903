// A gauntlet: the scores against each opponent, and the difference between two agents.

import { estimateCell, scoreText, signed } from "pages/figures.js";
import { grid, RANKED_AGENT_COLUMN } from "pages/grid.js";
import { html } from "viewer/dom.js";
import { nameTag } from "viewer/names.js";

export function opponentsTable({ agents, records, gauntlet: { scores } }) {
  const columns = records.opponents.map((name, column) => ({
    head: nameTag(name),
    label: name,
    kind: "estimate",
    cell: (_, row) => (scores[row][column] ? estimateCell(scores[row][column]) : "·"),
  }));
  return grid("Against each opponent", [RANKED_AGENT_COLUMN, ...columns], agents);
}

export function comparison(agents, { differences }) {
  const choices = ["One agent", "Another agent"].map((label, chosen) => {
    const options = agents.map(({ name }) => html("option", {}, name));
    options[chosen].selected = true;
    return html("select", { "aria-label": label }, ...options);
  });
  const finding = html("output");
  const show = () => {
    const [upper, lower] = choices.map((each) => each.selectedIndex).sort((a, b) => a - b);
    const lead = differences[upper][lower - upper - 1];
    finding.replaceChildren(...inWords(agents[upper].name, agents[lower].name, lead));
  };
  const form = html("div.sheet.comparison", {}, choices[0], "and", choices[1], finding);
  form.addEventListener("change", show);
  show();
  return form;
}

function inWords(upper, lower, lead) {
  if (!lead) {
    return [upper === lower ? "Choose two different agents." : "They have yet to play it all."];
  }
  const [value, low, high] = lead;
  const conclusion = low > 0 || high < 0 ? "That lead is clear." : "That is no clear difference.";
  const gap = `${scoreText(Math.abs(value))} ${value < 0 ? "less" : "more"} than`;
  return [
    nameTag(upper),
    ` scores ${value === 0 ? "the same as" : gap} `,
    nameTag(lower),
    ` (95 % interval ${signed(low)} to ${signed(high)}). ${conclusion}`,
  ];
}
