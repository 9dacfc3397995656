// What the hall, a board's page and an incident's page all show.

import { fetchOk } from "./api.js";
import { _ } from "./device.js";
import { diagram, piecesOf, pieceIcon } from "./diagram.js";
import { h } from "./dom.js";
import { effectsBanner, foresee, rule } from "./rulings.js";
import { now, saveProfile, store } from "./store.js";
import { banner, button, card, chip, dialog, field, icon, telling, toast } from "./widgets.js";
import { ageText, clocksText, clockText, COLORS, CONFIDENCE, pieceName, playerName, score, UNNAMED } from "./words.js";

const LINK_TROUBLE = {
  lost: _("No link"),
  "out-of-reach": _("Out of reach"),
  "sensor-fault": _("Faulty square"),
};
const PHASES = { waiting: _("Waiting"), paused: _("Paused"), restoring: _("Restoring"), finished: _("Finished") };

export function href(page, parameters) {
  return `#/${page}?${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value))}`;
}

export const incidentHref = ({ board, finding }) => href("incident", { board, finding });

export const joined = (...parts) => parts.filter(Boolean).join(" · ");

export function pageHead(back, title, subtitle, ...extra) {
  return h(
    "header.page-head",
    {},
    h("a.button.square", { href: back, "aria-label": _("Back") }, icon("back")),
    h(".titles", {}, h("h1", {}, title), subtitle && h("p.quiet", {}, subtitle)),
    extra,
  );
}

/** What a page shows until its data has come. */
export function waiting(remote) {
  return remote.error ? banner("warn", "notice", remote.error.message) : h("p.quiet.loading", {}, _("Loading…"));
}

export function linkChip({ link }) {
  return link !== "good" && chip(link === "sensor-fault" ? "warn" : "bad", "plug", LINK_TROUBLE[link]);
}

export function phaseChip({ score: result, analysis, phase }) {
  if (result) return chip("plain", null, score(result));
  if (analysis) return chip("plain", null, _("Analysis"));
  return phase !== "playing" && chip(phase === "restoring" ? "warn" : "plain", null, PHASES[phase]);
}

/** `guessed` is how many of a game's moves were worked out and not seen. */
export const guessedChip = ({ guessed }) => guessed > 0 && chip("warn", null, _("Guessed moves"));

export function claimChip(claim) {
  return claim && (claim.state === "open" ? chip("good", "clock", claim.text) : chip("plain", "cross", claim.text));
}

export function playerLine(board, position, color) {
  const clock = position?.clock;
  const running = clock?.running === color && board.link !== "lost" && board.link !== "out-of-reach";
  const left = clock?.[color] ?? null;
  const toMove = board.phase === "playing" && position?.turn === color;
  return h(
    ".player",
    { class: toMove && "to-move" },
    h("span.side", { class: color, role: "img", "aria-label": COLORS[color] }),
    h("span.name", {}, playerName(board.pairing, color)),
    left !== null &&
      h("span.clock", { class: running && "running" }, clockText(left - (running ? now() - clock.t : 0))),
  );
}

const quietness = ({ muted, question }) => (muted ? _("Muted") : question ? _("Question") : _("Quiet"));

export function findingList(findings) {
  const row = (each) =>
    h(
      "a.row",
      { href: incidentHref(each) },
      h(
        "div",
        {},
        h(
          "strong",
          {},
          joined(
            each.round && _("Round {round}", each),
            each.label && _("Move {number}", { number: parseInt(each.label) }),
            COLORS[each.player],
            each.title,
          ),
        ),
        h("p", {}, each.message),
        h(
          ".chips",
          {},
          each.alert ? chip("bad", "urgent", _("Alert")) : chip("plain", null, quietness(each)),
          !each.question && !each.spoken && chip("plain", null, CONFIDENCE[each.confidence]),
          !each.active && !each.verdict && chip("plain", "check", _("No longer applies")),
          each.verdict && chip("good", "check", each.verdict.label),
        ),
      ),
      icon("forward"),
    );
  return h(
    "ul.rows",
    {},
    findings.map((each) => h("li", { key: each.finding }, row(each))),
  );
}

/** The journal's entries, the latest first, each with a way to withdraw it. */
export function entryList({ board, game, rulings, pending, revision }) {
  const what = (each) =>
    joined(
      each.label,
      COLORS[each.player],
      each.seconds && clockText(each.seconds),
      (each.score ?? each.result) && score(each.score ?? each.result),
    );
  const recorded = (each) =>
    h(
      "li.row",
      { key: each.id },
      h(
        "div",
        {},
        h(each.standing ? "strong" : "s", {}, what(each)),
        each.effects.map((text) => h("p", {}, text)),
        h("p", {}, clocksText(each)),
        each.note && h("p.note", {}, each.note),
        h("p.quiet", {}, joined(each.arbiter, _("{age} ago", { age: ageText(now() - each.t) }), fate(each))),
      ),
      each.standing &&
        each.action !== "withdraw" &&
        each.action !== "call" &&
        button(
          _("Withdraw"),
          telling(() => withdraw({ board, game, revision, action: "withdraw", corrects: each.id }, what(each))),
          { class: "small" },
        ),
    );
  const unrecorded = (each) =>
    h("li.row", { key: each.id }, h("div", {}, joined(what(each), each.arbiter)), chip("warn", "clock", _("Pending")));
  if (rulings.length + pending.length === 0) return null;
  return card(_("Entries"), h("ul.rows", {}, pending.map(unrecorded), [...rulings].reverse().map(recorded)));
}

