// The console's frame: joining, the bar at the top, and which page is shown.

import { request } from "./api.js";
import { arrivals } from "./arrivals.js";
import { boardPage } from "./board.js";
import { _, takeJoinToken } from "./device.js";
import { eachFrame, h, render } from "./dom.js";
import { duty, shortcomings, toggleDuty } from "./duty.js";
import { firstSteps } from "./first-steps.js";
import { hallPage } from "./hall.js";
import { incidentPage } from "./incident.js";
import { roundPage } from "./round.js";
import { settingsPage } from "./settings.js";
import { changed, connect, myAlerts, on, store, watch } from "./store.js";
import { tuningPage } from "./tuning.js";
import { banner, button, icon } from "./widgets.js";

/** Each takes the address's parameters and gives `{view(), watched?(), onKey?(event), onScroll?()}`. */
const PAGES = {
  hall: hallPage,
  board: boardPage,
  incident: incidentPage,
  round: roundPage,
  settings: settingsPage,
  tuning: tuningPage,
};
const WATCH_EVERY_MS = 100;

const app = document.getElementById("app");
let [name, page, refusal, arrived] = ["hall", null, null, false];

function navigate() {
  if (location.hash.startsWith("#join=")) return location.reload();
  const [path, parameters] = location.hash.replace(/^#\/?/, "").split("?");
  name = Object.hasOwn(PAGES, path) ? path : "hall";
  arrived = page !== null;
  app.className = `on-${name}`;
  page = PAGES[name](Object.fromEntries(new URLSearchParams(parameters)));
  for (const each of document.querySelectorAll("dialog")) each.close();
  changed();
}

function draw() {
  if (store.connection === "revoked") return render(app, outside());
  if (store.me === null) return render(app, h("main.outside", {}, store.connection === "lost" && lostBanner()));
  render(app, topBar(), h(".notices", {}, notices()), h("main", { key: name, tabindex: -1 }, page.view()));
  if (arrived) {
    arrived = false;
    app.querySelector("main").focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

function topBar() {
  const count = myAlerts().length;
  const current = { board: "hall", incident: "hall", tuning: "settings" }[name] ?? name;
  const tab = (to, ...content) => h("a", { href: `#/${to}`, "aria-current": to === current && "page" }, content);
  const badge = count > 0 && h("span.count", { title: _("Open alerts") }, count);
  return h(
    "header.top",
    {},
    h(
      ".bar",
      {},
      h("span.brand", {}, h("img", { src: "/static/icon.svg", alt: "" }), "Firmware Bridge"),
      h("nav", {}, tab("hall", _("Hall"), badge), tab("round", _("Round")), tab("settings", _("Settings"))),
      button([icon(duty.on ? "bell" : "muted"), duty.on ? _("On duty") : _("Off duty")], toggleDuty, {
        class: duty.on ? "duty primary" : "duty",
      }),
    ),
    h("div", { role: "alert" }, store.connection === "lost" && lostBanner()),
    arrivals(),
  );
}

function lostBanner() {
  const text = [h("strong", {}, _("Connection lost.")), " ", _("No alert can reach you. Trying again…")];
  return banner("lost", "plug", text);
}

function notices() {
  const cannot = duty.on && name === "hall" ? shortcomings() : [];
  return [
    store.troubles.slice(0, 3).map((text) => banner("bad", "urgent", text)),
    store.troubles.length > 3 &&
      h(
        "details",
        {},
        h("summary", {}, _("More trouble")),
        store.troubles.slice(3).map((text) => h("p", {}, text)),
      ),
    cannot.length > 0 && banner("warn", "notice", cannot.join(" ")),
    firstSteps(name),
  ];
}

function outside() {
  return h(
    "main.outside",
    {},
    h("img", { src: "/static/icon.svg", alt: "" }),
    h("h1", {}, _("Join the console")),
    refusal && banner("warn", "notice", refusal),
    h("p", {}, _("Scan the QR code on the arbiter's computer, or ask a colleague to show one from Settings.")),
    h("p.quiet", {}, _("On that computer, the window that runs Firmware Bridge always shows a link that works.")),
  );
}

async function enter(token) {
  try {
    store.me = await request(token ? "POST" : "GET", "session", { token });
    connect();
  } catch (error) {
    if (token && error.status === 401) {
      refusal = _("That link has lapsed or was revoked.");
      return enter(null); // this browser may have joined before
    }
    const refused = error.status === 401 || error.status === 403;
    if (error.status === 403) refusal = error.message;
    store.connection = refused ? "revoked" : "lost";
    if (!refused) setTimeout(enter, 2000, token);
  }
  changed();
}

on("change", eachFrame(draw));
on("lost", () => store.connection === "revoked" && document.querySelector("dialog")?.close());
addEventListener("hashchange", navigate);
addEventListener("resize", changed);
addEventListener("scroll", () => store.me && page.onScroll?.(), { passive: true });
addEventListener("keydown", (event) => {
  const typing = event.target.closest("input, select, textarea, dialog");
  if (!typing && !event.altKey && !event.ctrlKey && !event.metaKey) page.onKey?.(event);
});
setInterval(changed, 500); // clocks and ages
setInterval(() => watch(page.watched?.() ?? []), WATCH_EVERY_MS);

const token = takeJoinToken();
navigate();
enter(token);
