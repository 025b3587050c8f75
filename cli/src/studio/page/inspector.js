// The lists: clips' weights, keeps and outputs, events and faults, and bones.

import { box, empty, html, input, show, sourceLink } from "./dom.js";
import { on } from "./link.js";
import { clock } from "./rewind.js";
import { nameBone } from "./view.js";

/** @param {State} state */
export function showWeights({ clips, bones: all }) {
  const rows = clips.map(({ name, weight, bones, time, duration, place }) => {
    const [percent, bar] = [`${Math.round(weight * 100)}%`, html("i")];
    bar.style.width = percent;
    const detail = `${time.toFixed(2)} of ${duration.toFixed(2)} s${bones < all ? `, on ${bones} of ${all} bones` : ""}`;
    const head = html("div", { class: "row" }, sourceLink(name, place), html("span", { class: "code" }, percent));
    return html("div", { class: "weight" }, head, html("div", { class: "bar" }, bar), html("div", { class: "dim" }, detail));
  });
  show(box("blend"), [html("h2", {}, "Clips in the pose"), ...(rows.length ? rows : [empty("None.")])]);
}

/** @param {State} state */
export function showKeeps({ keeps, outputs }) {
  const filter = input("keeps-filter").value.toLowerCase();
  /** By the node that keeps them. @type {Map<string, Element[]>} */
  const groups = new Map();
  for (const [path, value] of [...outputs.map(([name, value]) => [`outputs.${name}`, value]), ...keeps]) {
    if (!path.toLowerCase().includes(filter)) continue;
    const dot = path.lastIndexOf(".");
    const owner = dot < 0 ? "the graph" : path.slice(0, dot);
    const rows = groups.get(owner) ?? [html("div", { class: "owner code" }, owner.replaceAll(".", " › "))];
    rows.push(html("div", { class: "pair code" }, sourceLink(path.slice(dot + 1), null), html("span", {}, value)));
    groups.set(owner, rows);
  }
  const rows = [...groups.values()].flat();
  show(box("keeps-list"), rows.length ? rows : [empty(filter ? "Nothing matches." : "This graph keeps nothing.")]);
}

/** @param {State} _ @param {Run} run */
export function showEvents(_, { log, frame: now }) {
  const rows = log.map(([frame, { kind, text, place }]) => {
    const time = html("button", { class: "link", "data-frame": frame, title: "Rewind to here" }, clock(frame));
    return html("div", { class: `entry code ${kind}${frame > now ? " later" : ""}` }, time, sourceLink(text, place));
  });
  show(box("events"), rows.length ? rows.reverse() : [empty("No events, changes of state or faults yet.")]);
}

on("model", ({ joints }) => {
  /** @type {number[]} */
  const depths = [];
  const rows = joints.map(([name, parent], joint) => {
    const row = html("div", { class: "code" }, name);
    depths[joint] = parent === null ? 0 : depths[parent] + 1;
    row.style.paddingLeft = `${Math.min(depths[joint], 20) * 10}px`;
    [row.onpointerenter, row.onpointerleave] = [() => nameBone(joint), () => nameBone(-1)];
    return row;
  });
  box("bones").replaceChildren(...rows);
});
