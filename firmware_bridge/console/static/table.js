// The arbiter's copy of a table's display.

import { _ } from "./device.js";
import { h } from "./dom.js";
import { callText, stage } from "./stage.js";
import { Remote, store } from "./store.js";
import { banner, card } from "./widgets.js";

const POLL_MS = 5000; // no record tells of a display that was added
const remote = new Remote("table");

/** A card for a page that watches the board. With no tablet at the table, there is one only when something is sent. */
export function tableView(board) {
  const stamp = `${store.positions.get(board)?.revision} ${Math.floor(performance.now() / POLL_MS)}`;
  const shown = remote.get({ board }, stamp);
  if (!shown || (shown.displays === 0 && !shown.ruling)) return null;
  const bare = _("No tablet has been added for this table. Only its clock or an LCD can show this, in a few words.");
  return card(
    _("What the players see"),
    shown.displays === 0 && banner("warn", "notice", bare),
    h(".stage.copy", {}, stage(shown)),
    shown.call && h("p.quiet", {}, callText(shown)),
  );
}
