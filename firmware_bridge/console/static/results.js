// Results: their words, the dialog that enters one, and the entries for a table that go through the organiser.

import { insist } from "./api.js";
import { _, randomId } from "./device.js";
import { h } from "./dom.js";
import { joined, noteField } from "./parts.js";
import { askName, rule } from "./rulings.js";
import { store } from "./store.js";
import { banner, choice, dialog, field, select, toast } from "./widgets.js";
import { score } from "./words.js";

export const USUAL = ["1-0", "1/2-1/2", "0-1"];
const ODD = ["1/2-0", "0-1/2", "0-0"];
const FORFEITS = {
  "1-0": _("White wins by forfeit"),
  "0-1": _("Black wins by forfeit"),
  "0-0": _("Both players forfeit"),
};
const TERMINATIONS = {
  normal: _("Over the board"),
  "time-forfeit": _("On time"),
  "rules-infraction": _("By a breach of the Laws"),
  adjudication: _("By the arbiter's decision"),
  abandoned: _("A player left"),
  emergency: _("By an emergency"),
};

/** Such as "1–0 · On time". */
export function outcomeText({ score: points, termination }) {
  if (termination === "forfeit") return joined(score(points), _("Forfeit"));
  return joined(score(points), termination !== "normal" && TERMINATIONS[termination]);
}

/** `standing` is the outcome on record, and `send({score, termination, note})` enters the new one. */
function resultDialog({ title, subtitle, standing, send }) {
  const forfeit = standing?.termination === "forfeit";
  const chosen = standing && `${standing.score}${forfeit ? " forfeit" : ""}`;
  const scores = (list) => list.map((each) => [each, score(each)]);
  const forfeits = Object.entries(FORFEITS).map(([each, text]) => [`${each} forfeit`, text]);
  const group = (legend, options) =>
    h("fieldset.scores", {}, h("legend", {}, legend), choice("score", options, chosen));

  function submit(form) {
    const [points, termination = form.get("termination") || null] = form.get("score").split(" ");
    return send({ score: points, termination, note: form.get("note") });
  }

  dialog({
    title,
    content: () => [
      subtitle && h("p", {}, subtitle),
      standing && banner("warn", "notice", standingText(standing)),
      group(_("Played"), scores(USUAL)),
      group(_("Not played"), forfeits),
      group(_("Other scores"), scores(ODD)),
      field(
        _("How a played game ended"),
        select([["", _("Not stated")], ...Object.entries(TERMINATIONS)], {
          name: "termination",
          value: (!forfeit && standing?.termination) || "",
        }),
      ),
      noteField(),
    ],
    verb: _("Record"),
    submit,
  });
}

function standingText(outcome) {
  const values = { result: outcomeText(outcome), arbiter: outcome.arbiter };
  return outcome.entry
    ? _("{arbiter} has entered {result}. Yours will take its place.", values)
    : _("The board shows {result}. Yours will take its place.", values);
}

/** For a game's own page. */
export function enterResult({ board, game, outcome, revision, pairing, finding }) {
  const points = (each) => (USUAL.includes(each) ? { result: each } : { score: each });
  resultDialog({
    title: _("Enter the result"),
    subtitle: pairing && players(pairing),
    standing: outcome,
    send: ({ score: given, ...rest }) =>
      rule(
        { board, game, revision, finding: finding?.finding, action: "result", ...points(given), ...rest },
        { confirmed: Boolean(outcome) },
      ),
  });
}

export const players = (pairing) => `${pairing.white.name} – ${pairing.black.name}`;

/** For a row of the Round page. */
export function tableResultDialog(row) {
  resultDialog({
    title: _("Result of table {table}", row.pairing),
    subtitle: players(row.pairing),
    standing: row.outcome,
    send: (fields) => enterForTable(row, "results", fields),
  });
}

/** By what they say, the ids of entries. A second tap, or a retry after no answer, is then the same entry. */
const ids = new Map();

/** Names the table as its row showed it, so that an entry made meanwhile on another phone is not overridden unseen. */
export async function enterForTable({ pairing, revision }, path, fields) {
  if (!store.me.name) await askName();
  const { section, round, table, leg = 1 } = pairing;
  const entry = { section, round, table, leg, revision, ...fields };
  const said = JSON.stringify(entry);
  if (!ids.has(said)) ids.set(said, randomId());
  try {
    await insist(path, { body: { ...entry, id: ids.get(said) } });
  } catch (error) {
    if (error.answer?.error !== "pending") throw error;
    toast(error.message, "warn");
  }
}
