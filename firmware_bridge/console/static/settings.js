// The arbiter's own settings, this device's, and who else has access.

import { accessCard } from "./access.js";
import { _, language, LANGUAGES, recall, remember, setLanguage, setTheme } from "./device.js";
import { h } from "./dom.js";
import { duty, prepareSound, shortcomings, testAlert, toggleDuty } from "./duty.js";
import { changed, Remote, saveProfile, store } from "./store.js";
import { banner, button, card, checkbox, field, select, telling, toast } from "./widgets.js";
import { natural } from "./words.js";

const POLL_MS = 3000;
const THEMES = [
  ["", _("As the device")],
  ["light", _("Light")],
  ["dark", _("Dark")],
];

export function settingsPage() {
  const [event, access] = [new Remote("event"), new Remote("credentials")];

  function view() {
    const sections = event.get({}, store.eventRevision)?.sections.map((each) => each.name) ?? [];
    const listed = access.get({}, Math.floor(performance.now() / POLL_MS));
    return h(
      ".pair",
      {},
      h("h1.unseen", {}, _("Settings")),
      h(".stack", {}, profileCard(sections), dutyCard(), appearanceCard(), tuningCard()),
      h(
        ".stack",
        {},
        listed && accessCard(listed),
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
    telling(async ({ target }) => {
      try {
        await saveProfile({ sections: target.checked ? [...mine, name] : mine.filter((each) => each !== name) });
      } finally {
        target.checked = store.me.sections.includes(name);
      }
    });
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

function tuningCard() {
  return card(_("Too many false alerts?"), h("a.button", { href: "#/tuning" }, _("Learn from rulings")));
}

function appearanceCard() {
  return card(
    _("This device"),
    h(
      ".pair",
      {},
      field(
        _("Language"),
        select(LANGUAGES, { value: language, onchange: (event) => changed(setLanguage(event.target.value)) }),
      ),
      field(
        _("Theme"),
        select(THEMES, { value: recall("theme") ?? "", onchange: (event) => setTheme(event.target.value) }),
      ),
    ),
  );
}
