// Importing a round's pairings: the file, its preview, and what to check before it is taken.

import { request } from "./api.js";
import { _ } from "./device.js";
import { h } from "./dom.js";
import { href, joined } from "./parts.js";
import { change } from "./sections.js";
import { banner, checkbox, dialog, field, select } from "./widgets.js";

const EFFECTS = {
  new: _("New"),
  same: _("Unchanged"),
  changed: _("Changed"),
  removed: _("Removed"),
  kept: _("Kept: under way"),
};
const ENCODINGS = [
  ["", _("Automatic")],
  ["windows-1252", _("Western European")],
  ["windows-1250", _("Central European")],
  ["windows-1251", _("Cyrillic")],
  ["windows-1253", _("Greek")],
  ["windows-1254", _("Turkish")],
  ["windows-1255", _("Hebrew")],
  ["windows-1256", _("Arabic and Persian")],
  ["windows-1257", _("Baltic")],
  ["gb18030", _("Chinese")],
  ["cp850", "DOS"],
  ["mac-roman", "Mac"],
  ["utf-8", "UTF-8"],
  ["utf-16-le", "UTF-16"],
];
const COLUMNS = {
  white_column: _("White"),
  black_column: _("Black"),
  table_column: _("Table"),
  round_column: _("Round"),
};
const NO_COLUMNS = Object.fromEntries([...Object.keys(COLUMNS), "first_line"].map((name) => [name, undefined]));
const MOST_PREVIEW_ROWS = 2000;
const MOST_WARNINGS = 100;
const TIMEOUT_MS = 90000;

export function importDialog(section) {
  let files = [];
  /** What the arbiter has said about these files, by the names that the query uses. */
  let chosen = {};
  /** What the answers so far have given to choose from. */
  let offered = {};
  /** The columns are picked if the arbiter asks to, or if the file's headings are not understood. */
  let [picking, headless] = [false, false];
  let [typedRound, previewed, latest] = ["", null, null];

  async function preview() {
    previewed = null;
    const asked = (latest = {});
    if (files.length === 0) return;
    const picked = chosen.white_column && chosen.black_column;
    const sizes = files.map((each) => each.bytes.byteLength).join();
    asked.query = { section, round: typedRound, ...chosen, ...(picked ? {} : NO_COLUMNS), sizes };
    asked.body = await new Blob(files.map((each) => each.bytes)).arrayBuffer();
    try {
      const options = { ...asked, query: { ...asked.query, preview: true }, timeoutMs: TIMEOUT_MS };
      const found = await request("POST", "pairings", options);
      if (asked !== latest) return;
      previewed = { ...asked, found };
      headless &&= Boolean(picked); // another encoding may have made the headings readable
      offered = { ...offered, sample: found.sample, rounds: found.rounds_in_file, encoded: found.encoding !== "" };
    } catch (error) {
      if (asked !== latest) return;
      offered = { ...offered, ...error.answer };
      headless ||= Boolean(error.answer?.sample);
      throw error;
    }
  }

  async function take(input) {
    const read = async (file) => ({ name: file.name, bytes: await file.arrayBuffer() });
    const picked = await Promise.all([...input.files].map(read));
    input.value = ""; // or picking the same file again, once it is mended, would go unnoticed
    if (picked.length === 0) return;
    const waiting = offered.needs_companion ? files : [];
    if (namesOf(picked) !== namesOf(files)) [chosen, picking, headless] = [{}, false, false];
    [files, offered] = [picked, { parts: chosen.part && offered.parts }];
    await preview().catch((error) => {
      if (!offered.needs_companion || waiting.length === 0) throw error;
      // Swiss-Manager's two files may be picked one after the other.
      [files, offered] = [[...waiting.filter((each) => each.name !== picked[0].name), ...picked], {}];
      return preview();
    });
  }

  /** Only what has been shown is imported. A game may have begun since, so the warnings are fetched once more. */
  async function submit(form) {
    if (files.length === 0) throw new Error(_("Choose a file first."));
    const shown = (form.get("round") ?? typedRound).trim() === typedRound ? previewed : null;
    typedRound = (form.get("round") ?? typedRound).trim();
    await preview();
    if (previewed === null || shown === null || warningsOf(shown) !== warningsOf(previewed)) return false;
    await change("POST", "pairings", { ...previewed, timeoutMs: TIMEOUT_MS });
    location.hash = href("round", { section, round: previewed.found.rounds[0] });
    return true;
  }

  function content(act) {
    const choose = (changes) => {
      chosen = { ...chosen, ...changes };
      act(preview);
    };
    const pick = (wanted) => {
      picking = wanted;
      choose(NO_COLUMNS);
    };
    const choice = (label, name, options, preset = "") =>
      field(
        label,
        select(options, {
          value: chosen[name] === undefined ? preset : chosen[name],
          onchange: (event) => choose({ [name]: event.target.value || null }),
        }),
      );
    const found = previewed?.found;
    const reversible = chosen.reverse || found?.notes.some((each) => each.code === "team-colors");
    return [
      h(
        ".import-file",
        {},
        field(
          _("Workbook, web page, TRF, PGN or CSV file"),
          h("input", { type: "file", multiple: true, onchange: (event) => act(() => take(event.target)) }),
        ),
      ),
      files.length > 0 && h("strong", {}, namesOf(files)),
      h(
        ".pair",
        {},
        offered.rounds?.length > 1
          ? choice(_("Round"), "round", [["", _("As the file has it")], ...offered.rounds.map(twice)], typedRound)
          : field(
              _("Round, if the file does not say"),
              h("input", {
                name: "round",
                maxlength: 20,
                autocomplete: "off",
                value: typedRound,
                onchange: (event) => {
                  typedRound = event.target.value.trim();
                  act(preview);
                },
              }),
            ),
        offered.encoded !== false && choice(_("Encoding"), "encoding", ENCODINGS),
      ),
      offered.parts && choice(_("Which part of the file"), "part", [["", "–"], ...offered.parts.map(twice)]),
      offered.sample && [
        !headless &&
          checkbox(_("Choose the columns myself"), {
            checked: picking,
            onchange: (event) => pick(event.target.checked),
          }),
        (picking || headless) && columnPicker(offered.sample, choice),
      ],
      found && verdict(found, warningsOf(previewed)),
      reversible &&
        checkbox(_("Reverse the colours"), {
          checked: chosen.reverse,
          onchange: (event) => choose({ reverse: event.target.checked }),
        }),
      found && previewTable(found),
    ];
  }

  dialog({ title: _("Import pairings"), content, verb: _("Import"), submit, wide: true });
}

