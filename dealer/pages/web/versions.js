// The versions of a ladder's entrants, and whether the newest is better than the last.

import { signed, withMargin } from "pages/figures.js";
import { AGENT_COLUMN, grid } from "pages/grid.js";
import { html } from "viewer/dom.js";

/** Everybody's versions, an entrant to a row. */
export function historyTable(histories) {
  const columns = [
    AGENT_COLUMN,
    {
      head: "Versions",
      kind: "prose",
      cell: ({ versions }) => html("ol.versions", {}, ...versions.map(versionLine)),
    },
    { head: "Change", kind: "word", cell: ({ versions }) => changeCell(versions) },
  ];
  return grid("Versions", columns, histories);
}

function versionLine({ arrived, in_place: isInPlace, problem }) {
  const date = html("time", { datetime: arrived }, arrived.slice(0, 16).replace("T", " "));
  if (problem) {
    return html("li", {}, date, " ", html("span.cause", {}, "cannot start"), ` ${problem}`);
  }
  return html("li", {}, date, isInPlace ? html("b", {}, " in place") : "");
}

function changeCell(versions) {
  const current = versions.find((version) => version.in_place);
  const hasEarlier = current && versions.slice(0, current.number - 1).some((each) => !each.problem);
  if (!current?.change) {
    return hasEarlier ? "nothing to compare" : "";
  }
  const { value, interval } = current.change;
  const [low, high] = interval;
  const finding = (low > 0 && "better") || (high < 0 && "worse") || "no clear change";
  return withMargin(`${finding}: ${signed(value)}`, `${signed(low)} to ${signed(high)}`);
}
