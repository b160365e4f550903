// One game as a person plays it. Moves that come faster than the pace are shown one by one.

import { Picker } from "browser/picker.js";
import { Rematch } from "browser/rematch.js";
import { button, closeOnOutsideTap, fromTemplate } from "viewer/dom.js";
import { Log, lineElements } from "viewer/log.js";
import { introduce, sentence } from "viewer/names.js";
import { Replay } from "viewer/replay.js";
import { Table } from "viewer/table.js";
import { openViewer } from "viewer/viewer.js";

const OWN_VIEW = 0;
/** Parts of a step's time: until its cards have landed, and a short breath between two players. */
const UNTIL_LANDED = 0.7;
const BREATH = 0.3;
/** The person knows where their own card goes, so it takes only this part of a step. */
const OWN_CARD = 0.6;
const PACE_KEY = "pace";

export class LiveGame {
  #host;
  #send;
  #replay;
  #root = fromTemplate("live");
  #closing = new AbortController();
  #table = null;
  #log;
  #picker;
  #step = -1;
  #timer = null;
  /** The moves on offer, until one is chosen. */
  #turn = null;
  /** The person's last move, until its frame is shown. */
  #played = null;
  #rematch;
  #isConnected = true;
  #hasGivenUp = false;
  #removeViewer = null;

