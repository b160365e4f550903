// The standings, with a plot of whatever decides the places.

import { countColumns, estimateCell, measureName, roundTicks, withMargin } from "pages/figures.js";
import { grid, plotColumn, RANKED_AGENT_COLUMN } from "pages/grid.js";
import { html } from "viewer/dom.js";
import { nameTag } from "viewer/names.js";
import { grouped } from "viewer/words.js";

const SCORE = measure("Score", ({ score, interval }) => [score, ...interval]);
const PAYOFF = measure("Payoff", ({ payoff, payoff_interval: ends }) => [payoff, ...ends]);
const RATING = {
  ...measure("Rating", ({ rating, rating_interval: ends }) => [rating, ...ends]),
  cell: ({ rating, rating_interval: [, high] }) =>
    withMargin(rating.toFixed(), `±${(high - rating).toFixed()}`),
};

function measure(head, estimateOf) {
  const rangeOf = (agent) => {
    const [value, low, high] = estimateOf(agent);
    return { low, value, high };
  };
  return { head, kind: "figure", cell: (agent) => estimateCell(estimateOf(agent)), rangeOf };
}

export function standingsTable({ agents, isRated, metric, histories }) {
  const byWins = isRated ? [RATING, SCORE, PAYOFF] : [SCORE, PAYOFF];
  const [decisive, ...others] = metric === "wins" ? byWins : [PAYOFF, SCORE];
  const toScale = agents.filter((agent) => !(decisive === RATING && isHopeless(agent)));
  const ticks = roundTicks((toScale.length ? toScale : agents).map(decisive.rangeOf));
  const columns = [
    { ...RANKED_AGENT_COLUMN, cell: (agent) => nameCell(agent, histories) },
    decisive,
    plotColumn(ticks, decisive.rangeOf),
    ...others,
    ...countColumns("Wins", "Ties", "Losses", "Forfeits"),
  ];
  return grid("Standings", columns, agents);
}

/** Each learner's results from its first games to its last, on one scale. */
export function curveTables(report) {
  const column = measure(measureName(report), ({ estimate }) => estimate);
  const curves = report.curves.map(({ name, points }) => ({
    name,
    rows: points.map(([last, ...estimate], place) => {
      const first = place === 0 ? 1 : points[place - 1][0] + 1;
      return { games: `${grouped(first)}–${grouped(last)}`, estimate };
    }),
  }));
  const ticks = roundTicks(curves.flatMap(({ rows }) => rows.map(column.rangeOf)));
  const tables = curves.map(({ name, rows }) => {
    const games = { head: html("span", {}, "Games of ", nameTag(name)), kind: "agent" };
    const columns = [
      { ...games, cell: (row) => row.games },
      column,
      plotColumn(ticks, column.rangeOf),
    ];
    return grid(`Learning of ${name}`, columns, rows);
  });
  return html("div.curves", {}, ...tables);
}

/** An entrant of a ladder is marked if its newest version cannot start. */
function nameCell(agent, histories) {
  const cell = RANKED_AGENT_COLUMN.cell(agent);
  if (histories.find(({ name }) => name === agent.name)?.versions.at(-1).problem) {
    cell.append(html("span.cause", { title: "Its newest version cannot start" }, "old version"));
  }
  return cell;
}

/**
 * The rating of such an agent lies so far off that it would squash all others. Two that always
 * forfeit do score, since each wins when the other is the first to move.
 */
function isHopeless({ score, wins, ties, losses, forfeits }) {
  return score === 0 || forfeits > (wins + ties + losses) / 2;
}
