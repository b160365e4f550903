// Where the viewer is in the game, whose view it shows, and whether it is playing.

export const STEP_MILLISECONDS = 1200;

export class Playback {
  speed = 1;
  #timer = null;
  #draw;

  /** `draw` gets the milliseconds that the step's animation may take. */
  constructor(replay, draw) {
    const { step = 0, seat } = replay.debugging ?? {};
    this.step = step;
    this.view = replay.debugging ? replay.views.findIndex((view) => view.seat === seat) : 0;
    this.lastStep = replay.frames.length - 1;
    this.views = replay.views.length;
    this.#draw = draw;
  }

  get isPlaying() {
    return this.#timer !== null;
  }

  /** Go to a step, and stay there. */
  seek(step) {
    this.stop();
    this.#goTo(step);
  }

  lookAs(view) {
    this.view = view % this.views;
    this.#draw(0);
  }

  toggle() {
    if (this.isPlaying) {
      this.seek(this.step);
    } else {
      this.#playOn(this.step === this.lastStep ? 0 : this.step + 1);
    }
  }

  stop() {
    clearTimeout(this.#timer);
    this.#timer = null;
  }

  #playOn(step) {
    const wait = STEP_MILLISECONDS / this.speed;
    this.#timer = step < this.lastStep ? setTimeout(() => this.#playOn(step + 1), wait) : null;
    this.#goTo(step);
  }

  #goTo(step) {
    const isAnimated = step === this.step + 1;
    this.step = Math.min(Math.max(step, 0), this.lastStep);
    this.#draw(isAnimated ? STEP_MILLISECONDS / this.speed : 0);
  }
}
