// Time: playing, pausing, and scrubbing back through the run.

import { box, button, html, input, isTyping, show } from "./dom.js";
import { ask, askLatest, isBusy } from "./link.js";
import { steering } from "./steering.js";

/** As in `run.rs`. */
const RATE = 60;
/** A machine that is too slow to keep up slows the run down instead. */
const MOST_STEPS = 12;

const scrub = input("scrub");
/** @typedef {"playing" | "paused" | "preview"} Mode The last is while the timeline has the view. */
/** @type {Mode} */
let mode = "playing";
let [frame, last, owed] = [0, 0, 0];
/** The frame at which a control was last used. The record of what came after it no longer holds. */
let touched = NaN;

export const touch = () => void (touched = frame);

export const clock = (/** @type {number} */ frame) => `${(frame / RATE).toFixed(2)} s`;
export const currentMode = () => mode;

/** @param {Mode} next */
export function setMode(next) {
  [mode, owed] = [next, 0];
  button("play").textContent = mode === "playing" ? "Pause" : "Play";
  box("mode").hidden = mode === "playing";
  box("mode").textContent = mode === "preview" ? "Previewing the timeline. Play goes back to the graph." : "Paused";
}

/** @param {number} to */
export function seek(to) {
  setMode("paused");
  touched = NaN;
  askLatest({ op: "seek", frame: (frame = Math.max(to, 0)) });
}

function forth() {
  if (frame < last && frame !== touched) return seek(frame + 1);
  setMode("paused");
  ask({ op: "step", count: 1, ...steering() });
}

const toggle = () => setMode(mode === "playing" ? "paused" : "playing");
const back = () => seek(frame - 1);

/** @param {number} seconds */
export function advance(seconds) {
  if (mode !== "playing") return;
  owed = Math.min(owed + seconds * RATE, MOST_STEPS);
  const count = Math.round(owed);
  if (count < 1 || isBusy()) return;
  owed -= count;
  ask({ op: "step", count, ...steering() });
}

/** @param {Run} run */
export function showRun({ frame: now, span, log }) {
  [frame, last] = [now, span[1]];
  [scrub.min, scrub.max] = span.map(String);
  if (mode === "playing" || !scrub.matches(":active")) scrub.value = String(now);
  box("clock").textContent = `${clock(now)} · ${now}`;
  if (mode === "paused") box("mode").textContent = now < last ? `Rewound ${clock(last - now)}. Play goes on from here.` : "Paused";
  const marks = log.map(([at, { kind }]) => {
    const mark = html("i", { class: kind });
    mark.style.left = `${((100 * (at - span[0])) / (last - span[0] || 1)).toFixed(1)}%`;
    return mark;
  });
  show(box("marks"), marks);
}

[button("play").onclick, button("back").onclick, button("forth").onclick] = [toggle, back, forth];
button("restart").onclick = () => (ask({ op: "restart" }), setMode("playing"));
scrub.onpointerdown = () => setMode("paused");
scrub.oninput = () => seek(scrub.valueAsNumber);
addEventListener("keydown", (event) => {
  const action = new Map([["k", toggle], [",", back], [".", forth]]).get(event.key);
  if (!action || isTyping(event) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});
setMode(mode);
