// Sending an arbiter's entry: with his name, against the record that he saw, once, and after a word on what it removes.

import { insist, request } from "./api.js";
import { _, randomId } from "./device.js";
import { h } from "./dom.js";
import { saveProfile, store } from "./store.js";
import { banner, dialog, field, toast } from "./widgets.js";
import { placeName } from "./words.js";

const VERDICTS = ["uphold", "dismiss", "said-adjust", "accidental"];
const MAY_REMOVE = ["uphold", "correct-moves", "result", "withdraw"];
const DOUBLE_TAP_MS = 2000;

export const byWhom = (ruling) => `${ruling.label} · ${ruling.arbiter}`;

/** By what they say, the ids of entries that got no answer: tapping again must send the same entry, not a second. */
const unanswered = new Map();
/** The latest entry, while it is on its way and for a moment after. */
let latest = null;

/**
 * Send an entry for the journal, say what came of it, and give the answer. Throws if it was refused, called off or did
 * not arrive; the error's `code` is then the refusal. `entry.revision` is that of the record that the arbiter has
 * before him, by default the board's latest. `confirmed` is for a caller that has shown what the entry removes.
 */
export function rule(entry, { confirmed = false } = {}) {
  const { revision = store.positions.get(entry.board)?.revision, ...content } = entry;
  const tap = JSON.stringify({ ...content, note: content.action === "message" && content.note });
  if (latest?.tap === tap) return latest.sent;
  const mine = (latest = { tap, sent: send(content, revision, confirmed) });
  const forget = () => latest === mine && (latest = null);
  mine.sent.then(() => setTimeout(forget, DOUBLE_TAP_MS), forget);
  return mine.sent;
}

/** The entry's record as it would be, with its `effects` in words. Null if there is nothing to tell. */
export async function foresee(entry) {
  try {
    return (await request("POST", "rulings", { query: { preview: true }, body: { ...entry, id: randomId() } })).ruling;
  } catch (error) {
    throw refusal(error);
  }
}

async function send(content, revision, confirmed) {
  if (!store.me.name) await askName();
  const said = JSON.stringify(content);
  const risky = MAY_REMOVE.includes(content.action) || content.corrects;
  if (risky && !confirmed && !unanswered.has(said)) await confirmLoss(await foresee({ ...content, revision }));
  const id = unanswered.get(said) ?? randomId();
  unanswered.set(said, id);
  try {
    const answer = await insist("rulings", { body: { ...content, revision, id } });
    unanswered.delete(said);
    tell(content, answer);
    return answer;
  } catch (error) {
    if (error.status !== 0) unanswered.delete(said);
    throw refusal(error);
  }
}

function refusal({ message, answer = {} }) {
  const colleague = answer.others?.findLast((each) => each.action !== "acknowledge");
  const met = colleague && ["stale", "already-ruled"].includes(answer.error);
  const why = met ? byWhom(colleague) : answer.cause !== message && answer.cause;
  return Object.assign(new Error([message, why].filter(Boolean).join(" ")), { code: answer.error });
}

/** A dialog that the entry waits for. Closing it calls the entry off. */
function ask({ submit, ...options }) {
  return new Promise((resolve, reject) => {
    dialog({ ...options, submit: async (form) => resolve(await submit?.(form)) });
    const node = [...document.querySelectorAll("dialog")].at(-1);
    node.addEventListener("close", () => reject(new Error(_("Nothing was entered."))));
  });
}

export function askName() {
  const input = h("input", { name: "arbiter", maxlength: 80, required: true, pattern: ".*\\S.*", autofocus: true });
  return ask({
    title: _("Who is ruling?"),
    content: () => [field(_("Your name"), input), h("p.quiet", {}, _("Every entry is recorded with its author."))],
    verb: _("Continue"),
    submit: (form) => saveProfile({ name: form.get("arbiter") }),
  });
}

/** Upholding a claim takes back the move at fault as a matter of course. Anything more is asked about first. */
async function confirmLoss(ruling) {
  if (!ruling) return;
  const expected = ruling.action === "uphold" ? 1 : ruling.corrects ? 0 : ruling.added.length;
  if (!ruling.replaced && !ruling.detail && ruling.removed.length <= expected) return;
  await ask({
    title: _("This changes the game's record"),
    content: () => [effectsBanner(ruling), h("p.quiet", {}, _("You can withdraw the entry afterwards."))],
    verb: _("Change the record"),
  });
}

export function effectsBanner({ effects }) {
  const sentences = effects.map((text) => h("p", {}, text));
  return sentences.length > 0 && banner("warn", "urgent", sentences);
}

function tell(entry, { status, message, others }) {
  const place = placeName(store.boards.get(entry.board) ?? entry);
  const first = !VERDICTS.includes(entry.action) && others?.find((each) => each.action === entry.action);
  if (status === "pending") toast(`${place}: ${message}`, "warn");
  else if (first) toast(_("{place}: a colleague came first. {entry}", { place, entry: byWhom(first) }), "warn");
  else if (entry.action !== "acknowledge") toast(_("{place}: recorded.", { place }));
}
