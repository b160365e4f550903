// The report's tables, and the plots inside their cells.

import { html, nameTag } from "viewer/dom.js";

/**
 * A table that scrolls sideways where it must. A column is `{head, cell, kind}`: `cell` takes an
 * item and its row's index, and `kind` is the class of the column's cells.
 */
export function grid(label, columns, items) {
  const heads = columns.map(({ head, kind }) => html(`th.${kind}`, { scope: "col" }, head));
  const rows = items.map((item, row) => {
    const cells = columns.map(({ cell, kind }) =>
      kind === "agent"
        ? html("th.agent", { scope: "row" }, cell(item, row))
        : html(`td.${kind}`, {}, cell(item, row)),
    );
    return html("tr", {}, ...cells);
  });
  const head = html("thead", {}, html("tr", {}, ...heads));
  const table = html("table", {}, head, html("tbody", {}, ...rows));
  return html("div.sheet", { role: "group", tabindex: 0, "aria-label": label }, table);
}

export const AGENT_COLUMN = { head: "Agent", kind: "agent", cell: (item) => nameTag(item.name) };

export const RANKED_AGENT_COLUMN = {
  ...AGENT_COLUMN,
  cell: ({ name, place }) => html("div.ranked", {}, html("span.rank", {}, place), nameTag(name)),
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
      html("span.range", { "--at": along(low), "--to": along(high) }),
      value < start
        ? html("span", { "--at": "-12px" }, "◂")
        : html("span.dot", { "--at": along(value) }),
    );
  };
  return { head: html("div.axis", {}, ...labels), kind: "plot", cell };
}
