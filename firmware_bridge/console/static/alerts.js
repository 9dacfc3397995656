// The hall's first column: alerts, then the questions and stopped games that call nobody, then what has closed.

import { cureButtons, takeButton } from "./cures.js";
import { _ } from "./device.js";
import { diagram, pieceIcon } from "./diagram.js";
import { h } from "./dom.js";
import { wasMissed } from "./duty.js";
import { claimChip, href, incidentHref, joined, nameForm } from "./parts.js";
import { byWhom } from "./rulings.js";
import { changed, inMySections, myAlerts, myQuestions, now, store } from "./store.js";
import { button, chip, icon } from "./widgets.js";
import { ageText, articleName, COLORS, natural, PIECES, placeName, secondsText } from "./words.js";

export const URGENCY_ICONS = { 1: "urgent", 2: "notice", 3: "plug", 4: "notice" };
const CLOSED = { gone: _("No longer applies"), "game-over": _("Game over, not ruled on") };
const STOPPED = { clock: _("The clock is stopped."), arbiter: _("An arbiter has paused the game.") };
/** So long, an alert that nobody has taken is listed however many stand before it. */
const FRESH_S = 60;

export function alertColumn() {
  const limits = { offences: 8, equipment: 3, questions: 5, stops: 5, closed: 5 };
  let shown = [];

  function some(kind, all, show) {
    const fresh = (each) => kind === "offences" && !each.taken && now() - each.since < FRESH_S;
    const listed = all.filter((each, index) => index < limits[kind] || fresh(each));
    if (kind !== "closed") shown.push(...listed.map((each) => each.board));
    const more = () => changed((limits[kind] += 20));
    return [
      h("ul.stack", { class: kind }, listed.map(show)),
      all.length > listed.length && button(_("Show more ({count})", { count: all.length - listed.length }), more),
    ];
  }

  function view() {
    shown = [];
    const [alerts, questions] = [myAlerts(), myQuestions()];
    const stops = stoppedGames([...alerts, ...questions]);
    const closed = [...store.alerts.values()].filter((each) => each.state !== "open" && inMySections(each));
    closed.sort((a, b) => wasMissed(b) - wasMissed(a) || b.since - a.since);
    const calm = store.connection === "live" ? [icon("check"), _("No board needs you.")] : _("Waiting for the hall…");
    const [offences, equipment] = [true, false].map((first) => alerts.filter((each) => each.urgency < 3 === first));
    return [
      h("h2", {}, _("Alerts")),
      h("div", { "aria-live": "polite", class: "unseen" }, alerts[0] && `${placeName(alerts[0])}: ${alerts[0].title}`),
      alerts.length + questions.length + stops.length === 0 && h("p.calm", {}, calm),
      some("offences", offences, alertCard),
      some("equipment", equipment, alertCard),
      stops.length > 0 && [h("h3", {}, _("Stopped games")), some("stops", stops, stopCard)],
      questions.length > 0 && [
        h("h3", {}, _("Questions, when you have time")),
        some("questions", questions, alertCard),
      ],
      !store.me.name && nameForm(),
      closed.length > 0 &&
        h(
          "details.earlier",
          { open: closed.some(wasMissed) },
          h("summary", {}, _("Earlier alerts ({count})", { count: closed.length })),
          h(".stack", {}, some("closed", closed, closedCard)),
        ),
    ];
  }

  return { view, boards: () => shown };
}

/** Stopping the clock is how a player asks for the arbiter (Article 6.11.2), whatever the board has sensed. */
function stoppedGames(listed) {
  const explained = new Set(listed.filter((each) => each.evidence || each.kind === "flag").map((each) => each.board));
  const stopped = (each) => each.stopped && each.pairing && !each.analysis && !explained.has(each.board);
  const boards = [...store.boards.values()].filter((each) => stopped(each) && inMySections(each));
  return boards.sort((a, b) => b.stopped.since - a.stopped.since);
}

function head(iconName, place, { section }, since) {
  const age = ageText(now() - since);
  return h(
    ".alert-head",
    {},
    icon(iconName),
    h("strong", {}, place),
    h("span.quiet.section", {}, section),
    h("span.age", { "aria-label": _("{age} ago", { age }) }, age),
  );
}

function stopCard(board) {
  const { by, since } = board.stopped;
  return h(
    "li.alert.urgency-4",
    { key: board.board },
    h(
      "a",
      { href: href(by === "clock" ? "incident" : "board", { board: board.board }) },
      head("clock", placeName(board), board, since),
      h("p", {}, STOPPED[by] ?? STOPPED.clock),
    ),
  );
}

function alertCard(alert) {
  const boards = alert.findings.map((each) => store.boards.get(each.board) ?? each);
  const names = boards.map((each) => each.pairing?.table ?? each.board).sort(natural);
  const many = boards.every((each) => each.pairing) ? _("Tables {names}") : _("Boards {names}");
  const place = boards.length > 1 ? many.replace("{names}", () => names.join(", ")) : placeName(alert);
  // An alert comes ahead of its board's position, and whoever answers it has seen the game as far as the alert.
  const revision = Math.max(store.positions.get(alert.board)?.revision ?? 0, Math.round(alert.since * 1000));
  const cures = cureButtons(alert, store.positions.has(alert.board) ? revision : undefined);
  const cited = alert.article && cures.length === 0 && !alert.message.includes(alert.article);
  return h(
    "li.alert",
    { key: alert.id, class: `urgency-${alert.urgency}` },
    h(
      "a",
      { href: incidentHref(alert) },
      head(URGENCY_ICONS[alert.urgency], place, alert, alert.since),
      h("p.what", {}, joined(COLORS[alert.player], alert.title, cited && articleName(alert.article))),
      h("p", {}, alert.message),
      alert.evidence && evidence(alert.evidence),
    ),
    cures.length > 0 && h(".cures", {}, cures),
    h(
      ".alert-foot",
      {},
      h(
        ".chips",
        {},
        claimChip(alert.claim),
        alert.escalated && !alert.taken && alert.urgency < 3 && chip("warn", "bell", _("Nobody has taken it")),
        !alert.recorded && chip("warn", "notice", _("Shown before it was recorded")),
        alert.pending.map((each) => chip("warn", "clock", joined(_("Pending"), byWhom(each)))),
        alert.taken && chip("plain", "person", _("{arbiter} is on it", alert.taken)),
      ),
      !alert.taken && !alert.question && takeButton(alert),
    ),
  );
}

function evidence({ fen, touches }) {
  const line = ({ action, piece, square, duration }) => {
    const values = { piece: PIECES[piece], square };
    const text = action === "lift" ? _("Lifted: {piece}, {square}", values) : _("Set down: {piece}, {square}", values);
    return h("li", {}, pieceIcon(piece), joined(text, duration !== null && secondsText(duration)));
  };
  const numbers = touches.map((each, index) => ({ square: each.square, number: index + 1 }));
  const marks = { label: _("Before the move"), numbers, shaded: touches.map((each) => each.square) };
  return h(".evidence", {}, fen && diagram(fen, marks), h("ol", {}, touches.map(line)));
}

function closedCard(alert) {
  return h(
    "li.alert.closed",
    { key: alert.id },
    h(
      "a",
      { href: incidentHref(alert) },
      h(
        ".alert-head",
        {},
        h("strong", {}, joined(placeName(alert), alert.title)),
        h("span.age", {}, ageText(now() - alert.since)),
      ),
      h("p.quiet", {}, alert.decision ? byWhom(alert.decision) : CLOSED[alert.state]),
      wasMissed(alert) && chip("warn", "bell", _("While you were away")),
    ),
  );
}
