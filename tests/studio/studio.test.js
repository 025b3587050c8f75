// The studio's page, used as an animator would use it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { launch, open } from "./studio.js";

/** @typedef {import("playwright-core").Page} Page */

const browser = await launch();
after(() => browser.close());

/** @param {string} name @param {string} script @param {Record<string, string>} files @param {(studio: Awaited<ReturnType<typeof open>>) => Promise<void>} body */
function check(name, script, files, body) {
  test(name, async (t) => {
    const studio = await open(browser, script, { files });
    t.after(studio.close);
    await body(studio);
    assert.deepEqual(studio.faults, []);
  });
}

/** @param {Page} page @param {string} selector @param {string | RegExp} hasText */
const sees = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();

/** The middle of the view, where the character is. @param {Page} page */
const picture = (page) => page.screenshot({ clip: { x: 480, y: 130, width: 270, height: 330 } });

/** @param {Page} page @param {string} selector @param {number} across @param {number} down */
async function drag(page, selector, across, down = 0) {
  const { x, y, width, height } = (await page.locator(selector).first().boundingBox()) ?? assert.fail(selector);
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2 + across, y + height / 2 + down, { steps: 2 });
  await page.mouse.up();
}

/** Pixels to a frame, for a clip of so many. @param {Page} page @param {number} frames */
const pitch = async (page, frames) => ((await page.locator("#tracks .section").first().boundingBox())?.width ?? NaN) / frames;

const LYRA = "locomotion/locomotion.pose";

check("the Lyra example is steered, rewound, and goes on with an edited script", LYRA, {}, async ({ page, save, read }) => {
  const state = (/** @type {string} */ name) => sees(page, ".now", new RegExp(`^${name}$`));
  await state("standing");
  const standing = await picture(page);
  await page.keyboard.down("KeyD");
  await state("moving");
  assert.notDeepEqual(await picture(page), standing);
  await page.keyboard.press("k");
  await page.keyboard.up("KeyD");

  await page.getByRole("tab", { name: "Events" }).click();
  await page.locator(".entry", { hasText: "legs → starting" }).locator("[data-frame]").click();
  await sees(page, "#mode", "Rewound");
  await page.getByRole("tab", { name: "Machines" }).click();
  await sees(page, ".way.holds", "standing → starting");
  await page.keyboard.press(",");
  await state("standing");
  await sees(page, ".way:not(.holds)", "standing → starting");
  await page.locator(".way .link").first().click();
  await sees(page, "#source-text .here", "->");

  const moment = await page.locator("#clock").textContent();
  save(LYRA, read(LYRA).replace("    locomote(", "    keep edited = 42\n    locomote("));
  await page.getByRole("tab", { name: "Keeps" }).click();
  await sees(page, ".pair", "edited42");
  assert.equal(await page.locator("#clock").textContent(), moment);

  // The montage lasts half a second, so it is stepped through: a slow page would miss it in real time.
  await page.getByRole("button", { name: "applaud" }).click();
  for (const key of "...") await page.keyboard.press(key);
  await page.getByRole("tab", { name: "Weights" }).click();
  await sees(page, ".weight", "applaud");
  await page.getByRole("button", { name: "Play" }).click();
  await page.locator(".weight", { hasText: "applaud" }).waitFor({ state: "detached" });
});

check("a broken script shows its error over the last good one, until it is mended", LYRA, {}, async ({ page, save, read }) => {
  const good = read(LYRA);
  save(LYRA, good.replace('"Clap"', '"Calp"'));
  await sees(page, "#problems", /locomotion\.pose:3:.*did you mean "Clap"/s);
  await page.keyboard.down("KeyW");
  await sees(page, ".now", /starting|moving/);
  save(LYRA, good);
  await page.locator("#problems").waitFor({ state: "hidden" });
  await sees(page, "#status", "live");
  await page.getByRole("tab", { name: "Events" }).click();
  await sees(page, ".entry", "→ moving");
  assert.equal(await page.locator(".entry", { hasText: "→ starting" }).count(), 1);
});

