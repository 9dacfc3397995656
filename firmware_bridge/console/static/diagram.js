// A position as SVG. The page holds the pieces as a sprite, each 45 units square.

import { h } from "./dom.js";
import { pieceName, UNNAMED } from "./words.js";

const SIZE = 45;
const FILES = "abcdefgh";
const KINDS = { k: "king", q: "queen", r: "rook", b: "bishop", n: "knight", p: "pawn" };
const SQUARES = [...FILES].flatMap((file) => [1, 2, 3, 4, 5, 6, 7, 8].map((rank) => file + rank));

/** Column and row, from the top left. */
export const placeOf = (square) => [FILES.indexOf(square[0]), 8 - square[1]];
const corner = (square) => ({ x: placeOf(square)[0] * SIZE, y: placeOf(square)[1] * SIZE });
const centre = (square) => ({ x: corner(square).x + SIZE / 2, y: corner(square).y + SIZE / 2 });
const isDark = (square) => (FILES.indexOf(square[0]) + Number(square[1])) % 2 === 1;
export const spriteOf = (piece) =>
  piece === UNNAMED ? "#unnamed" : `#${piece < "a" ? "white" : "black"}-${KINDS[piece.toLowerCase()]}`;

const darkSquares = SQUARES.filter(isDark).map((square) => `M${corner(square).x} ${corner(square).y}h45v45h-45z`);
const GROUND = [h("rect.light", { width: 360, height: 360 }), h("path.dark", { d: darkSquares.join("") })];
const COORDINATES = [...FILES].flatMap((file, index) => [
  h("text.coordinate", { x: index * SIZE + 43, y: 357.5, "text-anchor": "end" }, file),
  h("text.coordinate", { x: 2, y: index * SIZE + 9.5 }, 8 - index),
]);

/** A FEN, or its first field, as a map from square to piece. */
export function piecesOf(fen) {
  const pieces = new Map();
  for (const [row, rank] of (fen ?? "").split(" ")[0].split("/").entries()) {
    for (const [file, piece] of [...rank.replace(/\d/g, (run) => ".".repeat(run))].entries()) {
      if (piece !== ".") pieces.set(FILES[file] + (8 - row), piece);
    }
  }
  return pieces;
}

export const ends = (uci) => (uci && uci !== "0000" ? [uci.slice(0, 2), uci.slice(2, 4)] : []);

export function pieceIcon(piece) {
  return h("svg.piece", { viewBox: "0 0 45 45", "aria-hidden": "true" }, h("use", { href: spriteOf(piece) }));
}

/** With no `label` it has no coordinates, and screen readers skip it. */
export function diagram(fen, { label, shaded = [], framed = [], dots = [], arrow, numbers = [] } = {}) {
  const pieces = [...piecesOf(fen)];
  const spoken = label && `${label}: ${pieces.map(([square, piece]) => `${pieceName(piece)} ${square}`).join(", ")}`;
  const box = (square, inset) => {
    const { x, y } = corner(square);
    return { x: x + inset, y: y + inset, width: SIZE - 2 * inset, height: SIZE - 2 * inset };
  };
  return h(
    "svg.diagram",
    { viewBox: "0 0 360 360", role: "img", "aria-label": spoken, "aria-hidden": !label && "true" },
    GROUND,
    shaded.map((square) => h("rect.shaded", box(square, 0))),
    framed.map((square) => h("rect.framed", box(square, 1.5))),
    label && COORDINATES,
    pieces.map(([square, piece]) => h("use", { key: square, href: spriteOf(piece), ...corner(square) })),
    dots.map((square) => h("circle.dot", { cx: centre(square).x, cy: centre(square).y, r: 6 })),
    ends(arrow).length > 0 && arrowShape(...ends(arrow)),
    numberBadges(numbers),
  );
}

function arrowShape(from, to) {
  const [start, end] = [centre(from), centre(to)];
  const length = Math.hypot(end.x - start.x, end.y - start.y);
  const degrees = (Math.atan2(end.y - start.y, end.x - start.x) * 180) / Math.PI;
  const d = `M12 -3.5H${length - 15}V-10L${length + 2} 0L${length - 15} 10V3.5H12z`;
  return h("path.arrow", { d, transform: `translate(${start.x} ${start.y}) rotate(${degrees})` });
}

/** A square that was touched several times gets a badge in each corner; the timeline has any more. */
function numberBadges(numbers) {
  return numbers.map(({ square, number }, index) => {
    const place = numbers.slice(0, index).filter((each) => each.square === square).length;
    const x = corner(square).x + (place % 2 ? 10 : 35);
    const y = corner(square).y + (place > 1 ? 35 : 10);
    return place < 4 && h("g.number", {}, h("circle", { cx: x, cy: y, r: 9 }), h("text", { x, y: y + 4.2 }, number));
  });
}
