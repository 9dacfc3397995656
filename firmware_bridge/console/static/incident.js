// One turn under the glass: opened from an alert, or by "A player claims" for any move.

import { takeButton } from "./cures.js";
import { _ } from "./device.js";
import { diagram, ends, pieceIcon } from "./diagram.js";
import { h } from "./dom.js";
import { claimChip, entryList, findingList, href, joined, linkChip, pageHead } from "./parts.js";
import { reportButtons, restoringCard, waiting } from "./parts.js";
import { byWhom } from "./rulings.js";
import { changed, Remote, store } from "./store.js";
import { tableView } from "./table.js";
import { isSpokenClaim, NO_OFFENCE, resultOffer, rulingCard, subject } from "./verdict.js";
import { banner, button, card, chip, icon, iconButton } from "./widgets.js";
import { articleName, clocksText, COLORS, CONFIDENCE, pieceName, placeName, playerName, secondsText } from "./words.js";

const REPLAY_STEP_MS = 900;
/** No record announces that the disk has caught up, so a turn that lacks some is asked for again. */
const DISK_RETRY_MS = 2000;

const MISSING = _(
  "Some of this turn's touches and clock presses are not on disk, which is or was full. More may have happened than is listed here.",
);
const GROUNDS = {
  certain: _("It does not depend on how long a piece was away or stood."),
  likely: _("It lasted too long for a slide or a sensor's flicker. What the player meant is yours to judge."),
  possible: _("It was too brief or unclear to tell from an accident, a slide or a sensor's flicker."),
};

export function incidentPage(parameters) {
  const { board } = parameters;
  const [remote, past] = [new Remote("incident"), new Remote("earlier")];
  const draft = { note: "", correcting: null };
  /** The step shown; -1 is the position before the turn. */
  let step = -1;
  let playing = null;
  let { game, ply } = parameters;

  function go(to) {
    step = Math.max(-1, Math.min(to, (remote.data?.steps.length ?? 0) - 1));
    changed();
  }

  function play() {
    if (playing) return (playing = clearInterval(playing));
    go(step === remote.data.steps.length - 1 ? 0 : step + 1);
    playing = setInterval(() => {
      if (step >= (remote.data?.steps.length ?? 0) - 1) playing = clearInterval(playing);
      go(step + 1);
    }, REPLAY_STEP_MS);
  }

  function view() {
    const query = { board, game, ply, finding: parameters.finding };
    const retry = remote.data?.incomplete ? Math.floor(performance.now() / DISK_RETRY_MS) : 0;
    const incident = remote.get(query, `${store.positions.get(board)?.revision} ${retry}`);
    const summary = store.boards.get(board) ?? { board, link: "good" };
    const back = parameters.finding ? "#/hall" : href("board", { board, game: parameters.game });
    if (incident === null) return [pageHead(back, placeName(summary)), waiting(remote)];
    if (!parameters.finding && !(game && ply)) pin(incident);
    const { finding, player } = incident;
    const pairing = incident.current ? (summary.pairing ?? incident.pairing) : incident.pairing;
    const earlier = player && past.get({ board, game: incident.game, player }, incident.rulings.length)?.findings;
    const players = pairing && `${pairing.white.name} – ${pairing.black.name}`;
    const toBoard = h(
      "a.button.small",
      { href: href("board", { board, game: !incident.current && incident.game }) },
      _("Game"),
    );
    return [
      pageHead(back, placeName({ board, pairing }), players, toBoard),
      linkChip(summary) && h("p.link-state", {}, linkChip(summary)),
      resultOffer(incident),
      restoringCard(incident),
      h(
        ".columns",
        {},
        h(".first.stack", {}, !parameters.finding && turnCard(incident), finding && findingCard(incident)),
        h(".left", {}, replay(incident, step, go, play, playing)),
        h(
          ".right.stack",
          {},
          incident.findings.length > 0 && card(_("Findings at this move"), findingList(incident.findings)),
          timeline(incident, step, go),
          rulingCard(incident, draft),
          entryList({ ...incident, pending: incident.pending.filter((each) => each.finding === finding?.finding) }),
          incident.current && tableView(board),
          lawCard(incident),
          earlier && pastCard(incident, earlier),
          card(_("For an appeal"), h(".buttons", {}, reportButtons({ game: incident.game, ...subject(incident) }))),
        ),
      ),
    ];
  }

  /** The server chose the move. Stay on it while play goes on. */
  function pin(incident) {
    [game, ply] = [incident.game, incident.ply];
    remote.rename({ board, game, ply });
  }

  function onKey(event) {
    if (event.key === "ArrowLeft") go(step - 1);
    if (event.key === "ArrowRight") go(step + 1);
  }

  return { view, onKey, watched: () => [board] };
}

