// An orbit camera, and the little linear algebra that drawing needs. Matrices are by columns.

import { clamp } from "./dom.js";

const ZOOM = 1 / Math.tan(0.3);
/** Towards the light. @type {Vec3} */
export const SUN = unit([0.45, 0.85, 0.5]);

/** @param {Vec3} a @param {Vec3} b */
function dot(a, b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/** @param {Vec3} a @param {Vec3} b @param {number} by @returns {Vec3} */
const along = (a, b, by) => [a[0] + b[0] * by, a[1] + b[1] * by, a[2] + b[2] * by];

/** @param {Vec3} a @returns {Vec3} */
function unit(a) {
  const length = Math.hypot(...a);
  return [a[0] / length, a[1] / length, a[2] / length];
}

/** Right and up, for one who looks against `back`. @param {Vec3} back @returns {[Vec3, Vec3]} */
function axes(back) {
  const right = unit([back[2], 0, -back[0]]);
  return [right, [back[1] * right[2], back[2] * right[0] - back[0] * right[2], -back[1] * right[0]]];
}

/** Each row is an axis, its scale, and what is added. @param {Vec3} origin @param {[Vec3, number, number][]} rows */
function matrix(origin, rows) {
  const cells = new Float32Array(16);
  rows.forEach(([axis, scale, added], row) => {
    axis.forEach((part, column) => (cells[column * 4 + row] = part * scale));
    cells[12 + row] = added - dot(axis, origin) * scale;
  });
  return cells;
}

/** What the light sees of a ball. @param {Vec3} centre @param {number} radius */
export function sunView(centre, radius) {
  const [right, up] = axes(SUN);
  return matrix(centre, [[right, 1 / radius, 0], [up, 1 / radius, 0], [SUN, -0.25 / radius, 0], [SUN, 0, 1]]);
}

export class Camera {
  yaw = 0.6;
  pitch = 0.2;
  /** In lengths of what it looks at. */
  distance = 2.3;
  /** @type {Vec3} */
  shift = [0, 0, 0];

  /** @param {HTMLElement} surface @param {() => void} moved */
  constructor(surface, moved) {
    surface.onpointerdown = (event) => surface.setPointerCapture(event.pointerId);
    surface.oncontextmenu = (event) => event.preventDefault();
    surface.addEventListener("pointermove", ({ buttons, shiftKey, movementX, movementY }) => {
      if (buttons === 0) return;
      if (buttons > 1 || shiftKey) {
        const [[right, up], pace] = [axes(this.back()), (2 * this.distance) / ZOOM / surface.clientHeight];
        this.shift = along(along(this.shift, right, -movementX * pace), up, movementY * pace);
      } else {
        this.yaw -= movementX * 0.008;
        this.pitch = clamp(this.pitch + movementY * 0.006, -0.3, 1.5);
      }
      moved();
    });
    surface.onwheel = (event) => {
      event.preventDefault();
      this.distance = clamp(this.distance * Math.exp(Math.sign(event.deltaY) * 0.1), 0.1, 20);
      moved();
    };
    surface.ondblclick = () => {
      [this.yaw, this.pitch, this.distance, this.shift] = [0.6, 0.2, 2.3, [0, 0, 0]];
      moved();
    };
  }

  /** @returns {Vec3} */
  back() {
    const level = Math.cos(this.pitch);
    return [Math.sin(this.yaw) * level, Math.sin(this.pitch), Math.cos(this.yaw) * level];
  }

  /** @param {Vec3} focus @param {number} size @param {number} aspect */
  view(focus, size, aspect) {
    const [back, near, far] = [this.back(), this.distance * size * 0.02, (this.distance + 40) * size];
    const [[right, up], eye] = [axes(back), along(along(focus, this.shift, size), back, this.distance * size)];
    const depth = (far + near) / (near - far);
    return matrix(eye, [[right, ZOOM / aspect, 0], [up, ZOOM, 0], [back, depth, (2 * far * near) / (near - far)], [back, -1, 0]]);
  }

  /** A stick as the player means it, in the world's X and Z. @param {number} right @param {number} ahead @returns {[number, number]} */
  toWorld(right, ahead) {
    const [sin, cos] = [Math.sin(this.yaw), Math.cos(this.yaw)];
    return [right * cos - ahead * sin, -right * sin - ahead * cos];
  }
}
