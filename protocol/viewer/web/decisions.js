// For `cardhall debug`: what is to be said of each decision of one seat. findings.py words it.

import { html, listing } from "viewer/dom.js";
import { sentence } from "viewer/names.js";

export class Decisions {
  #replay;
  #all;
  #byStep;
  #marked;
  #body;
  #buttons;

  constructor(root, replay, playback) {
    const { decisions, verdict, mark } = replay.debugging;
    this.#replay = replay;
    this.#all = decisions;
    this.#byStep = new Map(decisions.map((decision) => [decision.step, decision]));
    this.#marked = decisions.filter((decision) => decision.kind !== "plain");
    const panel = root.querySelector(".decisions");
    this.#body = panel.querySelector(".decision");
    this.#buttons = [...panel.querySelectorAll("button")];
    panel.hidden = false;
    panel.querySelector(".tally").append(...sentence(verdict));
    panel.querySelector(".mark").textContent = mark;
    for (const button of this.#buttons) {
      const { way, stops } = button.dataset;
      button.ariaLabel = `${way === "back" ? "Previous" : "Next"} ${stops ? mark.toLowerCase() : "decision"}`;
      button.addEventListener("click", () => {
        playback.seek(this.#reachedBy(button, playback.step)?.step ?? playback.step);
      });
    }
    const marks = this.#marked.map(({ step, kind }) =>
      html(`span.${kind}`, { "--at": step / playback.lastStep }),
    );
    root.querySelector(".marks").append(...marks);
  }

  /** The table shows the position in which the decision is about to be made. */
  show(step, view) {
    for (const button of this.#buttons) {
      button.ariaDisabled = !this.#reachedBy(button, step);
    }
    const isSeen = this.#replay.seesSecretsOf(view, this.#replay.debugging.seat);
    const decision = isSeen && this.#byStep.get(step);
    const idle = () => [html("p.idle", {}, ...sentence(this.#whyNothing(step, isSeen)))];
    this.#body.replaceChildren(...(decision ? inFull(decision) : idle()));
  }

  /** The short form, for the play-by-play. It goes with the move that the decision led to. */
  remark(step, view) {
    const decision = this.#byStep.get(step - 1);
    if (!(decision && this.#replay.seesSecretsOf(view, this.#replay.debugging.seat))) {
      return "";
    }
    const { heading, kind, comment, printed } = decision;
    const words = html("span", {}, ...sentence(comment ? `${heading}: ${comment}` : heading));
    return html(`div.remark.${kind}`, {}, words, html("samp", {}, printed));
  }

  #whyNothing(step, isSeen) {
    const { names, frames, moves, debugging } = this.#replay;
    const name = names[debugging.seat];
    const last = this.#all.at(-1);
    if (!isSeen) {
      return `The decisions may give ${name}'s cards away, so this view leaves them out.`;
    }
    if (last?.kind === "fault" && step > last.step) {
      return `Nothing follows the fault at ${last.heading.toLowerCase()}.`;
    }
    if (step >= moves) {
      return "The game is over.";
    }
    const isOwn = frames[step].turn === debugging.seat;
    return isOwn ? `${name} has no choice here.` : `${names[frames[step].turn]} is to move.`;
  }

  #reachedBy({ dataset }, step) {
    const stops = dataset.stops ? this.#marked : this.#all;
    return dataset.way === "back"
      ? stops.findLast((decision) => decision.step < step)
      : stops.find((decision) => decision.step > step);
  }
}

function inFull({ heading, kind, fact, comment, detail, printed, note }) {
  return [
    html(`p.${kind}`, {}, html("b", {}, `${heading}:`), " ", ...sentence(fact)),
    comment ? html("p.comment", {}, ...sentence(comment)) : "",
    detail ? listing("What went wrong", detail) : "",
    note ? listing("Its note", note) : "",
    printed ? listing("What it printed", printed) : "",
  ];
}
