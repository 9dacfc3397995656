// The dialogs that say which board a table has, and that mend a table's record.

import { _ } from "./device.js";
import { h } from "./dom.js";
import { liftFinder } from "./lifting.js";
import { href, joined } from "./parts.js";
import { enterForTable, outcomeText, players } from "./results.js";
import { change } from "./sections.js";
import { store } from "./store.js";
import { banner, button, checkbox, choice, dialog, field, select } from "./widgets.js";
import { boardName, COLORS, natural } from "./words.js";

const REPAIRS = {
  "swap-tables": _("Two pairs sat at each other's tables"),
  "swap-colors": _("The players sat on each other's side"),
  "edit-name": _("A name is wrong"),
  "move-game": _("Move the game to a spare board"),
  "adopt-game": _("Count another game for these players"),
  "add-game": _("These players have a further game"),
};

const isDead = (board) => ["lost", "out-of-reach", undefined].includes(store.boards.get(board)?.link);

/** Boards that work come first. One that does not can still be chosen, since it may only be switched off. */
function boardOptions(boards, remark = () => null) {
  const sorted = [...boards].sort((a, b) => isDead(a) - isDead(b) || natural(a, b));
  const label = (board) => (store.boards.get(board)?.by_address ? boardName(store.boards.get(board)) : board);
  return sorted.map((each) => [each, joined(label(each), remark(each), isDead(each) && _("does not answer"))]);
}

/** Assign a board to a table. With no `table`, the arbiter names a new one. */
export function assignDialog(plan, section, table = null, underWay = false) {
  const remarks = new Map(plan.spares.map((board) => [board, _("spare")]));
  for (const other of plan.sections.filter((each) => each !== section)) {
    for (const board of Object.values(other.tables))
      remarks.set(board, _("on loan from {section}", { section: other.name }));
  }
  for (const [at, board] of Object.entries(section.tables)) remarks.set(board, _("table {table}", { table: at }));
  const present = new Map(Object.entries(section.tables)).get(table) ?? "";
  const finder = liftFinder();
  let [chosen, pickedFromList] = [present, false];

  function choose(board) {
    if (board !== null && !remarks.has(board)) remarks.set(board, _("spare")); // it has only just been plugged in
    chosen = board ?? chosen;
  }

  /** Taking a board from another table of the section gives that table this one's. */
  function submit(form) {
    const board = form.get("board") || null;
    const [from] = Object.entries(section.tables).find(([, each]) => each === board) ?? [];
    const tables = Object.fromEntries([
      ...(from ? [[from, present || null]] : []),
      [table ?? form.get("table"), board],
    ]);
    return change("PUT", "tables", { body: { section: section.name, tables, borrow: true } });
  }

  const act = dialog({
    title: table === null ? _("Add a table") : _("Table {table}", { table }),
    content: (act) => [
      table === null &&
        field(_("Table"), h("input", { name: "table", required: true, maxlength: 20, autocomplete: "off" })),
      field(
        _("The board that stands on it"),
        select([["", _("None")], ...boardOptions(remarks.keys(), (each) => remarks.get(each))], {
          name: "board",
          value: chosen,
          onchange: (event) => act(() => ([chosen, pickedFromList] = [event.target.value, true])),
        }),
      ),
      finder.view(chosen, (board) => act(() => choose(board))),
      underWay && h("p.quiet", {}, _("A game is under way here. On a spare board it carries on with all its moves.")),
    ],
    verb: _("Save"),
    submit,
  });
  const opened = [...document.querySelectorAll("dialog")].at(-1);
  finder.listen(
    () => opened.open,
    (board) => act(() => choose(pickedFromList ? null : board)), // a lift never overrules the arbiter
  );
}

/** Give the tables that have no board the working boards of another section. */
export function borrowDialog(plan, section, bareTables) {
  const lenders = plan.sections.filter((each) => each !== section && Object.keys(each.tables).length > 0);

  function submit(form) {
    const own = Object.values(section.tables);
    const theirs = Object.values(lenders.find((each) => each.name === form.get("lender")).tables);
    const boards = theirs.filter((each) => !isDead(each) && !own.includes(each));
    const tables = Object.fromEntries(bareTables.slice(0, boards.length).map((each, index) => [each, boards[index]]));
    return change("PUT", "tables", { body: { section: section.name, tables, borrow: true } });
  }

  dialog({
    title: _("Borrow boards"),
    content: () => [
      field(
        _("From the section"),
        select(
          lenders.map((each) => [each.name, each.name]),
          { name: "lender" },
        ),
      ),
      h("p.quiet", {}, _("From now on both sections share these boards. Each gets them when it starts a round.")),
    ],
    verb: _("Borrow"),
    submit,
  });
}

