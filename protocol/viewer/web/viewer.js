// The viewer: its parts, joined to one playback.

import { ScoreChart } from "viewer/chart.js";
import { Controls } from "viewer/controls.js";
import { Decisions } from "viewer/decisions.js";
import { fromTemplate } from "viewer/dom.js";
import { Log, lineElements } from "viewer/log.js";
import { introduce, sentence } from "viewer/names.js";
import { Playback } from "viewer/playback.js";
import { Table } from "viewer/table.js";

/** Show a game in `host`. Returns the function that removes it again. */
export function openViewer(host, replay, subtitle = "") {
  introduce(replay.names);
  const root = host.appendChild(fromTemplate("viewer"));
  const part = (selector) => root.querySelector(selector);
  part("h1").textContent = replay.title;
  const facts = [replay.options, `seed ${replay.seed}`].filter(Boolean).join(" · ");
  part(".facts").append(...sentence(subtitle || facts));
  part(".score-label").textContent = replay.scoreLabel;

  const closing = new AbortController();
  const playback = new Playback(replay, draw);
  const seek = (step) => playback.seek(step);
  const table = new Table(part(".table"), replay);
  const chart = new ScoreChart(part(".scores"), replay, seek);
  const decisions = replay.debugging && new Decisions(root, replay, playback);
  const remark = (step, view) => decisions?.remark(step, view) ?? "";
  const log = new Log(part(".history"), replay, { seek, remark });
  const controls = new Controls(root, replay, playback, closing.signal);

  function draw(milliseconds) {
    const { step, view } = playback;
    // A screen reader could not keep up with a game that plays itself.
    part(".caption").ariaLive = playback.isPlaying ? "off" : "polite";
    part(".caption").replaceChildren(...lineElements(replay, step, view));
    table.show(step, view, milliseconds);
    chart.show(step);
    log.show(step, view);
    decisions?.show(step, view);
    controls.show();
  }

  draw(0);
  table.keepFitted(closing.signal);
  return () => {
    playback.stop();
    closing.abort();
    root.remove();
  };
}
