// The dialogs that change a section: its terms, mutes, pairings, tables and rounds.

import { request } from "./api.js";
import { _ } from "./device.js";
import { h } from "./dom.js";
import { href } from "./parts.js";
import { banner, button, checkbox, choice, dialog, field, select, toast } from "./widgets.js";
import { natural } from "./words.js";

export const TERMS = {
  play: {
    label: _("Kind of play"),
    values: {
      standard: _("Standard"),
      rapid: _("Rapid"),
      blitz: _("Blitz"),
      "rapid-unsupervised": _("Rapid, unsupervised"),
      "blitz-unsupervised": _("Blitz, unsupervised"),
    },
  },
  rules: { label: _("Edition of the Laws"), values: { "fide-2023": "FIDE 2023", "fide-2001": "FIDE 2001" } },
  manner: {
    label: _("What players see"),
    values: { tournament: _("Tournament: only what an arbiter sends"), club: _("Club: alerts too") },
  },
  chess960: { label: _("Start position"), values: { false: _("The usual"), true: "Chess960" } },
};

/** A change that is not yet on disk still stands, so it is told as a warning and not as a failure. */
export async function change(method, path, options) {
  try {
    return await request(method, path, { timeoutMs: 30000, ...options });
  } catch (error) {
    if (error.answer?.error !== "pending") throw error;
    toast(error.message, "warn");
    return {};
  }
}

export function sectionDialog(section) {
  const term = ([name, { label, values }]) =>
    field(
      label,
      select([["", _("As in the settings file")], ...Object.entries(values)], {
        name,
        value: String(section?.terms[name] ?? ""),
      }),
    );

  async function submit(form) {
    const terms = Object.fromEntries(Object.keys(TERMS).map((name) => [name, form.get(name) || null]));
    terms.chess960 &&= terms.chess960 === "true";
    const name = section?.name ?? form.get("name");
    const saved = await change("PUT", "sections", { body: { section: name, terms } });
    location.hash = href("round", { section: saved.section ?? name });
  }

  dialog({
    title: section?.name ?? _("New section"),
    content: () => [
      !section && field(_("Name"), h("input", { name: "name", required: true, maxlength: 80, autocomplete: "off" })),
      Object.entries(TERMS).map(term),
      section && button(_("Remove this section"), () => removeSection(section.name)),
    ],
    verb: _("Save"),
    submit,
  });
}

function removeSection(section) {
  document.querySelector("dialog").close();
  dialog({
    title: _("Remove this section"),
    content: () =>
      h("p", {}, _("The rounds of {section} go, and its boards become spares. Games stay in the record.", { section })),
    verb: _("Remove"),
    submit: () => change("DELETE", "sections", { body: { section } }),
  });
}

/** `scope` is `{board}` or `{section}`. */
export async function muteDialog(scope, name) {
  const event = await request("GET", "event");
  const section = event.sections.find((each) => each.name === scope.section);
  const mutes = section?.mutes ?? new Map(Object.entries(event.board_mutes)).get(scope.board) ?? { kinds: [] };
  const kind = ([value, title]) => checkbox(title, { name: "kind", value, checked: mutes.kinds.includes(value) });
  dialog({
    title: _("Mute alerts: {name}", { name }),
    content: () => [
      h("p.quiet", {}, _("Muted findings are still recorded. A section's mutes and a board's add up.")),
      checkbox(h("strong", {}, _("Record only: mute everything")), { name: "all", checked: mutes.record_only }),
      h(".kinds", {}, Object.entries(event.kinds).map(kind)),
    ],
    verb: _("Save"),
    submit: (form) =>
      change("PUT", "mutes", {
        body: { ...scope, mutes: { kinds: form.getAll("kind"), record_only: form.has("all") } },
      }),
  });
}

export function startDialog(section, round, tables) {
  const unready = tables.filter((each) => each.pairing && !each.ready).length;
  dialog({
    title: _("Start round {round}", { round }),
    content: () => [
      h("p", {}, _("The first game on each board from now on belongs to its pairing. Later ones count as analysis.")),
      unready > 0 && banner("warn", "notice", _("Tables not ready: {count}", { count: unready })),
      checkbox(_("Play has already begun: count the games under way"), { name: "adopt" }),
    ],
    verb: _("Start"),
    submit: (form) => change("POST", "rounds", { body: { section, round, adopt: form.has("adopt") } }),
  });
}

/** Assign a board to a table. With no `table`, the arbiter names a new one. */
export function assignDialog(section, spares, table = null) {
  const own = Object.values(section.tables);
  const boards = [...spares, ...own]
    .sort(natural)
    .map((each) => [each, spares.includes(each) ? _("{board} (spare)", { board: each }) : each]);
  const present = new Map(Object.entries(section.tables)).get(table) ?? "";

  function submit(form) {
    const tables = Object.fromEntries([[table ?? form.get("table"), form.get("board") || null]]);
    return change("PUT", "tables", { body: { section: section.name, tables } });
  }

  dialog({
    title: table === null ? _("Add a table") : _("Table {table}", { table }),
    content: () => [
      table === null &&
        field(_("Table"), h("input", { name: "table", required: true, maxlength: 20, autocomplete: "off" })),
      field(_("The board that stands on it"), select([["", _("None")], ...boards], { name: "board", value: present })),
    ],
    verb: _("Save"),
    submit,
  });
}

export function repairDialog(section, table, tables, spares) {
  let action = "swap-tables";
  const actions = [
    ["swap-tables", _("Two pairs sat at each other's tables")],
    ["swap-colors", _("The players sat on each other's side")],
    ["move-game", _("Move the game to a spare board")],
    ["adopt-game", _("The game now on the board is this pairing's")],
  ];
  const options = (names) =>
    select(
      [...names].sort(natural).map((each) => [each, each]),
      { key: action, name: "to", required: true },
    );
  dialog({
    title: _("Repair table {table}", { table }),
    content: (act) => [
      h(
        ".upright",
        { onchange: (event) => act(() => (action = event.target.value)) },
        choice("action", actions, action),
      ),
      action === "swap-tables" && field(_("The other table"), options(tables.filter((each) => each !== table))),
      action === "move-game" && [
        spares.length
          ? field(_("The spare board"), options(spares))
          : banner("warn", "notice", _("There is no spare board.")),
        h("p.quiet", {}, _("Copy the position to the spare board. The moves so far go with the game.")),
      ],
    ],
    verb: _("Repair"),
    submit: (form) => change("POST", "repairs", { body: { section, table, action, to: form.get("to") ?? "" } }),
  });
}
