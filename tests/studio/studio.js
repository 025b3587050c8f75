// Starts `posec studio` on a copy of some files, and opens its page in headless Chromium.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const ROOT = resolve(import.meta.dirname, "../..");

export const program = (/** @type {string} */ profile) => join(process.env.CARGO_TARGET_DIR ?? join(ROOT, "target"), profile, "posec");

/** `CHROMIUM` names the browser, if it is not on the path. */
export function launch() {
  const places = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => ["chromium", "google-chrome"].map((name) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? places.find(existsSync);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--enable-unsafe-swiftshader"] });
}

/**
 * @param {import("playwright-core").Browser} browser
 * @param {string} script Within a copy of `examples`, to which `files` are added. Flags may follow it.
 * @param {{files?: Record<string, string>, profile?: string}} options
 */
export async function open(browser, script, { files = {}, profile = "debug" } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "posec-studio-"));
  cpSync(join(ROOT, "examples"), folder, { recursive: true });
  /** @param {string} name @param {string} text */
  const save = (name, text) => (writeFileSync(join(folder, "saving"), text), renameSync(join(folder, "saving"), join(folder, name)));
  Object.entries(files).forEach(([name, text]) => save(name, text));

  const server = spawn(program(profile), ["studio", ...script.split(" ")], { cwd: folder, stdio: ["ignore", "pipe", "ignore"] });
  const [address] = await once(createInterface(server.stdout), "line", { signal: AbortSignal.timeout(30_000) });
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  /** What went wrong in the page, and every request that it made to anywhere else. @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
  await page.goto(address);
  await page.locator("#status").getByText("●").waitFor();

  async function close() {
    await page.close();
    server.kill();
    rmSync(folder, { recursive: true });
  }
  return { page, faults, save, close, read: (/** @type {string} */ name) => readFileSync(join(folder, name), "utf8") };
}
