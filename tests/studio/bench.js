// How soon a save is seen in the studio, and how soon the language server answers an edit. It needs a release build.

import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { ROOT, launch, open, program } from "./studio.js";

const EDITS = 40;

/** @param {string} what @param {number[]} times */
function report(what, times) {
  times.sort((a, b) => a - b);
  console.log(`${what}: ${times[times.length >> 1].toFixed(0)} ms, and ${times[times.length - 1].toFixed(0)} at worst of ${times.length}`);
}

/** From before the write to the end of the browser's first frame with the new program's pose and panels. @param {string} script @param {boolean} isPaused */
async function saves(script, isPaused) {
  const browser = await launch();
  const { page, save, read, close } = await open(browser, script, { profile: "release" });
  await page.getByRole("tab", { name: "Keeps" }).click();
  if (isPaused) await page.keyboard.press("k");
  const [text, times] = [read(script), /** @type {number[]} */ ([])];
  for (let edit = 1; edit <= EDITS; edit++) {
    const seen = page.evaluate((wanted) => new Promise((done) => {
      const watcher = new MutationObserver(() => {
        if (!document.getElementById("keeps-list")?.textContent?.includes(wanted)) return;
        watcher.disconnect();
        requestAnimationFrame(() => done(Date.now()));
      });
      watcher.observe(document.body, { childList: true, subtree: true });
    }), `version${1000 + edit}`);
    await sleep(200 + ((edit * 7) % 16));
    const start = Date.now();
    save(script, text.replace(/^graph .*\{$/m, `$&\n    output version = ${1000 + edit}`));
    times.push((await seen) - start);
  }
  report(`${script}, ${isPaused ? "paused" : "playing"}, from the save to the picture`, times);
  await close();
  await browser.close();
}

/** Ten files of 12-state machines, all in use. */
function project() {
  const script = (/** @type {string} */ name) => readFileSync(join(ROOT, "tests/peer/scripts", name), "utf8");
  const body = script("machine.pose").replace(/^[^]*?(?= {4}machine life)/, "");
  const count = Math.ceil(5000 / (body.split("\n").length + 2));
  /** @type {Record<string, string>} */
  const files = { "character.pose": script("character.pose") };
  const arms = Array.from({ length: count }, (_, index) => {
    const name = `part_${index % 10}.pose`;
    files[name] = `${files[name] ?? 'use "character.pose"\n'}\nnode stance_${index}(mood: int, speed: float, hit: trigger) -> Pose {\n${body}`;
    return `        ${index} => stance_${index}(mood, speed, hit)\n`;
  });
  const uses = Object.keys(files).map((name) => `use "${name}"\n`);
  files["hero.pose"] = `${uses.join("")}\ngraph hero(stance: int, mood: int, speed = 2.0, hit: trigger) on body {\n    match stance over 0.2s {\n${arms.join("")}        _ => first\n    }\n}\n`;
  return files;
}

/** Every other edit is a mistake, which must be reported. */
async function edits() {
  const [files, folder] = [project(), mkdtempSync(join(tmpdir(), "posec-lsp-"))];
  Object.entries(files).forEach(([name, text]) => writeFileSync(join(folder, name), text));
  const server = spawn(program("release"), ["lsp"], { stdio: ["pipe", "pipe", "inherit"] });
  const output = server.stdout[Symbol.asyncIterator]();
  let unread = Buffer.alloc(0);
  /** @param {object} message */
  function send(message) {
    const text = JSON.stringify({ jsonrpc: "2.0", ...message });
    server.stdin.write(`Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`);
  }
  /** @param {number} version */
  async function diagnostics(version) {
    for (;;) {
      const head = /^Content-Length: (\d+)\r\n\r\n/.exec(unread.toString("latin1", 0, 40));
      const end = head ? head[0].length + Number(head[1]) : Infinity;
      if (unread.length < end) {
        unread = Buffer.concat([unread, (await output.next()).value]);
        continue;
      }
      const { params } = JSON.parse(unread.toString("utf8", head?.[0].length, end));
      unread = unread.subarray(end);
      if (params?.version === version) return params.diagnostics.filter((/** @type {{severity: number}} */ it) => it.severity === 1);
    }
  }
  const [uri, text, times] = [pathToFileURL(join(folder, "part_3.pose")).href, files["part_3.pose"], /** @type {number[]} */ ([])];
  const opened = performance.now();
  send({ id: 1, method: "initialize", params: { rootUri: pathToFileURL(folder).href, capabilities: {} } });
  send({ method: "textDocument/didOpen", params: { textDocument: { uri, version: 0, text } } });
  await diagnostics(0);
  console.log(`The language server's first answer: ${(performance.now() - opened).toFixed(0)} ms`);
  for (let version = 1; version <= EDITS; version++) {
    const [start, changed] = [performance.now(), text.replace("rate: 4", version % 2 ? `rate: typo${version}` : `rate: ${version}`)];
    send({ method: "textDocument/didChange", params: { textDocument: { uri, version }, contentChanges: [{ text: changed }] } });
    if ((await diagnostics(version)).length !== version % 2) throw new Error("an edit's diagnostics are wrong");
    times.push(performance.now() - start);
  }
  report(`${Object.values(files).join("").split("\n").length} lines, from an edit to its diagnostics`, times);
  server.kill();
  rmSync(folder, { recursive: true });
}

await edits();
for (const script of ["fighter.pose", "locomotion/locomotion.pose"]) for (const isPaused of [true, false]) await saves(script, isPaused);
