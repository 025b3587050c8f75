// The timeline at work: scrubbing, zooming, previews, and drags that rewrite the script.

import { box, button, byId, clamp, html, input, isTyping, select, short, show, svg } from "./dom.js";
import { ask, askLatest, on } from "./link.js";
import { goTo } from "./panels.js";
import { currentMode, setMode } from "./rewind.js";
import { NAMES, drawTracks, startOf, toPixel, toTime, tracksOf } from "./tracks.js";

const [picture, subject, unit, jump] = [byId("tracks", SVGSVGElement), select("subject"), select("unit"), input("jump")];
const players = { section: button("play-section"), chain: button("play-chain") };
const head = svg("line", { class: "head", y1: 16, y2: "100%" });

/** @type {Timeline} */
let timeline = { name: "", version: 0, fps: 30, sections: [], history: [0, 0] };
let tracks = tracksOf(timeline);
/** In seconds, or `null` for all of it. @type {[number, number] | null} */
let zoom = null;
/** @type {"section" | "chain" | null} */
let playing = null;
/** The playhead, and the section that a chain starts from. */
let [section, time, first] = [0, 0, 0];

const total = () => startOf(timeline) || 1 / timeline.fps;

/** @returns {import("./tracks.js").Window} */
function shown() {
  const [[from, to], isWhole] = [zoom ?? [0, total()], unit.value === "frames"];
  return { from, to, isWhole, width: picture.clientWidth, perSecond: isWhole ? timeline.fps : unit.value === "seconds" ? 1 : 100 / total() };
}

function draw() {
  if (timeline.sections.length === 0) return picture.replaceChildren(svg("text", { x: 12, y: 24 }, "This graph's skeleton has no clips."));
  const { height, parts, names } = drawTracks(timeline, tracks, shown(), section, box("dock").clientHeight);
  picture.setAttribute("height", String(height));
  picture.replaceChildren(svg("g", {}, ...parts), head, names);
  drawHead();
}

function drawHead() {
  const [window, at] = [shown(), startOf(timeline, section) + time];
  for (const end of ["x1", "x2"]) head.setAttribute(end, String(toPixel(window, at)));
  if (document.activeElement !== jump) jump.value = short(at * window.perSecond, unit.value === "seconds" ? 3 : 1);
}

/** @param {number} index @param {number} at */
function preview(index, at) {
  const [own, before] = [timeline.sections[index], section];
  if (!own) return;
  [section, time] = [index, clamp(at, 0, own.duration)];
  if (currentMode() !== "preview") setMode("preview");
  askLatest({ op: "preview", clip: own.clip, time });
  if (before === section) drawHead();
  else draw();
}

/** @param {number} at From the start of the first section. */
function scrubTo(at) {
  const index = Math.max(0, timeline.sections.findLastIndex((_, index) => startOf(timeline, index) <= at + 1e-6));
  play(null);
  preview(index, at - startOf(timeline, index));
}

/** @param {"section" | "chain" | null} how */
function play(how) {
  [playing, first] = [how, section];
  for (const [name, player] of Object.entries(players)) player.ariaPressed = String(name === how);
  if (how) preview(section, 0);
}

/** @param {number} seconds */
export function advancePreview(seconds) {
  const own = timeline.sections[section];
  if (!playing) return;
  if (currentMode() !== "preview" || !own) return play(null);
  const over = time + seconds - own.duration;
  if (over < 0) preview(section, time + seconds);
  else preview(playing === "chain" ? (own.next ?? first) : section, over);
}

/** @param {number} from @param {number} to */
function zoomTo(from, to) {
  const length = clamp(to - from, Math.min(2 / timeline.fps, total()), total());
  const start = clamp(from, 0, total() - length);
  zoom = [start, start + length];
  draw();
}

/** Follows the pointer until it is let go. @param {PointerEvent} down @param {(event: PointerEvent) => void} move @param {() => void} end */
function drag(down, move, end = () => {}) {
  picture.setPointerCapture(down.pointerId);
  picture.onpointermove = move;
  picture.onpointerup = picture.onpointercancel = ({ type }) => {
    picture.onpointermove = picture.onpointerup = picture.onpointercancel = null;
    if (type === "pointerup") end();
    else ask({ op: "timeline", name: timeline.name });
  };
}

const timeAt = (/** @type {MouseEvent} */ event) => toTime(shown(), event.clientX - picture.getBoundingClientRect().left);
const snapped = (/** @type {number} */ at, /** @type {MouseEvent} */ event) => (event.altKey ? at : Math.round(at * timeline.fps) / timeline.fps);

