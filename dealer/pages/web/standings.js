// The standings: a tournament's plot its ratings, and a match's its scores.

import { countColumns, estimateCell, roundTicks, withMargin } from "pages/figures.js";
import { grid, plotColumn, RANKED_AGENT_COLUMN } from "pages/grid.js";

export function standingsTable(agents, isRated) {
  const rangeOf = isRated ? ratingRange : scoreRange;
  const rating = { head: "Rating", kind: "figure", cell: ratingCell };
  const score = { head: "Score", kind: "figure", cell: scoreCell };
  const toScale = agents.filter((agent) => !(isRated && isHopeless(agent)));
  const plot = plotColumn(roundTicks((toScale.length ? toScale : agents).map(rangeOf)), rangeOf);
  const counts = countColumns("Wins", "Ties", "Losses", "Forfeits");
  const measures = isRated ? [rating, plot, score] : [score, plot];
  return grid("Standings", [RANKED_AGENT_COLUMN, ...measures, ...counts], agents);
}

/**
 * The rating of such an agent lies so far off that it would squash all others. Two that always
 * forfeit do score, since each wins when the other is the first to move.
 */
function isHopeless({ score, wins, ties, losses, forfeits }) {
  return score === 0 || forfeits > (wins + ties + losses) / 2;
}

function ratingRange({ rating, rating_interval: [low, high] }) {
  return { low, value: rating, high };
}

function scoreRange({ score, interval: [low, high] }) {
  return { low, value: score, high };
}

function ratingCell(agent) {
  const { value, high } = ratingRange(agent);
  return withMargin(value.toFixed(), `±${(high - value).toFixed()}`);
}

function scoreCell({ score, interval }) {
  return estimateCell([score, ...interval]);
}
