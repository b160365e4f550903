// The buttons, the scrubber, the view switch and the keys.

import { html, nameTag } from "viewer/dom.js";
import { EVERYTHING, ONLOOKER, stepName, viewOf } from "viewer/replay.js";
import { seatChip } from "viewer/seats.js";
import { grouped } from "viewer/words.js";

const PAGE_STEPS = 10;

export class Controls {
  #root;
  #replay;
  #playback;
  #viewButtons;

  constructor(root, replay, playback) {
    this.#root = root;
    this.#replay = replay;
    this.#playback = playback;
    const on = (selector, type, act) => root.querySelector(selector).addEventListener(type, act);
    on(".first", "click", () => playback.seek(0));
    on(".back", "click", () => playback.seek(playback.step - 1));
    on(".play", "click", () => playback.toggle());
    on(".forward", "click", () => playback.seek(playback.step + 1));
    on(".last", "click", () => playback.seek(playback.lastStep));
    on(".scrubber", "input", (event) => playback.seek(event.target.valueAsNumber));
    on(".speed", "change", (event) => {
      playback.speed = Number(event.target.value);
    });
    root.querySelector(".scrubber").max = playback.lastStep;
    this.#viewButtons = [
      this.#viewButton(EVERYTHING, "See everything", "Everything"),
      this.#viewButton(ONLOOKER, "See what an onlooker saw", "Onlooker"),
      ...replay.names.map((name, seat) =>
        this.#viewButton(viewOf(seat), `See what ${name} saw`, seatChip(seat), nameTag(name)),
      ),
    ];
    root.querySelector(".views").append(...this.#viewButtons);
  }

  show() {
    const { step, view, isPlaying } = this.#playback;
    const { moves } = this.#replay;
    const isMove = step >= 1 && step <= moves;
    const position = isMove ? `${grouped(step)} / ${grouped(moves)}` : stepName(this.#replay, step);
    const scrubber = this.#root.querySelector(".scrubber");
    scrubber.value = step;
    scrubber.ariaValueText = position;
    this.#root.querySelector(".position").textContent = position;
    this.#root.querySelector(".play").ariaLabel = isPlaying ? "Pause" : "Play";
    this.#root.classList.toggle("playing", isPlaying);
    this.#viewButtons.forEach((button, number) => {
      button.ariaPressed = number === view;
    });
  }

  press(event) {
    const playback = this.#playback;
    const act = {
      ArrowLeft: () => playback.seek(playback.step - 1),
      ArrowRight: () => playback.seek(playback.step + 1),
      PageUp: () => playback.seek(playback.step - PAGE_STEPS),
      PageDown: () => playback.seek(playback.step + PAGE_STEPS),
      Home: () => playback.seek(0),
      End: () => playback.seek(playback.lastStep),
      " ": () => playback.toggle(),
      v: () => playback.lookAs(playback.view + 1),
      V: () => playback.lookAs(playback.view + 1),
    }[event.key];
    if (act && !belongsToBrowser(event)) {
      event.preventDefault();
      act();
    }
  }

  #viewButton(view, label, ...content) {
    const attributes = { type: "button", "aria-label": label, title: label };
    const button = html("button", attributes, ...content);
    button.addEventListener("click", () => this.#playback.lookAs(view));
    return button;
  }
}

function belongsToBrowser({ altKey, ctrlKey, metaKey, key, target }) {
  return altKey || ctrlKey || metaKey || target.matches(key === " " ? "button, select" : "select");
}
