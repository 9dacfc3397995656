// Pages are functions from state to a tree of `h()` nodes; `render` changes only what differs, so focus and typed
// text survive. Strings only ever become text nodes and attribute values: nothing here can parse markup.

const SVG = "http://www.w3.org/2000/svg";
const drawn = new WeakMap();

/** `h("a.card.open", {href, onclick, key}, ...children)`. Children that are null, false or "" are left out. */
export function h(selector, props, ...children) {
  const [tag, ...classes] = selector.split(".");
  const all = { ...props, class: [...classes, props?.class].filter(Boolean).join(" ") || null };
  return { tag: tag || "div", props: all, children };
}

export function render(parent, ...children) {
  const spare = new Map([...parent.childNodes].map((node) => [drawn.get(node)?.key, node]));
  const wanted = [...keyed(children, "")].map(([key, child]) => {
    const node = spare.get(key) ?? create(parent, child);
    spare.delete(key);
    return [key, child, node];
  });
  for (const node of spare.values()) node.remove();
  let next = parent.firstChild;
  for (const [key, child, node] of wanted) {
    update(node, key, child);
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

// A child with no key is known by its place in the source, so one that comes or goes does not shift its siblings.
function* keyed(children, path) {
  for (const [index, child] of children.entries()) {
    if (Array.isArray(child)) yield* keyed(child, `${path}${index}.`);
    else if (child || child === 0) yield [`${path}${child.props?.key ?? index}/${child.tag}`, child];
  }
}

function create(parent, child) {
  if (!child.tag) return document.createTextNode("");
  const inSvg = child.tag === "svg" || parent.namespaceURI === SVG;
  return inSvg ? document.createElementNS(SVG, child.tag) : document.createElement(child.tag);
}

function update(node, key, child) {
  const before = drawn.get(node)?.child;
  if (before === child) return;
  drawn.set(node, { key, child });
  if (!child.tag) {
    node.data = child;
    return;
  }
  const old = before?.props ?? {};
  render(node, ...child.children);
  for (const name of Object.keys({ ...old, ...child.props })) {
    if (name !== "key" && old[name] !== child.props[name]) set(node, name, child.props[name]);
  }
}

function set(node, name, value) {
  if (name.startsWith("on")) node[name] = value ?? null;
  else if (name === "paint") value(node);
  else if (name === "style") node.style.cssText = value ?? "";
  else if (name === "checked") node.checked = Boolean(value);
  else if (name === "value" && node.localName !== "option") setValue(node, value ?? "");
  else if (value === null || value === undefined || value === false) node.removeAttribute(name);
  else node.setAttribute(name, value === true ? "" : value);
}

function setValue(node, value) {
  if (node.value !== String(value)) node.value = value;
}

/** Returns a function that asks for `draw` to be called, at most once a frame. */
export function eachFrame(draw) {
  let asked = false;
  return () => {
    if (asked) return;
    asked = true;
    requestAnimationFrame(() => {
      asked = false;
      draw();
    });
  };
}
