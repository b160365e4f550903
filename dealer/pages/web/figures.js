// Figures in the cells of a table. An estimate is `[value, low, high]`.

import { html } from "viewer/dom.js";
import { grouped } from "viewer/words.js";

const MOST_DIVISIONS = 4;
const SCORE_DIGITS = 3;

export function scoreText(score) {
  return score.toFixed(SCORE_DIGITS).replace("-", "−");
}

/** `+0.052`, `−0.010`. */
export function signed(difference) {
  return `${difference < 0 ? "−" : "+"}${scoreText(Math.abs(difference))}`;
}

export function withMargin(figure, margin) {
  return html("span", {}, html("b", {}, figure), " ", html("small", {}, margin));
}

export function estimateCell([value, low, high]) {
  const between = low < 0 ? " to " : "–";
  return withMargin(scoreText(value), `${scoreText(low)}${between}${scoreText(high)}`);
}

/** What a figure between two agents is called. */
export function measureName({ metric }) {
  return metric === "wins" ? "Score" : "Payoff";
}

/** A figure of the report's records: a score in per cent, or a payoff. */
export function pairingFigure({ metric }, figure) {
  return metric === "wins" ? `${figure} %` : String(figure);
}

/** An agent's results as texts, by their labels. */
export function standingFigures(standing, isRated) {
  const counts = ["wins", "ties", "losses", "forfeits"].map((key) => [key, grouped(standing[key])]);
  return {
    score: scoreText(standing.score),
    payoff: scoreText(standing.payoff),
    ...(isRated && { rating: standing.rating.toFixed() }),
    ...Object.fromEntries(counts),
  };
}

/** Columns for the counts that items have under these names, in lower case. */
export function countColumns(...heads) {
  return heads.map((head) => ({
    head,
    kind: "figure",
    cell: (item) => grouped(item[head.toLowerCase()]),
  }));
}

/** Round numbers that enclose all the ranges. */
export function roundTicks(ranges) {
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
