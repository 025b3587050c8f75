// The machines that are running, as diagrams, each with why its transitions did or did not fire.

import { box, empty, html, leadsTo, show, sourceLink, svg } from "./dom.js";
import { BOX_HEIGHT, BOX_WIDTH, WIDTH, isBlocked, layout } from "./layout.js";
import { on } from "./link.js";

/** @type {Diagram[]} */
let diagrams = [];
/** By path. @type {Map<string, ReturnType<typeof card>>} */
const cards = new Map();

on("program", (program) => {
  diagrams = program.diagrams;
  cards.clear();
});

/** An edit that leaves a machine's shape alone does not place it again. @type {Map<string, ReturnType<typeof layout>>} */
const layouts = new Map();

/**
 * It bends to its right, so that the way back does not hide it, and further to pass a box.
 * @param {number[]} from @param {number[]} to @param {number[][]} boxes
 */
function curve(from, to, boxes) {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  if (!dx && !dy) return `M${from[0] - 8} ${from[1] - BOX_HEIGHT / 2}c-8 -16 24 -16 16 0`;
  const length = Math.hypot(dx, dy);
  const inwards = dy * (from[0] - WIDTH / 2) < 0 ? -1 : 1;
  const bend = !boxes.some((box) => isBlocked(from, to, box)) ? 9 : dx === 0 ? 115 * inwards : 42;
  const middle = [(from[0] + to[0]) / 2 - (dy / length) * bend, (from[1] + to[1]) / 2 + (dx / length) * bend];
  const edge = (/** @type {number[]} */ [x, y]) => {
    const part = Math.min((BOX_WIDTH / 2 + 1) / Math.abs(middle[0] - x), (BOX_HEIGHT / 2 + 1) / Math.abs(middle[1] - y));
    return [x + (middle[0] - x) * part, y + (middle[1] - y) * part];
  };
  return `M${edge(from)}Q${middle} ${edge(to)}`;
}

/** @param {string} path @param {Diagram} diagram */
function card(path, diagram) {
  const shape = JSON.stringify([diagram.nodes.length, diagram.arrows.map(({ from, to }) => [from, to])]);
  const { centres, height } = layouts.get(shape) ?? layout(diagram);
  layouts.set(shape, { centres, height });
  const arrows = diagram.arrows.flatMap(({ from, to, when, place }) =>
    from.filter((node) => from.length === 1 || node !== to).map((node, index) => {
      const kind = from.length === 1 ? null : index ? "shared" : "shared first";
      return { node, line: svg("path", { d: curve(centres[node], centres[to], centres), class: kind, ...leadsTo(place) }, svg("title", {}, when)) };
    }),
  );
  const nodes = diagram.nodes.map(({ name, conduit, place }, index) => {
    const frame = { x: -BOX_WIDTH / 2, y: -BOX_HEIGHT / 2, height: BOX_HEIGHT, rx: conduit ? BOX_HEIGHT / 2 : 4 };
    const share = svg("rect", { class: "share", ...frame });
    const label = svg("text", { y: 4 }, name.length > 15 ? `${name.slice(0, 14)}…` : name);
    const own = { class: conduit ? "conduit" : null, transform: `translate(${centres[index]})`, ...leadsTo(place) };
    return { name, share, group: svg("g", own, svg("title", {}, name), svg("rect", { class: "box", width: BOX_WIDTH, ...frame }), share, label) };
  });
  const tip = svg("marker", { id: "tip", markerWidth: 6, markerHeight: 6, refX: 6, refY: 3, orient: "auto", markerUnits: "userSpaceOnUse" }, svg("path", { d: "M0 0L6 3L0 6z" }));
  const picture = svg("svg", { class: "diagram", viewBox: `0 0 ${WIDTH} ${height}` }, tip, ...arrows.map((it) => it.line), ...nodes.map((it) => it.group));
  const [now, why] = [html("span", { class: "now" }), html("div")];

  /** @param {Machine} machine @param {Attempt[]} attempts */
  function update({ state, weights }, attempts) {
    now.textContent = state;
    for (const { name, share, group } of nodes) {
      share.setAttribute("width", String(BOX_WIDTH * (weights.find((it) => it[0] === name)?.[1] ?? 0)));
      group.classList.toggle("current", name === state);
    }
    for (const { node, line } of arrows) line.classList.toggle("open", nodes[node].name === state);
    show(why, attempts.flatMap(({ from, ways }) => ways.map((way) => reason(diagram, from, way))));
  }
  const title = html("div", { class: "row title" }, sourceLink(path, diagram.place), now);
  return { update, element: html("article", { "data-machine": path }, title, picture, why) };
}

/** @param {Diagram} diagram @param {string} from @param {Way} way */
function reason({ nodes, arrows }, from, { to, depth, when, holds, values }) {
  const fits = arrows.filter((arrow) => nodes[arrow.to].name === to && (depth > 0 || arrow.from.some((node) => nodes[node].name === from)));
  const arrow = fits.find((arrow) => arrow.when.includes(when ?? "")) ?? fits[0];
  const read = values.map(([name, value]) => `${name} = ${value}`).join(", ");
  const text = `${depth ? "↳" : from} → ${to}${when ? ` when ${when}` : ""}`;
  return html("div", { class: holds ? "way holds" : "way" }, html("span", {}, holds ? "✓" : "✗"), sourceLink(text, arrow?.place), read && html("div", {}, read));
}

/** @param {State} state @param {Run} run */
export function showMachines({ machines }, { tried }) {
  const elements = machines.flatMap((machine) => {
    const { path, state } = machine;
    const diagram = diagrams.find((it) => it.name === path.split(".").at(-1) && it.nodes.some((node) => node.name === state));
    if (!diagram) return [];
    const own = cards.get(path) ?? card(path, diagram);
    cards.set(path, own);
    own.update(machine, (tried ?? []).filter((attempt) => attempt.machine === path));
    return [own.element];
  });
  const panel = box("machines");
  if (elements.length === 0) show(panel, [empty("No machine is running.")]);
  else if (elements.length !== panel.children.length || elements.some((it, index) => it !== panel.children[index])) panel.replaceChildren(...elements);
}
