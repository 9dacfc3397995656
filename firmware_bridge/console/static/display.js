// The display at a table. It draws what the server lets players see, and has two buttons.

import { insist, request, stayConnected } from "./api.js";
import { _, language, randomId, recall, remember, screenKeeper, setLanguage, takeJoinToken } from "./device.js";
import { diagram, pieceIcon } from "./diagram.js";
import { eachFrame, h, render } from "./dom.js";
import { banner, button, icon } from "./widgets.js";
import { articleName, clocksText, clockText, COLORS, DONE, PIECES, score } from "./words.js";

const FEEDBACK_MS = 5000;
const CALL_STATES = { waiting: _("The arbiter has been called."), taken: _("The arbiter is on the way.") };

// The tab's own copy comes first, so that one computer can show several boards on several monitors.
const token = takeJoinToken() ?? recall("display", "sessionStorage") ?? recall("display");
let [shown, connection, feedback] = [null, token ? "connecting" : "revoked", null];

const redraw = eachFrame(() => render(document.getElementById("app"), connection === "revoked" ? outside() : screen()));

function screen() {
  const other = language === "en" ? ["es", "Español"] : ["en", "English"];
  const place = shown && (shown.table ? _("Table {table}", shown) : _("Board {board}", shown));
  const status = feedback ?? CALL_STATES[shown?.call];
  return h(
    "main.display",
    {},
    h(
      "header",
      {},
      h("h1", {}, place),
      button(other[1], () => setLanguage(other[0]), { class: "small", lang: other[0] }),
    ),
    h("section.stage", { "aria-live": "polite" }, shown && stage(shown)),
    h(
      "div",
      { role: "status" },
      connection === "lost" && banner("lost", "plug", _("No connection. Raise your hand for the arbiter.")),
      connection === "live" && status && banner("warn", "bell", status),
    ),
    h(
      "footer",
      {},
      button(_("I adjust"), adjust, { disabled: connection !== "live" }),
      button([icon("bell"), _("Call the arbiter")], call, { class: "primary", disabled: connection !== "live" }),
    ),
  );
}

function stage({ ruling, alert, obligation, white, black }) {
  if (ruling)
    return [
      ruling.target && diagram(ruling.target, { label: _("The position to restore") }),
      h(".words", {}, rulingWords(ruling), duty(obligation)),
    ];
  if (alert) return h(".words", {}, heading(alert, alert.title), duty(obligation), h("p.detail", {}, alert.message));
  if (obligation) return h(".words", {}, h("p.kicker", {}, COLORS[obligation.player]), duty(obligation));
  const player = (color, name) =>
    h(
      "p.seat",
      {},
      h("span.side", { class: color, role: "img", "aria-label": COLORS[color] }),
      h("span", {}, name ?? COLORS[color]),
    );
  return h(".words.idle", {}, player("white", white), player("black", black));
}

function heading({ player, article }, title, kicker) {
  const parts = [kicker, COLORS[player], article && articleName(article)].filter(Boolean);
  return [h("p.kicker", {}, parts.join(" · ")), h("h2", { class: title.length > 60 && "long" }, title)];
}

function rulingWords(ruling) {
  if (ruling.action === "message") return heading({}, ruling.text, _("From the arbiter"));
  const title = ruling.result ? score(ruling.result) : [ruling.title, DONE[ruling.action]].filter(Boolean).join(" · ");

  return [
    heading(ruling, title, _("The arbiter's ruling")),
    ruling.seconds && h("p.detail", {}, _("The opponent gains {time}.", { time: clockText(ruling.seconds) })),
    ruling.target && h("p.detail", {}, _("Put the pieces back as shown.")),
    h("p.detail", {}, clocksText(ruling)),
  ];
}

function duty(obligation) {
  if (!obligation) return null;
  const values = { piece: PIECES[obligation.piece], square: obligation.square };
  const text = obligation.capture
    ? _("Must capture: {piece}, {square}", values)
    : _("Must move: {piece}, {square}", values);
  return h(
    ".obligation",
    {},
    pieceIcon(obligation.piece),
    h("div", {}, h("strong", {}, text), h("p", {}, obligation.moves)),
  );
}

function outside() {
  return h(
    "main.outside",
    {},
    h("h1", {}, _("This display has no board")),
    h("p", {}, _("Ask the arbiter for its QR code.")),
  );
}

let feedbackTimer = null;

function say(text) {
  feedback = text;
  clearTimeout(feedbackTimer);
  if (text) feedbackTimer = setTimeout(say, FEEDBACK_MS, null);
  redraw();
}

const failed = () => say(_("That did not go through. Raise your hand for the arbiter."));

/** Never sent again: an announcement that arrived late would excuse the wrong lift. */
function adjust() {
  request("POST", "display/adjust", { token, timeoutMs: 3000 }).then(
    () => say(_("“I adjust” is noted. Say it aloud too.")),
    failed,
  );
}

function call() {
  insist("display/call", { token, body: { id: randomId() } }).then(
    ({ called }) => (called ? say(null) : failed()),
    failed,
  );
}

if (token) {
  remember("display", token, "sessionStorage");
  remember("display", token);
  const become = (state) => redraw((connection = state));
  stayConnected("display/live", {
    token,
    check: "display/state",
    onMessage(message) {
      shown = message;
      become("live");
    },
    onLost: () => become("lost"),
    onRevoked: () => become("revoked"),
  });
  screenKeeper(() => true)();
}
addEventListener("hashchange", () => location.reload());
redraw();
