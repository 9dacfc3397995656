// Before and during a round: sections, pairings, and whether every board is ready.

import { request } from "./api.js";
import { _, language } from "./device.js";
import { h } from "./dom.js";
import { importDialog } from "./import.js";
import { downloadButton, href, joined, playerLine, waiting } from "./parts.js";
import { assignDialog, change, muteDialog, repairDialog, sectionDialog, startDialog, TERMS } from "./sections.js";
import { changed, Remote, store } from "./store.js";
import { button, card, checkbox, chip, dialog, telling } from "./widgets.js";
import { natural, placeName } from "./words.js";

const POLL_MS = 3000;
const ROWS_AT_A_TIME = 100;
const UNDER_WAY = "game-under-way";

export function roundPage(parameters) {
  const [event, readiness] = [new Remote("event"), new Remote("readiness")];
  const list = { limit: ROWS_AT_A_TIME, onlyUnready: false };

  function view() {
    const plan = event.get({}, `${store.eventRevision} ${store.boards.size}`);
    if (plan === null) return waiting(event);
    const section = parameters.all
      ? null
      : (plan.sections.find((each) => each.name === parameters.section) ?? plan.sections[0]);
    const names = section?.rounds.map((each) => each.name) ?? [];
    const round = [parameters.round, section?.live_round, names[0]].find((each) => names.includes(each));
    const stamp = `${store.eventRevision} ${Math.floor(performance.now() / POLL_MS)}`;
    const tables = readiness.get({ section: section?.name, round }, stamp)?.tables;
    return h(
      ".stack",
      {},
      h("h1.unseen", {}, _("Round")),
      sectionTabs(plan, section),
      section ? sectionCards(plan, section, round, tables) : plan.sections.length === 0 && introduction(),
      tables ? readinessCard(plan, section, round, tables, list) : waiting(readiness),
    );
  }

  return { view };
}

const tab = (text, to, current) => h("a", { href: href("round", to), "aria-current": current && "true" }, text);

function sectionTabs(plan, section) {
  return h(
    "nav.tabs",
    { "aria-label": _("Sections") },
    plan.sections.map((each) => tab(each.name, { section: each.name }, each === section)),
    tab(_("All boards"), { all: 1 }, !section),
    button(_("New section"), () => sectionDialog(null), { class: plan.sections.length ? "small" : "small primary" }),
  );
}

function introduction() {
  return h(
    "p.quiet",
    {},
    _("Boards are refereed without pairings too. Make a section to give them tables, names and rounds."),
  );
}

function sectionCards(plan, section, round, tables) {
  const { name, terms, mutes } = section;
  const laidDown = Object.entries(TERMS).map(([term, { values }]) => values[terms[term]]);
  const muted = mutes.record_only ? _("Record only") : mutes.kinds.map((each) => plan.kinds[each]).join(", ");
  const live = round !== undefined && round === section.live_round;
  const scope = { section: name, round };
  const roundTab = (each) =>
    tab(
      joined(_("Round {round}", { round: each.name }), each.name === section.live_round && _("live")),
      { section: name, round: each.name },
      each.name === round,
    );
  return h(
    ".pair",
    {},
    card(
      _("Rounds"),
      round
        ? h("nav.tabs", { "aria-label": _("Rounds") }, section.rounds.map(roundTab))
        : h("p.quiet", {}, _("No pairings yet.")),
      h(
        ".buttons",
        {},
        round &&
          !live &&
          button(_("Start round {round}", scope), () => startDialog(name, round, tables ?? []), { class: "primary" }),
        button(_("Import pairings"), () => importDialog(name), { class: !round && "primary" }),
        round && [
          button(_("Summary"), () => summaryDialog(scope, plan.kinds)),
          downloadButton("PGN", { kind: "round-pgn", ...scope }),
        ],
      ),
    ),
    card(
      name,
      h(
        ".chips",
        {},
        laidDown.map((text) => text && chip("plain", null, text)),
        muted && chip("warn", "muted", muted),
      ),
      !laidDown.some(Boolean) && h("p.quiet", {}, _("As in the settings file")),
      h(
        ".buttons",
        {},
        button(_("Edit"), () => sectionDialog(section)),
        button(
          _("Mute alerts"),
          telling(() => muteDialog({ section: name }, name)),
        ),
      ),
    ),
  );
}

