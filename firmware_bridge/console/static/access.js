// Who may use the console: the list on the Settings page, invitations and revoking.

import { request } from "./api.js";
import { _ } from "./device.js";
import { h } from "./dom.js";
import { joined } from "./parts.js";
import { store } from "./store.js";
import { banner, button, card, checkbox, chip, dialog } from "./widgets.js";
import { dateText, placeName } from "./words.js";

const ROLES = { arbiter: _("Arbiter"), link: _("Join link"), display: _("Board display") };

const when = (unixSeconds) => ({ date: dateText(1000 * unixSeconds) });
const nameOf = ({ name, id }) => name || _("No name yet ({id})", { id });
const usersOf = (link, all) => all.filter((each) => each.link === link.id);

function title(credential) {
  const { role, board } = credential;
  const place = board !== null && placeName(store.boards.get(board) ?? { board });
  return joined(ROLES[role], role === "arbiter" && nameOf(credential), place);
}

function madeText({ made_by, created }, all) {
  if (made_by === null) return _("Made at the computer, {date}.", when(created));
  const maker = all.find((each) => each.id === made_by);
  if (!maker) return _("Made by an arbiter who no longer has access, {date}.", when(created));
  return _("Made by {name}, {date}.", { name: nameOf(maker), ...when(created) });
}

function story(credential, all) {
  if (credential.link) return [_("Joined {date}.", when(credential.created))];
  if (credential.role !== "link") return [madeText(credential, all)];
  const names = usersOf(credential, all).map(nameOf).join(", ");
  return [
    madeText(credential, all),
    names ? _("Used by {names}.", { names }) : _("Nobody who has access came by it."),
    credential.lapsed
      ? _("It lapsed {date}.", when(credential.expires))
      : _("It can be used until {date}.", when(credential.expires)),
  ];
}

export function accessCard({ credentials, saved }) {
  const row = (each) =>
    h(
      "li.row",
      { key: each.id },
      h(
        "div",
        {},
        h("strong", {}, title(each)),
        h("p.quiet", {}, story(each, credentials).join(" ")),
        h(
          ".chips",
          {},
          each.id === store.me.id && chip("plain", "person", _("This device")),
          each.lapsed && chip("plain", "cross", _("Lapsed")),
        ),
      ),
      (!each.lapsed || usersOf(each, credentials).length > 0) &&
        button(_("Revoke"), () => revoke(each, credentials), { class: "small" }),
    );
  const rank = (each) => (each.lapsed ? Infinity : Object.keys(ROLES).indexOf(each.role));
  const unsaved = _(
    "These changes are in force, but the disk has not taken them. A restart would undo them. Free some disk space.",
  );
  return card(
    _("Access"),
    !saved && banner("bad", "urgent", unsaved),
    h(
      ".buttons",
      {},
      button(_("Invite an arbiter"), () => invite({ role: "link" }), { class: "primary" }),
    ),
    h("p.quiet", {}, _("A display for the players is added from its board's page.")),
    h("ul.rows.scrolling", {}, [...credentials].sort((a, b) => rank(a) - rank(b) || 0).map(row)),
  );
}

function revoke(credential, all) {
  const users = usersOf(credential, all);
  const made = all.filter((each) => each.role === "link" && each.made_by === credential.id);
  const guests = made.flatMap((link) => usersOf(link, all)).filter((each) => each.id !== store.me.id);
  const end = (id) => request("DELETE", "credentials", { body: { id } });
  dialog({
    title: _("Revoke access"),
    content: () => [
      h("strong", {}, title(credential)),
      users.length > 0 &&
        banner(
          "warn",
          "notice",
          _("These arbiters joined by it, and lose their access too: {names}", { names: users.map(nameOf).join(", ") }),
        ),
      credential.role === "arbiter" &&
        h(
          "p",
          {},
          _(
            "The link that this arbiter came by stops working, and so do any that this arbiter made. Colleagues who have joined by them stay.",
          ),
        ),
      guests.length > 0 && [
        h("h3", {}, _("Also revoke those whom this arbiter invited")),
        h(
          "div",
          {},
          guests.map((each) => checkbox(nameOf(each), { name: "guest", value: each.id, checked: true })),
        ),
      ],
      [store.me.id, store.me.link].includes(credential.id) &&
        banner("bad", "urgent", _("This device will be shut out.")),
    ],
    verb: _("Revoke"),
    async submit(form) {
      for (const id of [...form.getAll("guest"), credential.id]) await end(id);
    },
  });
}

/** Make a credential, `{role: "link"}` or `{role: "display", board}`, and show its QR code. */
export function invite(body) {
  let made = null;
  const forDisplay = body.role === "display";
  const local = () => ["127.0.0.1", "localhost", "[::1]"].includes(new URL(made.link).hostname);
  const advice = forDisplay
    ? _("Open this on the tablet at the table. It can show only this table.")
    : _("Whoever scans this in the next 24 hours can see every game and rule on it. Keep it from players.");
  const localOnly = _(
    "This link works on this computer only, because Firmware Bridge was started without the network. The guide “Your first tournament” says how to let other devices in.",
  );
  const act = dialog({
    title: forDisplay ? _("Add a display") : _("Invite an arbiter"),
    content: () =>
      made && [
        h("p", {}, advice),
        h("img.qr", { src: made.qr, alt: _("QR code") }),
        h("a.link", { href: made.link, target: "_blank", rel: "noopener" }, made.link),
        local() && banner("warn", "notice", localOnly),
      ],
  });
  act(async () => (made = await request("POST", "credentials", { body })));
}
