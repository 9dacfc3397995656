// A club's display can chime, or speak its advice. It is silent until somebody chooses otherwise.

import { _, language, recall, remember } from "./device.js";
import { h } from "./dom.js";
import { banner, select } from "./widgets.js";

const CHIME_HZ = [660, 880];
const NOTE_S = 0.25;

let [mode, audio, said] = [recall("display-sound") ?? "", null, ""];

/** A voice for another language would mangle the words, so a device with none of ours chimes. */
function voice() {
  const ours = (window.speechSynthesis?.getVoices() ?? []).filter((each) => each.lang.startsWith(language));
  return ours.find((each) => each.localService) ?? ours[0]; // a club may have no internet
}

function chime() {
  audio ??= new AudioContext();
  audio.resume();
  for (const [index, frequency] of CHIME_HZ.entries()) {
    const [tone, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio, { gain: 0.2 })];
    const start = audio.currentTime + index * NOTE_S;
    volume.gain.setTargetAtTime(0, start, NOTE_S / 2);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 3 * NOTE_S);
  }
}

function sound(words) {
  if (mode === "speak" && voice()) {
    const utterance = Object.assign(new SpeechSynthesisUtterance(words), { voice: voice(), lang: voice().lang });
    utterance.onerror = ({ error }) => ["canceled", "interrupted"].includes(error) || chime();
    speechSynthesis.speak(utterance);
  } else if (mode) chime();
}

/** Says each piece of advice once, and falls silent as soon as it no longer holds. */
export function advise(words) {
  if (words === said) return;
  said = words;
  window.speechSynthesis?.cancel();
  if (words) sound(words);
}

export function soundChoice(redraw) {
  const modes = [
    ["", _("Silent")],
    ["chime", _("Chime")],
    ["speak", _("Speak")],
  ];
  function choose(event) {
    remember("display-sound", (mode = event.target.value));
    sound(_("The sound is on."));
    redraw();
  }
  return select(modes, { value: mode, onchange: choose, "aria-label": _("Sound") });
}

/** Why the chosen sound will not be heard. */
export function soundHindrance() {
  const untouched = mode && navigator.userActivation?.hasBeenActive === false;
  if (untouched) return banner("warn", "muted", _("Tap the screen to turn the sound on."));
  return (
    mode === "speak" && !voice() && h("p.quiet", {}, _("This device has no voice for this language, so it chimes."))
  );
}
