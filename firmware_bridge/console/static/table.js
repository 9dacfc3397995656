// The arbiter's copy of a table's display.

import { _ } from "./device.js";
import { h } from "./dom.js";
import { callText, stage } from "./stage.js";
import { Remote, store } from "./store.js";
import { card } from "./widgets.js";

const POLL_MS = 5000; // no record tells of a display that was added
const remote = new Remote("table");

/** A card for a page that watches the board. A table with no display page has none. */
export function tableView(board) {
  const shown = remote.get(
    { board },
    `${store.positions.get(board)?.revision} ${Math.floor(performance.now() / POLL_MS)}`,
  );
  return (
    shown?.displays > 0 &&
    card(_("What the players see"), h(".stage.copy", {}, stage(shown)), shown.call && h("p.quiet", {}, callText(shown)))
  );
}