const fate = (ruling) => (ruling.refusal ? _("had no effect") : !ruling.standing && _("corrected since"));

export const noteField = () => field(_("Note"), h("input", { name: "note", maxlength: 2000, autocomplete: "off" }));

async function withdraw(entry, what) {
  const foreseen = await foresee(entry);
  dialog({
    title: _("Withdraw an entry"),
    content: () => [
      h("strong", {}, what),
      foreseen && effectsBanner(foreseen),
      h("p.quiet", {}, _("It stays in the record, marked as a mistake.")),
      noteField(),
    ],
    verb: _("Withdraw"),
    submit: (form) => rule({ ...entry, note: form.get("note") }, { confirmed: true }),
  });
}

/** The position to set up and the pieces that are not yet there. After an upheld claim, the clocks too. */
export function restoringCard({ board, game, state, restoring_for: cause, pairing }) {
  if (state?.phase !== "restoring") return null;
  const upheld = cause?.action === "uphold" && cause;
  const tasks = putBack(piecesOf(store.positions.get(board)?.placement ?? state.placement), piecesOf(state.target));
  const time = (color) => h("div", {}, h("dt", {}, playerName(pairing, color)), h("dd", {}, clockText(upheld[color])));
  const known = upheld && upheld.white !== null && upheld.black !== null;
  return h(
    "section.card.restoring",
    {},
    h("h2", {}, _("Put the pieces back")),
    diagram(state.target, { label: _("The position to restore"), framed: tasks.map((each) => each.square) }),
    h(
      ".stack",
      {},
      h(
        "ul.tasks",
        {},
        tasks.map(({ piece, text }) => h("li", {}, pieceIcon(piece), text)),
      ),
      known && [h("h3", {}, _("The clocks at that moment")), h("dl.times", {}, time("white"), time("black"))],
      upheld && !known && h("p.quiet", {}, _("The clock gave no times. Set them by your judgement.")),
      state.paused_by === "arbiter" && h("p", {}, _("The game stays paused until you resume it.")),
      h("p.quiet", {}, _("Nothing is judged until this position stands. The duty to move a touched piece stays.")),
      button(
        _("Stop waiting for it"),
        telling(() => rule({ board, game, action: "resume" })),
      ),
    ),
  );
}

function putBack(sensed, wanted) {
  const named = ([square, piece]) => [square, piece === UNNAMED ? (wanted.get(square) ?? piece) : piece];
  const standing = new Map([...sensed].map(named));
  const strays = [...standing].filter(([square, piece]) => wanted.get(square) !== piece);
  const missing = [...wanted].filter(([square, piece]) => standing.get(square) !== piece);
  const returns = missing.map(([square, piece]) => {
    const index = strays.findIndex(([, other]) => other === piece);
    const values = { piece: pieceName(piece), to: square, from: index < 0 ? null : strays.splice(index, 1)[0][0] };
    const text = values.from ? _("{piece}: {from} to {to}", values) : _("{piece}: back on {to}", values);
    return { piece, square, text, off: index < 0 };
  });
  const removal = ([square, piece]) => ({
    piece,
    square,
    text: _("{piece}: off {from}", { piece: pieceName(piece), from: square }),
  });
  return [...strays.map(removal), ...returns.sort((a, b) => a.off - b.off)];
}

export function downloadButton(text, query, props) {
  return button(
    text,
    telling(() => download(query)),
    props,
  );
}

async function download(query) {
  toast(_("Preparing the file…"));
  const response = await fetchOk("GET", "export", { query, timeoutMs: 300000 });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = /filename="(.*)"/.exec(response.headers.get("Content-Disposition"))[1];
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

export function reportButtons(query) {
  return [
    downloadButton(_("Dispute report"), { kind: "report", ...query }),
    downloadButton(_("Evidence file"), { kind: "evidence", ...query }),
  ];
}

export function nameForm() {
  const onsubmit = telling((event) => {
    event.preventDefault();
    return saveProfile({ name: event.target.elements.arbiter.value });
  });
  const label = _("Your name, for rulings");
  return h(
    "form.inline",
    { onsubmit },
    h("input", { name: "arbiter", placeholder: label, "aria-label": label, maxlength: 80, required: true }),
    h("button", {}, _("Save")),
  );
}
