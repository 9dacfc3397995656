// A round's results as files, on the Round page.

import { _, language } from "./device.js";
import { h } from "./dom.js";
import { downloadButton } from "./parts.js";
import { card } from "./widgets.js";

const FORMATS = {
  html: _("Printable list"),
  csv: _("Spreadsheet (CSV)"),
  "swiss-manager": _("For Swiss-Manager"),
  trf: _("TRF, filled in"),
};

/** `round` is one of a section's rounds, as the event lists them. */
export function resultFilesCard(section, round) {
  // Where decimals have commas, a spreadsheet expects semicolons between its cells.
  const query = { kind: "results", section, round: round.name, semicolons: (0.5).toLocaleString(language) === "0,5" };
  const offered = Object.entries(FORMATS).filter(([format]) => round.result_formats.includes(format));
  return card(
    _("Results of round {round} as a file", { round: round.name }),
    h(
      ".buttons",
      {},
      offered.map(([format, text]) => downloadButton(text, { ...query, format })),
    ),
    round.result_formats.includes("swiss-manager") &&
      h(
        "p.quiet",
        {},
        _(
          "Swiss-Manager takes the pairings from its file too. If you have changed them there, import them here first.",
        ),
      ),
  );
}
