// The standings: a tournament's plot its ratings, and a match's its scores.

import { html } from "./dom.js";
import { grid, plotColumn, RANKED_AGENT_COLUMN } from "./grid.js";
import { grouped } from "./words.js";

const MOST_DIVISIONS = 4;
const SCORE_DIGITS = 3;

export function standingsTable(agents) {
  const isRated = "rating" in agents[0];
  const rangeOf = isRated ? ratingRange : scoreRange;
  const rating = { head: "Rating", kind: "figure", cell: ratingCell };
  const score = { head: "Score", kind: "figure", cell: scoreCell };
  // The rating of an agent that never scores lies so far off that it would squash all others.
  const toScale = agents.filter((agent) => agent.score > 0 || !isRated);
  const plot = plotColumn(roundTicks((toScale.length ? toScale : agents).map(rangeOf)), rangeOf);
  const counts = ["Wins", "Ties", "Losses", "Forfeits"].map((head) => ({
    head,
    kind: "figure",
    cell: (agent) => grouped(agent[head.toLowerCase()]),
  }));
  const measures = isRated ? [rating, plot, score] : [score, plot];
  return grid("Standings", [RANKED_AGENT_COLUMN, ...measures, ...counts], agents);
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
  const bounds = interval.map((bound) => bound.toFixed(SCORE_DIGITS));
  return withMargin(score.toFixed(SCORE_DIGITS), bounds.join("–"));
}

function withMargin(figure, margin) {
  return html("span", {}, html("b", {}, figure), " ", html("small", {}, margin));
}

/** Round numbers that enclose all the ranges. */
function roundTicks(ranges) {
  const low = Math.min(...ranges.map((range) => range.low));
  const high = Math.max(...ranges.map((range) => range.high));
  const least = (high - low) / MOST_DIVISIONS;
  const magnitude = Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((each) => each * 10 ** magnitude).find((each) => each >= least);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, place) => {
    const value = (first + place) * step;
    return { value, label: value.toFixed(Math.max(0, -magnitude)) };
  });
}
