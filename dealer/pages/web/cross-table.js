// Who beat whom, as a heat map with the figures written in.

import { grid, RANKED_AGENT_COLUMN } from "pages/grid.js";
import { html } from "viewer/dom.js";

const PER_CENT = 100;
/** With more agents than this, the columns go by their places alone, in the order of the rows. */
const MOST_NAMED_COLUMNS = 8;

export function crossTable(agents, percents, seats) {
  const even = PER_CENT / seats;
  const isNamed = agents.length <= MOST_NAMED_COLUMNS;
  const opponents = agents.map(({ name, place }, column) => ({
    head: isNamed
      ? RANKED_AGENT_COLUMN.cell({ name, place })
      : html("span", { title: name }, place),
    kind: isNamed ? "roomy-heat" : "heat",
    cell: (agent, row) => heatCell(percents[row][column], even, `${agent.name} against ${name}`),
  }));
  const sheet = grid("Head to head", [RANKED_AGENT_COLUMN, ...opponents], agents);
  sheet.style.setProperty("--opponents", agents.length);
  return sheet;
}

function heatCell(percent, even, pairing) {
  if (percent === null) {
    return html("div.unplayed", {}, "·");
  }
  const attributes = {
    title: `${pairing}: ${percent} %`,
    "--lead": Math.min(Math.abs(percent - even) / even, 1),
  };
  return html(percent < even ? "div.behind" : "div.ahead", attributes, percent);
}
