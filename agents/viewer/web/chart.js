// The score over time. Each seat's line has its own dashes, and ends in the seat's number.

import { html, svg } from "viewer/dom.js";
import { nameTag } from "viewer/names.js";
import { seatChip } from "viewer/seats.js";

const CHART = { width: 300, height: 140, left: 22, right: 279, top: 10, bottom: 130 };
const END_LABEL_HEIGHT = 13;

export class ScoreChart {
  #replay;
  #lowest = 0;
  #highest = 1;
  #future = svg("rect.future", { y: 0, height: CHART.height });
  #cursor = svg("line.cursor", { y1: 0, y2: CHART.height });

  constructor(root, replay, seek) {
    this.#replay = replay;
    for (const { scores } of replay.frames) {
      this.#lowest = Math.min(this.#lowest, ...scores);
      this.#highest = Math.max(this.#highest, ...scores);
    }
    const halfway = Math.round((this.#lowest + this.#highest) / 2);
    const final = replay.names.map((name, seat) => `${name} ${replay.frames.at(-1).scores[seat]}`);
    const picture = svg(
      "svg",
      {
        viewBox: `0 0 ${CHART.width} ${CHART.height}`,
        role: "img",
        "aria-label": `${replay.scoreLabel} over time, ending with ${final.join(", ")}`,
      },
      ...[...new Set([this.#lowest, halfway, this.#highest])].flatMap(this.#rule, this),
      ...replay.names.map((_, seat) => this.#line(seat)),
      this.#future,
      this.#cursor,
      ...this.#endLabels(),
    );
    picture.addEventListener("click", (event) => {
      const box = picture.getBoundingClientRect();
      const x = ((event.clientX - box.x) / box.width) * CHART.width;
      seek(Math.round(((x - CHART.left) / (CHART.right - CHART.left)) * (replay.moves + 1)));
    });
    root.append(picture, html("ul.legend", {}, ...replay.names.map(legendEntry)));
  }

  show(step) {
    const x = this.#x(step);
    this.#cursor.setAttribute("x1", x);
    this.#cursor.setAttribute("x2", x);
    this.#future.setAttribute("x", x);
    this.#future.setAttribute("width", CHART.width - x);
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
    const scores = this.#replay.frames.map((frame) => frame.scores[seat]);
    const rises = scores.map((score, step) =>
      step && score !== scores[step - 1] ? `H${this.#x(step)}V${this.#y(score)}` : "",
    );
    const d = `M${CHART.left} ${this.#y(scores[0])}${rises.join("")}H${CHART.right}`;
    return svg(`path.line.seat-${seat}`, { d });
  }

  /** At the ends of the lines, moved apart where they would overlap. */
  #endLabels() {
    const { scores } = this.#replay.frames.at(-1);
    const bestFirst = [...scores.keys()].sort((one, other) => scores[other] - scores[one]);
    let free = CHART.top;
    return bestFirst.map((seat, place) => {
      const lowest = CHART.bottom - (scores.length - 1 - place) * END_LABEL_HEIGHT;
      const y = Math.min(Math.max(this.#y(scores[seat]), free), lowest);
      free = y + END_LABEL_HEIGHT;
      return svg(
        `g.end.seat-${seat}`,
        { transform: `translate(${CHART.right + END_LABEL_HEIGHT} ${y})` },
        svg("circle", { r: END_LABEL_HEIGHT / 2 }),
        svg("text", {}, seat),
      );
    });
  }
}

function legendEntry(name, seat) {
  const stroke = svg(`path.line.seat-${seat}`, { d: "M0 3H24" });
  const sample = svg("svg", { viewBox: "0 0 24 6", "aria-hidden": true }, stroke);
  return html("li", {}, seatChip(seat), sample, nameTag(name));
}
