// The report's tables, and the plots inside their cells.

import { agentAddress } from "pages/navigation.js";
import { html } from "viewer/dom.js";
import { nameTag } from "viewer/names.js";

/**
 * A table whose rows wrap on a narrow screen. A column is `{head, cell, kind, label}`: `cell` takes
 * an item and its row's index, `kind` is the class of the column's cells, and `label` stands in
 * for a `head` that is no plain text.
 */
export function grid(label, columns, items) {
  const heads = columns.map(({ head, kind }) => html(`th.${kind}`, { scope: "col" }, head));
  const rows = items.map((item, row) =>
    html("tr", {}, ...columns.map((column) => cellOf(column, item, row))),
  );
  const head = html("thead", {}, html("tr", {}, ...heads));
  const table = html("table", {}, head, html("tbody", {}, ...rows));
  table.addEventListener("click", followRowsLink);
  return html("div.sheet", { role: "group", tabindex: 0, "aria-label": label }, table);
}

function cellOf({ head, cell, kind, label = head }, item, row) {
  if (kind === "agent") {
    return html("th.agent", { scope: "row" }, cell(item, row));
  }
  const attributes = typeof label === "string" ? { "data-label": label } : {};
  return html(`td.${kind}`, attributes, cell(item, row));
}

/** The whole row acts as the link in its heading, unless text is being selected. */
function followRowsLink({ target }) {
  if (!target.closest("a") && getSelection().isCollapsed) {
    target.closest("tbody tr")?.querySelector("th a")?.click();
  }
}

function agentLink(name) {
  return html("a", { href: agentAddress(name) }, nameTag(name));
}

export function ranked(place, name) {
  return html("div.ranked", {}, html("span.rank", {}, place), name);
}

export const AGENT_COLUMN = { head: "Agent", kind: "agent", cell: (item) => nameTag(item.name) };

export const LINKED_AGENT_COLUMN = { ...AGENT_COLUMN, cell: (item) => agentLink(item.name) };

export const RANKED_AGENT_COLUMN = {
  ...AGENT_COLUMN,
  cell: ({ name, place }) => ranked(place, agentLink(name)),
};

/**
 * A column that draws each item's `{low, value, high}` on one axis. `ticks` are the axis's
 * `{value, label}`, evenly spaced from its start to its end. Bars stop at both.
 */
export function plotColumn(ticks, rangeOf) {
  const [start, end] = [ticks[0].value, ticks.at(-1).value];
  const along = (value) => `${100 * Math.min(Math.max((value - start) / (end - start), 0), 1)}%`;
  const labels = ticks.map(({ value, label }) => html("span", { "--at": along(value) }, label));
  const cell = (item) => {
    const { low, value, high } = rangeOf(item);
    return html(
      "div.track",
      { "--divisions": ticks.length - 1 },
      high < start ? "" : html("span.range", { "--at": along(low), "--to": along(high) }),
      value < start
        ? html("span", { "--at": "-10px", role: "img", "aria-label": "far below" }, "◂")
        : html("span.dot", { "--at": along(value) }),
    );
  };
  return { head: html("div.axis", {}, ...labels), kind: "plot", cell };
}
