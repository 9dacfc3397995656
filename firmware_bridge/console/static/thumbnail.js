// The hall's small diagrams. As SVG each is hundreds of paths, and dozens of them make scrolling stutter, so the
// pieces are turned into bitmaps once and copied to a canvas. The squares are its background, from the style sheet.

import { ends, piecesOf, placeOf, spriteOf } from "./diagram.js";
import { h } from "./dom.js";
import { PIECES, UNNAMED } from "./words.js";

const CELL = Math.min(64, Math.round(22 * devicePixelRatio));
const LAST_MOVE = "#f2c14e8c";

async function bitmap(piece) {
  const shape = new XMLSerializer().serializeToString(document.querySelector(spriteOf(piece)));
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 45 45" width="${CELL}" height="${CELL}">${shape}</svg>`;
  const image = new Image();
  await new Promise((resolve) =>
    Object.assign(image, { onload: resolve, src: `data:image/svg+xml,${encodeURIComponent(svg)}` }),
  );
  const canvas = Object.assign(document.createElement("canvas"), { width: CELL, height: CELL });
  canvas.getContext("2d").drawImage(image, 0, 0);
  return [piece, canvas];
}

const bitmaps = new Map(await Promise.all([...Object.keys(PIECES), UNNAMED].map(bitmap)));

function paint(canvas, position) {
  const context = canvas.getContext("2d");
  const corner = (square) => placeOf(square).map((index) => index * CELL);
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.fillStyle = LAST_MOVE;
  for (const square of ends(position.last?.uci)) context.fillRect(...corner(square), CELL, CELL);
  for (const [square, piece] of piecesOf(position.placement)) context.drawImage(bitmaps.get(piece), ...corner(square));
}

const made = new WeakMap();

export function thumbnail(position) {
  if (!position) return h(".thumbnail", {});
  if (!made.has(position)) {
    const props = {
      width: 8 * CELL,
      height: 8 * CELL,
      "aria-hidden": "true",
      paint: (canvas) => paint(canvas, position),
    };
    made.set(position, h("canvas.thumbnail", props));
  }
  return made.get(position);
}
