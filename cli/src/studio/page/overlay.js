// What is drawn flat, over the meshes: the skeleton, debug lines and a flipbook's cell.

import { bytes } from "./link.js";

/** @typedef {[number, number] | null} Spot In CSS pixels, or `null` behind the camera. */

/** @param {Float32Array} view @param {number} width @param {number} height @returns {(x: number, y: number, z: number) => Spot} */
export function projector(view, width, height) {
  return (x, y, z) => {
    const [across, up, , depth] = [0, 1, 2, 3].map((row) => view[row] * x + view[4 + row] * y + view[8 + row] * z + view[12 + row]);
    return depth > 0 ? [((1 + across / depth) * width) / 2, ((1 - up / depth) * height) / 2] : null;
  };
}

/** Linear RGB as CSS. @param {Iterable<number>} color */
export const css = (color) => `rgb(${[...color].map((part) => 255 * Math.max(part, 0) ** (1 / 2.2))})`;

/** @param {CanvasRenderingContext2D} pen @param {Spot} from @param {Spot} to */
function stroke(pen, from, to) {
  if (!from || !to) return;
  pen.moveTo(...from);
  pen.lineTo(...to);
}

/** @param {CanvasRenderingContext2D} pen @param {Model} model @param {Spot[]} spots @param {Vec3[] | null} tints */
export function drawBones(pen, { joints }, spots, tints) {
  for (let first = 0; first < spots.length; first += joints.length) {
    pen.beginPath();
    joints.forEach(([, parent], joint) => parent === null || stroke(pen, spots[first + parent], spots[first + joint]));
    [pen.strokeStyle, pen.lineWidth] = ["#10131acc", tints ? 2 : 4];
    pen.stroke();
    [pen.strokeStyle, pen.lineWidth] = [tints ? css(tints[first / joints.length]) : "#8fd0ff", 1.5];
    pen.stroke();
  }
  pen.fillStyle = "#fff";
  for (const spot of tints ? [] : spots) if (spot) pen.fillRect(spot[0] - 1.5, spot[1] - 1.5, 3, 3);
}

/** @param {CanvasRenderingContext2D} pen @param {string} name @param {Spot} spot */
export function drawName(pen, name, spot) {
  if (!spot) return;
  const [x, y] = spot;
  [pen.font, pen.fillStyle] = ["12px system-ui", "#14171de6"];
  pen.fillRect(x + 9, y - 10, pen.measureText(name).width + 10, 20);
  pen.fillStyle = "#ff9a4d";
  pen.fillRect(x - 3.5, y - 3.5, 7, 7);
  pen.fillText(name, x + 14, y + 4);
}

/** @param {CanvasRenderingContext2D} pen @param {Float32Array} lines @param {ReturnType<typeof projector>} project */
export function drawLines(pen, lines, project) {
  const end = (/** @type {number} */ at) => project(lines[at], lines[at + 1], lines[at + 2]);
  for (let at = 0; at < lines.length; at += 9) {
    pen.beginPath();
    stroke(pen, end(at), end(at + 3));
    [pen.strokeStyle, pen.lineWidth] = [css(lines.subarray(at + 6, at + 9)), 2];
    pen.stroke();
  }
}

/** Gives a function that draws one of its cells, as large as fits. @param {Sheet} sheet */
export function flipbook({ width, pixels, cells }) {
  const picture = new ImageData(new Uint8ClampedArray(bytes(pixels)), width);
  const canvas = new OffscreenCanvas(picture.width, picture.height);
  canvas.getContext("2d")?.putImageData(picture, 0, 0);
  const largest = [0, 1].map((axis) => cells.reduce((most, cell) => Math.max(most, cell.whole[axis]), 1));
  return (/** @type {CanvasRenderingContext2D} */ pen, /** @type {number} */ index) => {
    const { at, size, offset, whole } = cells[Math.min(index, cells.length - 1)];
    const room = [pen.canvas.clientWidth, pen.canvas.clientHeight];
    const fit = 0.8 * Math.min(room[0] / largest[0], room[1] / largest[1]);
    const scale = Math.floor(fit) || fit;
    const [x, y] = [0, 1].map((axis) => room[axis] / 2 + (offset[axis] - whole[axis] / 2) * scale);
    pen.imageSmoothingEnabled = scale < 1;
    pen.drawImage(canvas, ...at, ...size, x, y, size[0] * scale, size[1] * scale);
  };
}
