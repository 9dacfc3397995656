// The dialogs that change a section: its name, terms, mutes and rounds.

import { request } from "./api.js";
import { _ } from "./device.js";
import { h } from "./dom.js";
import { href } from "./parts.js";
import { banner, button, checkbox, dialog, field, select, toast } from "./widgets.js";

const MOST_TABLES_NAMED = 20;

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
  alerts: {
    label: _("What calls an arbiter"),
    values: {
      possible: _("Every possible touch (for a coach)"),
      likely: _("Likely offences (the usual choice)"),
      certain: _("Only certain offences and claims (for a strong event)"),
    },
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
    const name = form.get("name");
    const saved = await change("PUT", "sections", {
      body: { section: section?.name ?? name, name, terms, new: !section },
    });
    location.hash = href("round", { section: saved.section ?? name });
  }

  dialog({
    title: section?.name ?? _("New section"),
    content: () => [
      field(
        _("Name"),
        h("input", { name: "name", value: section?.name, required: true, maxlength: 80, autocomplete: "off" }),
      ),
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

export async function startDialog({ name: section, live_round: live, rounds }, round, rows) {
  const missing = live ? (await request("GET", "round", { query: { section, round: live } })).missing : [];
  const unready = rows.filter((each) => each.pairing && each.board && each.state === "unready").length;
  const again = rounds.find((each) => each.name === round).started;
  const warn = (text) => banner("warn", "notice", text);
  const tables = `${missing.slice(0, MOST_TABLES_NAMED).join(", ")}${missing.length > MOST_TABLES_NAMED ? ", …" : ""}`;
  dialog({
    title: _("Start round {round}", { round }),
    content: () => [
      again
        ? warn(_("This round has been started before. Its games and results stay as they are."))
        : h(
            "p",
            {},
            _("The first game on each board from now on belongs to its pairing. Later ones count as analysis."),
          ),
      live &&
        h(
          "p",
          {},
          _("Round {round} is live now. A game of it that is under way is played to its end.", { round: live }),
        ),
      missing.length > 0 && warn(_("Round {round} has no result at these tables: {tables}", { round: live, tables })),
      unready > 0 && warn(_("Tables not ready: {count}", { count: unready })),
      checkbox(_("Play has already begun: count the games under way"), { name: "adopt" }),
    ],
    verb: _("Start"),
    submit: (form) => change("POST", "rounds", { body: { section, round, adopt: form.has("adopt") } }),
  });
}

export function removeRoundDialog(scope) {
  dialog({
    title: _("Delete this round"),
    content: () => h("p", {}, _("The pairings of round {round} go. It has no move and no result to lose.", scope)),
    verb: _("Delete"),
    submit: () => change("DELETE", "rounds", { body: scope }),
  });
}
