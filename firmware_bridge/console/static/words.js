// The words and figures that several pages share.

import { _, language } from "./device.js";

export const COLORS = { white: _("White"), black: _("Black") };

export const PIECES = {
  K: _("white king"),
  Q: _("white queen"),
  R: _("white rook"),
  B: _("white bishop"),
  N: _("white knight"),
  P: _("white pawn"),
  k: _("black king"),
  q: _("black queen"),
  r: _("black rook"),
  b: _("black bishop"),
  n: _("black knight"),
  p: _("black pawn"),
};

/** On a board that senses only whether a square is occupied, a piece that the game does not account for. */
export const UNNAMED = "?";

export const pieceName = (piece) => (piece === UNNAMED ? _("unknown piece") : PIECES[piece]);

export const CONFIDENCE = { certain: _("Certain"), likely: _("Likely"), possible: _("Possible") };

export const natural = new Intl.Collator(language, { numeric: true }).compare;

export const score = (result) => result.replaceAll("1/2", "½").replace("-", "–");

export const articleName = (article) => _("Article {article}", { article });

/** Arbiters go by table; a board's own name serves until it has one. */
export function placeName({ board, pairing, by_address }) {
  return pairing ? _("Table {table}", { table: pairing.table }) : boardName({ board, by_address });
}

/** An address on a bus looks like a serial number, but may not be the one that is printed on the board. */
export const boardName = ({ board, by_address }) =>
  by_address ? _("Board at address {board}", { board }) : _("Board {board}", { board });

export const playerName = (pairing, color) => pairing?.[color].name ?? COLORS[color];

export function clockText(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

/** Both times that an upheld ruling goes back to, if the clock gave them. */
export function clocksText({ white, black }) {
  return (
    white !== null && black !== null && `${COLORS.white} ${clockText(white)} · ${COLORS.black} ${clockText(black)}`
  );
}

const tenths = new Intl.NumberFormat(language, { minimumFractionDigits: 1, maximumFractionDigits: 1 });

export function secondsText(seconds) {
  if (seconds < 0) return `−${secondsText(-seconds)}`;
  return seconds < 100 ? `${tenths.format(seconds)}\u00a0s` : clockText(seconds);
}

export function ageText(seconds) {
  if (seconds < 60) return `${Math.max(0, Math.floor(seconds))}\u00a0s`;
  return seconds < 3600 ? `${Math.floor(seconds / 60)}\u00a0min` : `${Math.floor(seconds / 3600)}\u00a0h`;
}

export const dateText = (date) => new Date(date).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });

/** Moves as typed or pasted, for the API: without their numbers, and with English piece letters. */
export function typedMoves(text) {
  const english = (letter) => (language === "es" ? "KQRBN"["RDTAC".indexOf(letter)] : letter);
  const moves = text.replace(/\b\d+\s*(\.+|…)/g, " ").split(/[\s,]+/);
  return moves.filter(Boolean).map((move) => move.replace(/[RDTAC]/g, english));
}
