// Who beat whom, as a heat map with the figures written in.

import { grid, RANKED_AGENT_COLUMN, ranked } from "pages/grid.js";
import { agentAddress } from "pages/navigation.js";
import { html } from "viewer/dom.js";
import { nameTag, plainSentence } from "viewer/names.js";

const PER_CENT = 100;
/** With more agents than this, the columns go by their places alone, in the order of the rows. */
const MOST_NAMED_COLUMNS = 8;

export function crossTable(agents, percents, seats) {
  const even = PER_CENT / seats;
  const isNamed = agents.length <= MOST_NAMED_COLUMNS;
  const opponents = agents.map(({ name, place }, column) => ({
    head: isNamed ? ranked(place, nameTag(name)) : html("span", { title: name }, place),
    kind: isNamed ? "roomy-heat" : "heat",
    cell: (agent, row) => heatCell(percents[row][column], even, agent.name, name),
  }));
  const sheet = grid("Head to head", [RANKED_AGENT_COLUMN, ...opponents], agents);
  sheet.style.setProperty("--opponents", agents.length);
  return sheet;
}

function heatCell(percent, even, name, opponent) {
  if (percent === null) {
    return html("div.unplayed", {}, "·");
  }
  const attributes = {
    href: agentAddress(name, opponent),
    tabindex: -1, // The keyboard gets to each pairing through the agent's record, in far fewer steps.
    title: plainSentence(`${name} against ${opponent}: ${percent} %`),
    "--lead": Math.min(Math.abs(percent - even) / even, 1),
  };
  return html(percent < even ? "a.behind" : "a.ahead", attributes, percent);
}
