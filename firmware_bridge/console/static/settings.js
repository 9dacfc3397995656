// The arbiter's own settings, this device's, and who else has access.

import { request } from "./api.js";
import { _, language, LANGUAGES, recall, remember, setLanguage, setTheme } from "./device.js";
import { h } from "./dom.js";
import { duty, prepareSound, shortcomings, testAlert, toggleDuty } from "./duty.js";
import { joined } from "./parts.js";
import { changed, Remote, saveProfile, store } from "./store.js";
import { banner, button, card, checkbox, dialog, field, select, telling, toast } from "./widgets.js";
import { dateText, natural } from "./words.js";

const POLL_MS = 3000;
const ROLES = { link: _("Join link"), arbiter: _("Arbiter"), display: _("Board display") };
const THEMES = [
  ["", _("As the device")],
  ["light", _("Light")],
  ["dark", _("Dark")],
];

export function settingsPage() {
  const [event, access] = [new Remote("event"), new Remote("credentials")];

  function view() {
    const sections = event.get({}, store.eventRevision)?.sections.map((each) => each.name) ?? [];
    const credentials = access.get({}, Math.floor(performance.now() / POLL_MS))?.credentials ?? [];
    return h(
      ".pair",
      {},
      h("h1.unseen", {}, _("Settings")),
      h(".stack", {}, profileCard(sections), dutyCard(), appearanceCard()),
      h(
        ".stack",
        {},
        accessCard(credentials),
        h(
          "p.quiet",
          {},
          `Firmware Bridge ${store.version}. `,
          _("It advises; the arbiter rules. Pieces drawn by Colin M.L. Burnett (GPL)."),
        ),
      ),
    );
  }

  return { view };
}

function profileCard(sections) {
  const mine = store.me.sections;
  const rename = telling(async (event) => {
    event.preventDefault();
    await saveProfile({ name: event.target.elements.arbiter.value });
    toast(_("Saved."));
  });
  const toggle = (name) =>
    telling((event) =>
      saveProfile({ sections: event.target.checked ? [...mine, name] : mine.filter((each) => each !== name) }),
    );
  const known = [...new Set([...sections, ...mine])].sort(natural);
  return card(
    _("You"),
    h(
      "form.inline",
      { onsubmit: rename },
      field(_("Your name, for rulings"), h("input", { name: "arbiter", maxlength: 80, value: store.me.name })),
      h("button", {}, _("Save")),
    ),
    known.length > 0 && [
      h("h3", {}, _("My sections")),
      h(
        ".kinds",
        {},
        known.map((name) => checkbox(name, { checked: mine.includes(name), onchange: toggle(name) })),
      ),
      h(
        "p.quiet",
        {},
        _("With none chosen you see them all. An alert that nobody takes in 30 seconds goes to every arbiter."),
      ),
    ],
  );
}

function dutyCard() {
  function setSound(event) {
    remember("sound", event.target.checked ? "on" : "off");
    prepareSound();
    changed();
  }

  return card(
    _("On duty"),
    h(
      "p.quiet",
      {},
      _("A locked phone gets no alerts. On duty, this page keeps the screen awake and vibrates. Leave it in front."),
    ),
    shortcomings().map((text) => banner("warn", "notice", text)),
    h(
      "div",
      {},
      checkbox(_("On duty"), { checked: duty.on, onchange: toggleDuty }),
      checkbox(_("Also sound a tone, for an earpiece"), { checked: recall("sound") === "on", onchange: setSound }),
    ),
    h(".buttons", {}, button(_("Test alert"), testAlert)),
  );
}

function appearanceCard() {
  return card(
    _("This device"),
    h(
      ".pair",
      {},
      field(
        _("Language"),
        select(LANGUAGES, { value: language, onchange: (event) => setLanguage(event.target.value) }),
      ),
      field(
        _("Theme"),
        select(THEMES, { value: recall("theme") ?? "", onchange: (event) => setTheme(event.target.value) }),
      ),
    ),
  );
}

function accessCard(credentials) {
  const row = (each) =>
    h(
      "li.row",
      { key: each.id },
      h(
        "div",
        {},
        h("strong", {}, title(each)),
        h(
          "p.quiet",
          {},
          joined(
            each.id,
            each.id === store.me.id && _("this device"),
            each.expires ? _("until {date}", { date: dateText(1000 * each.expires) }) : dateText(1000 * each.created),
          ),
        ),
      ),
      button(_("Revoke"), () => revoke(each, credentials), { class: "small" }),
    );
  const byRole = [...credentials].sort(
    (a, b) => Object.keys(ROLES).indexOf(a.role) - Object.keys(ROLES).indexOf(b.role),
  );
  return card(
    _("Access"),
    h(
      ".buttons",
      {},
      button(_("Invite an arbiter"), () => invite({ role: "link" }), { class: "primary" }),
    ),
    h("p.quiet", {}, _("A display for the players is added from its board's page.")),
    h("ul.rows.scrolling", {}, byRole.map(row)),
  );
}

const title = ({ role, name, board }) => joined(ROLES[role], name, board !== null && _("Board {board}", { board }));

function revoke(credential, credentials) {
  const count = credentials.filter((each) => each.link === credential.id).length;
  const mine = [store.me.id, store.me.link].includes(credential.id);
  dialog({
    title: _("Revoke access"),
    content: () => [
      h("strong", {}, title(credential)),
      count > 0 &&
        banner("warn", "notice", _("Devices that joined by this link lose their access too: {count}", { count })),
      mine && banner("bad", "urgent", _("This device will be shut out.")),
    ],
    verb: _("Revoke"),
    submit: () => request("DELETE", "credentials", { body: { id: credential.id } }),
  });
}

/** Make a credential, `{role: "link"}` or `{role: "display", board}`, and show its QR code. */
export function invite(body) {
  let made = null;
  const forDisplay = body.role === "display";
  const local = () => ["127.0.0.1", "localhost", "[::1]"].includes(new URL(made.link).hostname);
  const act = dialog({
    title: forDisplay ? _("Add a display") : _("Invite an arbiter"),
    content: () =>
      made && [
        h(
          "p",
          {},
          forDisplay
            ? _("Open this on the tablet at the table. It can show only this board.")
            : _("Whoever scans this in the next 24 hours can see every game and rule on it. Keep it from players."),
        ),
        h("img.qr", { src: made.qr, alt: _("QR code") }),
        h("a.link", { href: made.link, target: "_blank", rel: "noopener" }, made.link),
        local() &&
          banner(
            "warn",
            "notice",
            _("The console serves this computer only. For other devices, start it with --console 0.0.0.0:PORT."),
          ),
      ],
  });
  act(async () => (made = await request("POST", "credentials", { body })));
}
