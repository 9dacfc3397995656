// A round before, during and after play: sections, pairings, whether every board is ready, and the results.

import { _ } from "./device.js";
import { h } from "./dom.js";
import { importDialog } from "./import.js";
import { lichessCard } from "./lichess.js";
import { downloadButton, href, joined, waiting } from "./parts.js";
import { resultFilesCard } from "./result-files.js";
import { newList, tableRows, tablesCard } from "./round-tables.js";
import { muteDialog, removeRoundDialog, sectionDialog, startDialog, TERMS } from "./sections.js";
import { changed, Remote, store } from "./store.js";
import { summaryDialog } from "./summary.js";
import { button, card, chip, telling } from "./widgets.js";

const POLL_MS = 3000;
const NO_ROUND = { tables: [], byes: [] };

export function roundPage(parameters) {
  const [event, readiness, records] = [new Remote("event"), new Remote("readiness"), new Remote("round")];
  const list = newList();
  let reloads = 0;
  const reload = () => changed((reloads += 1));

  function view() {
    const plan = event.get({}, `${store.eventRevision} ${store.boards.size}`);
    if (plan === null) return waiting(event);
    const section = parameters.all
      ? null
      : (plan.sections.find((each) => each.name === parameters.section) ?? plan.sections[0]);
    const names = section?.rounds.map((each) => each.name) ?? [];
    const round = [parameters.round, section?.live_round, names[0]].find((each) => names.includes(each));
    const stamp = `${store.eventRevision} ${reloads} ${Math.floor(performance.now() / POLL_MS)}`;
    const scope = { section: section?.name, round };
    const [tables, found] = [readiness.get(scope, stamp)?.tables, round ? records.get(scope, stamp) : NO_ROUND];
    const live = !section || round === section.live_round;
    const listed = section?.rounds.find((each) => each.name === round);
    const rows = tables && found && tableRows(tables, found.tables, { live, started: listed?.started });
    return h(
      ".stack",
      {},
      h("h1.unseen", {}, _("Round")),
      sectionTabs(plan, section),
      section ? sectionCards(plan, section, round, rows) : plan.sections.length === 0 && introduction(),
      round && lichessCard({ section: section.name, round }),
      rows
        ? tablesCard(plan, section, rows, list, { live, byes: found.byes, reload })
        : waiting(tables ? records : readiness),
      listed && resultFilesCard(section.name, listed),
    );
  }

  return { view };
}

const tab = (text, to, current) => h("a", { href: href("round", to), "aria-current": current && "true" }, text);

function sectionTabs(plan, section) {
  return h(
    "nav.tabs",
    { "aria-label": _("Sections") },
    plan.sections.map((each) => tab(each.name, { section: each.name }, each === section)),
    tab(_("All boards"), { all: 1 }, !section),
    button(_("New section"), () => sectionDialog(null), { class: plan.sections.length ? "small" : "small primary" }),
  );
}

function introduction() {
  return h(
    "p.quiet",
    {},
    _("Boards are refereed without pairings too. Make a section to give them tables, names and rounds."),
  );
}

function sectionCards(plan, section, round, rows) {
  const { name, terms, mutes } = section;
  const laidDown = Object.entries(TERMS).map(([term, { values }]) => values[terms[term]]);
  const muted = mutes.record_only ? _("Record only") : mutes.kinds.map((each) => plan.kinds[each]).join(", ");
  const live = round !== undefined && round === section.live_round;
  const scope = { section: name, round };
  const roundTab = (each) =>
    tab(
      joined(_("Round {round}", { round: each.name }), each.name === section.live_round && _("live")),
      { section: name, round: each.name },
      each.name === round,
    );
  return h(
    ".pair",
    {},
    card(
      _("Rounds"),
      round
        ? h("nav.tabs", { "aria-label": _("Rounds") }, section.rounds.map(roundTab))
        : h("p.quiet", {}, _("No pairings yet.")),
      h(
        ".buttons",
        {},
        round &&
          !live &&
          button(
            _("Start round {round}", scope),
            telling(() => startDialog(section, round, rows ?? [])),
            { class: !section.rounds.find((each) => each.name === round).started && "primary" },
          ),
        button(_("Import pairings"), () => importDialog(name), { class: !round && "primary" }),
        round && [
          button(_("Summary"), () => summaryDialog(scope, plan.kinds)),
          downloadButton("PGN", { kind: "round-pgn", ...scope }),
          rows?.every((each) => !each.record?.game && !each.record?.outcome) &&
            button(_("Delete this round"), () => removeRoundDialog(scope)),
        ],
      ),
    ),
    card(
      name,
      h(
        ".chips",
        {},
        laidDown.map((text) => text && chip("plain", null, text)),
        muted && chip("warn", "muted", muted),
      ),
      !laidDown.some(Boolean) && h("p.quiet", {}, _("As in the settings file")),
      h(
        ".buttons",
        {},
        button(_("Edit"), () => sectionDialog(section)),
        button(
          _("Mute alerts"),
          telling(() => muteDialog({ section: name }, name)),
        ),
      ),
    ),
  );
}
