// Draws a timeline: its sections end to end, and a track for each name.

import { short, svg } from "./dom.js";

export const NAMES = 112;
const [RULER, ROW, CURVE, MARGIN] = [20, 22, 42, 14];

/**
 * @typedef {object} Window What part of a timeline shows, and how.
 * @property {number} from
 * @property {number} to
 * @property {number} width In pixels.
 * @property {number} perSecond Of the ruler's unit.
 * @property {boolean} isWhole Whether that unit has no fractions.
 */

/** @param {Timeline} timeline @param {number} count */
export const startOf = ({ sections }, count = sections.length) => sections.slice(0, count).reduce((sum, it) => sum + it.duration, 0);

/** @param {Window} window @param {number} time */
export const toPixel = ({ from, to, width }, time) => NAMES + MARGIN + ((time - from) / (to - from)) * (width - NAMES - 2 * MARGIN);

/** @param {Window} window @param {number} x */
export const toTime = ({ from, to, width }, x) => from + ((x - NAMES - MARGIN) / (width - NAMES - 2 * MARGIN)) * (to - from);

/**
 * The tracks, in order. A curve's holds its values from 0 to 1, and any beyond.
 * @param {Timeline} timeline
 */
export function tracksOf({ sections }) {
  const items = sections.flatMap((section) => section.items);
  let top = RULER + ROW;
  return ["event", "window", "marker", "curve"].flatMap((kind) =>
    [...new Set(items.filter((item) => item.kind === kind).map((item) => item.name))].map((name) => {
      const values = items.filter((item) => item.kind === kind && item.name === name).map((item) => item.value ?? 0);
      const [low, high] = [values.reduce((a, b) => Math.min(a, b), 0), values.reduce((a, b) => Math.max(a, b), 1)];
      const height = kind === "curve" ? CURVE : ROW;
      top += height;
      return { kind, name, top: top - height, height, low, perPixel: (high - low) / (height - 12) };
    }),
  );
}

/** @param {Window} window @param {number} height */
function ruler(window, height) {
  const [from, to] = [window.from * window.perSecond, window.to * window.perSecond];
  const least = ((to - from) * 48) / (window.width - NAMES);
  const round = [1, 2, 5, 10].map((it) => it * 10 ** Math.floor(Math.log10(least))).find((it) => it >= least) ?? least;
  const [step, parts] = [window.isWhole ? Math.max(round, 1) : round, /** @type {SVGElement[]} */ ([])];
  for (let count = Math.ceil(from / step); count * step <= to + step / 1e3; count++) {
    const x = Math.round(toPixel(window, (count * step) / window.perSecond)) + 0.5;
    parts.push(svg("line", { class: "tick", x1: x, x2: x, y1: RULER - 4, y2: height }), svg("text", { x, y: 13, "text-anchor": "middle" }, short(count * step)));
  }
  return parts;
}

/** @param {Item} item @param {string} id @param {ReturnType<typeof tracksOf>[0]} track @param {(time: number) => number} place */
function shapes(item, id, { top, height, low, perPixel }, place) {
  const [x, y] = [place(item.time), item.value === undefined ? top + height / 2 : top + height - 6 - (item.value - low) / perPixel];
  const isFixed = item.handles.every((handle) => handle === null);
  const own = (/** @type {string} */ kind, part = "all") => ({ class: isFixed ? `${kind} fixed` : kind, "data-item": id, "data-part": part });
  const text = item.label ?? (item.value === undefined ? item.name : short(item.value));
  const title = () => svg("title", {}, isFixed ? `${text}: it cannot be dragged here, as its time is not a plain number in this clip's own braces, in this project` : text);
  if (item.kind === "curve") return { x, y, parts: [svg("circle", { cx: x, cy: y, r: 4.5, ...own("curve") }, title())] };
  if (item.kind === "window") {
    const [end, bar] = [place(item.end ?? item.time), { y: top + 4, height: height - 8, rx: 2 }];
    const grips = [x, end].map((at, side) => svg("rect", { x: at - 2.5, width: 5, ...bar, ...own("grip", side ? "end" : "start") }));
    return { x, y, parts: [svg("rect", { x, width: end - x, ...bar, ...own("window") }, title()), ...grips] };
  }
  const d = item.kind === "event" ? `M${x} ${y - 7}l7 7l-7 7l-7 -7z` : `M${x - 6} ${y - 6}h12l-6 13z`;
  return { x, y, parts: [svg("path", { d, ...own(item.kind) }, title()), svg("text", { x: x + 10, y: y + 4 }, text)] };
}

/**
 * @param {Timeline} timeline @param {ReturnType<typeof tracksOf>} tracks @param {Window} window
 * @param {number} current The section with the playhead. @param {number} least The height to fill.
 */
export function drawTracks(timeline, tracks, window, current, least) {
  const height = Math.max(least, tracks.reduce((sum, track) => sum + track.height, RULER + ROW));
  const parts = [
    ...tracks.filter((_, index) => index % 2 === 0).map(({ top, height }) => svg("rect", { class: "stripe", y: top, width: window.width, height })),
    ...ruler(window, height),
  ];
  timeline.sections.forEach(({ name, duration, next, items }, index) => {
    const start = startOf(timeline, index);
    const place = (/** @type {number} */ time) => toPixel(window, start + time);
    const label = next === null ? name : next === index ? `${name} ↻` : `${name} → ${timeline.sections[next].name}`;
    const [x, width] = [place(0), Math.max(place(duration) - place(0) - 1, 2)];
    const band = svg("rect", { class: index === current ? "section current" : "section", x, width, y: RULER + 2, height: ROW - 4, rx: 3 });
    const left = Math.max(x, NAMES);
    parts.push(band, svg("svg", { x: left, width: Math.max(x + width - left, 0) }, svg("text", { class: "on", x: 6, y: RULER + 15 }, label)));
    for (const track of tracks) {
      const drawn = items.flatMap((item, at) => (item.kind === track.kind && item.name === track.name ? [shapes(item, `${index} ${at}`, track, place)] : []));
      if (track.kind === "curve" && drawn.length) {
        const points = [[x, drawn[0].y], ...drawn.map((key) => [key.x, key.y]), [place(duration), drawn[drawn.length - 1].y]];
        parts.push(svg("polyline", { points: points.join(" ") }));
      }
      drawn.forEach((it) => parts.push(...it.parts));
    }
  });
  const names = [{ name: timeline.sections.length > 1 ? "sections" : "clip", top: RULER, height: ROW }, ...tracks];
  const labels = names.map(({ name, top, height }) => svg("text", { class: "name", x: 10, y: top + height / 2 + 4 }, name));
  return { height, parts, names: svg("svg", { width: NAMES }, svg("rect", { class: "names", width: NAMES, height }), ...labels) };
}
