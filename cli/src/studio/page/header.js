// What is being played and how, and what is wrong with it.

import { box, html, input, leadsTo, offer, select, show } from "./dom.js";
import { ask, on } from "./link.js";
import { camera } from "./view.js";

const DEFAULT = "(default)";
const NOTICE_MILLISECONDS = 6000;

const [graph, piece, ground, lod, weights] = ["graph", "piece", "ground", "lod", "weights"].map(select);
const [copyOnly, status, panel, notice] = [input("copy-only"), box("status"), box("problems"), box("notice")];
let [hasProgram, timer] = [false, 0];

for (const field of [graph, piece, ground, lod, weights, copyOnly]) {
  field.onchange = () => {
    // Another graph may lack the profile.
    const profile = weights.value === DEFAULT || field === graph ? null : weights.value;
    const selected = piece.selectedIndex > 0 && field !== graph ? piece.value : null;
    ask({ op: "options", graph: graph.value, piece: selected, ground: ground.value, lod: Number(lod.value), weights: profile, copyOnly: copyOnly.checked });
    // A rise is best seen from beside and below it.
    if (field === ground && ["slope", "stairs"].includes(ground.value)) camera.yaw = 1.9;
    field.blur();
  };
}

on("program", ({ file, graphs, options, levels, profiles, pieces, steered }) => {
  hasProgram = true;
  document.title = `${file} · posec studio`;
  box("file").textContent = file;
  offer(graph, graphs, options.graph);
  offer(piece, pieces.map((it) => it.name), options.piece);
  offer(lod, Array.from({ length: Math.max(levels + 1, options.lod + 1, 4) }, (_, level) => String(level)), String(options.lod));
  offer(weights, [DEFAULT, ...profiles], options.weights);
  [ground.value, copyOnly.checked] = [options.ground, options.copyOnly];
  [box("weights-label").hidden, box("copy-label").hidden, box("piece-label").hidden] = [profiles.length === 0, pieces.length < 2, pieces.length < 2];
  box("hint").textContent = `${steered.length ? "WASD or a gamepad steers, Shift walks, Space jumps · " : ""}Drag to orbit, wheel to zoom`;
});

on("problems", ({ problems }) => {
  const errors = problems.filter((problem) => problem.error);
  const listed = errors.length ? errors : problems;
  const counted = `${listed.length} ${errors.length ? "error" : "warning"}${listed.length === 1 ? "" : "s"}`;
  status.textContent = listed.length ? `● ${counted}` : "● live";
  status.className = panel.className = errors.length ? "broken" : listed.length ? "warned" : "";
  const heading = errors.length ? (hasProgram ? "The last good program plays on." : "Nothing can play until this is mended.") : "";
  show(panel, [html("div", { class: "dim" }, heading), ...listed.map((it) => html("pre", { class: it.error ? "error" : null, ...leadsTo(it.place) }, it.text))]);
  [panel.hidden, notice.hidden] = [errors.length === 0, true];
});
status.onclick = () => status.className === "warned" && (panel.hidden = !panel.hidden);

/** @param {string} text @param {boolean} stays */
function say(text, stays) {
  [notice.textContent, notice.hidden] = [text, false];
  clearTimeout(timer);
  if (!stays) timer = setTimeout(() => (notice.hidden = true), NOTICE_MILLISECONDS);
}

on("notice", ({ text }) => say(text, false));
on("closed", () => {
  [status.textContent, status.className] = ["● stopped", "broken"];
  say("The studio has stopped. Start it again, and open the address that it prints.", true);
});