const ANNOTATED = `use "locomotion/mannequin.pose"
fps 30
event Cheer
window Loud
curve Volume
montage show in FullBody {
    section first = stand_in."Clap" { at 3f: Cheer, during 2f..6f: Loud, curve Volume = [4f: 0, 12f: 1] } // 拍手
    section second = stand_in."Jab"
}
graph hero(control = at_rest, gaits: Gaits = Unarmed) on body { locomote(control, gaits) }
`;

check("the timeline previews, and a drag rewrites the file", "show.pose", { "show.pose": ANNOTATED }, async ({ page, read }) => {
  await page.locator("#tracks .event").waitFor();
  const frame = await pitch(page, 15);
  /** Once the page has the new text. @param {() => Promise<void>} act @param {string} old @param {string} wanted */
  async function rewrites(act, old, wanted) {
    const before = read("show.pose");
    await act();
    await sees(page, "#source-text", wanted);
    assert.equal(read("show.pose"), before.replace(old, wanted));
  }
  await page.getByRole("tab", { name: "Source" }).click();
  await rewrites(() => drag(page, "#tracks .event", 5 * frame), "at 3f", "at 8f");
  await rewrites(() => drag(page, "#tracks .window", 3 * frame), "2f..6f", "5f..9f");
  await rewrites(() => drag(page, "#tracks [data-part=end]", 100 * frame), "5f..9f", "5f..15f");
  await rewrites(() => drag(page, "#tracks .curve", 2 * frame, -15), "[4f: 0,", "[6f: 0.5,");
  await rewrites(() => page.keyboard.press("Control+z"), "[6f: 0.5,", "[4f: 0,");

  await sees(page, "#mode", "Previewing");
  const clapping = await picture(page);
  await page.getByLabel("Go to").fill("21");
  await page.keyboard.press("Enter");
  await page.getByLabel("Unit").focus();
  await page.getByLabel("Unit").selectOption("seconds");
  assert.equal(await page.getByLabel("Go to").inputValue(), "0.7");
  assert.notDeepEqual(await picture(page), clapping);
  await page.getByRole("button", { name: "Chain" }).click();
  await page.keyboard.down("Shift");
  await drag(page, "#tracks .section", 5 * frame);
  assert.ok((await pitch(page, 15)) > 4 * frame);
});

check("a crowd shares its poses", "horde.pose", {}, async ({ page }) => {
  await page.getByLabel("Mesh").uncheck();
  await page.getByRole("button", { name: "Crowd" }).click();
  await sees(page, "#crowd-figures", "1000 share 4 poses");
});

const NAME = "<img src=x onerror=document.title='lost'>";
const MARKUP = {
  "odd.gltf": JSON.stringify({ asset: { version: "2.0" }, scenes: [{ nodes: [0] }], nodes: [{ name: "root", children: [1] }, { name: NAME, translation: [0, 1, 0] }], skins: [{ joints: [0, 1] }] }),
  "odd.pose": `asset odd = "odd.gltf"\nskeleton body from odd { bone tip = "${NAME}" }\ngraph hero on body { rest_pose() }\n`,
};

check("a name that looks like markup shows as text", "odd.pose", MARKUP, async ({ page, save }) => {
  await page.getByRole("tab", { name: "Bones" }).click();
  await page.locator("#bones").getByText(NAME, { exact: true }).hover();
  save("odd.pose", MARKUP["odd.pose"].replace("lost", "last"));
  await sees(page, "#problems", NAME);
  await page.locator("#problems pre").click();
  await sees(page, "#source-text .here", "<img src=x onerror=");
  assert.deepEqual([await page.locator("img").count(), await page.title()], [0, "odd.pose · posec studio"]);
});

const TROOP = { "troop.pose": readFileSync(new URL("../../cli/tests/troop.pose", import.meta.url), "utf8") };

