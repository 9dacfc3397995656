// The hall as the server last told it, and what this page asks of the server.

import { request, stayConnected } from "./api.js";

export const store = {
  me: null,
  /** "connecting", "live", "lost" or "revoked". */
  connection: "connecting",
  /** Grows with each connection, so that what was fetched before it is fetched again. */
  epoch: 0,
  boards: new Map(),
  /** Grows whenever `boards` changes. */
  boardsRevision: 0,
  positions: new Map(),
  /** With the questions, which have `question` set. */
  alerts: new Map(),
  troubles: [],
  eventRevision: 0,
  /** By each name that a section has had, the one that it has now. */
  renamed: new Map(),
  version: "",
};

const listeners = { change: [], alerts: [], lost: [] };
export const on = (event, listener) => listeners[event].push(listener);
const emit = (event, ...values) => listeners[event].forEach((listener) => listener(...values));
export const changed = () => emit("change");

let clockOffset = 0;
let lostAt = null;
let send = () => {};
let watched = "";
let arriving = null;

/** The time on the records' scale. It stands still while the connection is lost, and so do the clocks drawn from it. */
export const now = () => lostAt ?? performance.now() / 1000 + clockOffset;

const HANDLERS = {
  alerts({ alerts, questions, dropped }) {
    for (const alert of [...alerts, ...questions]) {
      store.alerts.set(alert.id, alert);
      arriving?.alerts.add(alert.id);
    }
    for (const id of dropped) store.alerts.delete(id);
    if (arriving === null) emit("alerts");
  },
  boards({ boards }) {
    for (const board of boards) {
      arriving?.boards.add(board.board);
      if (JSON.stringify(board) === JSON.stringify(store.boards.get(board.board))) continue; // spares the hall a sort
      store.boards.set(board.board, board);
      store.boardsRevision += 1;
    }
  },
  positions({ positions }) {
    for (const position of positions) store.positions.set(position.board, position);
  },
  status({ troubles, event, version, renamed }) {
    Object.assign(store, { troubles, eventRevision: event, version, renamed: new Map(Object.entries(renamed)) });
  },
  synced() {
    for (const kind of ["alerts", "boards"]) {
      for (const id of store[kind].keys()) if (!arriving[kind].has(id)) store[kind].delete(id);
    }
    [arriving, lostAt, watched] = [null, null, ""];
    Object.assign(store, { connection: "live", epoch: store.epoch + 1, boardsRevision: store.boardsRevision + 1 });
    emit("alerts");
  },
};

export function connect() {
  send = stayConnected("live", {
    check: "session",
    onOpen() {
      arriving = { alerts: new Set(), boards: new Set() };
    },
    onMessage(message) {
      if (message.now !== undefined) clockOffset = message.now - performance.now() / 1000;
      HANDLERS[message.type]?.(message);
      changed();
    },
    onLost() {
      if (store.connection === "live") emit("lost");
      lostAt = now();
      store.connection = "lost";
      changed();
    },
    onRevoked() {
      store.connection = "revoked";
      emit("lost");
      changed();
    },
  });
}

/** Ask for the positions of these boards and no others. */
export function watch(boards) {
  const key = JSON.stringify(boards);
  if (key !== watched && store.connection === "live") {
    watched = key;
    send({ type: "watch", boards });
  }
}

export function inMySections({ section }) {
  const mine = store.me.sections;
  return mine.length === 0 || !section || mine.some((each) => [each, store.renamed.get(each)].includes(section));
}

/** Open alerts for this arbiter, the most pressing first. */
export function myAlerts() {
  const mine = [...store.alerts.values()].filter(
    (each) => each.state === "open" && !each.question && (each.escalated || inMySections(each)),
  );
  return mine.sort((a, b) => a.urgency - b.urgency || Boolean(a.taken) - Boolean(b.taken) || a.since - b.since);
}

/** Open questions for this arbiter, the oldest first. They make no device vibrate. */
export function myQuestions() {
  const mine = [...store.alerts.values()].filter((each) => each.question && inMySections(each));
  return mine.sort((a, b) => a.since - b.since);
}

export async function saveProfile(changes) {
  const { name, sections } = store.me;
  store.me = await request("PUT", "session", { body: { name, sections, ...changes } });
  changed();
}

/** An answer of the API that is fetched again, at most twice a second, whenever the `stamp` given to `get` changes. */
export class Remote {
  constructor(path) {
    Object.assign(this, { path, data: null, error: null, stamp: null, query: null, busy: false });
  }

  get(query, stamp) {
    const asked = JSON.stringify(query);
    if (asked !== this.query) Object.assign(this, { query: asked, data: null, error: null, stamp: null });
    const wanted = `${store.epoch} ${stamp}`;
    if (wanted !== this.stamp && store.connection === "live" && this.busy !== asked) this.fetch(query, asked, wanted);
    return this.data;
  }

  /** Keep what was fetched as the answer to another query that means the same. */
  rename(query) {
    this.query = JSON.stringify(query);
  }

  async fetch(query, asked, stamp) {
    Object.assign(this, { stamp, busy: asked });
    const outcome = await request("GET", this.path, { query }).then(
      (data) => ({ data, error: null }),
      (error) => ({ error, stamp: error.status === 0 || error.status === 429 ? null : stamp }),
    );
    if (this.query !== asked) return;
    Object.assign(this, outcome);
    changed();
    setTimeout(() => {
      if (this.busy === asked) this.busy = false;
      changed();
    }, 500);
  }
}
