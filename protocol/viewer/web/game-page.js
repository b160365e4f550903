// The page of one game.

import { html, pageData } from "viewer/dom.js";
import { unpackReplay } from "viewer/replay.js";
import { openViewer } from "viewer/viewer.js";

openViewer(document.body.appendChild(html("main")), await unpackReplay(pageData()));
