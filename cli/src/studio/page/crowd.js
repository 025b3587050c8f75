// The crowd view: members coloured by tick rate or by shared pose, and their cost as a graph.

import { box, button, byId, html, input, show, svg } from "./dom.js";
import { ask, on } from "./link.js";
import { css } from "./overlay.js";
import { setMode } from "./rewind.js";
import { camera, showCrowd } from "./view.js";

/** The graph's size: a unit across is a frame. */
const [FRAMES, HEIGHT] = [240, 60];
/** Up to so many frames to a tick, and their colour. @type {[number, string, Vec3][]} */
const RATES = [
  [1, "every frame", [0.12, 0.7, 0.25]],
  [2, "2nd", [0.1, 0.45, 0.95]],
  [4, "3rd–4th", [0.9, 0.7, 0.08]],
  [8, "5th–8th", [0.95, 0.28, 0.04]],
  [Infinity, "slower", [0.7, 0.05, 0.2]],
];

const [toggle, count, budget] = [button("crowd-toggle"), input("crowd-count"), input("crowd-budget")];
/** In milliseconds. @type {number[]} */
let costs = [];

export const isCrowded = () => toggle.ariaPressed === "true";

/** Neighbouring numbers get far hues. @param {number} pose @returns {Vec3} */
function hue(pose) {
  const part = (/** @type {number} */ turn) => (0.58 + 0.38 * Math.cos(2 * Math.PI * (pose * 0.618 + turn))) ** 2.2;
  return [part(0), part(1 / 3), part(2 / 3)];
}

function request() {
  ask({ op: "crowd", count: isCrowded() ? Math.max(1, Math.round(count.valueAsNumber || 1)) : 0, budget: Math.max(budget.valueAsNumber || 0, 0.01) / 1000 });
}

toggle.onclick = () => {
  toggle.ariaPressed = String(!isCrowded());
  [box("crowd").hidden, costs, camera.pitch] = [!isCrowded(), [], isCrowded() ? 0.45 : 0.2];
  setMode("playing");
  request();
};
count.onchange = budget.onchange = request;

on("crowd", (crowd) => {
  if (!isCrowded()) return;
  const { shares, tags, work, seconds } = crowd;
  showCrowd(crowd, tags.map((tag) => (shares ? hue(tag) : (RATES.find((rate) => tag <= rate[0]) ?? RATES[0])[2])));

  costs = [...costs.slice(1 - FRAMES), seconds * 1000];
  const limit = shares ? 0 : budget.valueAsNumber || 0;
  const usual = [...costs].sort((a, b) => a - b)[costs.length >> 1];
  const height = (/** @type {number} */ cost) => Math.max(1, HEIGHT - (HEIGHT * cost) / (2 * Math.max(limit, usual, 1e-3)));
  const line = svg("polyline", { points: costs.map((cost, index) => `${index},${height(cost)}`).join(" ") });
  show(byId("crowd-graph", SVGSVGElement), shares ? [line] : [svg("line", { x2: FRAMES, y1: height(limit), y2: height(limit) }), line]);

  box("budget-label").hidden = shares;
  box("crowd-figures").textContent = `${usual.toFixed(2)} ms · ${shares ? `${crowd.count} share ${work} poses` : `${work} of ${crowd.count} ticked`} · ${tags.length} drawn`;
  const keys = RATES.map(([, name, color]) => {
    const swatch = html("i");
    swatch.style.background = css(color);
    return html("span", {}, swatch, name);
  });
  show(box("crowd-legend"), shares ? [html("span", {}, "Members of one colour share a pose.")] : keys);
});