const twice = (value) => [value, value];
const namesOf = (files) => files.map((each) => each.name).join(", ");
const warningsOf = ({ found }) => JSON.stringify(found.warnings);

function columnPicker({ rows, first_line }, choice) {
  const places = Array.from({ length: Math.max(...rows.map((row) => row.cells.length)) }, (_cell, index) => index + 1);
  const columns = places.map((place) => [place, joined(String(place), rows[0].cells[place - 1])]);
  const lines = rows.map((row) => twice(row.line));
  return [
    table(
      [_("Line"), ...places],
      rows.map((row) => ({ cells: [row.line, ...places.map((place) => row.cells[place - 1] ?? "")] })),
    ),
    h(
      ".import-columns",
      {},
      Object.entries(COLUMNS).map(([name, label]) => choice(label, name, [["", "–"], ...columns])),
      choice(_("First pairing on line"), "first_line", lines, first_line),
    ),
  ];
}

/** `key` changes with the warnings, so that a tick given to earlier ones does not stand for these. */
function verdict({ rows, rounds, event, warnings, notes }, key) {
  const count = rows.filter((each) => each.line !== null).length;
  const summary = _("Round {rounds}. Pairings: {count}. Nothing has changed yet.", {
    rounds: rounds.join(", "),
    count,
  });
  const listed = warnings.slice(0, MOST_WARNINGS).map((each) => h("li", {}, each.message));
  const heading = [event && h("strong", {}, event, ". "), summary];
  return [
    warnings.length === 0
      ? banner("good", "check", heading)
      : [
          h(
            "div",
            { role: "alert" },
            banner(
              "warn",
              "urgent",
              heading,
              " ",
              _("Check this first:"),
              h("ul.import-list", { tabindex: 0 }, listed),
            ),
          ),
          checkbox(_("I have checked this. Import the file as it is."), { key, required: true }),
        ],
    notes.map((each) => banner("warn", "notice", each.cause)),
  ];
}

function previewTable({ rows, rounds, byes, warnings }) {
  const firstColumn = rounds.length > 1 ? 0 : 1;
  const doubted = new Set(warnings.filter((each) => each.code !== "other-section").map((each) => each.line));
  const shown = rows.slice(0, MOST_PREVIEW_ROWS).map((row) => ({
    cells: [row.round, row.table, row.white.name, row.black.name, row.board ?? "–", EFFECTS[row.effect]].slice(
      firstColumn,
    ),
    doubted: row.line !== null && doubted.has(row.line),
  }));
  return [
    table([_("Round"), _("Table"), _("White"), _("Black"), _("Board"), _("Effect")].slice(firstColumn), shown),
    byes.length > 0 && h("p.quiet", {}, _("Not paired: {names}", { names: byes.join("; ") })),
  ];
}

function table(heads, rows) {
  const line = (tag, { cells, doubted }) =>
    h(
      "tr",
      { class: doubted && "import-doubted" },
      cells.map((value) => h(tag, {}, value)),
    );
  const body = rows.map((row) => line("td", row));
  return h(
    ".scrolling",
    { tabindex: 0 },
    h("table", {}, h("thead", {}, line("th", { cells: heads })), h("tbody", {}, body)),
  );
}
