// The page of a seat: it keeps the line to its agent, and shows one game after another.

import { LiveGame } from "browser/live-game.js";

/** The code with which the agent closes the line when it ends. A cut line has another. */
const NORMAL_CLOSURE = 1000;
const RETRY_MILLISECONDS = 1000;

const host = document.querySelector("main");
const cutNotice = document.querySelector(".cut");
/** Messages of a later game wait here, until the person has done with the one that is shown. */
let unread = [];
let game = null;
let socket;

function connect() {
  socket = new WebSocket(`ws://${location.host}${location.pathname}`);
  let isFirstBatch = true;
  socket.addEventListener("message", ({ data }) => {
    const messages = JSON.parse(data);
    if (isFirstBatch) {
      isFirstBatch = false;
      startOver(messages);
    } else {
      unread.push(...messages);
      read({ isCatchingUp: false });
    }
  });
  socket.addEventListener("close", ({ code }) => {
    game?.loseLine();
    if (code === NORMAL_CLOSURE) {
      sayDealerHasGone();
    } else {
      cutNotice.hidden = false;
      setTimeout(connect, RETRY_MILLISECONDS);
    }
  });
}

/** A new line begins with the game so far. Whoever has taken part in it has seen that already. */
function startOver(messages) {
  const hasTakenPart = messages.some(({ type }) => type === "played" || type === "result");
  const isCatchingUp = Boolean(game) || hasTakenPart;
  cutNotice.hidden = true;
  unread = messages;
  nextGame({ isCatchingUp });
}

function read({ isCatchingUp }) {
  if (!game && unread.length > 0) {
    host.replaceChildren();
    game = new LiveGame(host, unread.shift(), (wish) => socket.send(JSON.stringify(wish)));
  }
  const next = unread.findIndex((message) => message.type === "start");
  game?.receive(unread.splice(0, next < 0 ? unread.length : next), isCatchingUp);
  if (unread.length > 0) {
    game.offerNext(() => nextGame({ isCatchingUp: false }));
  }
}

function nextGame(options) {
  game?.remove();
  game = null;
  read(options);
}

function sayDealerHasGone() {
  const [headline, advice] = ["The dealer has gone", "The terminal says why."];
  if (game) {
    game.breakOff(headline, advice);
  } else {
    host.querySelector("p").textContent = `${headline}. ${advice}`;
  }
}

connect();
