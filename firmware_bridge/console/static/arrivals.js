// A new or reopened alert whose card is out of sight stays under the top bar, on any page, until it has been seen.
// Scrolling to the card instead would move the page under a finger that is about to rule.

import { _ } from "./device.js";
import { h } from "./dom.js";
import { incidentHref, joined } from "./parts.js";
import { changed, store } from "./store.js";
import { icon, iconButton } from "./widgets.js";
import { placeName } from "./words.js";

const MOST_SHOWN = 3;

/** By alert id, whether the page has been drawn without it in sight. */
const unseen = new Map();

export const arrive = (alerts) => alerts.forEach((each) => unseen.set(each.id, false));

function inSight(alert) {
  if (new URLSearchParams(location.hash.split("?")[1]).get("finding") === alert.finding) return true;
  const link = [...document.querySelectorAll(".alerts .alert > a")].find((a) => a.hash === incidentHref(alert));
  if (!link) return false;
  const { left, top } = link.getBoundingClientRect();
  return link.contains(document.elementFromPoint(left + 20, top + 20));
}

function look() {
  for (const [id, shown] of unseen) {
    const alert = store.alerts.get(id);
    if (alert?.state !== "open" || alert.taken || inSight(alert)) changed(unseen.delete(id));
    else if (!shown) changed(unseen.set(id, true));
  }
}

export function arrivals() {
  if (unseen.size > 0) queueMicrotask(look); // once this has been drawn
  const alerts = [...unseen].filter(([id, shown]) => shown && store.alerts.has(id)).map(([id]) => store.alerts.get(id));
  const row = (alert) =>
    h(
      ".arrival",
      { key: alert.id, class: `urgency-${alert.urgency}` },
      h("a", { href: incidentHref(alert) }, icon("bell"), joined(placeName(alert), alert.title, alert.section)),
      iconButton("cross", _("Close"), () => changed(unseen.delete(alert.id))),
    );
  return alerts
    .sort((a, b) => a.urgency - b.urgency)
    .slice(0, MOST_SHOWN)
    .map(row);
}
