// Until the first round starts, the hall and the Round page lead through the steps of "Your first tournament".

import { _, recall, remember } from "./device.js";
import { h } from "./dom.js";
import { href } from "./parts.js";
import { changed, Remote, store } from "./store.js";
import { button, icon } from "./widgets.js";

const [event, table] = [new Remote("event"), new Remote("table")];

/** Each has its title, what to do, and whether it has been done. */
function steps(section) {
  const linked = [...store.boards.values()].filter((each) => each.link === "good").length;
  return [
    [
      linked ? _("Boards connected: {count}", { count: linked }) : _("Connect the boards"),
      _("Plug each board in and set its pieces up. It appears in the hall within a few seconds."),
      linked > 0,
    ],
    [_("Make a section"), _("On the Round page, press “New section” and give it a name, such as Open."), section],
    [
      _("Bring in the pairings"),
      _("Save the pairings from your pairing program. On the Round page, press “Import pairings” and choose the file."),
      section?.rounds.length > 0,
    ],
    [
      _("Give each table its board"),
      _("On the Round page, press “Assign” beside each table, and lift a white rook on its board."),
      Object.keys(section?.tables ?? {}).length > 0,
    ],
    [
      _("Begin play"),
      _("When every table is ready, start the round on the Round page. Then let the clocks start."),
      false,
    ],
  ];
}

export function firstSteps(page) {
  const busy = [...store.alerts.values()].some((each) => each.state === "open");
  if (!["hall", "round"].includes(page) || busy || recall("first-steps") === "hidden") return null;
  const sections = event.get({}, store.eventRevision)?.sections;
  if (!sections || sections.some(({ rounds }) => rounds.some((each) => each.started))) return null;
  const [board] = store.boards.keys();
  if (sections.length === 0 && board && table.get({ board }, 0)?.manner !== "tournament") return null; // a club

  const all = steps(sections[0]);
  const next = all.findIndex(([, , done]) => !done);
  const item = ([title, , done], index) =>
    h(
      "li",
      { class: done && "done", "aria-current": index === next && "step" },
      done ? icon("check") : h("b", {}, index + 1),
      title,
    );
  const go = () => (location.hash = href("round", { section: sections[0]?.name }));
  return h(
    "aside.card.first-steps",
    {},
    h("h2", {}, _("Your first tournament")),
    h("ol", {}, all.map(item)),
    h(
      "div",
      {},
      h("p", {}, all[next][1]),
      page === "hall" && next > 0 && button(_("Take me there"), go, { class: "small primary" }),
      button(_("Hide these steps"), () => changed(remember("first-steps", "hidden")), { class: "small" }),
    ),
  );
}
