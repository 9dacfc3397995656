// What the event's verdicts say about each threshold. The replay runs in a process of its own, when asked for.

import { request } from "./api.js";
import { _ } from "./device.js";
import { h } from "./dom.js";
import { downloadButton } from "./parts.js";
import { changed, Remote, store } from "./store.js";
import { banner, button, card, field, select } from "./widgets.js";
import { secondsText } from "./words.js";

const TIMEOUT_MS = 300000;
const PLOT = { width: 340, height: 190, left: 40, right: 326, top: 24, bottom: 160 };
const TONES = { change: ["good", "check"], keep: ["plain", "check"], "too-few": ["warn", "notice"] };

export function tuningPage() {
  const event = new Remote("event");
  let [section, tuning, failure, busy] = [null, null, null, false];

  async function replay() {
    [tuning, failure, busy] = [null, null, true];
    changed();
    try {
      tuning = await request("GET", "export", { query: { kind: "tuning", section }, timeoutMs: TIMEOUT_MS });
    } catch (error) {
      failure = error.message;
    }
    busy = false;
    changed();
  }

  function choose({ target }) {
    [section, tuning] = [target.value || null, null];
    changed();
  }

  function view() {
    const names = event.get({}, store.eventRevision)?.sections.map(({ name }) => [name, name]) ?? [];
    const sections = select([["", _("All sections")], ...names], { value: section, onchange: choose, disabled: busy });
    return h(
      ".stack.tuning",
      {},
      h("h1", {}, _("Learn from rulings")),
      card(
        null,
        h(
          "p",
          {},
          _("See which alerts other settings would have raised, beside what the arbiters ruled. This changes nothing."),
        ),
        h(
          ".inline",
          {},
          names.length > 1 && field(_("Section"), sections),
          button(busy ? _("Replaying…") : _("Replay the verdicts"), replay, { class: "primary", disabled: busy }),
        ),
        h("div", { role: "status" }, failure && banner("bad", "urgent", failure), tuning && h("p", {}, tuning.text)),
        tuning?.settings_file && suggestion(tuning.settings_file),
      ),
      tuning && h(".plots", {}, plotted(tuning.curves).map(curveCard)),
      sharingCard(section),
    );
  }

  return { view };
}

/** Suggestions first, then the thresholds that made any difference. */
function plotted(curves) {
  const varies = ({ points }) => new Set(points.map(({ kept, spared }) => `${kept} ${spared}`)).size > 1;
  const rank = (curve) => (curve.advice === "change" ? 0 : varies(curve) ? 1 : 2);
  return curves.filter(({ points }) => points.length > 0).sort((a, b) => rank(a) - rank(b));
}

function suggestion(text) {
  const href = `data:application/toml,${encodeURIComponent(text)}`;
  return [
    h("p.quiet", {}, _("To use the suggestions, give this file to whoever starts Firmware Bridge.")),
    h("a.button", { href, download: "suggested-settings.toml" }, _("Save the suggested settings")),
  ];
}

function curveCard(curve) {
  const key = (name, text) =>
    h("li", {}, h("svg", { viewBox: "0 0 28 10" }, h("path", { class: name, d: "M0 5H28" })), text);
  return card(
    curve.title,
    plot(curve),
    h("ul.legend", {}, key("kept", _("Upheld alerts kept")), key("spared", _("Dismissed alerts spared"))),
    banner(...TONES[curve.advice], curve.text),
    h("details", {}, h("summary", {}, _("The figures")), figures(curve)),
  );
}

function plot({ points, upheld, dismissed, current_ms, suggested_ms }) {
  const { width, height, left, right, top, bottom } = PLOT;
  const [least, most] = [points[0].ms, points.at(-1).ms];
  const x = (ms) => left + ((right - left) * Math.log(ms / least)) / (Math.log(most / least) || 1);
  const y = (share) => bottom - (bottom - top) * share;
  const line = (name, whole) =>
    whole > 0 && [
      h("polyline", { class: name, points: points.map((each) => `${x(each.ms)},${y(each[name] / whole)}`).join(" ") }),
      points.map((each) => h("circle", { class: name, cx: x(each.ms), cy: y(each[name] / whole), r: 2.5 })),
    ];
  const level = (share) => [
    h("path.grid", { d: `M${left} ${y(share)}H${right}` }),
    h("text.level", { x: left - 6, y: y(share) + 4 }, `${100 * share}%`),
  ];
  const mark = (ms, text, anchor) => [
    h("path.mark", { d: `M${x(ms)} ${top - 6}V${bottom}` }),
    h("text", { x: x(ms), y: top - 10, "text-anchor": anchor }, text),
  ];
  const [before, after] = suggested_ms > current_ms ? ["end", "start"] : ["start", "end"];
  const ticks = points.filter(({ ms }, index) => index % 3 === 0 && ms !== most).concat(points.at(-1));
  const spaced = ticks.filter(({ ms }) => ms === most || x(most) - x(ms) > 40);
  return h(
    "svg.plot",
    { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" },
    [0, 0.5, 1].map(level),
    spaced.map(({ ms }) => h("text.tick", { x: Math.min(x(ms), width - 18), y: bottom + 20 }, secondsText(ms / 1000))),
    mark(current_ms, _("Now"), suggested_ms ? before : "middle"),
    suggested_ms && mark(suggested_ms, _("Suggested"), x(suggested_ms) > right - 60 ? "middle" : after),
    line("spared", dismissed),
    line("kept", upheld),
  );
}

function figures({ points, upheld, dismissed }) {
  const outOf = (count, whole) => h("td", {}, _("{count} of {whole}", { count, whole }));
  const row = ({ ms, kept, spared }) =>
    h("tr", {}, h("th", { scope: "row" }, secondsText(ms / 1000)), outOf(kept, upheld), outOf(spared, dismissed));
  const headings = [_("Duration"), _("Upheld alerts kept"), _("Dismissed alerts spared")].map((text) => h("th", {}, text));
  return h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, points.map(row)));
}

function sharingCard(section) {
  const sentences = [
    _("This file holds what the boards sensed in the games with a verdict, and the verdicts."),
    _("It has no names and no notes, though the moves of a published game can be recognised."),
    _("Nothing is sent unless you send it."),
  ];
  return card(
    _("Help to improve the referee"),
    h("p", {}, sentences.join(" ")),
    downloadButton(_("Save the incidents without names"), { kind: "incidents", section }),
  );
}
