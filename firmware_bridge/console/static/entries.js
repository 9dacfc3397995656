// The dialogs by which an arbiter mends a game's record, and the draw check.

import { request } from "./api.js";
import { _ } from "./device.js";
import { diagram } from "./diagram.js";
import { h } from "./dom.js";
import { noteField } from "./parts.js";
import { rule, store } from "./store.js";
import { banner, choice, dialog, field, select } from "./widgets.js";
import { COLORS, score, typedMoves } from "./words.js";

const MOVE_INPUT = { autocapitalize: "off", autocomplete: "off", spellcheck: "false" };

export function enterResult({ board, game, result }) {
  const results = ["1-0", "1/2-1/2", "0-1"].map((each) => [each, score(each)]);
  dialog({
    title: _("Enter the result"),
    content: () => [choice("result", results, result?.result), noteField()],
    verb: _("Record"),
    submit: (form) => rule({ board, game, action: "result", result: form.get("result"), note: form.get("note") }),
  });
}

export function correctMoves({ board, game, moves }) {
  const starts = [...moves.map((each) => [each.ply, each.label]), [moves.length + 1, _("After the last move")]];
  let ply = moves.length + 1;
  const recorded = () =>
    moves
      .slice(ply - 1)
      .map((each) => each.label)
      .join(" ");
  dialog({
    title: _("Correct the moves"),
    content: (act) => [
      field(
        _("Replace from"),
        select(starts, { value: ply, onchange: (event) => act(() => (ply = Number(event.target.value))) }),
      ),
      field(
        _("The moves as they were played"),
        h("textarea", { name: "moves", rows: 4, value: recorded(), ...MOVE_INPUT }),
      ),
      h("p.quiet", {}, _("Write them as on a scoresheet, such as Nf3 d5, up to the position on the board.")),
      noteField(),
    ],
    verb: _("Record"),
    submit: (form) =>
      rule({ board, game, action: "correct-moves", ply, moves: typedMoves(form.get("moves")), note: form.get("note") }),
  });
}

export function acceptPosition({ board, game }) {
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
      rule({ board, game, action: "accept-position", player: form.get("player"), note: form.get("note") }),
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

function drawVerdict({ valid, article, positions, halfmoves, touched, claimant }) {
  const grounds = positions.length >= 3 || halfmoves >= 100;
  const values = { article, color: COLORS[claimant], count: positions.length, moves: Math.floor(halfmoves / 2) };
  const headline = valid
    ? _("The claim is correct: a draw by Article {article}.", values)
    : _("The claim is not correct.");
  const figure = (each) => h("figure", {}, diagram(each.fen), h("figcaption", {}, each.label));
  return [
    touched && grounds
      ? banner(
          "warn",
          "urgent",
          h("strong", {}, _("The count is met, but the player has lifted a piece.")),
          h("p", {}, _("If that came before the claim, the right to it is lost for this move (Article 9.4).")),
        )
      : banner(valid ? "good" : "bad", valid ? "check" : "cross", h("strong", {}, headline)),
    h(
      "ul.bullets",
      {},
      h("li", {}, _("To move, and so able to claim: {color}", values)),
      h("li", {}, _("Times that this position has stood: {count} (three are needed)", values)),
      h("li", {}, _("Moves by each player with no capture or pawn move: {moves} (fifty are needed)", values)),
    ),
    h(".thumbnails", {}, positions.filter((each) => each.fen).map(figure)),
  ];
}
