// The games that a page holds: a ticket for each, and the dialog in which they are watched.

import { gameAddress } from "pages/navigation.js";
import { button, html } from "viewer/dom.js";
import { nameTag, sentence } from "viewer/names.js";
import { unpackReplay } from "viewer/replay.js";
import { openViewer } from "viewer/viewer.js";
import { counted } from "viewer/words.js";

export function gameTickets(games) {
  return html("ul.notable", {}, ...games.map((game) => html("li", {}, ticket(game))));
}

/** The dialog that shows the game which the address names. */
export function theatre(games) {
  const dialog = document.querySelector(".theatre");
  let shown = null;
  let removeViewer = null;

  async function show(address) {
    const game = games.find(({ key }) => String(key) === address.get("game"));
    shown = game;
    removeViewer?.();
    removeViewer = null;
    if (!game) {
      dialog.close();
      return;
    }
    dialog.showModal();
    const replay = await unpackReplay(game.replay);
    if (shown === game && !removeViewer) {
      const subtitle = [game.label, game.title].filter(Boolean).join(" · ");
      removeViewer = openViewer(dialog, replay, subtitle);
      dialog.querySelector(".play").focus({ preventScroll: true });
    }
  }
  return { dialog, show };
}

function ticket(game) {
  return button(
    "",
    {},
    () => location.assign(gameAddress(game.key)),
    html("strong", {}, ...sentence(game.title)),
    ...game.seats.map(scoreLine),
    html("small", {}, `▸ ${game.label} · ${counted(game.moves, "move")}`),
  );
}

function scoreLine({ name, score, won, forfeited }) {
  const mark = won ? html("span.mark", { role: "img", "aria-label": "won" }, "★") : "";
  const forfeit = forfeited ? html("span.mark", {}, "forfeits") : "";
  return html("span.score-line", {}, nameTag(name), mark, forfeit, html("b", {}, score));
}
