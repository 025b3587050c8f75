// Elements. Every name reaches the page through these, as a text node or an attribute and never as markup.

/** @typedef {Node | string | null | false} Child */
/** @typedef {Record<string, string | number | boolean | null>} Attributes */

/**
 * @template {Element} E
 * @param {E} element @param {Attributes} attributes @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Attributes} attributes @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag @param {Attributes} attributes @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} E
 * @param {string} id @param {new () => E} type
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`the page has no ${type.name} called ${id}`);
}

export const box = (/** @type {string} */ id) => byId(id, HTMLElement);
export const button = (/** @type {string} */ id) => byId(id, HTMLButtonElement);
export const input = (/** @type {string} */ id) => byId(id, HTMLInputElement);
export const select = (/** @type {string} */ id) => byId(id, HTMLSelectElement);

/**
 * Gives an element these children. Those that are already so stay, and a click on one is not lost.
 * @param {Element} parent @param {Element[]} children
 */
export function show(parent, children) {
  const old = [...parent.children];
  children.forEach((child, index) => {
    if (!old[index]) parent.append(child);
    else if (!old[index].isEqualNode(child)) old[index].replaceWith(child);
  });
  old.slice(children.length).forEach((child) => child.remove());
}

/** @param {HTMLSelectElement} menu @param {string[]} names @param {string | null} chosen */
export function offer(menu, names, chosen) {
  show(menu, names.map((name) => html("option", { value: name }, name)));
  menu.value = chosen !== null && names.includes(chosen) ? chosen : (names[0] ?? "");
}

/** The attributes by which a click opens a line of source. @param {Place | null | undefined} place */
export const leadsTo = (place) => ({ "data-file": place?.file ?? null, "data-line": place?.line ?? null });

/** @param {string} text @param {Place | null | undefined} place */
export function sourceLink(text, place) {
  if (!place) return html("span", { class: "cut", title: text }, text);
  return html("button", { class: "link", title: `${text}\n${place.file}:${place.line}`, ...leadsTo(place) }, text);
}

/** @param {string} text */
export const empty = (text) => html("p", { class: "empty" }, text);

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** @param {number} value @param {number} decimals */
export const short = (value, decimals = 3) => String(Number(value.toFixed(decimals)));

/** @param {Event} event */
export function isTyping({ target }) {
  return target instanceof HTMLInputElement && !["checkbox", "range"].includes(target.type);
}
