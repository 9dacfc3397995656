// The card on an incident's page where the arbiter rules.

import { cureButtons, ruleOnAlert } from "./cures.js";
import { _, recall, remember } from "./device.js";
import { diagram, piecesOf } from "./diagram.js";
import { h } from "./dom.js";
import { sendMessage } from "./entries.js";
import { incidentHref, nameForm } from "./parts.js";
import { enterResult } from "./results.js";
import { byWhom, rule } from "./rulings.js";
import { changed, store } from "./store.js";
import { banner, button, card, checkbox, dialog, field, select, telling } from "./widgets.js";
import { PIECES, playerName, score } from "./words.js";

/** Findings that nobody is at fault for: they are attended to, not ruled on. */
export const NO_OFFENCE = new Set(["call", "link", "sensor-fault", "draw-claim"]);
const ABOUT_TOUCHES = new Set(["touch-move", "released-piece", "out-of-turn", "two-hands", undefined]);

export const subject = ({ finding, ply }) => (finding ? { finding: finding.finding } : { ply });

/** True where the board sensed nothing that binds, so that the arbiter must say what was touched. */
export const isSpokenClaim = (finding) => !finding || finding.spoken;

/** `draft` is what the arbiter has typed and chosen so far. */
export function rulingCard(incident, draft) {
  const { finding } = incident;
  const typed = (event) => changed((draft.note = event.target.value));
  const note = field(_("Note"), h("input", { value: draft.note, maxlength: 2000, oninput: typed }));
  if (finding && (finding.cures.length > 0 || finding.question)) {
    const cures = cureButtons({ ...finding, question: true }, incident.revision);
    return finding.open && card(_("What now?"), h(".cures", {}, cures));
  }
  if (NO_OFFENCE.has(finding?.kind)) {
    const attend = telling(() => ruleOnAlert(finding, { action: "dismiss", note: draft.note }));
    const close = button(_("Attended to"), attend, { class: "primary" });
    return !finding.verdict && finding.active && card(_("Ruling"), note, h(".verdicts", {}, close));
  }
  return verdictCard(incident, draft, note);
}

function verdictCard(incident, draft, note) {
  const { board, game, finding, player, revision } = incident;
  const verdict = finding?.verdict;
  const correcting = verdict && draft.correcting === verdict.id;
  const open = !verdict || correcting;
  const showPlayers = () => recall("show-players") === "on";

  async function send(action, extra) {
    const common = { board, game, revision, note: draft.note, show_players: showPlayers(), ...subject(incident) };
    const page = location.hash;
    const { ruling } = await rule({ ...common, action, ...extra });
    changed(Object.assign(draft, { note: "", correcting: null }));
    if (location.hash !== page) return;
    // The page follows the finding from now on, since another move may come to stand in the place of this one.
    if (ruling?.finding) location.replace(incidentHref(ruling));
    if (action === "uphold") scrollTo(0, 0);
  }

  const judge = (action, extra) => send(action, { corrects: correcting ? verdict.id : null, ...extra });
  const entry = (text, action, props) => button(text, telling(action), props);
  const uphold = () => (isSpokenClaim(finding) && incident.current ? askTouched(incident, judge) : judge("uphold"));
  const warned = incident.rulings.some((each) => each.standing && each.action === "warning");
  return card(
    _("Ruling"),
    verdict && banner("good", "check", h("strong", {}, byWhom(verdict)), verdict.note && h("p.note", {}, verdict.note)),
    open &&
      h(
        ".verdicts",
        {},
        entry(_("Uphold"), uphold, { class: "primary" }),
        entry(_("Dismiss"), () => judge("dismiss")),
      ),
    h(
      ".buttons",
      {},
      open &&
        ABOUT_TOUCHES.has(finding?.kind) && [
          entry(_("Said “I adjust”"), () => judge("said-adjust")),
          entry(_("Accidental"), () => judge("accidental")),
        ],
      player && [
        entry(warned ? _("Warning given") : _("Warning"), () => send("warning", { player }), { disabled: warned }),
        button(_("Time penalty"), () => penalise(incident, send)),
      ],
      open &&
        finding?.claim?.state === "forfeited" &&
        entry(_("Claim made in time"), () => send("claim-in-time", { show_players: false })),
      !open &&
        incident.current &&
        !verdict.show_players &&
        button(_("Tell the players"), () => sendMessage(incident, announcement(finding))),
      !open && button(_("Change the ruling"), () => changed((draft.correcting = verdict.id))),
    ),
    note,
    checkbox(_("Show the ruling on the players' display"), {
      checked: showPlayers(),
      onchange: (event) => changed(remember("show-players", event.target.checked ? "on" : "off")),
    }),
    !store.me.name && nameForm(),
    illegalMoveCount(incident),
  );
}

