// How the agents behaved: their forfeits, their absences and their decision times.

import { AGENT_COLUMN, grid, LINKED_AGENT_COLUMN, plotColumn } from "pages/grid.js";
import { gameAddress } from "pages/navigation.js";
import { html } from "viewer/dom.js";
import { grouped } from "viewer/words.js";

/** The time axis runs in powers of ten, from a microsecond up. */
const FASTEST_POWER = -6;
const TIME_UNITS = ["µs", "ms", "s"];
const POWERS_PER_UNIT = 3;

export function forfeitTable(agents) {
  const forfeits = agents
    .toSorted((one, other) => other.forfeits - one.forfeits)
    .flatMap(({ name, faults }) => faults.map((fault) => ({ name, ...fault })));
  if (forfeits.length === 0) {
    return html("p.sheet.all-clear", {}, "No agent forfeited a game.");
  }
  const columns = [
    LINKED_AGENT_COLUMN,
    { head: "Cause", kind: "word", cell: ({ cause }) => html("span.cause", {}, cause) },
    { head: "Games", kind: "figure", cell: ({ count }) => grouped(count) },
    { head: "First in", kind: "word", cell: ({ game }) => gameLink(game) },
    { head: "What happened there", kind: "prose", cell: ({ summary }) => summary },
  ];
  return grid("Forfeits", columns, forfeits);
}

function gameLink(game) {
  return game ? html("a", { href: gameAddress(game.key) }, game.label) : "not shown";
}

export function absenceTable(absent) {
  const reasons = { head: "Reason", kind: "prose", cell: ({ reason }) => reason };
  return grid("Did not play", [AGENT_COLUMN, reasons], absent);
}

export function timeTable(agents) {
  const timed = agents
    .filter((agent) => agent.slowest_decision_seconds > 0)
    .sort((one, other) => other.mean_decision_seconds - one.mean_decision_seconds);
  if (timed.length === 0) {
    return html("p.sheet.all-clear", {}, "No decision was timed.");
  }
  const columns = [
    LINKED_AGENT_COLUMN,
    { head: "Mean", kind: "figure", cell: (agent) => agent.mean_decision },
    { head: "Slowest", kind: "figure", cell: (agent) => agent.slowest_decision },
    plotColumn(timeTicks(timed.map(timeRange)), timeRange),
  ];
  return grid("Decision times", columns, timed);
}

function timeRange(agent) {
  const power = (seconds) => Math.max(Math.log10(seconds), FASTEST_POWER);
  const mean = power(agent.mean_decision_seconds);
  return { low: mean, value: mean, high: power(agent.slowest_decision_seconds) };
}

function timeTicks(ranges) {
  const first = Math.floor(Math.min(...ranges.map((range) => range.low)));
  const last = Math.floor(Math.max(...ranges.map((range) => range.high))) + 1;
  return Array.from({ length: last - first + 1 }, (_, place) => {
    const tens = first + place - FASTEST_POWER;
    const unit = Math.min(Math.floor(tens / POWERS_PER_UNIT), TIME_UNITS.length - 1);
    const label = `${10 ** (tens - unit * POWERS_PER_UNIT)} ${TIME_UNITS[unit]}`;
    return { value: first + place, label };
  });
}
