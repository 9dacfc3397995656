// Sending a round to Lichess: where it goes, when that last worked, and what Lichess refused.

import { _ } from "./device.js";
import { h } from "./dom.js";
import { change } from "./sections.js";
import { changed, now, Remote } from "./store.js";
import { banner, button, card, chip, dialog, field, telling } from "./widgets.js";
import { ageText } from "./words.js";

const POLL_MS = 2000;
const NEW_TOKEN = "https://lichess.org/account/oauth/token/create?scopes[]=study:write&description=Firmware+Bridge";

const remote = new Remote("broadcasts");
let changes = 0;

const outside = (href, text) => h("a", { href, target: "_blank", rel: "noreferrer" }, text);

async function send(method, path, body) {
  await change(method, path, { body });
  changed((changes += 1));
}

/** `scope` has the `section` and the `round`. */
export function lichessCard(scope) {
  const state = remote.get({}, `${changes} ${Math.floor(performance.now() / POLL_MS)}`);
  if (state === null) return null;
  const link = state.broadcasts.find((each) => each.section === scope.section && each.round === scope.round);
  const open = () => linkDialog(scope, link, state);
  const stop = telling(() => send("PUT", "broadcasts", { ...scope, lichess: null }));
  const forget = telling(() => send("DELETE", "broadcasts/token"));
  return card(
    "Lichess",
    link ? progress(link, state) : h("p.quiet", {}, _("Round {round} is not sent to Lichess.", scope)),
    h(
      ".buttons",
      {},
      link ? [button(_("Change"), open), button(_("Stop sending"), stop)] : button(_("Send to Lichess"), open),
      !link && state.has_token && state.broadcasts.length === 0 && button(_("Forget the token"), forget),
    ),
  );
}

function progress({ pushed_at, games, failure, troubles, address }, state) {
  const age = pushed_at !== null && ageText(now() - pushed_at);
  const last = age && _("Last sent {age} ago. Games on Lichess: {games}.", { age, games });
  const standing = failure
    ? chip("bad", "cross", _("Not being sent"))
    : last
      ? chip("good", "check", _("Being sent"))
      : chip("plain", "clock", _("Waiting for the round's games"));
  return [
    h(".chips", {}, standing),
    h("p", {}, last, " ", delayText(state), " ", outside(address, _("Open on Lichess"))),
    troubles.map((text) => banner("bad", "urgent", text)),
  ];
}

function delayText({ delay_s }) {
  if (delay_s === 0) return _("Moves are sent without delay.");
  const delay = delay_s % 60 ? `${delay_s}\u00a0s` : `${delay_s / 60}\u00a0min`;
  return _("Moves are held back for {delay}.", { delay });
}

function linkDialog(scope, link, state) {
  const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  const how = _("Make the round on Lichess with no source address, open it, and copy its address from the browser.");
  dialog({
    title: _("Send round {round} of {section} to Lichess", scope),
    content: () => [
      h("p", {}, how),
      field(_("Address of the round"), h("input", { ...plain, name: "address", required: true, value: link?.address })),
      field(
        state.has_token ? _("Lichess token (leave empty to keep the present one)") : _("Lichess token"),
        h("input", { ...plain, name: "token", type: "password", required: !state.has_token }),
      ),
      h("p.quiet", {}, outside(NEW_TOKEN, _("Make a token on Lichess")), ". ", _("It is kept on the hall's computer.")),
      h("p", {}, delayText(state)),
    ],
    verb: _("Send"),
    submit: (form) => send("PUT", "broadcasts", { ...scope, lichess: form.get("address"), token: form.get("token") }),
  });
}
