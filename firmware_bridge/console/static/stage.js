// What the players at a table see. Their display draws it, and so does the arbiter's copy of it.

import { _ } from "./device.js";
import { diagram, pieceIcon } from "./diagram.js";
import { h } from "./dom.js";
import { articleName, clockText, PIECES, score } from "./words.js";

/** A function, since a display changes its language in place while the computer is out of reach. */
export const colorName = (color) => color && (color === "white" ? _("White") : _("Black"));

export function callText({ call }) {
  return call && (call === "taken" ? _("The arbiter is on the way.") : _("The arbiter has been called."));
}

export function stage(shown) {
  const { ruling, alert, obligation, restore } = shown;
  if (!(ruling || alert || obligation || restore))
    return h(".words.idle", {}, seat(shown, "white"), seat(shown, "black"));
  const advice = ruling?.action !== "message" && shown.coaching;
  return [
    restore && diagram(restore.target, { label: _("The position to restore") }),
    h(
      ".words",
      {},
      ruling ? rulingWords(ruling) : heading(alert ?? obligation ?? {}, alert?.title),
      advice && h("p.advice", {}, advice),
      restore && !advice && h("p.detail", {}, _("Put the pieces back as shown.")),
      restore && clocks(restore),
      obligation && duty(obligation),
      alert && !advice && h("p.detail", {}, alert.message),
    ),
  ];
}

function seat(shown, color) {
  return h(
    "p.seat",
    {},
    h("span.side", { class: color, role: "img", "aria-label": colorName(color) }),
    h("span", {}, shown[color] ?? colorName(color)),
  );
}

function heading({ player, article }, title, kicker) {
  const parts = [kicker, colorName(player), article && articleName(article)].filter(Boolean);
  return [h("p.kicker", {}, parts.join(" · ")), title && h("h2", { class: title.length > 60 && "long" }, title)];
}

function rulingWords(ruling) {
  if (ruling.action === "message") return heading({}, ruling.text, _("From the arbiter"));
  const title = ruling.result ? score(ruling.result) : [ruling.title, ruling.label].filter(Boolean).join(" · ");
  return [
    heading(ruling, title, _("The arbiter's ruling")),
    ruling.seconds && h("p.detail", {}, _("The opponent gains {time}.", { time: clockText(ruling.seconds) })),
  ];
}

function clocks(restore) {
  const time = (color) => `${colorName(color)} ${clockText(restore[color])}`;
  return restore.white !== null && restore.black !== null && h("p.detail", {}, `${time("white")} · ${time("black")}`);
}

function duty({ piece, square, capture, moves }) {
  const values = { piece: PIECES[piece], square };
  const text = capture ? _("Must capture: {piece}, {square}", values) : _("Must move: {piece}, {square}", values);
  return h(".obligation", {}, pieceIcon(piece), h("div", {}, h("strong", {}, text), h("p", {}, moves)));
}
