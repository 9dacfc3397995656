// The entries that settle a finding in one tap, on its card in the hall and on its page.

import { request } from "./api.js";
import { _ } from "./device.js";
import { correctMoves } from "./entries.js";
import { setPosition } from "./position.js";
import { enterResult } from "./results.js";
import { rule } from "./rulings.js";
import { store } from "./store.js";
import { button, telling } from "./widgets.js";

const WORDS = {
  resume: _("Play goes on"),
  pause: _("Pause"),
  uphold: _("Restore the position"),
  dismiss: _("Leave it as it is"),
  result: _("Enter the result"),
  "correct-moves": _("Correct the moves"),
};
const OVER = { dismiss: _("It is over") };
/** By a finding's key, the words that answer it better than the usual ones. */
const ANSWERS = {
  swept: OVER,
  "knocked-over": OVER,
  "going-home": OVER,
  "gone-back": OVER,
  "not-recorded": { resume: _("Record the moves") },
  guessed: { "correct-moves": _("Check the moves") },
  "in-doubt": { "correct-moves": _("Check the moves") },
  "no-start": { "correct-moves": _("Start from a position") },
  skipped: { "correct-moves": _("Enter the moves") },
};
const TO_MOVE = { white: _("Follow from here, White to move"), black: _("Follow from here, Black to move") };
const DIALOGS = { result: enterResult, "correct-moves": correctMoves };

/** A question can always be answered by leaving things as they are. */
export function cureButtons({ board, game, finding, ply, key, cures, question }, revision) {
  const send = (fields) => telling(() => rule({ board, game, finding, revision, ...fields }));

  /** Once the pieces are set up again, the result that is wanted is that of the pairing's game. */
  async function open(action) {
    const paired = action === "result" && store.boards.get(board)?.played_in;
    const record = await request("GET", "game", { query: { board, game: paired || game } });
    if (key === "no-start") return setPosition(record);
    DIALOGS[action]({ ...record, finding: paired ? null : { finding, ply } });
  }

  const words = { ...WORDS, ...ANSWERS[key] };
  const offers = [...new Set([...cures, ...(question ? ["dismiss"] : [])])].flatMap((action) => {
    if (action === "accept-position")
      return Object.entries(TO_MOVE).map(([player, text]) => [text, send({ action, player })]);
    if (!words[action]) return [];
    return [[words[action], DIALOGS[action] ? telling(() => open(action)) : send({ action })]];
  });
  const best = (index) => index === 0 && cures.length > 0;
  return offers.map(([text, onclick], index) => button(text, onclick, { class: best(index) && "primary" }));
}

/** A dead chain is one alert, so an entry on it is made on all of its boards. */
export function ruleOnAlert({ board, game, finding }, fields) {
  const alert = [...store.alerts.values()].find(({ findings }) => findings.some((each) => each.finding === finding));
  const [first, ...others] = alert?.findings.length > 1 ? alert.findings : [{ board, game, finding }];
  return rule({ ...first, ...fields }).then(() => Promise.all(others.map((each) => rule({ ...each, ...fields }))));
}

export function takeButton(finding) {
  const take = telling(() => ruleOnAlert(finding, { action: "acknowledge" }));
  return button(_("I'm on it"), take, { class: "small" });
}
