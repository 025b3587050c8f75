// The keys and the gamepad, as one stick and a jump button.

import { isTyping } from "./dom.js";
import { camera } from "./view.js";

const WALK = 0.4;
const DEAD_ZONE = 0.15;
/** Right and ahead, by each key's place on the keyboard. */
const KEYS = new Map(Object.entries({
  KeyW: [0, 1], KeyA: [-1, 0], KeyS: [0, -1], KeyD: [1, 0], ArrowUp: [0, 1], ArrowLeft: [-1, 0], ArrowDown: [0, -1], ArrowRight: [1, 0],
}));

/** @type {Set<string>} */
const held = new Set();
let [walks, jumps, wasPressed] = [false, false, false];

addEventListener("keydown", (event) => {
  walks = event.shiftKey;
  // Arrows and the space bar belong to whichever control has the focus.
  const isFree = event.code.startsWith("Key") || !(event.target instanceof Element && event.target.matches("input, select, button"));
  if (isTyping(event) || !isFree || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.code === "Space") jumps ||= !event.repeat;
  else if (KEYS.has(event.code)) held.add(event.code);
  else return;
  event.preventDefault();
});
addEventListener("keyup", (event) => {
  walks = event.shiftKey;
  held.delete(event.code);
});
addEventListener("blur", () => held.clear());

/** A jump is given once. */
export function steering() {
  const [right, ahead] = [0, 1].map((axis) => [...held].reduce((sum, key) => sum + (KEYS.get(key)?.[axis] ?? 0), 0));
  const scale = (walks ? WALK : 1) / (Math.hypot(right, ahead) || 1);
  const pad = navigator.getGamepads?.().find((pad) => pad?.connected);
  const [x = 0, y = 0] = pad?.axes ?? [];
  const isPressed = pad?.buttons[0]?.pressed ?? false;
  const jump = jumps || (isPressed && !wasPressed);
  [jumps, wasPressed] = [false, isPressed];
  return { stick: Math.hypot(x, y) > DEAD_ZONE ? camera.toWorld(x, -y) : camera.toWorld(right * scale, ahead * scale), jump };
}
