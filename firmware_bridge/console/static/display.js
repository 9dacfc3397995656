// The display at a table. It draws what the server lets players see, and has two buttons.

import { insist, request, stayConnected } from "./api.js";
import { _, language, randomId, recall, remember, screenKeeper, setLanguage, takeJoinToken } from "./device.js";
import { eachFrame, h, render } from "./dom.js";
import { advise, soundChoice, soundHindrance } from "./sound.js";
import { callText, colorName, stage } from "./stage.js";
import { banner, button, icon } from "./widgets.js";

const FEEDBACK_MS = 8000;

// The tab's own copy comes first, so that one computer can show several boards on several monitors.
const token = takeJoinToken() ?? recall("display", "sessionStorage") ?? recall("display");
let [shown, connection, feedback] = [null, token ? "connecting" : "revoked", null];

const redraw = eachFrame(() => render(document.getElementById("app"), connection === "revoked" ? outside() : screen()));

function screen() {
  const other = language === "en" ? ["es", "Español"] : ["en", "English"];
  const place = shown && (shown.table ? _("Table {table}", shown) : _("Board {board}", shown));
  const [status, club] = [feedback ?? (shown && callText(shown)), shown?.manner === "club"];
  return h(
    "main.display",
    {},
    h(
      "header",
      {},
      h("h1", {}, place),
      club && soundChoice(redraw),
      button(other[1], () => redraw(setLanguage(other[0])), { class: "small", lang: other[0] }),
    ),
    h("section.stage", { "aria-live": "polite" }, shown && stage(shown)),
    h(
      ".stack",
      { role: "status" },
      club && soundHindrance(),
      connection === "lost" && banner("lost", "plug", _("No connection. Raise your hand for the arbiter.")),
      connection === "live" && status && banner("warn", "bell", status),
    ),
    h(
      "footer",
      {},
      h(
        "div",
        {},
        button(_("I adjust"), adjust, { disabled: connection !== "live" }),
        h("p.quiet", {}, _("Only for the player whose move it is.")),
      ),
      h(
        "div",
        {},
        button([icon("bell"), _("Call the arbiter")], call, { class: "primary", disabled: connection !== "live" }),
      ),
    ),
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
  request("POST", "display/adjust", { token, timeoutMs: 3000 }).then((noted) => say(adjustText(noted)), failed);
}

function adjustText({ player, first_s, next_s }) {
  if (!player) return _("No game is in play, so the pieces may be handled.");
  const who = shown[player] ? `${shown[player]} (${colorName(player)})` : colorName(player);
  return _(
    "“I adjust” is noted for {who}. Say it aloud too, and begin within {first} seconds. It ends when the pieces have been left alone for {next} seconds.",
    { who, first: first_s.toLocaleString(language), next: next_s.toLocaleString(language) },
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
      advise(shown.coaching);
      become("live");
    },
    onLost: () => become("lost"),
    onRevoked: () => become("revoked"),
  });
  screenKeeper(() => true)();
}
addEventListener("hashchange", () => location.reload());
addEventListener("click", redraw); // a first tap allows sound
redraw();
