// On duty: the screen stays awake and the device vibrates. Off duty, the console is silent.

import { arrive } from "./arrivals.js";
import { _, recall, remember, screenKeeper } from "./device.js";
import { changed, inMySections, myAlerts, on, store } from "./store.js";
import { toast } from "./widgets.js";

const PATTERNS_MS = { 1: [300, 120, 300, 120, 300], 2: [250, 150, 250], 3: [120], lost: [700] };

/** It outlives a reload, such as a change of language brings. */
export const duty = { on: recall("duty", "sessionStorage") === "on", awake: true };

const keepScreen = screenKeeper(
  () => duty.on,
  (awake) => {
    duty.awake = awake;
    changed();
  },
);

export async function toggleDuty() {
  if (!duty.on) prepareSound();
  const starting = !duty.on;
  duty.awake = starting; // until the browser says otherwise, so that no warning flashes by
  duty.on = starting;
  remember("duty", starting ? "on" : "off", "sessionStorage");
  await keepScreen();
}

/** What this device cannot do, in plain words. */
export function shortcomings() {
  const words = [];
  if (duty.on && navigator.userActivation?.hasBeenActive === false)
    words.push(_("Tap anywhere on this page. Until you do, the browser lets it neither vibrate nor sound."));
  if (!navigator.wakeLock && !isSecureContext) {
    words.push(_("Without HTTPS this page cannot keep the screen awake. Turn off auto-lock in the device's settings."));
  } else if (!navigator.wakeLock || (duty.on && !duty.awake)) {
    words.push(_("This device will not let the page keep the screen awake. Turn off auto-lock in its settings."));
  }
  // A laptop's browser has `vibrate` too, and nothing to shake.
  if (!navigator.vibrate || navigator.maxTouchPoints === 0)
    words.push(_("This device cannot vibrate. Keep it in sight."));
  return words;
}

export function testAlert() {
  prepareSound();
  signal(PATTERNS_MS[1]);
  toast(_("Test alert. If you felt nothing, check that silent mode and battery saving allow vibration."), "warn");
}

let audio = null;

/** Browsers allow sound only from a context that a tap made. */
export function prepareSound() {
  if (recall("sound") === "on") audio ??= new AudioContext();
}

function signal(pattern) {
  navigator.vibrate?.(pattern);
  document.querySelector(".top")?.animate({ boxShadow: ["0 0 0 8px #d9822b", "0 0 0 0 #d9822b"] }, 1500);
  if (audio === null || recall("sound") !== "on") return;
  const [tone, volume] = [new OscillatorNode(audio, { frequency: 660 }), new GainNode(audio, { gain: 0.1 })];
  tone.connect(volume).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + 0.2);
}

const keyOf = (alert) => `${alert.id} ${alert.since}`;
let known = null;
/** Keys of alerts that opened and closed while this page was away. */
let missed = new Set();
export const wasMissed = (alert) => missed.has(keyOf(alert));

function noticeAlerts() {
  const closed = [...store.alerts.values()].filter((each) => each.state !== "open");
  const open = myAlerts();
  const fresh = open.filter((each) => !each.taken && !known?.has(keyOf(each)));
  const unseen = known ? closed.filter((each) => inMySections(each) && !known.has(keyOf(each))).map(keyOf) : [];
  if (fresh.length > 0 && duty.on) signal(PATTERNS_MS[fresh[0].urgency]);
  if (known) arrive(fresh);
  if (unseen.length > 0)
    toast(_("Alerts that came and went while you were away: {count}", { count: unseen.length }), "warn");
  known = new Set([...open, ...closed].map(keyOf));
  missed = new Set([...missed, ...unseen].filter((key) => known.has(key)));
  document.title = `${open.length ? `(${open.length}) ` : ""}Firmware Bridge`;
}

keepScreen();
addEventListener("click", () => duty.on && prepareSound());
on("alerts", noticeAlerts);
on("lost", () => duty.on && signal(PATTERNS_MS.lost));
