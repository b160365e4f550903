// The score over time. Each seat's line has its own dashes, and ends in the seat's number.

import { html, svg } from "viewer/dom.js";
import { nameTag } from "viewer/names.js";
import { seatChip, seatNumber } from "viewer/seats.js";

const CHART = { width: 300, height: 140, left: 22, right: 274, top: 10, bottom: 130 };
const END_LABEL = { width: 21, height: 13, gap: 4 };

/** The choice holds for each game that is opened in this page. */
let showsEnd = false;

export class ScoreChart {
  #replay;
  #picture = svg("svg", { viewBox: `0 0 ${CHART.width} ${CHART.height}`, role: "img" });
  #step = 0;
  /** The frames that are drawn. Not even the scale tells of the others. */
  #frames;
  #lowest;
  #highest;

  constructor(panel, replay, seek) {
    this.#replay = replay;
    this.#picture.addEventListener("click", (event) => {
      const box = this.#picture.getBoundingClientRect();
      const x = ((event.clientX - box.x) / box.width) * CHART.width;
      seek(Math.round(((x - CHART.left) / (CHART.right - CHART.left)) * (replay.moves + 1)));
    });
    const legend = html("ul.legend", {}, ...replay.names.map(legendEntry));
    panel.querySelector(".chart").append(this.#picture, legend);
    const foresight = panel.querySelector(".foresight input");
    foresight.checked = showsEnd;
    foresight.addEventListener("change", () => {
      showsEnd = foresight.checked;
      this.show(this.#step);
    });
  }

  show(step) {
    const { frames, names, scoreLabel } = this.#replay;
    this.#step = step;
    this.#frames = showsEnd ? frames : frames.slice(0, step + 1);
    [this.#lowest, this.#highest] = [0, 1];
    for (const { scores } of this.#frames) {
      this.#lowest = Math.min(this.#lowest, ...scores);
      this.#highest = Math.max(this.#highest, ...scores);
    }
    const halfway = Math.round((this.#lowest + this.#highest) / 2);
    const latest = names.map((name, seat) => `${name} ${this.#frames.at(-1).scores[seat]}`);
    const when = this.#frames.length === frames.length ? "ending with" : "so far";
    const x = this.#x(step);
    this.#picture.ariaLabel = `${scoreLabel} over time, ${when} ${latest.join(", ")}`;
    this.#picture.replaceChildren(
      ...[...new Set([this.#lowest, halfway, this.#highest])].flatMap(this.#rule, this),
      ...names.map((_, seat) => this.#line(seat)),
      svg("rect.future", { x, y: 0, width: CHART.width - x, height: CHART.height }),
      svg("line.cursor", { x1: x, x2: x, y1: 0, y2: CHART.height }),
      ...this.#endLabels(),
    );
  }

  get #end() {
    return this.#x(this.#frames.length - 1);
  }

  #x(step) {
    return CHART.left + (step / (this.#replay.moves + 1)) * (CHART.right - CHART.left);
  }

  #y(score) {
    const share = (score - this.#lowest) / (this.#highest - this.#lowest);
    return CHART.bottom - share * (CHART.bottom - CHART.top);
  }

  #rule(score) {
    const y = this.#y(score);
    return [
      svg("line.rule", { x1: CHART.left, x2: CHART.right, y1: y, y2: y }),
      svg("text.tick", { x: CHART.left, y, dx: "-0.5em" }, score),
    ];
  }

  #line(seat) {
    const scores = this.#frames.map((frame) => frame.scores[seat]);
    const rises = scores.map((score, step) =>
      step && score !== scores[step - 1] ? `H${this.#x(step)}V${this.#y(score)}` : "",
    );
    const d = `M${CHART.left} ${this.#y(scores[0])}${rises.join("")}H${this.#end}`;
    return svg(`path.line.seat-${seat}`, { d });
  }

  /** At the ends of the lines, moved apart where they would overlap. */
  #endLabels() {
    const { scores } = this.#frames.at(-1);
    const bestFirst = [...scores.keys()].sort((one, other) => scores[other] - scores[one]);
    const { width, height, gap } = END_LABEL;
    let free = CHART.top;
    return bestFirst.map((seat, place) => {
      const lowest = CHART.bottom - (scores.length - 1 - place) * height;
      const y = Math.min(Math.max(this.#y(scores[seat]), free), lowest);
      free = y + height;
      return svg(
        `g.end.seat-${seat}`,
        { transform: `translate(${this.#end + gap + width / 2} ${y})` },
        svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: 3 }),
        svg("text", {}, seatNumber(seat)),
      );
    });
  }
}

function legendEntry(name, seat) {
  const stroke = svg(`path.line.seat-${seat}`, { d: "M0 3H24" });
  const sample = svg("svg", { viewBox: "0 0 24 6", "aria-hidden": true }, stroke);
  return html("li", {}, seatChip(seat), sample, nameTag(name));
}
