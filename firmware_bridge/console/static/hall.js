// The hall: alerts first, then every board. Only the rows of boards that are on the screen exist in the page.

import { alertColumn, URGENCY_ICONS } from "./alerts.js";
import { _ } from "./device.js";
import { h } from "./dom.js";
import { guessedChip, href, joined, linkChip, phaseChip, playerLine } from "./parts.js";
import { changed, inMySections, myAlerts, myQuestions, store } from "./store.js";
import { thumbnail } from "./thumbnail.js";
import { chip, icon, select } from "./widgets.js";
import { natural, placeName } from "./words.js";

const TILE = { leastWidth: 150, idealWidth: 176, gap: 10, captions: 82 };
const SPARE_ROWS = 2;

/** Kept while the arbiter visits other pages. */
const filter = { text: "", section: "" };

export function hallPage() {
  const column = alertColumn();
  let [visible, drawn] = [[], null];

  function view() {
    const alerts = [...myAlerts(), ...myQuestions()];
    const boards = shownBoards();
    const { first, last, style } = gridWindow(boards.length);
    [visible, drawn] = [boards.slice(first, last), { first, last }];
    const alerted = new Map([...alerts].reverse().map((each) => [each.board, each]));
    const tiles = visible.map((board) => h("li", { key: board.board }, tile(board, alerted.get(board.board))));
    return h(
      ".hall",
      {},
      h("h1.unseen", {}, _("Hall")),
      h("section.alerts", {}, column.view()),
      h("section.boards", {}, boardsHead(boards), h("ul.grid", { style }, tiles), boards.length === 0 && noBoards()),
    );
  }

  function onKey(event) {
    if (event.key !== "/") return;
    event.preventDefault();
    document.querySelector("[type=search]").focus();
  }

  function onScroll() {
    const { first, last } = gridWindow(shownBoards().length);
    if (first !== drawn?.first || last !== drawn.last) changed();
  }

  return { view, onKey, onScroll, watched: () => [...visible.map((each) => each.board), ...column.boards()] };
}

function boardsHead(boards) {
  const sections = [...new Set([...store.boards.values()].map((each) => each.section))].filter(Boolean).sort(natural);
  const mine = store.me.sections.length ? _("My sections") : _("All sections");
  const faulty = boards.filter((each) => each.link !== "good").length;
  const setting = (name) => (event) => {
    filter[name] = event.target.value;
    changed();
  };
  const find = _("Find a table or player");
  return h(
    ".boards-head",
    {},
    h("h2", {}, _("Boards"), h("span.quiet", {}, boards.length)),
    faulty > 0 && chip("warn", "plug", _("Link trouble: {count}", { count: faulty })),
    h(
      ".filters",
      {},
      h("input", {
        type: "search",
        placeholder: find,
        "aria-label": find,
        value: filter.text,
        oninput: setting("text"),
      }),
      sections.length > 1 &&
        select([["", mine], ...sections.map((each) => [each, each])], {
          "aria-label": _("Section"),
          value: filter.section,
          onchange: setting("section"),
        }),
    ),
  );
}

function noBoards() {
  if (store.connection !== "live") return null;
  return h("p.calm", {}, store.boards.size ? _("No board matches.") : _("No board is connected yet."));
}

let sorted = { stamp: null, boards: [] };

function shownBoards() {
  const stamp = JSON.stringify([store.boardsRevision, filter, store.me.sections]);
  if (stamp === sorted.stamp) return sorted.boards;
  const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const sought = folded(filter.text.trim());
  const table = (each) => each.pairing?.table ?? each.board;
  const matches = (each) =>
    [table(each), each.board, each.pairing?.white.name, each.pairing?.black.name].some((text) =>
      folded(text ?? "").includes(sought),
    );
  const inScope = (each) => (filter.section ? each.section === filter.section : sought || inMySections(each));
  const boards = [...store.boards.values()].filter((each) => inScope(each) && (!sought || matches(each)));
  const exact = (each) => folded(table(each)) === sought;
  boards.sort(
    (a, b) =>
      (sought && exact(b) - exact(a)) ||
      !a.section - !b.section ||
      natural(a.section, b.section) ||
      natural(table(a), table(b)),
  );
  sorted = { stamp, boards };
  return boards;
}

/** Which tiles are on the screen, and the style that gives the grid the height of all of them. */
function gridWindow(count) {
  const grid = document.querySelector(".grid")?.getBoundingClientRect();
  if (!grid) changed(); // it can be measured once it has been drawn
  const { width, top } = grid ?? { width: TILE.leastWidth, top: 0 };
  const fitting = (each) => Math.floor((width + TILE.gap) / (each + TILE.gap));
  const columns = Math.max(1, fitting(TILE.idealWidth), Math.min(2, fitting(TILE.leastWidth)));
  const pitch = Math.round((width + TILE.gap) / columns) + TILE.captions;
  const rows = Math.ceil(count / columns);
  const firstRow = Math.max(0, Math.min(rows - 1, Math.floor(-top / pitch)) - SPARE_ROWS);
  const lastRow = Math.max(0, Math.ceil((innerHeight - top) / pitch)) + SPARE_ROWS;
  const style = [
    `grid-template-columns: repeat(${columns}, minmax(0, 1fr))`,
    `grid-auto-rows: ${pitch - TILE.gap}px`,
    `gap: ${TILE.gap}px`,
    `height: ${rows * pitch}px`,
    `padding-top: ${firstRow * pitch}px`,
  ];
  return { first: firstRow * columns, last: lastRow * columns, style: style.join(";") };
}

function tile(board, alert) {
  const position = store.positions.get(board.board);
  const last = h("span.quiet.last", {}, position?.last?.label);
  const remark = linkChip(board) || phaseChip(board) || guessedChip(board) || last;
  return h(
    "a.tile",
    {
      href: href("board", { board: board.board }),
      class: [alert && `urgency-${alert.urgency}`, board.link].filter(Boolean).join(" "),
    },
    h(
      ".tile-head",
      {},
      alert && h("span.mark", { role: "img", "aria-label": alert.title }, icon(URGENCY_ICONS[alert.urgency])),
      h("strong", { title: joined(placeName(board), board.section) }, board.pairing?.table ?? board.board),
      h("span.quiet.section", {}, board.section),
      board.muted.length > 0 && h("span.quiet", { role: "img", "aria-label": _("Muted") }, icon("muted")),
      remark,
    ),
    playerLine(board, position, "black"),
    thumbnail(position),
    playerLine(board, position, "white"),
  );
}
