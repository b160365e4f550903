// The buttons, the scrubber, the view switch and the keys.

import { button } from "viewer/dom.js";
import { nameTag, plainSentence } from "viewer/names.js";
import { seatChip } from "viewer/seats.js";
import { grouped } from "viewer/words.js";

const PAGE_STEPS = 10;
/** The boxes that scroll do so only up and down, and so have no use for the arrows. */
const KEY_OWNERS = {
  ArrowLeft: "select",
  ArrowRight: "select",
  PageUp: "select, .scrolls",
  PageDown: "select, .scrolls",
  Home: "select, .scrolls",
  End: "select, .scrolls",
  " ": "select, button, [type=checkbox]",
};

export class Controls {
  #root;
  #replay;
  #playback;
  #viewButtons;

  /** The keys work until `signal` aborts. */
  constructor(root, replay, playback, signal) {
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
    this.#viewButtons = replay.views.map((view, number) => this.#viewButton(view, number));
    root.querySelector(".views").append(...this.#viewButtons);
    root.querySelector(".views").hidden = replay.views.length === 1;
    document.addEventListener("keydown", (event) => this.#press(event), { signal });
  }

  show() {
    const { step, view, isPlaying } = this.#playback;
    const { moves } = this.#replay;
    const isMove = step >= 1 && step <= moves;
    const position = isMove ? `${grouped(step)} / ${grouped(moves)}` : this.#replay.stepName(step);
    const scrubber = this.#root.querySelector(".scrubber");
    scrubber.value = step;
    scrubber.ariaValueText = position;
    this.#root.querySelector(".position").textContent = position;
    this.#root.querySelector(".play").ariaLabel = isPlaying ? "Pause" : "Play";
    this.#root.classList.toggle("playing", isPlaying);
    this.#viewButtons.forEach((each, number) => {
      each.ariaPressed = number === view;
    });
  }

  #press(event) {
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

  #viewButton({ seesAll, seat }, number) {
    const labelled = (label, ...content) => {
      const attributes = { "aria-label": label, title: plainSentence(label) };
      return button("", attributes, () => this.#playback.lookAs(number), ...content);
    };
    if (seesAll) {
      return labelled("See everything", "Everything");
    }
    if (seat === undefined) {
      return labelled("See what an onlooker saw", "Onlooker");
    }
    const name = this.#replay.names[seat];
    return labelled(`See what ${name} saw`, seatChip(seat), nameTag(name));
  }
}

/** A key keeps the meaning that it has for the element in focus. */
function belongsToBrowser({ altKey, ctrlKey, metaKey, key, target }) {
  const owners = KEY_OWNERS[key];
  return altKey || ctrlKey || metaKey || Boolean(owners && target.matches(owners));
}
