// Players' names, which may be long, nearly alike, or written from right to left.

import { html } from "viewer/dom.js";

/** Names that part within this many characters can be told apart however they are cut. */
const SHORT_START = 4;
/** What stays in view around the place where two names part: the word so far, and a little more. */
const KEPT_BEFORE = /[\p{L}\p{N}]{0,4}$/u;
const KEPT_AFTER = 1;
/** An ellipsis in place of so few characters would save no room. */
const SHORTEST_CUT = 4;
const NOT_ASCII = /[^ -~]/;

const partsByName = new Map();
let foreignNames = null;

/** Tell this module all names that the page will show, before any is drawn. */
export function introduce(names) {
  const all = [...new Set([...partsByName.keys(), ...names])];
  const spelled = all.map((name) => [...name]);
  all.forEach((name, place) => {
    partsByName.set(name, partsOf(spelled[place], spelled));
  });
  const longestFirst = all.filter((name) => NOT_ASCII.test(name)).sort(byFallingLength);
  foreignNames = longestFirst.length
    ? new RegExp(`(${longestFirst.map(literal).join("|")})`)
    : null;
}

/** A name. Where room is short, it gives up first what it has in common with other names. */
export function nameTag(name) {
  const parts = partsByName.get(name) ?? [{ text: name, isKept: false }];
  const spans = parts.map(({ text, isKept }) => html(isKept ? "span.kept" : "span", {}, text));
  return html("bdi.name", { title: name }, ...spans);
}

/** The nodes of a sentence, in which no right-to-left name can reorder the words around it. */
export function sentence(text) {
  const pieces = foreignNames ? text.split(foreignNames) : [text];
  return pieces.map((piece, place) => (place % 2 ? html("bdi", {}, piece) : piece));
}

/** The same for a tooltip, which holds no elements. */
export function plainSentence(text) {
  return foreignNames ? text.replace(new RegExp(foreignNames, "g"), "\u2068$1\u2069") : text;
}

/** Split a name into the parts that tell it from the others, and those that may be cut. */
function partsOf(letters, everybody) {
  const others = everybody.filter((other) => other !== letters);
  const forks = [...new Set(others.map((other) => sharedStart(letters, other)))];
  const spans = forks
    .filter((fork) => fork >= SHORT_START)
    .map((fork) => {
      const [before] = letters.slice(0, fork).join("").match(KEPT_BEFORE);
      return [fork - [...before].length, fork + KEPT_AFTER];
    });
  const isKept = (place) => spans.some(([first, last]) => place >= first && place <= last);
  const runs = [];
  letters.forEach((letter, place) => {
    if (runs.at(-1)?.isKept === isKept(place)) {
      runs.at(-1).text += letter;
    } else {
      runs.push({ text: letter, isKept: isKept(place) });
    }
  });
  return runs.map((run) => ({ ...run, isKept: run.isKept || run.text.length < SHORTEST_CUT }));
}

function sharedStart(one, other) {
  const fork = one.findIndex((letter, place) => letter !== other[place]);
  return fork < 0 ? one.length : fork;
}

function byFallingLength(one, other) {
  return other.length - one.length;
}

function literal(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
