// What this browser remembers, its language, and the catalogue for it.

/** Storage throws where the user has forbidden it; the pages then work and forget. */
export function recall(name, storage = "localStorage") {
  try {
    return window[storage].getItem(name);
  } catch {
    return null;
  }
}

export function remember(name, value, storage = "localStorage") {
  try {
    window[storage].setItem(name, value);
  } catch {
    // see `recall`
  }
}

const RELOAD_RETRY_MS = 1000;

export const LANGUAGES = [
  ["en", "English"],
  ["es", "Español"],
];
const wishes = [recall("language"), ...navigator.languages.map((tag) => tag.slice(0, 2))];
export let language = wishes.find((wish) => LANGUAGES.some(([code]) => code === wish)) ?? "en";
document.documentElement.lang = language;

/** Loading the page again changes every word. That waits until it cannot fail; meanwhile `_` alone has changed. */
export async function setLanguage(code) {
  remember("language", code);
  document.documentElement.lang = language = code;
  const reachable = () =>
    fetch(location.pathname, { method: "HEAD", cache: "no-store" }).then(
      (answer) => answer.ok,
      () => false,
    );
  while (!(await reachable())) await new Promise((resolve) => setTimeout(resolve, RELOAD_RETRY_MS));
  location.reload();
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** "light", "dark", or "" to follow the device. */
export function setTheme(theme) {
  remember("theme", theme);
  applyTheme();
}

function applyTheme() {
  document.documentElement.dataset.theme = recall("theme") || (prefersDark.matches ? "dark" : "light");
}
prefersDark.addEventListener("change", applyTheme);
applyTheme();

const catalogues = {};
for (const [code] of LANGUAGES) {
  catalogues[code] = await fetch(`/locale/${code}.json`)
    .then((response) => response.json())
    .catch(() => ({}));
}

export function _(message, values = {}) {
  return (catalogues[language][message] ?? message).replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
}

/** `crypto.randomUUID` exists only on HTTPS, and many halls have none. */
export function randomId() {
  return Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** The token of a join link, which is taken out of the address bar and the history. */
export function takeJoinToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("join");
  if (token) history.replaceState(null, "", location.pathname);
  return token;
}

/** Keeps the screen on while `wanted()`. Call the result when that changes; `changed(held)` tells how it went. */
export function screenKeeper(wanted, changed = () => {}) {
  let lock = null;
  async function keep() {
    if (!wanted()) await lock?.release();
    else if (!document.hidden && (lock === null || lock.released)) {
      lock = (await navigator.wakeLock?.request("screen").catch(() => null)) ?? null;
      lock?.addEventListener("release", () => changed(false));
    }
    changed(lock !== null && !lock.released);
  }
  document.addEventListener("visibilitychange", keep); // a browser drops the lock whenever the page is hidden
  return keep;
}
