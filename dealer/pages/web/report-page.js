// The page of a match, a tournament or a ladder.

import { absenceTable, forfeitTable, timeTable } from "pages/conduct.js";
import { crossTable } from "pages/cross-table.js";
import { gameTickets, theatre } from "pages/games.js";
import { comparison, opponentsTable } from "pages/gauntlet.js";
import { followAddress } from "pages/navigation.js";
import { agentRecord } from "pages/record.js";
import { showColophon, showHeading, showSections } from "pages/sections.js";
import { curveTables, standingsTable } from "pages/standings.js";
import { historyTable } from "pages/versions.js";
import { pageData } from "viewer/dom.js";
import { introduce } from "viewer/names.js";
import { grouped } from "viewer/words.js";

const RELOAD_MILLISECONDS = 3000;

function figuresOf({ agents, games, decisions }) {
  return {
    agents: grouped(agents.length),
    games: grouped(games),
    decisions: grouped(decisions),
    forfeits: grouped(agents.reduce((sum, agent) => sum + agent.forfeits, 0)),
  };
}

function sectionsOf(report, games) {
  const { agents, isRated, records, gauntlet, histories, notable, absent } = report;
  return {
    standings: agents.length > 0 && standingsTable(report),
    "cross-table": isRated && crossTable(report, games),
    opponents: gauntlet && records.opponents.length > 1 && opponentsTable(report),
    comparison: gauntlet && agents.length > 1 && comparison(agents, gauntlet),
    curves: report.curves.some(({ points }) => points.length > 0) && curveTables(report),
    versions: histories.length > 0 && historyTable(histories),
    notable: notable.length > 0 && gameTickets(notable),
    forfeits: forfeitTable(agents),
    absent: absent.length > 0 && absenceTable(absent),
    times: timeTable(agents),
  };
}

function trustNotes({ trusted, agents }) {
  const who = trusted.length === agents.length ? "All agents" : trusted.join(", ");
  const note = `Trusted: ${who} played all seats of a deal in one process, and could remember it.`;
  return trusted.length > 0 ? [note] : [];
}

/** While the contest runs, it writes this file again and again. An open game is not disturbed. */
function keepReloading() {
  setInterval(
    () => document.querySelector("dialog[open]") || location.reload(),
    RELOAD_MILLISECONDS,
  );
}

const report = pageData();
const games = [...report.notable, ...report.samples];
const entrants = [...report.agents, ...report.absent].map(({ name }) => name);
introduce([...entrants, ...report.records.opponents]);
showHeading(report.title, report.verdict, figuresOf(report));
showSections(sectionsOf(report, games));
showColophon(report, ...trustNotes(report));
followAddress(agentRecord(report, games), theatre(games));
if (report.reloads) {
  keepReloading();
}
