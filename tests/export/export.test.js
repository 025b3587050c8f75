// `posec export`, judged by the Khronos validator and played by three.js.
// POSEC names the program, if it is not the debug build. POSEC_TEST_DATA adds the real characters.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { validateBytes } from "gltf-validator";
import { Box3, Matrix4, Quaternion, Vector3 } from "three";

import { open } from "./player.js";

/**
 * @typedef {Awaited<ReturnType<typeof import("./player.js").open>>} Opened
 * @typedef {{position: number[], rotation: number[], scale: number[]}} Transform
 * @typedef {{time: number, root: Transform, bones: Record<string, Transform>, curves: Record<string, number>}} Posed
 * @typedef {Posed & {characters?: Record<string, Posed>}} Update
 */

const repository = resolve(import.meta.dirname, "../..");
const program = process.env.POSEC ?? resolve(repository, process.env.CARGO_TARGET_DIR ?? "target", "debug/posec");
const data = process.env.POSEC_TEST_DATA;
const folder = mkdtempSync(join(tmpdir(), "posec-export-"));
after(() => rmSync(folder, { recursive: true }));

/** As a share of the character's size. */
const TOLERANCE = 2e-5;
const VIRTUAL_BONE = "left_in_right";

/** @param {string[]} args */
function posec(args) {
  return execFileSync(program, args, { cwd: repository, encoding: "utf8", maxBuffer: 1 << 28, stdio: "pipe" });
}

/** @param {Transform} transform */
function matrix({ position, rotation, scale }) {
  const vector = (/** @type {number[]} */ parts) => new Vector3().fromArray(parts);
  return new Matrix4().compose(vector(position), new Quaternion().fromArray(rotation), vector(scale));
}

/**
 * Exports a run, which must draw no error or warning from the validator.
 * @param {string} name
 * @param {string[]} args
 */
async function exported(name, args) {
  const path = join(folder, name);
  posec(["export", ...args, "-o", path]);
  const { issues } = await validateBytes(new Uint8Array(readFileSync(path)));
  assert.deepEqual(issues.messages.filter((message) => message.severity <= 1), []);
  return open(path);
}

/**
 * In every frame, three.js must have each joint and morph as `posec run` prints it.
 * @param {import("node:test").TestContext} context
 * @param {Opened} file
 * @param {string[]} args
 */
function compare(context, file, args) {
  /** @type {Update[]} */
  const updates = posec(["run", ...args, "--json", "--bones", "all"]).trim().split("\n").map((line) => JSON.parse(line));
  assert.equal(file.animations.length, 1);
  assert.ok(Math.abs(file.animations[0].duration - updates[updates.length - 1].time) < 1e-6);
  const size = Math.max(1, ...Object.values(updates[0].bones).map((bone) => Math.hypot(...bone.position)));
  // Points off a joint's origin show its rotation and scale too.
  const points = [new Vector3(), new Vector3(1, 0, 0), new Vector3(0, 1, 0)];

  let worst = 0;
  for (const update of updates) {
    const { time, curves, characters = {} } = update;
    file.seek(time);
    const placed = (/** @type {string} */ prefix, /** @type {Posed} */ { root, bones }) =>
      Object.entries(bones).filter(([name]) => name !== VIRTUAL_BONE).map(([name, bone]) => ({ name: prefix + name, root, bone }));
    for (const { name, root, bone } of [...placed("", update), ...Object.entries(characters).flatMap(([name, it]) => placed(`${name}.`, it))]) {
      const found = file.nodes.get(name)?.matrixWorld ?? assert.fail(`no node is named ${name}`);
      const expected = matrix(root).multiply(matrix(bone));
      for (const point of points) {
        const near = point.clone().multiplyScalar((0.1 * size) / expected.getMaxScaleOnAxis());
        const error = near.clone().applyMatrix4(found).distanceTo(near.applyMatrix4(expected)) / size;
        assert.ok(error < TOLERANCE, `${name} is out by ${error} at ${time} s`);
        worst = Math.max(worst, error);
      }
    }
    const weights = new Map(Object.entries(curves).map(([name, value]) => [name.toLowerCase(), value]));
    for (const mesh of file.meshes) {
      for (const [name, index] of Object.entries(mesh.morphTargetDictionary ?? {})) {
        const error = (mesh.morphTargetInfluences?.[index] ?? NaN) - (weights.get(name.toLowerCase()) ?? 0);
        assert.ok(Math.abs(error) < 1e-5, `${name} is out by ${error} at ${time} s`);
      }
    }
  }
  context.diagnostic(`the worst joint is out by ${worst.toExponential(1)} of the character's size`);
}

const runs = {
  "hero.gltf": "examples/hero.pose --set speed=3.5 --set aiming=true --frames 30 --fps 24",
  "fighter.glb": "examples/fighter.pose --script examples/fighter.rhai --ground slope --frames 180",
  "bard.glb": "examples/bard.pose --attach guitar=hand_r --attach backpack --frames 40",
  "dancer.glb": "tests/export/dancer.pose --frames 100",
  "statue.glb": "tests/export/dancer.pose --graph statue --frames 20",
  "instant.GLB": "tests/export/dancer.pose --frames 1",
};
for (const [name, line] of Object.entries(runs)) {
  test(`${name} is valid, and plays as its graph does`, async (context) => {
    compare(context, await exported(name, line.split(" ")), line.split(" "));
  });
}

test("a recording is exported at its own rate and length", async (context) => {
  const recording = join(folder, "fight.take");
  posec(["run", "examples/fighter.pose", "--script", "examples/fighter.rhai", "--fps", "25", "--frames", "40", "--record", recording]);
  const args = ["examples/fighter.pose", "--replay", recording];
  compare(context, await exported("replay.glb", args), args);
});

