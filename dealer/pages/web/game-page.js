// The page of one game.

import { pageData } from "./dom.js";
import { openViewer } from "./viewer.js";

await openViewer(document.body.appendChild(document.createElement("main")), pageData());
