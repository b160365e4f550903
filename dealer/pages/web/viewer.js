// The viewer: its parts, joined to one playback.

import { ScoreChart } from "./chart.js";
import { Controls } from "./controls.js";
import { html } from "./dom.js";
import { linesSeen, unpackFilm } from "./film.js";
import { Log } from "./log.js";
import { Playback } from "./playback.js";
import { Table } from "./table.js";

/** Show a game in `host`. Returns the function that removes it again. */
export async function openViewer(host, packedFilm, subtitle = "") {
  const film = await unpackFilm(packedFilm);
  const root = document.getElementById("viewer").content.firstElementChild.cloneNode(true);
  const part = (selector) => root.querySelector(selector);
  host.append(root);
  part("h1").textContent = film.title;
  part(".facts").textContent = subtitle || `${film.options} · seed ${film.seed}`;
  part(".score-label").textContent = film.scoreLabel;

  const playback = new Playback(film, draw);
  const seek = (step) => playback.seek(step);
  const table = new Table(part(".table"), film);
  const chart = new ScoreChart(part(".chart"), film, seek);
  const log = new Log(part(".log"), film, seek);
  const controls = new Controls(root, film, playback);

  function draw(milliseconds) {
    const { step, view } = playback;
    const lines = linesSeen(film, step, view).map((line) => html("span", {}, line));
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
