// The notable games, each of which opens in the viewer.

import { html, nameTag } from "viewer/dom.js";
import { openViewer } from "viewer/viewer.js";
import { counted } from "viewer/words.js";

export function notableGames(games, theatre) {
  return html("ul.notable", {}, ...games.map((game) => html("li", {}, ticket(game, theatre))));
}

function ticket(game, theatre) {
  const label = `${game.unrated ? "Unrated game" : "Game"} ${game.number}`;
  const button = html(
    "button",
    { type: "button" },
    html("strong", {}, game.title),
    ...game.seats.map(scoreLine),
    html("small", {}, `▸ ${label} · ${counted(game.moves, "move")}`),
  );
  button.addEventListener("click", async () => {
    // The dialog opens first, so that a second click cannot reach the button.
    theatre.showModal();
    const closed = new Promise((resolve) => {
      theatre.addEventListener("close", resolve, { once: true });
    });
    const removeViewer = await openViewer(theatre, game.replay, `${label} · ${game.title}`);
    theatre.querySelector(".play").focus();
    await closed;
    removeViewer();
  });
  return button;
}

function scoreLine({ name, score, won, forfeited }) {
  const mark = won ? html("span.mark", { role: "img", "aria-label": "won" }, "★") : "";
  const forfeit = forfeited ? html("span.mark", {}, "forfeits") : "";
  return html("span.score-line", {}, nameTag(name), mark, forfeit, html("b", {}, score));
}
