// The frames that frames.py made, and what each view may see of them.

import { BACK, carriesBetween } from "viewer/cards.js";

/** A game from its deal up to some move, or to its result. */
export class Replay {
  frames = [];
  piles = [];
  faces = [];
  plays = [];
  result = null;
  /** By the step whose move each belongs to. */
  notes = new Map();

  /** With a `seat`, the frames hold only what that seat saw. */
  constructor({ title, options, seed, names, scoreLabel, talks, seat = null, debugging = null }) {
    Object.assign(this, { title, options, seed, names, scoreLabel, talks, seat, debugging });
    const seatViews = names.map((_, each) => ({ seat: each }));
    this.views = seat === null ? [{ seesAll: true }, {}, ...seatViews] : [seatViews[seat]];
  }

  get moves() {
    return this.frames.length - (this.result ? 2 : 1);
  }

  extend({ frames, piles, faces, plays }) {
    this.piles.push(...piles);
    this.faces.push(...faces);
    this.plays.push(...plays);
    for (const frame of frames) {
      frame.cards = [...(this.frames.at(-1)?.cards ?? this.piles.map(() => []))];
      for (const [pile, kept, added] of frame.changes) {
        frame.cards[pile] = [...frame.cards[pile].slice(0, kept), ...added];
      }
      this.frames.push(frame);
    }
  }

  /** The result has a frame of its own, so that it does not cover the last move. */
  conclude(result) {
    const last = this.frames.at(-1);
    this.result = result;
    this.frames.push({ ...last, told: last.told.map(() => []), turn: null, result });
  }

  seesSecretsOf(view, seat) {
    return Boolean(this.views[view].seesAll) || this.views[view].seat === seat;
  }

  cardsSeen(step, view, pileNumber) {
    const { shown, seat } = this.piles[pileNumber];
    const cards = this.frames[step].cards[pileNumber];
    const isOwner = shown === "to owner" && seat === this.views[view].seat;
    if (this.views[view].seesAll || shown === "to all" || isOwner) {
      return cards;
    }
    const shownPlace = shown === "top only" ? cards.length - 1 : -1;
    return cards.map((card, place) => (place === shownPlace ? card : BACK));
  }

  noteSeen(step, view) {
    const note = this.notes.get(step);
    return note && this.seesSecretsOf(view, note.seat) ? note : null;
  }

  playsSeen(step, view) {
    return this.frames[step].told[view].map((play) => this.plays[play]);
  }

  /** The cards that cross the table. If no play says which, the piles before and after tell. */
  carriesSeen(step, view) {
    const told = this.playsSeen(step, view).flatMap((play) => play.carry ?? []);
    if (told.length > 0 || step === 0) {
      return told;
    }
    const pilesAt = (each) => this.piles.map((_, pile) => this.cardsSeen(each, view, pile));
    return carriesBetween(pilesAt(step - 1), pilesAt(step));
  }

  linesSeen(step, view) {
    const { result } = this.frames[step];
    if (result) {
      return [...result.lines, result.headline];
    }
    return this.playsSeen(step, view).flatMap((play) => play.lines);
  }

  stepName(step) {
    if (step === 0) {
      return "Deal";
    }
    return step > this.moves ? "End" : String(step);
  }
}

/** A whole game, from deflated JSON in base 64. */
export async function unpackReplay(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const data = await new Response(text).json();
  const replay = new Replay(data);
  replay.extend(data);
  replay.conclude(data.result);
  replay.notes = new Map(data.notes.map((note) => [note.step, note]));
  return replay;
}
