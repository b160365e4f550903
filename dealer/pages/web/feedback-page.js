// The page for the author of one entrant.

import {
  countColumns,
  estimateCell,
  measureName,
  roundTicks,
  standingFigures,
  withMargin,
} from "pages/figures.js";
import { gameTickets, theatre } from "pages/games.js";
import { AGENT_COLUMN, grid, plotColumn } from "pages/grid.js";
import { followAddress } from "pages/navigation.js";
import { showColophon, showHeading, showSections } from "pages/sections.js";
import { historyTable } from "pages/versions.js";
import { html, listing, pageData } from "viewer/dom.js";
import { introduce } from "viewer/names.js";
import { counted, grouped } from "viewer/words.js";

const POINTS_DIGITS = 2;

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

function ownFigures({ standing, isRated, marks, numbers }) {
  const total = (key) => pointsText(marks.reduce((sum, mark) => sum + mark[key], 0));
  const totals = Object.entries(numbers ?? {}).map(([name, sum]) => [
    `${name} noted`,
    grouped(sum),
  ]);
  return {
    ...(marks.length > 0 && { points: `${total("points")} / ${total("max_points")}` }),
    ...(standing && standingFigures(standing, isRated)),
    ...(standing?.slowest_decision_seconds && { "slowest decision": standing.slowest_decision }),
    ...Object.fromEntries(totals),
  };
}

function pointsText(points) {
  return String(Number(points.toFixed(POINTS_DIGITS)));
}

function markTable(marks) {
  const points = (mark) => withMargin(pointsText(mark.points), `of ${pointsText(mark.max_points)}`);
  const columns = [
    { head: "Criterion", kind: "agent", cell: ({ name }) => name },
    { head: "Points", kind: "figure", cell: points },
    { head: "Why", kind: "prose", cell: ({ text }) => text },
  ];
  return grid("Points", columns, marks);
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

function lessonList({ decisions, lessons }) {
  const judged = `The built-in expert has judged ${counted(decisions, "decision")} of your agent`;
  if (lessons.length === 0) {
    return html("p.sheet.all-clear", {}, `${judged}, and would change none.`);
  }
  const items = lessons.map(({ finding, advice }) =>
    problem(html("p", {}, html("b", {}, `It ${finding}.`), ` ${advice}`)),
  );
  return html(
    "div",
    {},
    html("p.note", {}, `${judged}. The costliest habit comes first.`),
    ...items,
  );
}

function recordTable(feedback) {
  const { opponents } = feedback;
  const rangeOf = ({ score: [value, low, high] }) => ({ low, value, high });
  const columns = [
    { ...AGENT_COLUMN, head: "Opponent" },
    {
      head: `Your ${measureName(feedback).toLowerCase()}`,
      kind: "figure",
      cell: ({ score }) => estimateCell(score),
    },
    plotColumn(roundTicks(opponents.map(rangeOf)), rangeOf),
    ...countColumns("Wins", "Ties", "Losses"),
  ];
  return grid("Against each opponent", columns, opponents);
}

function ownSections(feedback) {
  const { name, marks, refusal, faults, coach, games, opponents, versions, log } = feedback;
  return {
    marks: marks.length > 0 && markTable(marks),
    refusal: refusal && problem(html("p", {}, refusal.reason), refusal.detail),
    faults: faults?.length > 0 && faultList(faults),
    coach: coach && lessonList(coach),
    notable: games?.length > 0 && gameTickets(games),
    record: opponents && recordTable(feedback),
    versions: versions.length > 0 && historyTable([{ name, versions }]),
    output: log && html("div.sheet.problem", {}, listing("Output", log)),
  };
}

const feedback = pageData();
introduce([feedback.name, ...(feedback.opponents ?? []).map(({ name }) => name)]);
const sentences = [
  summaryOf(feedback),
  feedback.remark && `Of your files, the dealer ${feedback.remark}`,
  feedback.alias && `In the report you are ${feedback.alias}.`,
];
showHeading(feedback.name, sentences.filter(Boolean).join(" "), ownFigures(feedback));
showSections(ownSections(feedback));
showColophon(feedback);
followAddress(theatre(feedback.games ?? []));