function who({ pairing, player }) {
  return player && (pairing ? `${pairing[player].name} (${COLORS[player]})` : COLORS[player]);
}

function findingCard(incident) {
  const { finding } = incident;
  const taken = incident.rulings.find((each) => each.standing && each.action === "acknowledge");
  const sensed = !NO_OFFENCE.has(finding.kind) && !isSpokenClaim(finding) && !finding.question;
  return card(
    null,
    h("h2", {}, joined(finding.title, !NO_OFFENCE.has(finding.kind) && incident.played?.label)),
    h("p.quiet", {}, who(incident)),
    h("p", {}, finding.message),
    moveRemark(incident),
    incident.taken_back && h("p.quiet", {}, _("This move has since been taken back.")),
    finding.verdict && h("p.quiet", {}, clocksText(finding.verdict)),
    h(
      ".chips",
      {},
      finding.verdict && chip("good", "check", byWhom(finding.verdict)),
      !finding.verdict && taken && chip("plain", "person", _("{arbiter} is on it", taken)),
      !finding.verdict && claimChip(finding.claim),
      sensed && chip("plain", null, CONFIDENCE[finding.confidence]),
      !finding.active && !finding.verdict && chip("plain", "check", _("No longer applies")),
      finding.alert && finding.open && !taken && takeButton(finding),
    ),
  );
}

function moveRemark({ played }) {
  if (played?.guessed) return banner("warn", "notice", _("This move was guessed, not seen. Check the scoresheets."));
  return played?.inferred && h("p.quiet", {}, _("An arbiter entered this move."));
}

function turnCard(incident) {
  const { board, game, ply, plies, played } = incident;
  const to = (other) => () => location.replace(href("incident", { board, game, ply: other }));
  return card(
    null,
    h(
      ".stepper",
      {},
      iconButton("back", _("Previous move"), to(ply - 1), { disabled: ply === 1 }),
      h(
        "div",
        {},
        h("h2", {}, played?.label ?? _("{label} not yet played", incident)),
        h("p.quiet", {}, who(incident)),
      ),
      iconButton("forward", _("Next move"), to(ply + 1), { disabled: ply > plies }),
    ),
    !incident.finding && moveRemark(incident),
    !incident.finding &&
      !incident.incomplete &&
      incident.findings.length === 0 &&
      h("p.quiet", {}, _("The referee found nothing at this move. A touch without a lift leaves no trace.")),
  );
}