test("a scene is exported with its other characters and its boxes", async (context) => {
  const scenario = join(folder, "scene.rhai");
  writeFileSync(scenario, `add_ledge(vec3(0, 0, 3), 0, 1, 2);
    after(0.2, || { add_character("bard", vec3(2, 0, 1), 1, "singer"); add_box(vec3(4, 1, 0), vec3(1, 2, 1)); });`);
  const args = ["examples/bard.pose", "--script", scenario, "--ground", "platform", "--frames", "120", "--fps", "60"];
  const file = await exported("scene.glb", args);
  compare(context, file, args);
  const bounds = (/** @type {string} */ name) => new Box3().setFromObject(file.nodes.get(name) ?? assert.fail(name));
  // After two seconds, the platform is half a metre up.
  assert.ok(Math.abs(bounds("box_1").max.y - 1.5) < 1e-4 && bounds("box_2").getSize(new Vector3()).distanceTo(new Vector3(1, 2, 1)) < 1e-4);
  file.seek(0.1);
  assert.equal(bounds("box_2").getSize(new Vector3()).length(), 0);
  assert.equal(file.nodes.get("singer.root_motion")?.scale.length(), 0);
});

test("the skin goes with the root, and the jaw opens", async () => {
  const file = await exported("skin.glb", ["tests/export/dancer.pose", "--set", "size=1"]);
  const rest = file.bounds();
  assert.ok(Math.abs(rest.min.y) < 1e-3 && Math.abs(rest.max.y - 1.8) < 1e-3);

  file.seek(0.5);
  const [bounds, hips] = [file.bounds(), file.nodes.get("pelvis")?.getWorldPosition(new Vector3())];
  assert.ok(hips && Math.hypot(hips.x, hips.z) > 0.4 && bounds.getCenter(new Vector3()).distanceTo(hips) < 0.15);

  const shell = file.meshes.find((mesh) => mesh.name === "shell_mesh") ?? assert.fail("no shell");
  // Its first vertex is the tip of the chin.
  const opened = shell.getVertexPosition(0, new Vector3());
  shell.morphTargetInfluences?.fill(0);
  assert.ok(Math.abs(opened.distanceTo(shell.getVertexPosition(0, new Vector3())) - 0.024) < 1e-4);
});

/** Each with a clip, unless it is the first, and whether three.js can open the original. @type {[string, string, boolean][]} */
const characters = [
  ["characters/Fox.glb", "Run", true],
  ["characters/CesiumMan.glb", "clip_0", true],
  ["characters/RobotExpressive.glb", "Dance", true],
  ["characters/kaykit_knight.glb", "Dodge_Left", true],
  ["characters/mesh2motion_fox.glb", "Walk", true],
  ["characters/quaternius_ual/AnimationLibrary_Godot_Standard.gltf", "Roll_RM", false],
  ["conformance/gltf/Fox_quantized.glb", "Walk", true],
  ["conformance/fbx/maya_kenney_character_7700_binary.fbx", "", false],
  ["conformance/gltf/MorphStressTest.gltf", "", false],
  ["mocap/cmu/16_11.bvh", "", false],
];
for (const [index, [asset, clip, opens]] of characters.entries()) {
  test(`${asset} keeps its joints and its skin`, { skip: !data && "needs POSEC_TEST_DATA" }, async (context) => {
    const [source, script] = [resolve(data ?? "", asset), join(folder, `${index}.pose`)];
    const { clips, rest } = JSON.parse(posec(["inspect", source, "--json"]));
    const name = clip || clips[0].name;
    writeFileSync(script, `asset it = "${source}"\nclip move = it."${name}" { root_motion }\ngraph show() on it { play(move) }\n`);
    const args = [script, "--frames", "20", "--fps", "15"];
    compare(context, await exported(`${index}.glb`, args), args);
    if (opens) {
      const file = await open(join(folder, `${index}.glb`));
      const original = await open(source);
      const expected = original.bounds();
      // The export rests as the file does, unless posec has chosen another rest pose.
      if (rest !== "saved") file.copyPose(original.nodes);
      const found = file.bounds();
      const error = found.min.distanceTo(expected.min) + found.max.distanceTo(expected.max);
      assert.ok(error < 1e-4 * expected.getSize(new Vector3()).length(), `the skin is out by ${error}`);
    }
  });
}

test("levels of detail are valid, and keep their UVs, materials, morphs and clips", async () => {
  const real = ["CesiumMan.glb", "Fox.glb", "RobotExpressive.glb", "kaykit_knight.glb"];
  for (const source of ["std:mannequin", ...(data ? real.map((name) => join(data, "characters", name)) : [])]) {
    posec(["lod", source, "--triangles", "100%,50%", "--influences", "4,2", "--free-edges", "-o", join(folder, "a.glb")]);
    const paths = [1, 2].map((level) => join(folder, `a.lod${level}.glb`));
    const { issues } = await validateBytes(new Uint8Array(readFileSync(paths[1])));
    assert.deepEqual(issues.messages.filter((message) => message.severity === 0), [], source);

    const [whole, level] = [await open(source.startsWith("std:") ? paths[0] : source), await open(paths[1])];
    /** @param {Opened} file */
    const facts = (file) => ({
      clips: file.animations.map((clip) => [clip.name, clip.duration]),
      attributes: new Set(file.meshes.flatMap((mesh) => Object.keys(mesh.geometry.attributes))),
      morphs: new Set(file.meshes.flatMap((mesh) => Object.keys(mesh.morphTargetDictionary ?? {}))),
    });
    assert.deepEqual(facts(level), facts(whole), source);
    const [before, after] = [whole, level].map((file) => file.bounds().getSize(new Vector3()));
    assert.ok(before.distanceTo(after) < 0.03 * before.length(), source);
  }
});