export const gameLink = ({ board, game }, text) => h("a", { href: href("board", { board, game }) }, text);

export function movesText({ plies }) {
  return _("Moves: {count}", { count: Math.ceil(plies / 2) });
}

/** `row` is the table as the Round page showed it. */
export function repairDialog(row, { tables, spares, live }) {
  const { pairing, other_games: others } = row;
  const offered = Object.entries(REPAIRS).filter(
    ([action]) =>
      ({
        "move-game": live && !row.outcome,
        "adopt-game": live || others.length > 0,
        "swap-tables": tables.length > 1,
      })[action] ?? true,
  );
  let [action, color] = [null, "white"];
  const pick = (label, name, options) =>
    field(label, select([["", _("Choose…")], ...options], { key: action, name, required: true }));

  const details = (act) => ({
    "swap-tables": [
      pick(
        _("The other table"),
        "to",
        tables.filter((each) => each !== pairing.table).map((each) => [each, each]),
      ),
      h("p.quiet", {}, _("The players stay where they sit, and each pair gets the moves that it played.")),
    ],
    "swap-colors": h("p", {}, _("White will be {white}, and Black {black}.", swapped(pairing))),
    "edit-name": [
      h(
        "div",
        { onchange: (event) => act(() => (color = event.target.value)) },
        choice("player", Object.entries(COLORS), color),
      ),
      field(
        _("Name"),
        h("input", { key: color, name: "name", value: pairing[color].name, required: true, maxlength: 80 }),
      ),
    ],
    "move-game": [
      spares.length
        ? pick(_("The spare board"), "to", boardOptions(spares))
        : banner("warn", "notice", _("There is no spare board.")),
      h("p.quiet", {}, _("Copy the position to the spare board. The moves so far go with the game.")),
    ],
    "adopt-game": [
      pick(_("The game"), "game", [
        ...others.map((each) => [each.game, joined(_("Board {board}", each), movesText(each), each.opening)]),
        ...(row.next_game ? [[row.next_game, _("The game about to begin on the board")]] : []),
      ]),
      row.game?.plies > 0 &&
        banner(
          "warn",
          "notice",
          _("It takes the place of the game that counts now. That one is kept, and can be counted again."),
        ),
    ],
    "add-game": [
      checkbox(_("They change colours"), { name: "reverse", checked: true }),
      !row.outcome && banner("warn", "notice", _("The game before it has no result yet.")),
    ],
  });

  function submit(form) {
    const fields = Object.fromEntries(form);
    return enterForTable(row, "repairs", { ...fields, reverse: form.has("reverse") });
  }

  dialog({
    title: _("Repair table {table}", pairing),
    content: (act) => [
      h("p", {}, players(pairing)),
      h(
        ".upright",
        { onchange: (event) => act(() => (action = event.target.value)) },
        choice("action", offered, action),
      ),
      details(act)[action],
    ],
    verb: _("Repair"),
    submit,
  });
}

const swapped = ({ white, black }) => ({ white: black.name, black: white.name });

function entryText(entry) {
  return {
    result: () => _("Result: {result}", { result: outcomeText(entry) }),
    "swap-tables": () => _("Tables swapped"),
    "swap-colors": () => _("Colours swapped"),
    "edit-name": () => _("Name changed from {was} to {name}", entry),
    "move-game": () => _("Game moved from board {was} to board {name}", entry),
    "adopt-game": () => _("Another game counted"),
    "add-game": () => _("Further game added"),
  }[entry.action]();
}

/** The table's standing entries, each of which can be taken back. */
export function entriesDialog(row) {
  const withdraw = (entry) => async () => {
    await enterForTable(row, "repairs", { action: "withdraw", corrects: entry.id });
    document.querySelector("dialog").close();
  };
  dialog({
    title: _("Entries for table {table}", row.pairing),
    content: (act) => [
      h("p", {}, players(row.pairing)),
      h(
        "ul.rows",
        {},
        row.entries.map((each) =>
          h(
            "li.table-entry",
            {},
            h("div", {}, h("strong", {}, entryText(each)), h("p.quiet", {}, each.arbiter)),
            each.can_withdraw && button(_("Withdraw"), () => act(withdraw(each)), { class: "small" }),
          ),
        ),
      ),
    ],
  });
}