check("a piece is controlled, and a prop is attached, detached and rewound", "troop.pose", TROOP, async ({ page }) => {
  await page.selectOption("#piece", "cape");
  await sees(page, ".now", /^calm$/);
  assert.equal(await page.getByLabel("speed", { exact: true }).count(), 0);
  await page.getByLabel("wind", { exact: true }).fill("2");
  await page.keyboard.press("Enter");
  await sees(page, ".now", /^wild$/);
  await page.click("#play");
  await page.selectOption("#attach-graph", "lute");
  await page.selectOption("#attach-socket", "head");
  const bare = await picture(page);
  await page.click("#attach");
  await sees(page, "#worn", "lute prop on head");
  await page.getByLabel("Detach guitar").click();
  await page.getByLabel("Detach guitar").waitFor({ state: "detached" });
  assert.notDeepEqual(await picture(page), bare);
  await page.click("#back");
  await sees(page, "#worn", "guitar prop on hand_r");
  assert.equal(await page.getByLabel("Detach lute").count(), 0);
});

const SCENE = {
  "scene.pose": `asset dummy = "std:mannequin"
    event Hello
    graph hero on dummy { "Idle" }
    graph guard(waves = false) on dummy {
        machine mood {
            state calm = "Idle"
            state glad = "Run"
            calm -> glad when waves do { emit Hello }
        }
    }`,
  "scene.rhai": `after(0.5, || {
    let guard = add_character("guard", vec3(0.5, 0, -0.5), 0);
    add_ledge(vec3(0, 0, -1.2), PI(), 1, 1);
    after(0.2, || guard.waves = true);
  });`,
};

check("a scene is shown, rewound, and goes on with an edited script", "scene.pose --script scene.rhai", SCENE, async ({ page, save, read }) => {
  /** How many of the view's pixels have the second character's tint, and how many a box's colour. */
  const colors = async () =>
    page.evaluate(async (png) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(png)]));
      const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(image.width, image.height).getContext("2d"));
      pen.drawImage(image, 0, 0);
      const [{ data }, counts] = [pen.getImageData(0, 0, image.width, image.height), { guard: 0, box: 0 }];
      for (let at = 0; at < data.length; at += 4) {
        const [red, green, blue] = data.subarray(at);
        counts.guard += Number(blue > red + 50);
        counts.box += Number(red > green + 8 && green > blue + 15 && red < green + 40);
      }
      return counts;
    }, [...(await picture(page))]);
  /** @param {boolean} isThere */
  async function shows(isThere) {
    for (let tries = 0; ; tries++) {
      const { guard, box } = await colors();
      if (guard > 500 === isThere && box > 3000 === isThere) return;
      assert.ok(tries < 50, `${guard} pixels of the guard, and ${box} of the box`);
    }
  }

  await page.getByRole("tab", { name: "Events" }).click();
  await sees(page, ".entry", "guard: Hello");
  await page.keyboard.press("k");
  await shows(true);
  await page.locator(".entry", { hasText: "guard: mood → calm" }).locator("[data-frame]").click();
  await sees(page, "#mode", "Rewound");
  await page.keyboard.press(",");
  await shows(false);
  await page.keyboard.press(".");
  await shows(true);

  save("scene.pose", read("scene.pose").replace("when waves", "when !waves").replaceAll("Hello", "Edited"));
  await page.getByRole("button", { name: "Play" }).click();
  await sees(page, ".entry", "guard: Edited");
});

const LEDGE = {
  "ledge.pose": `asset dummy = "std:mannequin"
    graph hero(velocity = vec3(0), on_ground = true) on dummy {
        machine feet {
            state high = "Idle"
            state falling = "Idle"
            state low = "Idle"
            high -> falling when !on_ground && root.position.y > 0.9
            falling -> low when on_ground && root.position.y == 0
        }
    }`,
  "ledge.rhai": "add_box(vec3(0, 0.5, 0), vec3(2, 1, 2)); hero.place(vec3(0, 1, 0), 0);",
};

check("a character that is steered off a box falls", "ledge.pose --script ledge.rhai", LEDGE, async ({ page }) => {
  await sees(page, ".now", /^high$/);
  await page.keyboard.down("KeyD");
  await sees(page, ".now", /^low$/);
});
