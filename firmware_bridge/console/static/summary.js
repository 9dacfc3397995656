// A round's alerts, and what the arbiters made of them.

import { request } from "./api.js";
import { _, language } from "./device.js";
import { h } from "./dom.js";
import { dialog } from "./widgets.js";
import { natural, placeName } from "./words.js";

export function summaryDialog(scope, kinds) {
  let summary = null;
  const act = dialog({
    title: scope.round ? _("Summary of round {round}", scope) : _("Summary"),
    content: () => (summary ? summaryTables(summary, kinds) : h("p.quiet", {}, _("Loading…"))),
    wide: true,
  });
  act(
    async () => (summary = await request("GET", "export", { query: { kind: "summary", ...scope }, timeoutMs: 300000 })),
  );
}

function summaryTables({ games, plies, total, by_kind, by_board, false_alert_rate }, kinds) {
  const heads = ["", _("Alerts"), _("Upheld"), _("Dismissed"), _("Not ruled on"), _("Quiet")];
  const row = (name, tally) =>
    h(
      "tr",
      {},
      h("th", {}, name),
      [tally.alerts, tally.upheld, tally.dismissed, tally.not_ruled, tally.quiet].map((count) => h("td", {}, count)),
    );
  const boards = Object.keys(by_board).sort(natural);
  const rate = false_alert_rate?.toLocaleString(language, { style: "percent" });
  return [
    h(
      "p",
      {},
      _("Games: {games}. Half-moves: {plies}.", { games, plies }),
      " ",
      rate && _("Of the alerts ruled on, {rate} were dismissed.", { rate }),
    ),
    h(
      ".scrolling",
      { tabindex: 0 },
      h(
        "table.figures",
        {},
        h(
          "thead",
          {},
          h(
            "tr",
            {},
            heads.map((text) => h("th", {}, text)),
          ),
        ),
        h(
          "tbody",
          {},
          row(_("In all"), total),
          Object.entries(by_kind).map(([kind, tally]) => row(kinds[kind], tally)),
        ),
        h(
          "tbody",
          {},
          boards.map((board) => row(placeName({ board }), by_board[board])),
        ),
      ),
    ),
  ];
}
