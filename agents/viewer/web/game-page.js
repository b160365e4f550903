// The page of one game.

import { pageData } from "viewer/dom.js";
import { openViewer } from "viewer/viewer.js";

await openViewer(document.body.appendChild(document.createElement("main")), pageData());