  constructor(host, start, send) {
    this.#host = host;
    this.#send = send;
    this.#replay = new Replay(start);
    introduce(start.names);
    host.append(this.#root);
    this.#part("h1").textContent = start.title;
    this.#part(".facts").append(...sentence(`You play as ${start.names[start.seat]}`));
    this.#part(".rules p").textContent = start.howToPlay;
    this.#part(".rules").hidden = !start.howToPlay;
    this.#part(".skip").addEventListener("click", () => this.#skip());
    this.#rematch = new Rematch(start.names, () => send({ again: start.game }));
    const givingUp = this.#part(".giving-up");
    closeOnOutsideTap(givingUp);
    this.#part(".give-up").addEventListener("click", () => givingUp.showModal());
    this.#part(".play-on").addEventListener("click", () => givingUp.close());
    this.#part(".confirm").addEventListener("click", () => {
      send({ giveUp: start.game });
      givingUp.close();
      this.#hasGivenUp = true;
      this.#withdrawTurn();
      this.#skip();
    });
    const pace = this.#part(".speed");
    pace.value = sessionStorage.getItem(PACE_KEY) ?? pace.value;
    pace.addEventListener("change", () => sessionStorage.setItem(PACE_KEY, pace.value));
    this.#root.addEventListener("click", dropSecondClick, { capture: true });
    this.#root.addEventListener("keydown", dropRepeatedPress);
    this.#log = new Log(this.#part(".history"), this.#replay);
  }

  /** agent.py lists the messages. */
  receive(messages, isCatchingUp) {
    for (const message of messages) {
      const take = {
        frames: () => this.#takeFrames(message),
        turn: () => this.#takeTurn(message),
        played: () => this.#takePlayed(message.move),
        result: () => this.#takeResult(message),
      }[message.type];
      (take ?? (() => this.#rematch.show(message.type)))();
    }
    if (isCatchingUp || this.#hasGivenUp) {
      this.#skip();
    } else {
      this.#goOn();
    }
  }

  /** Nothing can be chosen until a new line brings the game anew. */
  loseLine() {
    this.#isConnected = false;
    this.#withdrawTurn();
    this.#rematch.show(null);
    this.#showState();
  }

  /** End a game that has no result, and will get none. */
  breakOff(headline, advice) {
    if (this.#replay.result) {
      return;
    }
    if (this.#table) {
      this.#takeResult({ headline, lines: [advice], winners: [], forfeits: [] });
      this.#skip();
    } else {
      this.#say(`${headline}. ${advice}`);
    }
  }

  offerNext(onClick) {
    this.#rematch.offerNext(onClick);
  }

  remove() {
    clearTimeout(this.#timer);
    this.#closing.abort();
    this.#removeViewer?.();
    this.#root.remove();
  }

  get #lastStep() {
    return this.#replay.frames.length - 1;
  }

  get #pace() {
    return Number(this.#part(".speed").value);
  }

  #part(selector) {
    return this.#root.querySelector(selector);
  }

  #takeFrames(frames) {
    this.#replay.extend(frames);
    if (this.#table) {
      return;
    }
    this.#table = new Table(this.#part(".table"), this.#replay);
    const watch = button(".pill.quiet", {}, () => this.#watchReplay(), "Watch the replay");
    this.#table.plaque.actions.append(...this.#rematch.elements, watch);
    this.#table.keepFitted(this.#closing.signal);
    this.#picker = new Picker(this.#table, this.#part(".choices"), {
      say: (text) => this.#say(text),
      choose: (move) => this.#choose(move),
      signal: this.#closing.signal,
    });
  }

  #takeTurn(turn) {
    this.#turn = turn;
  }

  /** The person's own card moves at once, and more quickly than the others' do. */
  #takePlayed(move) {
    this.#withdrawTurn();
    const isMovedAhead = "pile" in move && "source" in move && this.#step === this.#lastStep;
    this.#played = { step: this.#lastStep + 1, isMovedAhead };
    if (isMovedAhead) {
      const carry = { source: move.source, place: move.places.at(-1), target: move.pile };
      this.#table.moveAhead(this.#step, OWN_VIEW, carry, this.#pace * OWN_CARD);
      this.#pause(this.#pace * OWN_CARD * UNTIL_LANDED);
    }
  }

  #takeResult(result) {
    this.#withdrawTurn();
    this.#part(".giving-up").close();
    this.#rematch.showTally(result.tally);
    this.#replay.conclude(result);
  }

  #withdrawTurn() {
    this.#turn = null;
    this.#picker?.withdraw();
  }

  #choose(move) {
    if (this.#turn) {
      this.#send({ turn: this.#turn.number, move });
      this.#withdrawTurn();
      this.#showState();
    }
  }

  #goOn() {
    if (this.#timer === null && this.#step < this.#lastStep) {
      if (this.#pace === 0) {
        this.#skip();
        return;
      }
      const isMovedAhead = this.#played?.isMovedAhead && this.#played.step === this.#step + 1;
      this.#draw(this.#step + 1, this.#pace, isMovedAhead ? 1 : 0);
      this.#pause(this.#pace * this.#shareOfStep(isMovedAhead));
    }
    this.#showState();
  }

  #shareOfStep(isMovedAhead) {
    if (isMovedAhead && this.#replay.carriesSeen(this.#step, OWN_VIEW).length <= 1) {
      return this.#step === this.#lastStep ? 0 : BREATH;
    }
    return this.#step === this.#lastStep ? UNTIL_LANDED : 1;
  }

  #pause(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#timer = null;
      this.#goOn();
    }, milliseconds);
  }

  #skip() {
    clearTimeout(this.#timer);
    this.#timer = null;
    if (this.#step < this.#lastStep) {
      this.#draw(this.#lastStep, 0, 0);
    }
    this.#showState();
  }

  #draw(step, milliseconds, carriesDone) {
    this.#step = step;
    if (step >= this.#played?.step) {
      this.#played = null;
    }
    this.#table.show(step, OWN_VIEW, milliseconds, carriesDone);
    this.#log.show(step, OWN_VIEW);
    // The deal has a line or two for each player, which would push the page past the screen.
    const lines =
      step === 0 ? ["The cards are dealt."] : lineElements(this.#replay, step, OWN_VIEW);
    this.#part(".caption").replaceChildren(...lines);
  }

  /** Say whose move it is, and offer the moves once the table has caught up. */
  #showState() {
    const isBehind = this.#step < this.#lastStep;
    const isOwnTurn = Boolean(this.#turn) && !isBehind && this.#timer === null;
    const isOver = Boolean(this.#replay.result) && !isBehind;
    this.#part(".skip").hidden = this.#lastStep - this.#step < 2;
    this.#part(".give-up").disabled = Boolean(this.#replay.result) || !this.#isConnected;
    this.#root.classList.toggle("own-turn", isOwnTurn);
    const { title, names, seat } = this.#replay;
    document.title = `${isOwnTurn ? "Your turn · " : ""}${title}: ${names[seat]}`;
    if (isOwnTurn) {
      this.#table.hush();
      this.#picker.offer(this.#turn.moves);
    } else if (isOver) {
      this.#say("The game is over.");
    } else {
      const toPlay = this.#replay.frames[this.#step]?.turn ?? seat;
      const isWaiting = this.#isConnected && !isBehind && toPlay !== seat;
      this.#say(isWaiting ? `Waiting for ${names[toPlay]}…` : "");
    }
  }

  #say(text) {
    this.#part(".prompt p").replaceChildren(...sentence(text));
  }

  #watchReplay() {
    this.remove();
    this.#removeViewer = openViewer(this.#host, this.#replay, "The replay, as you saw it");
    this.#host.querySelector(".result .actions").append(...this.#rematch.elements);
    this.#host.querySelector(".play").focus();
  }
}

/** The second half of a double click would land on whatever the first has put under the pointer. */
function dropSecondClick(event) {
  if (event.detail > 1) {
    event.preventDefault();
    event.stopPropagation();
  }
}

/** A key that is held down would play one move after another. */
function dropRepeatedPress(event) {
  if (event.repeat && event.key === "Enter") {
    event.preventDefault();
  }
}
