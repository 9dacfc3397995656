// Small parts that pages are made of. No state is told by colour alone: each has an icon or words.

import { _ } from "./device.js";
import { h, render } from "./dom.js";

const ICONS = {
  urgent: "M12 3.5 22 20.5H2zM12 10v4.5M12 17.5v.1",
  notice: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7.5v5.5M12 16.5v.1",
  plug: "M9 3v5M15 3v5M6.5 8h11v4a5.5 5.5 0 0 1-11 0zM12 17.5V21",
  check: "M4.5 12.5 10 18 19.5 6.5",
  cross: "M6 6l12 12M18 6 6 18",
  bell: "M6 17v-6a6 6 0 0 1 12 0v6l1.5 1.5h-15zM10 21.5h4",
  muted: "M6 17v-6a6 6 0 0 1 12 0v6l1.5 1.5h-15zM10 21.5h4M3 3l18 18",
  clock: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3.5 2",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4.5 20.5a7.5 6 0 0 1 15 0",
  back: "M15 5l-7 7 7 7",
  forward: "M9 5l7 7-7 7",
  first: "M17 5l-7 7 7 7M6 5v14",
  play: "M8 5v14l11-7z",
  pause: "M8 5v14M16 5v14",
};
const TOAST_MS = 6000;

export function icon(name) {
  return h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, h("path", { d: ICONS[name] }));
}

export const chip = (tone, name, text) => h("span.chip", { class: tone }, name && icon(name), text);

export const banner = (tone, name, ...content) => h(".banner", { class: tone }, icon(name), h("div", {}, content));

export const card = (title, ...content) => h("section.card", {}, title && h("h2", {}, title), content);

export const button = (text, onclick, props) => h("button", { type: "button", onclick, ...props }, text);

export function iconButton(name, label, onclick, props) {
  return button(icon(name), onclick, { class: "square", "aria-label": label, title: label, ...props });
}

export const field = (label, control) => h("label.field", {}, h("span", {}, label), control);

export const checkbox = (label, props) => h("label.check", {}, h("input", { type: "checkbox", ...props }), label);

export function select(options, props) {
  return h(
    "select",
    props,
    options.map(([value, text]) => h("option", { value }, text)),
  );
}

export function choice(name, options, chosen) {
  const radio = (value) => h("input", { type: "radio", name, value, required: true, checked: value === chosen });
  return h(
    ".choice",
    {},
    options.map(([value, text]) => h("label.check", {}, radio(value), text)),
  );
}

const toastBox = document.getElementById("toasts");
let toasts = [];

/** An open dialog covers everything outside it. */
const raiseToasts = () => ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(toastBox);

export function toast(text, tone = "") {
  const show = (list) => render(toastBox, (toasts = list.slice(-3)));
  const remove = () => show(toasts.filter((each) => each !== node));
  const node = h("p.toast", { key: text, class: tone, onclick: remove }, text);
  raiseToasts();
  show([...toasts.filter((each) => each.props.key !== text), node]);
  setTimeout(remove, tone ? 2 * TOAST_MS : TOAST_MS);
}

/** Wraps an action so that its failure is told. */
export function telling(action) {
  return async (...values) => {
    try {
      await action(...values);
    } catch (error) {
      toast(error.message, "bad");
    }
  };
}

/**
 * A modal form. `content(act)` gives its body; `act(work)` runs something and then draws it again, with any error.
 * `submit(formData)` closes it, unless it throws or returns false.
 */
export function dialog({ title, content, verb, submit, wide }) {
  const node = document.body.appendChild(document.createElement("dialog"));
  const sheet = node.appendChild(document.createElement("div"));
  let [error, busy] = [null, false];

  async function act(work) {
    [error, busy] = [null, true];
    draw();
    try {
      await work(new FormData(sheet.firstChild));
    } catch (failure) {
      error = failure.message;
    }
    busy = false;
    draw();
    if (error) node.querySelector(".problem").scrollIntoView({ block: "center" });
  }

  function onsubmit(event) {
    event.preventDefault();
    if (!busy) act(async (form) => (await submit(form)) === false || node.close());
  }

  function draw() {
    const actions = [
      button(submit ? _("Cancel") : _("Close"), () => node.close()),
      submit && h("button.primary", { type: "submit", "aria-disabled": busy && "true" }, verb),
    ];
    const problem = error && h(".problem", { role: "alert" }, banner("bad", "urgent", error));
    render(sheet, h("form.stack", { onsubmit }, h("h2", {}, title), content(act), problem, h(".actions", {}, actions)));
  }

  node.className = wide ? "wide" : "";
  node.setAttribute("aria-label", title);
  node.onclose = () => {
    node.remove();
    raiseToasts();
  };
  draw();
  node.showModal();
  return act;
}