function replay(incident, step, go, play, playing) {
  const { steps, fen, played, permitted } = incident;
  const shown = steps.slice(0, step + 1);
  const current = shown.at(-1);
  const placement = shown.findLast((each) => each.placement)?.placement ?? fen;
  const caption = current ? stepText(current) : _("Before the move");
  const numbers = (current ? shown : steps).filter((each) => each.number);
  const marks = current
    ? { framed: current.square ? [current.square] : [] }
    : { shaded: numbers.map((each) => each.square), arrow: played?.uci, dots: permitted.map((uci) => ends(uci)[1]) };
  if (!placement && steps.length === 0) return null;
  return card(
    null,
    diagram(placement, { label: caption, numbers, ...marks }),
    h(
      ".stepper",
      {},
      iconButton("back", _("Previous step"), () => go(step - 1), { "aria-disabled": step < 0 && "true" }),
      h("p.caption", { "aria-live": "polite" }, caption),
      iconButton(playing ? "pause" : "play", _("Replay"), play, { disabled: steps.length === 0 }),
      iconButton("forward", _("Next step"), () => go(step + 1), {
        "aria-disabled": step >= steps.length - 1 && "true",
      }),
    ),
    incident.permitted_text &&
      h(
        "p.permitted",
        {},
        h("span.dot"),
        h("span.quiet", {}, _("Permitted:")),
        " ",
        h("strong", {}, incident.permitted_text),
      ),
  );
}

function stepText({ kind, piece, square, player }) {
  const values = { piece: pieceName(piece), square };
  const presses = { white: _("White pressed the clock"), black: _("Black pressed the clock") };
  return {
    lift: _("Lifted: {piece}, {square}", values),
    place: _("Set down: {piece}, {square}", values),
    press: presses[player],
    adjust: joined(_("“I adjust” was announced"), COLORS[player]),
    paused: _("Paused"),
    resumed: _("Resumed"),
    gap: _("Link lost: nothing was seen"),
    linked: _("Link restored"),
  }[kind];
}

function timeline({ steps, steps_left_out, incomplete }, step, go) {
  const zero = (steps.find((each) => each.number) ?? steps[0])?.at;
  const longest = Math.max(3, ...steps.map((each) => each.duration ?? 0));
  const row = (each, index) => [
    each.reply && !steps[index - 1]?.reply && h("li.divider", {}, _("After the move")),
    h(
      "li",
      {},
      button(
        [
          h("span.at", {}, secondsText(each.at - zero)),
          h("span.badge", { class: each.number && "numbered" }, each.number),
          each.piece ? pieceIcon(each.piece) : icon(each.kind === "press" ? "clock" : "notice"),
          h("span.text", {}, stepText(each)),
          each.duration !== null &&
            h(
              "span.duration",
              {},
              secondsText(each.duration),
              h("i", { style: `width: ${(100 * each.duration) / longest}%` }),
            ),
        ],
        () => go(index === step ? -1 : index),
        { class: each.reply && "reply", "aria-current": index === step && "step" },
      ),
    ),
  ];
  return card(
    _("Timeline"),
    incomplete && banner("warn", "notice", MISSING),
    steps.length > 0 && h("ol.timeline", {}, steps.map(row)),
    steps.length === 0 && !incomplete && h("p.quiet", {}, _("No lift was sensed in this turn.")),
    steps_left_out > 0 &&
      h("p.quiet", {}, _("Steps left out here, and kept in the touch log: {count}", { count: steps_left_out })),
  );
}

function lawCard({ article, article_text, finding, limits }) {
  const doubt = finding && (finding.question || finding.cures.length > 0) && !finding.cures.includes("uphold");
  if (doubt || (NO_OFFENCE.has(finding?.kind) && !article)) return null;
  return card(
    article ? articleName(article) : _("The evidence"),
    article_text && h("p", {}, article_text),
    !isSpokenClaim(finding) && [
      h("h3", {}, joined(_("Confidence"), CONFIDENCE[finding.confidence])),
      h("p", {}, GROUNDS[finding.confidence]),
    ],
    limits.length > 0 && [
      h("h3", {}, _("What the sensors could not see")),
      h(
        "ul.bullets",
        {},
        limits.map((text) => h("li", {}, text)),
      ),
    ],
  );
}

function pastCard(incident, findings) {
  const others = findings.filter((each) => each.finding !== incident.finding?.finding);
  return card(
    _("Other incidents: {name}", { name: playerName(incident.pairing, incident.player) }),
    others.length ? findingList(others.slice(0, 20)) : h("p.quiet", {}, _("None on record.")),
  );
}
