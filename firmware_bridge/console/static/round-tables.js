// The Round page's list: each table's players, readiness, game and result.

import { _ } from "./device.js";
import { h } from "./dom.js";
import { downloadButton, href, joined, playerLine } from "./parts.js";
import { assignDialog, borrowDialog, entriesDialog, gameLink, movesText, repairDialog } from "./repairs.js";
import { enterForTable, outcomeText, tableResultDialog, USUAL } from "./results.js";
import { change } from "./sections.js";
import { changed, store } from "./store.js";
import { summaryDialog } from "./summary.js";
import { button, card, chip, select, telling } from "./widgets.js";
import { boardName, score } from "./words.js";

const ROWS_AT_A_TIME = 100;
const UNDER_WAY = "game-under-way";
const KEYS = { 1: "1-0", 5: "1/2-1/2", "=": "1/2-1/2", 0: "0-1" };
const FILTERS = {
  all: [_("All tables"), () => true],
  unready: [_("Only those not ready"), (row) => row.state === "unready"],
  missing: [_("Only those with no result"), (row) => row.record && !row.record.outcome],
};

export const newList = () => ({ limit: ROWS_AT_A_TIME, filter: "all", entering: false, kept: new Set() });

/** A row for each game of each table. `state` is what matters most about it now. */
export function tableRows(readiness, records, { live, started }) {
  const byTable = new Map();
  for (const each of records) byTable.set(each.pairing.table, [...(byTable.get(each.pairing.table) ?? []), each]);
  return readiness.flatMap((table) =>
    (byTable.get(table.table) ?? [null]).map((record) => {
      const blocking = table.remarks.filter((each) => each.blocking).map((each) => each.code);
      // Before its round, a game on a board is in the way; in the round it is as it should be.
      const counts = !record || record.game?.game === store.boards.get(table.board)?.game;
      const inPlay = live && counts && blocking.join() === UNDER_WAY;
      const left = record && ((started && !live) || (record.game && !counts) || blocking.join() === "no-board");
      const state = record?.outcome
        ? "over"
        : inPlay
          ? "playing"
          : left && started
            ? "missing"
            : table.ready
              ? "ready"
              : "unready";
      return { ...table, pairing: record?.pairing ?? table.pairing, record, state };
    }),
  );
}

function headline(rows) {
  const count = (...states) => rows.filter((each) => states.includes(each.state)).length;
  const [over, playing, waiting] = [count("over"), count("playing"), count("ready", "unready")];
  return joined(
    over + count("missing") > 0 &&
      _("Results: {count} of {all}", { count: over, all: rows.filter((each) => each.record).length }),
    playing > 0 && _("In play: {count}", { count: playing }),
    (waiting > 0 || rows.length === 0) && _("Ready: {ready} of {count}", { ready: count("ready"), count: waiting }),
  );
}

export function tablesCard(plan, section, rows, list, { live, byes, reload }) {
  const key = (row) => JSON.stringify([row.section, row.table, row.board, row.pairing?.id]);
  // While results are being entered no row leaves, or the next would slide under the finger.
  const shown = rows.filter((row) => FILTERS[list.filter][1](row) || (list.entering && list.kept.has(key(row))));
  list.kept = new Set(shown.map(key));
  const paired = rows.some((each) => each.record);
  const setting = {
    plan,
    section,
    live,
    reload,
    tables: [...new Set(rows.filter((each) => each.record).map((each) => each.table))],
  };
  const filters = Object.entries(FILTERS).filter(([name]) => paired || name !== "missing");
  return card(
    headline(rows),
    h(
      ".toolbar",
      {},
      paired &&
        button(list.entering ? _("Done") : _("Enter results"), () => changed((list.entering = !list.entering)), {
          class: list.entering ? "small primary" : "small",
        }),
      select(
        filters.map(([name, [text]]) => [name, text]),
        {
          class: "table-filter",
          "aria-label": _("Which tables to show"),
          value: list.filter,
          onchange: (event) => changed(Object.assign(list, { filter: event.target.value, kept: new Set() })),
        },
      ),
      !list.entering && (section ? boardButtons(plan, section, rows) : fileButtons(plan)),
    ),
    list.entering &&
      h("p.quiet.keys", {}, _("On a keyboard, press 1, 5 or 0 for White's score. The next table follows.")),
    h(
      "ul.rows",
      { class: list.entering && "entering" },
      shown
        .slice(0, list.limit)
        .map((row) => tableRow(key(row), row, list.entering ? resultButtons : actions, setting)),
    ),
    shown.length > list.limit &&
      button(_("Show more ({count})", { count: shown.length - list.limit }), () =>
        changed((list.limit += ROWS_AT_A_TIME)),
      ),
    byes.length > 0 && h("p.quiet", {}, _("Not paired: {names}", { names: byes.join("; ") })),
  );
}