function readinessCard(plan, section, round, tables, list) {
  const live = section && round === section.live_round;
  // Before its round, a game on a board is in the way; in the round it is as it should be.
  const inPlay = (row) =>
    (live || !section) &&
    row.remarks
      .filter((each) => each.blocking)
      .map((each) => each.code)
      .join() === UNDER_WAY;
  const [ready, playing] = [tables.filter((each) => each.ready).length, tables.filter(inPlay).length];
  const shown = tables.filter((each) => !list.onlyUnready || !(each.ready || inPlay(each)));
  const inOrder = telling(() => change("PUT", "tables", { body: { section: section.name, tables: "in-order" } }));
  const lacking = section && plan.spares.length > 0 && (tables.length === 0 || tables.some((each) => !each.board));
  const rowActions = (row) => [
    section && button(_("Assign"), () => assignDialog(section, plan.spares, row.table), { class: "small" }),
    live &&
      row.pairing &&
      button(
        _("Repair"),
        () =>
          repairDialog(
            section.name,
            row.table,
            tables.map((each) => each.table),
            plan.spares,
          ),
        { class: "small" },
      ),
  ];
  return card(
    joined(
      playing > 0 && _("In play: {count}", { count: playing }),
      (playing === 0 || playing < tables.length) &&
        _("Ready: {ready} of {count}", { ready, count: tables.length - playing }),
    ),
    h(
      ".toolbar",
      {},
      checkbox(_("Only those not ready"), {
        checked: list.onlyUnready,
        onchange: (event) => changed((list.onlyUnready = event.target.checked)),
      }),
      lacking && button(_("Assign spare boards in order"), inOrder, { class: "small" }),
      section && button(_("Add a table"), () => assignDialog(section, plan.spares), { class: "small" }),
      !section && [
        button(_("Summary"), () => summaryDialog({}, plan.kinds), { class: "small" }),
        downloadButton("PGN", { kind: "round-pgn" }, { class: "small" }),
      ],
    ),
    h(
      "ul.rows",
      {},
      shown.slice(0, list.limit).map((row) => readinessRow(row, inPlay(row), !section, rowActions(row))),
    ),
    shown.length > list.limit &&
      button(_("Show more ({count})", { count: shown.length - list.limit }), () =>
        changed((list.limit += ROWS_AT_A_TIME)),
      ),
  );
}

function readinessRow({ section, table, board, pairing, ready, remarks }, playing, nameSection, actions) {
  const boardName = board !== null && _("Board {board}", { board });
  const link = store.boards.has(board) ? h("a", { href: href("board", { board }) }, boardName) : boardName;

  const state = ready
    ? chip("good", "check", _("Ready"))
    : playing
      ? chip("plain", "play", _("In play"))
      : chip("bad", "cross", _("Not ready"));
  const said = remarks.filter((each) => !playing || each.code !== UNDER_WAY).map((each) => each.text);
  return h(
    "li.table-row",
    { key: JSON.stringify([section, table, board]) },
    h(
      ".where",
      {},
      table !== null && h("strong", {}, joined(_("Table {table}", { table }), nameSection && section)),
      h("span.quiet", {}, link),
    ),
    h(".who", {}, pairing && ["white", "black"].map((color) => playerLine({ pairing }, null, color))),
    h(".how", {}, state, h("span.quiet", {}, said.join(" "))),
    h(".do", {}, actions),
  );
}

function summaryDialog(scope, kinds) {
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
