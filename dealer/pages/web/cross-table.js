// Who beat whom, as a heat map with the figures written in.

import { pairingFigure } from "pages/figures.js";
import { grid, RANKED_AGENT_COLUMN } from "pages/grid.js";
import { agentAddress } from "pages/navigation.js";
import { html } from "viewer/dom.js";
import { nameTag, plainSentence } from "viewer/names.js";

const PER_CENT = 100;
/** With more agents than this, the columns are narrow, and their names stand upright. */
const MOST_ROOMY_COLUMNS = 8;

export function crossTable(report, games) {
  const { agents, records } = report;
  const leadOf = heatScale(report);
  const met = new Set(games.flatMap(({ seats }) => pairsOf(seats)));
  const isRoomy = agents.length <= MOST_ROOMY_COLUMNS;

  function heatCell(agent, opponent, [figure] = []) {
    if (figure === undefined) {
      return html("div.unplayed", {}, "·");
    }
    const lead = leadOf(figure);
    const kind = lead < 0 ? "behind" : "ahead";
    const title = plainSentence(`${agent} against ${opponent}: ${pairingFigure(report, figure)}`);
    const attributes = { title, "--lead": Math.min(Math.abs(lead), 1) };
    if (!met.has(JSON.stringify([agent, opponent]))) {
      return html(`div.${kind}`, attributes, figure);
    }
    // The keyboard gets to each pairing through the agent's record, in far fewer steps.
    const link = { href: agentAddress(agent, opponent), tabindex: -1 };
    return html(`a.${kind}`, { ...attributes, ...link }, figure);
  }

  const opponents = agents.map(({ name }, column) => ({
    head: isRoomy ? html("div", {}, nameTag(name)) : html("span.upright", { title: name }, name),
    kind: isRoomy ? "roomy-heat" : "heat",
    cell: (agent, row) => heatCell(agent.name, name, records.rows[row][column] ?? []),
  }));
  const sheet = grid("Head to head", [RANKED_AGENT_COLUMN, ...opponents], agents);
  sheet.style.setProperty("--opponents", agents.length);
  return sheet;
}

function pairsOf(seats) {
  return seats.flatMap((one) => seats.map((other) => JSON.stringify([one.name, other.name])));
}

/** A function from a cell's figure to how good it is, from −1 to 1. */
function heatScale({ metric, lowScoreWins, seats, records }) {
  if (metric === "wins") {
    const even = PER_CENT / seats;
    return (percent) => (percent - even) / even;
  }
  const payoffs = records.rows.flat().flatMap((result) => (result ? [result[0]] : []));
  const even = payoffs.reduce((sum, each) => sum + each, 0) / payoffs.length;
  const reach = payoffs.reduce((most, each) => Math.max(most, Math.abs(each - even)), 0) || 1;
  return (payoff) => ((lowScoreWins ? -1 : 1) * (payoff - even)) / reach;
}