function boardButtons(plan, section, rows) {
  const bare = [...new Set(rows.filter((each) => !each.board).map((each) => each.table))];
  const inOrder = telling(() => change("PUT", "tables", { body: { section: section.name, tables: "in-order" } }));
  const lenders = plan.sections.some((each) => each !== section && Object.keys(each.tables).length > 0);
  return [
    plan.spares.length > 0 && bare.length > 0 && button(_("Assign spare boards in order"), inOrder, { class: "small" }),
    lenders &&
      bare.length > 0 &&
      button(_("Borrow boards"), () => borrowDialog(plan, section, bare), { class: "small" }),
    button(_("Add a table"), () => assignDialog(plan, section), { class: "small" }),
  ];
}

function fileButtons(plan) {
  return [
    button(_("Summary"), () => summaryDialog({}, plan.kinds), { class: "small" }),
    downloadButton("PGN", { kind: "round-pgn" }, { class: "small" }),
  ];
}

function actions({ table, record, state }, { plan, section, live, tables }) {
  const small = (text, onclick) => button(text, onclick, { class: "small" });
  return [
    section && small(_("Assign"), () => assignDialog(plan, section, table, state === "playing")),
    record && small(_("Repair"), () => repairDialog(record, { tables, spares: plan.spares, live })),
  ];
}

function resultButtons({ record }, { reload }) {
  if (!record) return null;
  const more = button(record.outcome ? _("Change") : _("Other…"), () => tableResultDialog(record), { class: "small" });
  const enter = telling((points) => enterForTable(record, "results", { score: points }).finally(reload));

  function onkeydown(event) {
    if (!(event.key in KEYS) || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    event.stopPropagation();
    const open = [...document.querySelectorAll(".quick-result")];
    open[open.indexOf(event.currentTarget) + 1]?.querySelector("button").focus();
    enter(KEYS[event.key]);
  }

  const quick = (points) => button(score(points), () => enter(points), { class: "small" });
  return [!record.outcome && h(".quick-result", { onkeydown }, USUAL.map(quick)), more];
}

const STATES = {
  ready: () => chip("good", "check", _("Ready")),
  unready: () => chip("bad", "cross", _("Not ready")),
  playing: () => chip("plain", "play", _("In play")),
  missing: () => chip("warn", "notice", _("No result")),
  over: (record) => chip("plain", null, h("strong", {}, outcomeText(record.outcome))),
};

function tableRow(key, row, buttons, setting) {
  const { section, table, pairing, record, state, remarks } = row;
  const board = record?.game?.board ?? row.board;
  const name = board !== null && boardName(store.boards.get(board) ?? { board });
  const relevant = (remark) =>
    state === "ready" || state === "unready" || (state === "playing" && remark.code !== UNDER_WAY);
  const said = [...remarks.filter(relevant).map((each) => each.text), ...(record ? doubts(record) : [])];
  return h(
    "li.table-row",
    { key },
    h(
      ".where",
      {},
      table !== null &&
        h(
          "strong",
          {},
          joined(_("Table {table}", { table }), pairing?.leg && _("game {leg}", pairing), !setting.section && section),
        ),
      h("span.quiet", {}, store.boards.has(board) ? h("a", { href: href("board", { board }) }, name) : name),
    ),
    h(".who", {}, pairing && ["white", "black"].map((color) => playerLine({ pairing }, null, color))),
    h(".how", {}, STATES[state](record), record && links(record), h("span.quiet", {}, said.join(" "))),
    h(".do", {}, buttons(row, setting)),
  );
}

function links(record) {
  const { game, other_games: others, entries } = record;
  return [
    game?.plies > 0 && gameLink(game, movesText(game)),
    others.map((each) => gameLink(each, _("Not counted: {moves}", { moves: each.opening }))),
    entries.length > 0 &&
      button(_("Entries: {count}", { count: entries.length }), () => entriesDialog(record), { class: "link" }),
  ];
}

function doubts({ pairing, sits_at, game, outcome }) {
  const differs = game?.sensed && outcome && game.sensed !== outcome.score;
  return [
    sits_at !== pairing.table && _("They sit at table {table}.", { table: sits_at }),
    differs && _("The board showed {result}.", { result: score(game.sensed) }),
    game?.guessed > 0 && _("Some moves were not seen. Check them against the scoresheet."),
  ].filter(Boolean);
}
