// The 3D view: what it shows, and when it is drawn again.

import { Camera } from "./camera.js";
import { byId, input } from "./dom.js";
import { Painter, hasGraphicsCard } from "./gl.js";
import { floats, on } from "./link.js";
import { drawBones, drawLines, drawName, flipbook, projector } from "./overlay.js";

const [canvas, overlay] = ["scene", "overlay"].map((id) => byId(id, HTMLCanvasElement));
const pen = /** @type {CanvasRenderingContext2D} */ (overlay.getContext("2d"));
const gl = canvas.getContext("webgl2", { alpha: false, antialias: hasGraphicsCard() });
const [mesh, bones, lines] = ["show-mesh", "show-bones", "show-lines"].map(input);

/** Without WebGL the skeleton still shows. */
let painter = gl && new Painter(gl);
/** @type {Model | null} */
let model = null;
/** @type {Scene | null} */
let scene = null;
/** @type {ReturnType<typeof flipbook> | null} */
let drawCell = null;
/** @type {import("./overlay.js").Spot[]} */
let spots = [];
let [size, middle, named, isStale] = [1.8, 0.9, -1, true];

const redraw = () => void (isStale = true);
export const camera = new Camera(overlay, redraw);

new ResizeObserver(redraw).observe(canvas);
for (const toggle of [mesh, bones, lines]) toggle.onchange = redraw;
canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
canvas.addEventListener("webglcontextrestored", () => {
  painter = gl && new Painter(gl);
  if (model) painter?.load(model);
  redraw();
});
overlay.addEventListener("pointermove", ({ offsetX, offsetY }) => {
  const away = spots.map((spot) => (spot && bones.checked && !scene?.tints ? Math.hypot(spot[0] - offsetX, spot[1] - offsetY) : Infinity));
  nameBone(away.reduce((best, distance, joint) => (distance < (away[best] ?? 12) ? joint : best), -1));
});

on("model", (news) => {
  [model, scene, drawCell] = [news, null, news.sheet && flipbook(news.sheet)];
  const [low, high] = news.bounds ?? [[0, 0, 0], [0, 1.8, 0]];
  size = Math.max(high[1] - low[1], 0.75 * (high[0] - low[0]), 0.75 * (high[2] - low[2])) || 1.8;
  middle = (low[1] + high[1]) / 2;
  painter?.load(news);
});

/** Labels a joint, or none for -1. @param {number} joint */
export function nameBone(joint) {
  if (joint !== named) redraw();
  named = joint;
}

/** @param {Frame} frame */
export function showFrame({ joints, morphs, cell, lines, boxes, root, ground }) {
  /** @type {Vec3} */
  const focus = [root[0], root[1] + middle, root[2]];
  // Other characters' shadows need a wider light.
  const reach = model?.isScene ? size * 2.5 : size;
  scene = { joints: floats(joints), morphs, cell, lines: floats(lines), boxes: floats(boxes), focus, ground, tints: null, reach };
  redraw();
}

/** @param {Crowd} crowd @param {Vec3[]} tints */
export function showCrowd({ joints, width }, tints) {
  const depth = (width * tints.length) / 144;
  scene = { joints: floats(joints), morphs: [], cell: 0, lines: new Float32Array(), boxes: new Float32Array(), focus: [0, middle, -depth * 0.42], ground: [0, 0, 0, 0], tints, reach: width * 0.7 };
  redraw();
}

export function draw() {
  if (!isStale || !model || !scene) return;
  isStale = false;
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  for (const surface of [canvas, overlay]) {
    const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
    if (surface.width !== across || surface.height !== down) [surface.width, surface.height] = [across, down];
  }
  const view = camera.view(scene.focus, scene.tints ? scene.reach * 0.85 : model.isScene ? size * 1.4 : size, width / height);
  painter?.draw(scene, view, camera.back(), size, { mesh: mesh.checked, ground: !drawCell });

  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  if (drawCell) return drawCell(pen, scene.cell);
  const [project, { joints }] = [projector(view, width, height), scene];
  const hasBones = bones.checked || !painter || model.meshes.length === 0 || model.hasBare;
  const length = hasBones || named >= 0 ? joints.length / 12 : 0;
  spots = Array.from({ length }, (_, joint) => project(joints[joint * 12 + 3], joints[joint * 12 + 7], joints[joint * 12 + 11]));
  if (hasBones) drawBones(pen, model, spots, scene.tints);
  if (lines.checked) drawLines(pen, scene.lines, project);
  if (model.joints[named]) drawName(pen, model.joints[named][0], spots[named]);
}
