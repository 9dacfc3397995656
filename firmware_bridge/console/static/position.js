// The dialog that starts a game from a set position: taken from the board, built piece by piece, or pasted.

import { request } from "./api.js";
import { _ } from "./device.js";
import { diagram, pieceIcon, piecesOf } from "./diagram.js";
import { h } from "./dom.js";
import { rule } from "./rulings.js";
import { store } from "./store.js";
import { banner, button, dialog, field, icon, select } from "./widgets.js";
import { COLORS, PIECES, UNNAMED } from "./words.js";

const RANKS = [8, 7, 6, 5, 4, 3, 2, 1].map((rank) => [..."abcdefgh"].map((file) => file + rank));
const USUAL_START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR";

function placementOf(pieces) {
  const row = (rank) => rank.map((square) => pieces.get(square) ?? ".").join("");
  return RANKS.map(row)
    .join("/")
    .replace(/\.+/g, (run) => run.length);
}

export function setPosition({ board, game, moves, result, revision }) {
  // Some boards sense only that a square is occupied.
  const sensed = () =>
    new Map([...piecesOf(store.positions.get(board)?.placement)].filter(([, piece]) => piece !== UNNAMED));
  let [pieces, turn, inHand, pasted] = [sensed(), "white", "K", null];

  /** A pasted position keeps its castling and en passant rights until it is changed. */
  function fen() {
    const start = `${placementOf(pieces)} ${turn[0]} `;
    return pasted?.startsWith(start) ? pasted : `${start}KQkq - 0 1`;
  }

  function place(square) {
    if (!inHand || pieces.get(square) === inHand) pieces.delete(square);
    else pieces.set(square, inHand);
  }

  async function paste(text) {
    if (!text.trim()) return;
    pasted = (await request("GET", "position", { query: { fen: text } })).fen;
    [pieces, turn] = [piecesOf(pasted), pasted.includes(" w ") ? "white" : "black"];
  }

  async function submit() {
    const checked = await request("GET", "position", { query: { fen: fen() } });
    if (checked.problems.length > 0) throw new Error(checked.problems.join(" "));
    await rule({ board, game, revision, action: "correct-moves", fen: checked.fen });
  }

  function content(act) {
    const square = (name) =>
      button("", () => act(() => place(name)), { "aria-label": [name, PIECES[pieces.get(name)]].join(" ").trim() });
    const tool = (piece) =>
      button(piece ? pieceIcon(piece) : icon("cross"), () => act(() => (inHand = piece)), {
        "aria-label": PIECES[piece] ?? _("Take a piece off"),
        "aria-pressed": String(piece === inHand),
      });
    const startFrom = (text, made) => button(text, () => act(() => (pieces = made())), { class: "small" });
    return [
      moves.length > 0 &&
        !result &&
        banner("warn", "notice", _("A game is under way here. It ends, and stays among this board's other games.")),
      h("p.quiet", {}, _("Set the pieces up on the board itself, or choose a piece here and tap its squares.")),
      h(
        ".editor",
        {},
        h(
          ".squares",
          {},
          diagram(placementOf(pieces), { label: _("The set position") }),
          h("div", {}, RANKS.flat().map(square)),
        ),
        h(
          ".stack",
          {},
          h(".palette", {}, [..."KQRBNP", null, ..."kqrbnp"].map(tool)),
          h(
            ".sources",
            {},
            startFrom(_("As on the board now"), sensed),
            startFrom(_("Empty board"), () => new Map()),
            startFrom(_("Usual start"), () => piecesOf(USUAL_START)),
          ),
          field(
            _("Who moves first"),
            select(Object.entries(COLORS), {
              value: turn,
              onchange: (event) => act(() => (turn = event.target.value)),
            }),
          ),
          field(
            _("Or paste a position from a chess program"),
            h("input", {
              autocomplete: "off",
              spellcheck: "false",
              oninput: (event) => act(() => paste(event.target.value)),
            }),
          ),
        ),
      ),
    ];
  }

  dialog({ title: _("Start from a position"), content, verb: _("Start"), submit, wide: true });
}
