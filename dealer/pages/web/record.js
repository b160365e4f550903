// One agent's record, against everybody or against one opponent, with games of it to watch.

import { countColumns, measureName, pairingFigure, standingFigures } from "pages/figures.js";
import { gameTickets } from "pages/games.js";
import { AGENT_COLUMN, grid } from "pages/grid.js";
import { agentAddress } from "pages/navigation.js";
import { figureEntries } from "pages/sections.js";
import { html } from "viewer/dom.js";
import { nameTag, sentence } from "viewer/names.js";
import { grouped } from "viewer/words.js";

/** In the order in which they are listed: there is most to learn from a loss. */
const OUTCOMES = ["A loss", "A forfeit", "A tie", "A win"];
const [LOSS, FORFEIT, TIE, WIN] = OUTCOMES;
const GAMES_OF_EACH_OUTCOME = 3;

/** The dialog that shows the agent which the address names. */
export function agentRecord(report, games) {
  const dialog = document.querySelector(".record");
  const part = (selector) => dialog.querySelector(selector);
  let shown = null;

  function show(address) {
    const isUnchanged = dialog.open && String(address) === shown;
    if (address.has("game") || isUnchanged) {
      return; // It waits beneath the game, scrolled to where it was.
    }
    shown = String(address);
    const row = report.agents.findIndex(({ name }) => name === address.get("agent"));
    if (row < 0) {
      dialog.close();
      return;
    }
    const [agent, results] = [report.agents[row], resultsOf(report.records, row)];
    const pairing = results.find(({ name }) => name === address.get("against"));
    const { title, summary, figures, sections } = pairing
      ? againstOne(report, games, agent, pairing)
      : againstAll(report, games, agent, results);
    part("h1").replaceChildren(...sentence(title));
    part(".summary").textContent = summary;
    part(".figures").replaceChildren(...figureEntries(figures));
    part(".report").replaceChildren(...sections);
    dialog.showModal();
    part(".leave").focus();
    dialog.scrollTop = 0;
  }
  return { dialog, show };
}

function resultsOf({ opponents, rows }, row) {
  return opponents.flatMap((name, column) => {
    const [figure, wins, ties, losses] = rows[row][column] ?? [];
    return figure === undefined ? [] : [{ name, figure, wins, ties, losses }];
  });
}

function againstAll(report, games, agent, results) {
  const link = ({ name }) => html("a", { href: agentAddress(agent.name, name) }, nameTag(name));
  const columns = [
    { ...AGENT_COLUMN, head: "Opponent", cell: link },
    {
      head: measureName(report),
      kind: "figure",
      cell: ({ figure }) => html("b", {}, pairingFigure(report, figure)),
    },
    ...countColumns("Wins", "Ties", "Losses"),
  ];
  return {
    title: agent.name,
    summary: `Place ${agent.place} of ${report.agents.length}.`,
    figures: standingFigures(agent, report.isRated),
    sections: [
      section("Games to watch", ticketsOf(report, games, agent.name)),
      section("Against each opponent", grid("Results by opponent", columns, results)),
    ],
  };
}

function againstOne(report, games, agent, { name: opponent, figure, wins, ties, losses }) {
  const together = games.filter((game) => seatOf(game, opponent) && seatOf(game, agent.name));
  const others = games.filter((game) => !together.includes(game) && seatOf(game, agent.name));
  const whole = sentence(`The whole record of ${agent.name}`);
  const link = html("p", {}, html("a", { href: agentAddress(agent.name) }, ...whole));
  const needsOthers = together.length === 0 && others.length > 0;
  return {
    title: `${agent.name} against ${opponent}`,
    summary: `They met in ${grouped(wins + ties + losses)} games.`,
    figures: {
      [measureName(report).toLowerCase()]: pairingFigure(report, figure),
      wins: grouped(wins),
      ties: grouped(ties),
      losses: grouped(losses),
    },
    sections: [
      section("Games to watch", ticketsOf(report, together, agent.name)),
      needsOthers ? section("Against others", ticketsOf(report, others, agent.name)) : "",
      html("section", {}, link),
    ],
  };
}

function section(heading, content) {
  return html("section", {}, html("h2", {}, heading), content);
}

function ticketsOf({ unrated }, games, name) {
  const own = games.filter((game) => seatOf(game, name));
  const chosen = OUTCOMES.flatMap((title) =>
    own
      .filter((game) => outcomeOf(game, name) === title)
      .slice(0, GAMES_OF_EACH_OUTCOME)
      .map((game) => ({ ...game, title })),
  );
  if (chosen.length > 0) {
    return gameTickets(chosen);
  }
  const elsewhere = ["Its author can list them all with ", html("code", {}, "cardhall games"), "."];
  return html(
    "p.note",
    {},
    "The report holds none of these games. ",
    ...(unrated ? [] : elsewhere),
  );
}

function seatOf(game, name) {
  return game.seats.find((seat) => seat.name === name);
}

function outcomeOf(game, name) {
  const { won, forfeited } = seatOf(game, name);
  if (!won) {
    return forfeited ? FORFEIT : LOSS;
  }
  return game.seats.filter((seat) => seat.won).length > 1 ? TIE : WIN;
}
