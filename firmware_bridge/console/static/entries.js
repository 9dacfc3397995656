// The dialogs by which an arbiter mends a game's record, and the draw check.

import { request } from "./api.js";
import { _ } from "./device.js";
import { diagram } from "./diagram.js";
import { h } from "./dom.js";
import { noteField } from "./parts.js";
import { rule } from "./rulings.js";
import { store } from "./store.js";
import { banner, choice, dialog, field, select } from "./widgets.js";
import { COLORS, playerName, typedMoves } from "./words.js";

const MOVE_INPUT = { autocapitalize: "off", autocomplete: "off", spellcheck: "false" };

/** Play goes on while this is open. If it has, the new moves are added to what was typed, and nothing is lost. */
export function correctMoves(record) {
  const { board, game, finding } = record;
  let { moves, revision } = record;
  const written = (some) => some.map((each) => each.label).join(" ");
  let ply = Math.min(finding?.ply ?? moves.find((each) => each.guessed)?.ply ?? Infinity, moves.length + 1);
  let text = written(moves.slice(ply - 1));

  async function submit(form) {
    text = form.get("moves");
    const entry = { board, game, revision, finding: finding?.finding, ply, note: form.get("note") };
    try {
      await rule({ ...entry, action: "correct-moves", moves: typedMoves(text) });
    } catch (error) {
      if (error.code !== "stale") throw error;
      const [old, now] = [moves, await request("GET", "game", { query: { board, game } })];
      ({ moves, revision } = now);
      const grown = moves.length > old.length && written(moves.slice(0, old.length)) === written(old);
      if (!grown) throw error;
      text = `${text} ${written(moves.slice(old.length))}`.trim();
      throw new Error(_("More moves were played meanwhile, and have been added. Check them, and record again."));
    }
  }

  function startAt(chosen) {
    ply = Number(chosen);
    text = written(moves.slice(ply - 1));
  }

  dialog({
    title: _("Correct the moves"),
    content: (act) => [
      field(
        _("Replace from"),
        select([...moves.map((each) => [each.ply, moveText(each)]), [moves.length + 1, _("After the last move")]], {
          value: ply,
          onchange: (event) => act(() => startAt(event.target.value)),
        }),
      ),
      field(_("The moves as they were played"), h("textarea", { name: "moves", rows: 4, value: text, ...MOVE_INPUT })),
      h(
        "p.quiet",
        {},
        _("Write them as on a scoresheet, such as Nf3 d5, up to the position on the board."),
        " ",
        _("Write an illegal move with both its squares, such as Ke1-e3."),
      ),
      noteField(),
    ],
    verb: _("Record"),
    submit,
  });
}

export const moveText = ({ label, guessed }) => (guessed ? _("{label} (guessed)", { label }) : label);

export function acceptPosition({ board, game, revision }) {
  const position = store.positions.get(board);
  dialog({
    title: _("Accept the position"),
    content: () => [
      h("p", {}, _("Play goes on from the pieces as they stand. Whose move is it?")),
      h(".thumbnails", {}, diagram(position?.placement, { label: _("The board as sensed") })),
      choice("player", Object.entries(COLORS)),
      noteField(),
    ],
    verb: _("Record"),
    submit: (form) =>
      rule({ board, game, revision, action: "accept-position", player: form.get("player"), note: form.get("note") }),
  });
}

export function sendMessage({ board, game }, draft = "") {
  dialog({
    title: _("Message to the players"),
    content: () => [
      field(_("Message"), h("input", { name: "note", value: draft, maxlength: 200, autocomplete: "off" })),
      h("p.quiet", {}, _("It shows on this board's displays until the next move. An empty message clears them.")),
    ],
    verb: _("Send"),
    submit: (form) => rule({ board, game, action: "message", note: form.get("note") }),
  });
}

export function checkDraw({ board, game }) {
  let claim = null;

  async function check(form) {
    claim = null;
    const [move] = typedMoves(form.get("move") ?? "");
    claim = await request("GET", "draw", { query: { board, game, move } });
    return false;
  }

  const act = dialog({
    title: _("Check a draw claim"),
    content: () => [
      h(
        ".stack",
        { "aria-live": "polite", tabindex: -1, autofocus: true },
        claim ? drawVerdict(claim) : h("p.quiet", {}, "…"),
      ),
      field(
        _("The move written down and declared, if any"),
        h("input", { name: "move", maxlength: 16, ...MOVE_INPUT }),
      ),
    ],
    verb: _("Check again"),
    submit: check,
    wide: true,
  });
  act(check);
}

function drawVerdict({ valid, article, positions, halfmoves, touched, claimant, pairing, doubts }) {
  const grounds = positions.length >= 3 || halfmoves >= 100;
  const name = pairing ? `${playerName(pairing, claimant)} (${COLORS[claimant]})` : COLORS[claimant];
  const values = { article, name, count: positions.length, moves: Math.floor(halfmoves / 2) };
  const headline = valid
    ? _("A claim by {name} is correct: a draw by Article {article}.", values)
    : _("A claim by {name} is not correct.", values);
  const figure = (each) => h("figure", {}, diagram(each.fen), h("figcaption", {}, each.label));
  return [
    touched && grounds
      ? banner(
          "warn",
          "urgent",
          h("strong", {}, _("The count is met, but {name} has lifted a piece.", values)),
          h("p", {}, _("If that came before the claim, the right to it is lost for this move (Article 9.4).")),
        )
      : banner(valid ? "good" : "bad", valid ? "check" : "cross", h("strong", {}, headline)),
    doubts.length > 0 &&
      banner(
        "warn",
        "notice",
        h("strong", {}, _("Moves may be missing. Check the scoresheets before you rule.")),
        doubts.map((text) => h("p", {}, text)),
      ),
    h(
      "ul.bullets",
      {},
      h("li", {}, _("Only the player to move may claim.")),
      h("li", {}, _("Times that this position has stood: {count} (three are needed)", values)),
      h("li", {}, _("Moves by each player with no capture or pawn move: {moves} (fifty are needed)", values)),
    ),
    h(".thumbnails", {}, positions.filter((each) => each.fen).map(figure)),
  ];
}
