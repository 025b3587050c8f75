// A script's text, opened at a line.

import { box, empty, html, offer, select } from "./dom.js";
import { on } from "./link.js";

const KINDS = ["comment", "string", "number", "keyword"];
const WORDS = "use asset skeleton clip montage section graph node rig fn machine state conduit when over if else match let keep emit output "
  + "struct enum event window curve slot layers interface chooser crowd assembly for in on at during";
const TOKEN = new RegExp(String.raw`(//.*)|("[^"]*")|\b(\d[\w.]*%?)|\b(${WORDS.replaceAll(" ", "|")})\b`, "g");

const [menu, panel] = [select("source-file"), box("source-text")];
/** @type {Place | null} */
let wanted = null;
/** @type {string[]} */
let files = [];

/** @param {string} text */
function line(text) {
  const row = html("div");
  let end = 0;
  for (const match of text.matchAll(TOKEN)) {
    row.append(text.slice(end, match.index), html("span", { class: KINDS[match.slice(1).findIndex(Boolean)] }, match[0]));
    end = match.index + match[0].length;
  }
  row.append(text.slice(end));
  return row;
}

/** @param {Place} place */
export async function openSource(place, scrolls = true) {
  wanted = place;
  offer(menu, [...new Set([...files, place.file])], place.file);
  const reply = await fetch(`source?file=${encodeURIComponent(place.file)}`);
  const text = await reply.text();
  if (wanted !== place) return;
  const rows = document.createDocumentFragment();
  for (const row of reply.ok ? text.split(/\r?\n/).map(line) : [empty(text)]) rows.append(row);
  panel.replaceChildren(rows);
  const here = panel.children[place.line - 1];
  here?.classList.add("here");
  if (scrolls) (here ?? panel.firstElementChild)?.scrollIntoView({ block: "center" });
}

/** Reads the open file again. */
export function showSource() {
  if (!box("source").hidden && (wanted || files.length)) openSource(wanted ?? { file: files[0], line: 0 }, false);
}

menu.onchange = () => openSource({ file: menu.value, line: 0 });
on("program", (program) => (files = [...new Set([program.file, ...program.files])]));
on("problems", showSource);
