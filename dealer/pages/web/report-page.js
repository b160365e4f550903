// The page of a match or a tournament.

import { absenceTable, forfeitTable, timeTable } from "./conduct.js";
import { crossTable } from "./cross-table.js";
import { html, pageData } from "./dom.js";
import { notableGames } from "./notable.js";
import { standingsTable } from "./standings.js";
import { grouped } from "./words.js";

function showHeading({ title, verdict, agents, games, decisions }) {
  const forfeits = agents.reduce((sum, agent) => sum + agent.forfeits, 0);
  const figures = Object.entries({ agents: agents.length, games, decisions, forfeits }).map(
    ([name, figure]) => html("div", {}, html("dt", {}, name), html("dd", {}, grouped(figure))),
  );
  document.getElementById("title").textContent = title;
  document.getElementById("verdict").textContent = verdict;
  document.getElementById("figures").append(...figures);
}

/** A section with nothing to show goes. */
function showSections({ agents, crossTable: scores, notable, absent }) {
  const sections = {
    standings: standingsTable(agents),
    "cross-table": scores && crossTable(agents, scores),
    notable: notableGames(notable, document.querySelector(".theatre")),
    forfeits: forfeitTable(agents),
    absent: absent.length > 0 && absenceTable(absent),
    times: timeTable(agents),
  };
  for (const [id, content] of Object.entries(sections)) {
    if (content) {
      document.getElementById(id).append(content);
    } else {
      document.getElementById(id).remove();
    }
  }
}

function showColophon({ options, timeout, seed, trusted, agents }) {
  const lines = [`Refereed by cardhall · ${options} · ${timeout} s a decision · seed ${seed}`];
  if (trusted.length > 0) {
    const who = trusted.length === agents.length ? "All agents" : trusted.join(", ");
    lines.push(
      `Trusted: ${who} played every rotation in one process, and so could remember a deal.`,
    );
  }
  document.querySelector(".colophon").append(...lines.map((line) => html("p", {}, line)));
}

const report = pageData();
showHeading(report);
showSections(report);
showColophon(report);
