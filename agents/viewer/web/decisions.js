// For `cardhall debug`: what the agent printed and chose at each of its decisions.

import { html, listing } from "viewer/dom.js";
import { sentence } from "viewer/names.js";
import { counted } from "viewer/words.js";

export class Decisions {
  #agent;
  #all;
  #byStep;
  #departures;
  #body;
  #buttons;

  constructor(root, replay, playback) {
    const { agent, decisions } = replay.debugging;
    this.#agent = agent;
    this.#all = decisions;
    this.#byStep = new Map(decisions.map((decision) => [decision.step, decision]));
    this.#departures = decisions.filter((decision) => decision.departs);
    const panel = root.querySelector(".decisions");
    this.#body = panel.querySelector(".decision");
    this.#buttons = [...panel.querySelectorAll("button")];
    panel.hidden = false;
    panel.querySelector(".tally").append(...sentence(this.#tally()));
    for (const button of this.#buttons) {
      button.addEventListener("click", () => {
        playback.seek(this.#reachedBy(button, playback.step)?.step ?? playback.step);
      });
    }
    const marks = this.#departures.map(({ step }) =>
      html("span", { "--at": step / playback.lastStep }),
    );
    root.querySelector(".marks").append(...marks);
  }

  show(step) {
    for (const button of this.#buttons) {
      button.ariaDisabled = !this.#reachedBy(button, step);
    }
    const decision = this.#byStep.get(step);
    const none = html("p.idle", {}, ...sentence(`${this.#agent} has nothing to decide here.`));
    this.#body.replaceChildren(...(decision ? this.#inFull(decision) : [none]));
  }

  /** The short form, for the play-by-play. */
  remark(step) {
    const decision = this.#byStep.get(step);
    if (!decision) {
      return "";
    }
    const { number, departs, chosen, printed } = decision;
    const words = departs ? `≠ Decision ${number}: ${chosen}` : `Decision ${number}`;
    const heading = html("span", {}, ...sentence(words));
    return html(
      departs ? "div.remark.departs" : "div.remark",
      {},
      heading,
      html("samp", {}, printed),
    );
  }

  #tally() {
    const made = counted(this.#all.length, "decision");
    return this.#departures.length
      ? `${this.#agent} differs from the record in ${this.#departures.length} of ${made}.`
      : `${this.#agent} agrees with the record in its ${made}.`;
  }

  #reachedBy({ dataset }, step) {
    const stops = dataset.stops === "differences" ? this.#departures : this.#all;
    return dataset.way === "back"
      ? stops.findLast((decision) => decision.step < step)
      : stops.find((decision) => decision.step > step);
  }

  #inFull({ number, departs, chosen, recorded, problem, printed }) {
    const line = (kind, label, text) =>
      html(kind, {}, html("b", {}, label), " ", ...sentence(text));
    return [
      line(departs ? "p.departs" : "p", `${departs ? "≠ " : ""}Decision ${number}:`, chosen),
      departs && recorded ? line("p", "Recorded:", recorded) : "",
      problem ? listing("What went wrong", problem) : "",
      printed ? listing("What it printed", printed) : html("p.idle", {}, "It printed nothing."),
    ];
  }
}