/** A board cannot sense a grip without a lift. Pieces that it did see lifted are offered first. */
function askTouched({ fen, steps, played, player }, judge) {
  const pieces = piecesOf(fen);
  const lifted = steps.filter((each) => each.kind === "lift" && !each.reply).map((each) => each.square);
  const own = (piece) => (piece === piece.toUpperCase()) === (player === "white");
  const rank = ([square, piece]) => (lifted.includes(square) && !played?.uci.startsWith(square) ? 0 : 2 - own(piece));
  const options = [...pieces]
    .sort((a, b) => rank(a) - rank(b) || a[0].localeCompare(b[0]))
    .map(([square, piece]) => [square, `${square}: ${PIECES[piece]}`]);
  let square = "";
  dialog({
    title: _("Which piece was touched?"),
    content: (act) => [
      h(".thumbnails", {}, diagram(fen, { label: _("Before the move"), shaded: pieces.has(square) ? [square] : [] })),
      field(
        _("The piece"),
        select([["", "…"], ...options, ["none", _("None: only take the move back")]], {
          required: true,
          value: square,
          onchange: (event) => act(() => (square = event.target.value)),
        }),
      ),
      h("p.quiet", {}, _("The player must move it if it is his own, and capture it if it is his opponent's.")),
    ],
    verb: _("Uphold"),
    submit: () => judge("uphold", { touched: pieces.has(square) ? [square] : [] }),
  });
}

/** After an upheld flag or second illegal move. Nothing is entered until the arbiter says so. */
export function resultOffer(incident) {
  const { board, game, revision, follows } = incident;
  if (!follows) return null;
  const result = score(follows.result);
  const accept = telling(() => rule({ board, game, revision, action: "result", ...follows }));
  return h(
    "section.card.follows",
    {},
    h("h2", {}, _("By the Laws the result is {result}", { result })),
    h(
      ".buttons",
      {},
      button(_("Enter {result}", { result }), accept, { class: "primary" }),
      button(_("Another result"), () => enterResult(incident)),
    ),
  );
}

function announcement({ title, verdict, message }) {
  return `${title}: ${verdict.label}. ${verdict.action === "uphold" ? message : ""}`.trim();
}

function illegalMoveCount({ rulings }) {
  const count = rulings.findLast((each) => each.standing && each.illegal_count)?.illegal_count;
  if (!count) return null;
  const first = _("This is the player's first upheld illegal move. The opponent gains time (Article 7.5.5).");
  const second = _(
    "This is not the player's first upheld illegal move: it loses, unless the opponent cannot mate (Article 7.5.5).",
  );
  return banner(count > 1 ? "bad" : "warn", "urgent", count > 1 ? second : first);
}

function penalise({ pairing, player, time_penalty_s }, send) {
  const name = playerName(pairing, player === "white" ? "black" : "white");
  const limits = { min: 1, max: 7200, required: true };
  const seconds = h("input", { type: "number", name: "seconds", value: time_penalty_s, ...limits });
  dialog({
    title: _("Time penalty"),
    content: () => [
      field(_("Seconds added for {name}", { name }), seconds),
      h("p.quiet", {}, _("This records it. Set the clock yourself.")),
    ],
    verb: _("Record"),
    submit: (form) => send("time-penalty", { player, seconds: Number(form.get("seconds")) }),
  });
}
