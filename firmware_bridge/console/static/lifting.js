// Finding out which board stands on a table, by lifting one of its pieces.

import { request } from "./api.js";
import { _ } from "./device.js";
import { h } from "./dom.js";
import { joined } from "./parts.js";
import { store } from "./store.js";
import { banner, button } from "./widgets.js";
import { boardName, PIECES } from "./words.js";

const POLL_MS = 400;
/** A piece that has been off its square for longer is not in anybody's hand. */
const RECENT_S = 8;
const MOST_OFFERED = 4;

/**
 * A part of a dialog. `view` draws it, and `listen` looks for lifts for as long as the dialog is open.
 * Others may be setting up pieces nearby, so `onNews` is given only the first board, and only if it comes alone.
 */
export function liftFinder() {
  const lifted = new Map();

  async function listen(isOpen, onNews) {
    while (isOpen()) {
      const { now, lifts } = await request("GET", "lifts").catch(() => ({ lifts: [] }));
      const news = lifts.filter((each) => now - each.at < RECENT_S && each.at !== lifted.get(each.board)?.at);
      const alone = lifted.size === 0 && news.length === 1;
      for (const lift of news) lifted.set(lift.board, lift);
      if (news.length > 0 && isOpen()) onNews(alone ? news[0].board : null);
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }

  function view(chosen, choose) {
    const latest = [...lifted.values()].sort((a, b) => b.at - a.at);
    const shown = latest.filter((each, index) => index < MOST_OFFERED || each.board === chosen);
    const line = (lift) =>
      lift.board === chosen
        ? banner("good", "check", told(lift))
        : button(told(lift), () => choose(lift.board), { key: lift.board });
    return h(
      ".stack",
      { "aria-live": "polite" },
      h("p.quiet", {}, _("Or lift a white rook on that board, and hold it until the board's name appears here.")),
      shown.map(line),
    );
  }

  return { listen, view };
}

function told({ board, piece, square }) {
  const what = _("Lifted: {piece}, from {square}", { piece: PIECES[piece] ?? _("a piece"), square });
  return joined(boardName(store.boards.get(board) ?? { board }), what);
}
