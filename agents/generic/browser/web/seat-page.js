// The page of a seat: it keeps the line to its agent, and shows one game after another.

import { LiveGame } from "browser/live-game.js";

const host = document.querySelector("main");
const socket = new WebSocket(`ws://${location.host}${location.pathname}`);
/** Messages of a later game wait here, until the person has done with the one that is shown. */
const unread = [];
let game = null;

function send(choice) {
  socket.send(JSON.stringify(choice));
}

function read({ isCatchingUp }) {
  if (!game && unread.length > 0) {
    host.replaceChildren();
    game = new LiveGame(host, unread.shift(), send);
  }
  const next = unread.findIndex((message) => message.type === "start");
  game?.receive(unread.splice(0, next < 0 ? unread.length : next), isCatchingUp);
  if (unread.length > 0) {
    game.offerNext(nextGame);
  } else if (socket.readyState === WebSocket.CLOSED) {
    sayDealerHasGone();
  }
}

function nextGame() {
  game.remove();
  game = null;
  read({ isCatchingUp: false });
}

function sayDealerHasGone() {
  const headline = "The dealer has gone";
  const advice = "The terminal says why. If only a connection was cut, reload this page.";
  if (game) {
    game.breakOff(headline, advice);
  } else {
    host.querySelector("p").textContent = `${headline}. ${advice}`;
  }
}

let batches = 0;
socket.addEventListener("message", ({ data }) => {
  const messages = JSON.parse(data);
  unread.push(...messages);
  batches += 1;
  // The first batch is the game so far. Whoever has moved in it has seen it already.
  read({ isCatchingUp: batches === 1 && messages.some(({ type }) => type === "played") });
});
socket.addEventListener("close", () => read({ isCatchingUp: false }));