/** @param {PointerEvent} down @param {number} index @param {number} at @param {string | null} part */
function dragItem(down, index, at, part) {
  const [{ version }, { items, duration }] = [timeline, timeline.sections[index]];
  const [item, was] = [items[at], { ...items[at] }];
  const [canMove, canSecond] = [0, 1].map((which) => typeof item.handles[which] === "number");
  const perPixel = tracks.find((track) => track.kind === item.kind && track.name === item.name)?.perPixel ?? 0;
  // A window keeps a length, and a curve's keys their order.
  const [gap, fellows] = [1 / timeline.fps, items.filter((it) => it.kind === "curve" && item.kind === "curve" && it.name === item.name)];
  const [before, after] = [-1, 1].map((step) => fellows[fellows.indexOf(item) + step]);
  const [low, high] = [before ? Math.min(before.time + gap, was.time) : 0, after ? Math.max(after.time - gap, was.time) : duration];
  let hasMoved = false;

  /** @param {PointerEvent} event */
  function move(event) {
    const [across, up] = [event.clientX - down.clientX, down.clientY - event.clientY];
    hasMoved ||= Math.hypot(across, up) > 3;
    if (!hasMoved) return;
    const moved = (/** @type {number} */ from) => (Math.abs(across) > 3 ? snapped(from + timeAt(event) - timeAt(down), event) : from);
    if (was.end === undefined) {
      if (canMove) item.time = clamp(moved(was.time), low, high);
      if (canSecond) item.value = Math.abs(up) > 3 ? Math.round(((was.value ?? 0) + up * perPixel) * 100) / 100 : was.value;
    } else if (part === "start" && canMove) {
      item.time = clamp(moved(was.time), 0, was.end - gap);
    } else if (part === "end" && canSecond) {
      item.end = clamp(moved(was.end), Math.min(was.time + gap, duration), duration);
    } else if (canMove && canSecond) {
      item.time = clamp(moved(was.time), 0, duration - (was.end - was.time));
      item.end = item.time + was.end - was.time;
    }
    preview(index, part === "end" ? (item.end ?? 0) : item.time);
    draw();
  }

  play(null);
  drag(down, move, () => {
    if (!hasMoved) return goTo(item.place);
    const pairs = [[was.time, item.time], [was.end ?? was.value, item.end ?? item.value]];
    const changes = item.handles.flatMap((handle, which) => {
      const [old, value] = pairs[which];
      return handle === null || value === undefined || Math.abs(value - (old ?? 0)) < 1e-6 ? [] : [{ handle, value }];
    });
    ask({ op: "edit", version, changes });
  });
}

picture.onpointerdown = (/** @type {PointerEvent} */ down) => {
  const target = down.target instanceof Element ? down.target : picture;
  const [index, at] = target.getAttribute("data-item")?.split(" ").map(Number) ?? [];
  if (down.button !== 0 || timeline.sections.length === 0 || toPixel(shown(), timeAt(down)) < NAMES) return;
  if (down.shiftKey) {
    const range = picture.appendChild(svg("rect", { class: "range", height: "100%" }));
    let ends = [timeAt(down), timeAt(down)];
    drag(down, (event) => {
      ends = [timeAt(down), timeAt(event)].sort((a, b) => a - b);
      const [left, right] = ends.map((end) => toPixel(shown(), end));
      range.setAttribute("x", String(left));
      range.setAttribute("width", String(right - left));
    }, () => (ends[0] < ends[1] ? zoomTo(ends[0], ends[1]) : draw()));
  } else if (index === undefined) {
    scrubTo(snapped(timeAt(down), down));
    drag(down, (event) => scrubTo(snapped(timeAt(event), event)));
  } else {
    dragItem(down, index, at, target.getAttribute("data-part"));
  }
};
picture.onwheel = (/** @type {WheelEvent} */ event) => {
  const [{ from, to, width }, at] = [shown(), timeAt(event)];
  // Over the names it scrolls.
  if (toPixel(shown(), at) < NAMES) return;
  event.preventDefault();
  const [scale, shift] = [Math.exp(Math.sign(event.deltaY) * 0.15), (event.deltaX / width) * (to - from)];
  if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) zoomTo(from + shift, to + shift);
  else zoomTo(at + (from - at) * scale, at + (to - at) * scale);
};

players.section.onclick = () => play(playing === "section" ? null : "section");
players.chain.onclick = () => play(playing === "chain" ? null : "chain");
subject.onchange = () => (ask({ op: "timeline", name: subject.value }), subject.blur());
unit.onchange = draw;
jump.onchange = () => scrubTo((jump.valueAsNumber || 0) / shown().perSecond);
button("fit").onclick = () => zoomTo(0, Infinity);
for (const redo of [false, true]) button(redo ? "redo" : "undo").onclick = () => ask({ op: "undo", redo });
addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z" && !isTyping(event)) ask({ op: "undo", redo: event.shiftKey });
});
new ResizeObserver(draw).observe(box("dock"));

on("program", ({ montages, clips }) => {
  const [open, all] = [subject.value, [...montages, ...clips]];
  const groups = Object.entries({ Montages: montages, Clips: clips }).filter(([, names]) => names.length);
  show(subject, groups.map(([label, names]) => html("optgroup", { label }, ...names.map((name) => html("option", { value: name }, name)))));
  subject.value = all.includes(open) ? open : (all[0] ?? "");
  if (subject.value !== open) ask({ op: "timeline", name: subject.value });
});
on("timeline", (news) => {
  if (news.name !== timeline.name || startOf(news) !== startOf(timeline) || !news.sections[section]) [section, time, first, zoom] = [0, 0, 0, null];
  [timeline, tracks] = [news, tracksOf(news)];
  [button("undo").disabled, button("redo").disabled] = news.history.map((count) => count === 0);
  draw();
  if (currentMode() === "preview") preview(section, time);
});
