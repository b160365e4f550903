// The viewer: its parts, joined to one playback.

import { ScoreChart } from "viewer/chart.js";
import { Controls } from "viewer/controls.js";
import { html } from "viewer/dom.js";
import { Log } from "viewer/log.js";
import { Playback } from "viewer/playback.js";
import { linesSeen, unpackReplay } from "viewer/replay.js";
import { Table } from "viewer/table.js";

/** Show a game in `host`. Returns the function that removes it again. */
export async function openViewer(host, packedReplay, subtitle = "") {
  const replay = await unpackReplay(packedReplay);
  const root = document.getElementById("viewer").content.firstElementChild.cloneNode(true);
  const part = (selector) => root.querySelector(selector);
  host.append(root);
  part("h1").textContent = replay.title;
  part(".facts").textContent = subtitle || `${replay.options} · seed ${replay.seed}`;
  part(".score-label").textContent = replay.scoreLabel;

  const playback = new Playback(replay, draw);
  const seek = (step) => playback.seek(step);
  const table = new Table(part(".table"), replay);
  const chart = new ScoreChart(part(".chart"), replay, seek);
  const log = new Log(part(".log"), replay, seek);
  const controls = new Controls(root, replay, playback);

  function draw(milliseconds) {
    const { step, view } = playback;
    const lines = linesSeen(replay, step, view).map((line) => html("span", {}, line));
    // A screen reader could not keep up with a game that plays itself.
    part(".caption").ariaLive = playback.isPlaying ? "off" : "polite";
    part(".caption").replaceChildren(...lines);
    table.show(step, view, milliseconds);
    chart.show(step);
    log.show(step, view);
    controls.show();
  }

  const press = (event) => controls.press(event);
  document.addEventListener("keydown", press);
  draw(0);
  return () => {
    playback.stop();
    document.removeEventListener("keydown", press);
    root.remove();
  };
}
