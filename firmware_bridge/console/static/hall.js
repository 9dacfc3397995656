// The hall: alerts first, then every board. Only the rows of boards that are on the screen exist in the page.

import { _ } from "./device.js";

import { h } from "./dom.js";
import { wasMissed } from "./duty.js";
import { claimChip, href, incidentHref, joined, linkChip, nameForm, phaseChip, playerLine } from "./parts.js";
import { byWhom, changed, inMySections, myAlerts, now, rule, store } from "./store.js";
import { thumbnail } from "./thumbnail.js";
import { button, chip, icon, select, telling } from "./widgets.js";
import { ageText, articleName, COLORS, natural, placeName } from "./words.js";

const URGENCY_ICONS = { 1: "urgent", 2: "notice", 3: "plug" };
const CLOSED = { gone: _("No longer applies"), "game-over": _("Game over, not ruled on") };
const TILE = { leastWidth: 150, idealWidth: 176, gap: 10, captions: 82 };
const SPARE_ROWS = 2;

/** Kept while the arbiter visits other pages. */
const filter = { text: "", section: "" };

export function hallPage() {
  const limits = { offences: 8, equipment: 3, closed: 5 };
  let [visible, drawn] = [[], null];

  function view() {
    const alerts = myAlerts();
    const boards = shownBoards();
    const { first, last, style } = gridWindow(boards.length);
    [visible, drawn] = [boards.slice(first, last), { first, last }];
    const alerted = new Map([...alerts].reverse().map((each) => [each.board, each]));
    const tiles = visible.map((board) => h("li", { key: board.board }, tile(board, alerted.get(board.board))));
    return h(
      ".hall",
      {},
      h("h1.unseen", {}, _("Hall")),
      h("section.alerts", {}, alertColumn(alerts, limits)),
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

  return { view, onKey, onScroll, watched: () => visible.map((each) => each.board) };
}

function alertColumn(alerts, limits) {
  const closed = [...store.alerts.values()].filter((each) => each.state !== "open" && inMySections(each));
  closed.sort((a, b) => wasMissed(b) - wasMissed(a) || b.since - a.since);
  const some = (kind, all, show) => [
    h("ul.stack", { class: kind }, all.slice(0, limits[kind]).map(show)),
    all.length > limits[kind] &&
      button(_("Show more ({count})", { count: all.length - limits[kind] }), () => {
        limits[kind] += 20;
        changed();
      }),
  ];
  const calm = store.connection === "live" ? [icon("check"), _("No board needs you.")] : _("Waiting for the hall…");
  return [
    h("h2", {}, _("Alerts")),
    h("div", { "aria-live": "polite", class: "unseen" }, alerts[0] && `${placeName(alerts[0])}: ${alerts[0].title}`),
    alerts.length === 0 && h("p.calm", {}, calm),
    some(
      "offences",
      alerts.filter((each) => each.urgency < 3),
      alertCard,
    ),
    some(
      "equipment",
      alerts.filter((each) => each.urgency === 3),
      alertCard,
    ),
    !store.me.name && nameForm(),
    closed.length > 0 &&
      h(
        "details.earlier",
        { open: closed.some(wasMissed) },
        h("summary", {}, _("Earlier alerts ({count})", { count: closed.length })),
        h(".stack", {}, some("closed", closed, closedCard)),
      ),
  ];
}

function alertCard(alert) {
  const boards = alert.findings.map((each) => store.boards.get(each.board) ?? each);
  const names = () =>
    boards
      .map((each) => each.pairing?.table ?? each.board)
      .sort(natural)
      .join(", ");
  const article = alert.article && !alert.message.includes(alert.article) && articleName(alert.article);
  const take = telling(() => Promise.all(alert.findings.map((each) => rule({ ...each, action: "acknowledge" }))));
  return h(
    "li.alert",
    { key: alert.id, class: `urgency-${alert.urgency}` },
    h(
      "a",
      { href: incidentHref(alert) },
      h(
        ".alert-head",
        {},
        icon(URGENCY_ICONS[alert.urgency]),
        h("strong", {}, boards.length > 1 ? _("Boards {names}", { names: names() }) : placeName(alert)),
        h("span.quiet.section", {}, alert.section),
        h(
          "span.age",
          { "aria-label": _("{age} ago", { age: ageText(now() - alert.since) }) },
          ageText(now() - alert.since),
        ),
      ),
      h("p.what", {}, joined(COLORS[alert.player], alert.title, article)),
      h("p", {}, alert.message),
    ),
    h(
      ".alert-foot",
      {},
      h(
        ".chips",
        {},
        claimChip(alert.claim),
        alert.escalated && !alert.taken && alert.urgency < 3 && chip("warn", "bell", _("Nobody has taken it")),
        !alert.recorded && chip("warn", "notice", _("Shown before it was recorded")),
        alert.pending.map((each) => chip("warn", "clock", joined(_("Pending"), byWhom(each)))),
        alert.taken && chip("plain", "person", _("{arbiter} is on it", alert.taken)),
      ),
      !alert.taken && button(_("I'm on it"), take, { class: "small" }),
    ),
  );
}

function closedCard(alert) {
  return h(
    "li.alert.closed",
    { key: alert.id },
    h(
      "a",
      { href: incidentHref(alert) },
      h(
        ".alert-head",
        {},
        h("strong", {}, joined(placeName(alert), alert.title)),
        h("span.age", {}, ageText(now() - alert.since)),
      ),
      h("p.quiet", {}, alert.decision ? byWhom(alert.decision) : CLOSED[alert.state]),
      wasMissed(alert) && chip("warn", "bell", _("While you were away")),
    ),
  );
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
  const remark = linkChip(board) || phaseChip(board) || h("span.quiet.last", {}, position?.last?.label);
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
