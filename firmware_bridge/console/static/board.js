// One board: its game as it stands, and everything that an arbiter can do there.

import { invite } from "./access.js";
import { request } from "./api.js";
import { cureButtons } from "./cures.js";
import { _ } from "./device.js";
import { diagram, ends } from "./diagram.js";
import { h } from "./dom.js";
import { acceptPosition, checkDraw, correctMoves, moveText, sendMessage } from "./entries.js";
import { downloadButton, entryList, findingList, href, joined, linkChip, pageHead, phaseChip } from "./parts.js";
import { playerLine, reportButtons, restoringCard, waiting } from "./parts.js";
import { setPosition } from "./position.js";
import { enterResult } from "./results.js";
import { rule } from "./rulings.js";
import { muteDialog } from "./sections.js";
import { Remote, store } from "./store.js";
import { tableView } from "./table.js";
import { banner, button, card, chip, icon, telling, toast } from "./widgets.js";
import { boardName, COLORS, dateText, placeName, score } from "./words.js";

export function boardPage({ board, game }) {
  const remote = new Remote("game");

  function view() {
    const position = store.positions.get(board);
    const record = remote.get({ board, game }, position?.revision);
    const summary = store.boards.get(board);
    if (record === null || !summary) return [pageHead("#/hall", placeName(summary ?? { board })), waiting(remote)];
    const pairing = record.current ? summary.pairing : record.pairing;
    const where = pairing && joined(pairing.section, _("Round {round}", pairing), boardName(summary));
    return [
      pageHead("#/hall", placeName({ ...summary, pairing }), where),
      !record.current &&
        banner(
          "warn",
          "clock",
          _("An earlier game."),
          " ",
          h("a", { href: href("board", { board }) }, _("Go to the present one")),
        ),
      restoringCard(record),
      record.findings.filter((each) => each.open && (each.question || each.cures.length > 0)).map(doubtCard(record)),
      h(
        ".columns",
        {},
        h(".first", {}, record.fen && claims(record)),
        h(".left", {}, record.current ? livePosition(summary, position) : finalPosition(record)),
        h(
          ".right.stack",
          {},
          record.findings.length > 0 &&
            card(_("Findings"), illegalMoves(record), findingList([...record.findings].reverse())),
          moveList(record),
          card(_("At this board"), h(".buttons", {}, actions(record, summary))),
          record.current && tableView(board),
          entryList(record),
          record.fen && card(_("Files"), h(".buttons", {}, files(record))),
          record.current && equipment(record.state),
          otherGames(record),
        ),
      ),
    ];
  }

  return { view, watched: () => [board] };
}

const doubtCard = (record) => (finding) =>
  h(
    "section.card.follows",
    { key: finding.finding },
    h("p", {}, finding.message),
    h(".cures", {}, cureButtons(finding, record.revision)),
  );

function claims(record) {
  const { board, game } = record;
  return h(
    ".buttons.large",
    {},
    h("a.button.primary", { href: href("incident", { board, game: !record.current && game }) }, _("A player claims")),
    button(_("Check a draw claim"), () => checkDraw(record)),
  );
}

function livePosition(summary, position) {
  return card(
    null,
    playerLine(summary, position, "black"),
    diagram(position?.placement, { label: _("The board as sensed"), shaded: ends(position?.last?.uci) }),
    playerLine(summary, position, "white"),
    h(
      ".chips",
      {},
      linkChip(summary) || chip("good", "check", _("Link good")),
      phaseChip(summary),
      summary.muted.length > 0 && chip("plain", "muted", _("Muted")),
    ),
  );
}

function finalPosition(record) {
  return card(
    null,
    playerLine(record, null, "black"),
    diagram(record.fen, { label: _("The final position"), shaded: ends(record.moves.at(-1)?.uci) }),
    playerLine(record, null, "white"),
    record.result && h(".chips", {}, chip("plain", null, score(record.result.result))),
  );
}

function illegalMoves({ illegal_moves }) {
  const line = ([color, counts]) =>
    counts.sensed + counts.upheld > 0 &&
    h(
      "p.quiet",
      {},
      _("Illegal moves, {color}: {sensed} sensed, {upheld} upheld", { color: COLORS[color], ...counts }),
    );
  return Object.entries(illegal_moves).map(line);
}

function moveList({ board, game, moves, findings }) {
  const marked = new Set(findings.filter((each) => each.player).map((each) => each.ply));
  const item = (move) =>
    h(
      "a",
      {
        href: href("incident", { board, game, ply: move.ply }),
        class: !move.legal ? "illegal" : move.guessed && "guessed",
        title: move.inferred && !move.guessed && _("An arbiter entered this move."),
      },
      h(move.inferred ? "em" : "span", {}, moveText(move)),
      (marked.has(move.ply) || !move.legal) && h("span", { role: "img", "aria-label": _("Findings") }, icon("notice")),
    );
  return card(
    _("Moves"),
    moves.some((each) => each.guessed) &&
      banner(
        "warn",
        "notice",
        _("The board did not see some moves, and guessed them. Check them against the scoresheets."),
      ),
    moves.length
      ? h(".from-the-end", {}, h(".moves", {}, moves.map(item)))
      : h("p.quiet", {}, _("No move has been played.")),
    moves.length > 0 && h("p.quiet", {}, _("Choose a move to see its touches.")),
  );
}

function actions(record, summary) {
  const { board, game, state } = record;
  const mending = record.fen && [
    button(_("Enter the result"), () => enterResult(record)),
    button(_("Correct the moves"), () => correctMoves(record)),
  ];
  if (!record.current) return mending;
  const entry = (text, action) =>
    button(
      text,
      telling(() => rule({ board, game, action })),
    );
  return [
    state?.phase === "playing" && entry(_("Pause"), "pause"),
    state?.phase === "paused" && entry(_("Resume"), "resume"),
    state?.phase === "playing" &&
      button(
        _("Player says “I adjust”"),
        telling(() => announceAdjust(board)),
      ),
    mending,
    button(_("Accept the position"), () => acceptPosition(record)),
    button(_("Start from a position"), () => setPosition(record)),
    button(_("Message to the players"), () => sendMessage(record)),
    button(
      _("Mute alerts"),
      telling(() => muteDialog({ board }, placeName(summary))),
    ),
    button(_("Add a display"), () => invite({ role: "display", board })),
  ];
}

async function announceAdjust(board) {
  await request("POST", "adjust", { body: { board } });
  toast(_("“I adjust” was announced"));
}

function files({ game }) {
  return [
    reportButtons({ game }),
    downloadButton("PGN", { kind: "game-pgn", game }),
    downloadButton(_("PGN with findings"), { kind: "game-pgn", game, findings: true }),
    downloadButton(_("Touch log (CSV)"), { kind: "touches", game }),
  ];
}

function equipment(state) {
  if (!state?.driver) return null;
  return card(
    _("Equipment"),
    h("p", {}, joined(state.model || state.driver, state.serial, state.flipped && _("turned round"))),
    state.capabilities.short_lifts === false &&
      h("p.quiet", {}, _("This board may not report a short lift and return.")),
  );
}

function otherGames({ board, game, games }) {
  const others = games.filter((each) => each.game !== game).reverse();
  const row = (each) =>
    h(
      "li",
      {},
      h(
        "a.row",
        { href: href("board", { board, game: each.game }) },
        h("div", {}, joined(_("Game {number}", each), dateText(each.began))),
        icon("forward"),
      ),
    );
  return others.length > 0 && card(_("Other games on this board"), h("ul.rows.scrolling", {}, others.map(row)));
}
