// The tabs. Only the one that is open is kept up to date.

import { box, input } from "./dom.js";
import { showEvents, showKeeps, showWeights } from "./inspector.js";
import { showMachines } from "./machines.js";
import { seek } from "./rewind.js";
import { openSource, showSource } from "./source.js";

/** @type {Record<string, (state: State, run: Run) => void>} */
const LIVE = { machines: showMachines, blend: showWeights, keeps: showKeeps, events: showEvents };

const tabs = [...box("tabs").querySelectorAll("button")];
/** @type {[State, Run] | null} */
let latest = null;
let current = "";

/** @param {[State, Run] | null} moment */
export function showPanels(moment = latest) {
  latest = moment;
  if (moment) LIVE[current]?.(...moment);
}

/** @param {string} name */
function open(name) {
  current = name;
  for (const tab of tabs) [tab.ariaSelected, box(tab.name).hidden] = [String(tab.name === name), tab.name !== name];
  showPanels();
}

/** @param {Place} place */
export function goTo(place) {
  open("source");
  openSource(place);
}

for (const tab of tabs) tab.onclick = () => (open(tab.name), showSource());
input("keeps-filter").oninput = () => showPanels();
addEventListener("click", ({ target }) => {
  const link = target instanceof Element ? target.closest("[data-file], [data-frame]") : null;
  const [file, line, frame] = ["file", "line", "frame"].map((name) => link?.getAttribute(`data-${name}`));
  if (file) goTo({ file, line: Number(line) });
  else if (frame) seek(Number(frame));
});
open("machines");
