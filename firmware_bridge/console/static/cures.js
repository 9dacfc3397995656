// The entries that settle a finding in one tap, on its card in the hall and on its page.

import { request } from "./api.js";
import { _ } from "./device.js";
import { correctMoves } from "./entries.js";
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
const TO_MOVE = { white: _("Follow from here, White to move"), black: _("Follow from here, Black to move") };
const DIALOGS = { result: enterResult, "correct-moves": correctMoves };

/** A question can always be answered by leaving things as they are. */
export function cureButtons({ board, game, finding, cures, question }, revision) {
  const send = (fields) => telling(() => rule({ board, game, finding, revision, ...fields }));
  const open = (dialog) =>
    telling(async () =>
      dialog({ ...(await request("GET", "game", { query: { board, game } })), finding: { finding } }),
    );
  const offers = [...new Set([...cures, ...(question ? ["dismiss"] : [])])].flatMap((action) => {
    if (action === "accept-position")
      return Object.entries(TO_MOVE).map(([player, text]) => [text, send({ action, player })]);
    if (!WORDS[action]) return [];
    return [[WORDS[action], DIALOGS[action] ? open(DIALOGS[action]) : send({ action })]];
  });
  const best = cures[0] === "accept-position" ? 2 : 1;
  return offers.map(([text, onclick], index) => button(text, onclick, { class: index < best && "primary" }));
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
