// Importing a round's pairings: the file, its preview, and what to check before it is taken.

import { request } from "./api.js";
import { _ } from "./device.js";
import { h } from "./dom.js";
import { href } from "./parts.js";
import { change } from "./sections.js";
import { banner, dialog, field, select } from "./widgets.js";

const EFFECTS = {
  new: _("New"),
  same: _("Unchanged"),
  changed: _("Changed"),
  removed: _("Removed"),
  kept: _("Kept: under way"),
};
const ENCODINGS = ["utf-8", "windows-1252", "windows-1250", "windows-1251", "windows-1254", "cp850", "mac-roman"];
const MOST_PREVIEW_ROWS = 2000;

export function importDialog(section) {
  let previewed = null;

  async function preview(form) {
    previewed = null;
    if (!form.get("file").name) return;
    const query = { section, round: form.get("round").trim(), encoding: form.get("encoding") };
    const body = await form.get("file").arrayBuffer();
    previewed = { query, body, found: await request("POST", "pairings", { query: { ...query, preview: true }, body }) };
  }

  /** Only what has been shown is imported. */
  async function submit(form) {
    if (previewed === null || previewed.query.round !== form.get("round").trim())
      return preview(form).then(() => false);
    await change("POST", "pairings", previewed);
    location.hash = href("round", { section, round: previewed.found.rounds[0] });
    return true;
  }

  dialog({
    title: _("Import pairings"),
    content: (act) => [
      field(
        _("PGN or CSV file"),
        h("input", { type: "file", name: "file", required: true, onchange: () => act(preview) }),
      ),
      h(
        ".pair",
        {},
        field(
          _("Round, if the file does not say"),
          h("input", { name: "round", maxlength: 20, autocomplete: "off", onchange: () => act(preview) }),
        ),
        field(
          _("Encoding"),
          select([["", _("Automatic")], ...ENCODINGS.map((each) => [each, each])], {
            name: "encoding",
            onchange: () => act(preview),
          }),
        ),
      ),
      previewed && previewTable(previewed.found),
    ],
    verb: _("Import"),
    submit,
    wide: true,
  });
}

function previewTable({ rows, rounds, byes, format, encoding }) {
  const several = rounds.length > 1;
  const heads = [several && _("Round"), _("Table"), _("White"), _("Black"), _("Board"), _("Effect")];
  const cells = (row) => [
    several && row.round,
    row.table,
    row.white.name,
    row.black.name,
    row.board ?? "–",
    EFFECTS[row.effect],
  ];
  const line = (tag, values) =>
    h(
      "tr",
      {},
      values.map((value) => value && h(tag, {}, value)),
    );
  const values = { rounds: rounds.join(", "), count: rows.length, format: format.toUpperCase(), encoding };
  return [
    banner(
      "good",
      "check",
      _("Round {rounds}. Pairings: {count} ({format}, {encoding}). Nothing has changed yet.", values),
    ),
    h(
      ".scrolling",
      { tabindex: 0 },
      h(
        "table",
        {},
        h("thead", {}, line("th", heads)),
        h(
          "tbody",
          {},
          rows.slice(0, MOST_PREVIEW_ROWS).map((row) => line("td", cells(row))),
        ),
      ),
    ),
    byes.length > 0 && h("p.quiet", {}, _("Not paired: {names}", { names: byes.join("; ") })),
  ];
}
