// Requests and the WebSocket, for the console (which has a cookie) and the display (which has a token).

import { _, language } from "./device.js";

const TIMEOUT_MS = 10000;
const SILENCE_MS = 3000; // the server speaks every second
const RETRY_MS = 1000;
const REVOKED = 4401;

export class Failure extends Error {
  /** `status` is 0 if no answer came, in which case the request may or may not have been carried out. */
  constructor(status, answer) {
    super(answer.advice ?? answer.message);
    this.status = status;
    this.answer = answer;
  }
}

export function url(path, query = {}) {
  const given = Object.entries({ ...query, lang: language }).filter(([, value]) => (value ?? null) !== null);
  return `/api/v1/${path}?${new URLSearchParams(given)}`;
}

export async function fetchOk(method, path, { query, body, token, timeoutMs = TIMEOUT_MS } = {}) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const content = body === undefined || body instanceof ArrayBuffer ? body : JSON.stringify(body);
  const timer = new AbortController();
  setTimeout(() => timer.abort(), timeoutMs);
  const unanswered = { message: _("No answer from the computer. Check the connection and try again.") };
  const response = await fetch(url(path, query), { method, headers, body: content, signal: timer.signal }).catch(() => {
    throw new Failure(0, unanswered);
  });
  if (!response.ok) throw new Failure(response.status, await response.json().catch(() => unanswered));
  return response;
}

export async function request(method, path, options) {
  return (await fetchOk(method, path, options)).json();
}

/** For entries that carry an id, and so are safe to send twice: try again over a short loss of the network. */
export async function insist(path, options, attempts = 3) {
  try {
    return await request("POST", path, { ...options, timeoutMs: 4000 });
  } catch (error) {
    if (error.status !== 0 || attempts === 1) throw error;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    return insist(path, options, attempts - 1);
  }
}

/** Keeps a WebSocket open until its credential ends. `check` is a route that tells whether it has. Returns `send`. */
export function stayConnected(path, { token, check, onOpen, onMessage, onLost, onRevoked }) {
  let socket = null;
  let watchdog = null;

  function open() {
    const address = location.origin.replace("http", "ws") + url(path);
    socket = new WebSocket(address, ["firmware-bridge", ...(token ? [`bearer.${token}`] : [])]);
    socket.onopen = onOpen;
    socket.onclose = (event) => drop(event.code);
    socket.onmessage = (event) => {
      expectNews();
      onMessage(JSON.parse(event.data));
    };
    expectNews();
  }

  // A network that has gone gives no close event for minutes.
  function expectNews() {
    clearTimeout(watchdog);
    watchdog = setTimeout(drop, SILENCE_MS);
  }

  async function drop(code) {
    if (socket === null) return;
    clearTimeout(watchdog);
    socket.onopen = socket.onclose = socket.onmessage = null;
    socket.close();
    socket = null;
    if (code === REVOKED) return onRevoked();
    onLost();
    const failure = await request("GET", check, { token, timeoutMs: 2000 }).catch((error) => error);
    if (failure.status === 401) onRevoked();
    else setTimeout(open, RETRY_MS * (0.5 + Math.random()));
  }

  addEventListener("offline", () => drop());
  open();
  return (message) => socket?.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message));
}
