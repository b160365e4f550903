// The page for the author of one entrant.

import { countColumns, estimateCell, roundTicks, standingFigures } from "pages/figures.js";
import { gameTickets, theatre } from "pages/games.js";
import { AGENT_COLUMN, grid, plotColumn } from "pages/grid.js";
import { followAddress } from "pages/navigation.js";
import { showColophon, showHeading, showSections } from "pages/sections.js";
import { historyTable } from "pages/versions.js";
import { html, listing, pageData } from "viewer/dom.js";
import { introduce } from "viewer/names.js";
import { counted } from "viewer/words.js";

function summaryOf({ title, standing, entrants, refusal }) {
  if (!standing) {
    return `${title}: your agent could not start, and did not play.`;
  }
  const sentences = [`${title}: place ${standing.place} of ${entrants}.`];
  if (refusal) {
    sentences.push("Your newest version cannot start, so the last good one plays.");
  }
  if (standing.forfeit_causes.withdrawn) {
    sentences.push("After too many forfeits in a row, further games were lost without play.");
  }
  return sentences.join(" ");
}

function ownFigures({ standing, isRated }) {
  if (!standing) {
    return {};
  }
  const figures = standingFigures(standing, isRated);
  // A decision that ran out of time was slower still, but has no figure.
  const isKnown = standing.slowest_decision_seconds > 0 && !standing.forfeit_causes.timeout;
  return isKnown ? { ...figures, "slowest decision": standing.slowest_decision } : figures;
}

function problem(heading, detail) {
  return html("div.sheet.problem", {}, heading, detail ? listing("Details", detail) : "");
}

function faultList(faults) {
  const items = faults.map(({ cause, count, summary, detail }) => {
    const badge = html("span.cause", {}, `${cause} · ${counted(count, "game")}`);
    return problem(html("p", {}, badge, ` ${summary}`), detail);
  });
  return html("div", {}, ...items);
}

function recordTable(opponents) {
  const rangeOf = ({ score: [value, low, high] }) => ({ low, value, high });
  const columns = [
    { ...AGENT_COLUMN, head: "Opponent" },
    { head: "Your score", kind: "figure", cell: ({ score }) => estimateCell(score) },
    plotColumn(roundTicks(opponents.map(rangeOf)), rangeOf),
    ...countColumns("Wins", "Ties", "Losses"),
  ];
  return grid("Against each opponent", columns, opponents);
}

function ownSections({ name, refusal, faults, games, opponents, versions, log }) {
  return {
    refusal: refusal && problem(html("p", {}, refusal.reason), refusal.detail),
    faults: faults?.length > 0 && faultList(faults),
    notable: games?.length > 0 && gameTickets(games),
    record: opponents && recordTable(opponents),
    versions: versions.length > 0 && historyTable([{ name, versions }]),
    output: log && html("div.sheet.problem", {}, listing("Output", log)),
  };
}

const feedback = pageData();
introduce([feedback.name, ...(feedback.opponents ?? []).map(({ name }) => name)]);
const remark = feedback.remark && ` Of your files, the dealer ${feedback.remark}`;
showHeading(feedback.name, `${summaryOf(feedback)}${remark}`, ownFigures(feedback));
showSections(ownSections(feedback));
showColophon(feedback);
followAddress(theatre(feedback.games ?? []));
