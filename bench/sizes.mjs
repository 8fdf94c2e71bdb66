// sizes.mjs MESHKILN MIXAMO_FOLDER: the size, and the error in mm, of a character with its clips,
// as meshkiln and as gltfpack shrink it; then --web beside its peers on the corpus around that folder.
// Fails if meshkiln's file is larger than the peer's, or moves its vertices further.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import { AnimationMixer, SkinnedMesh } from "three";
import { MeshoptDecoder } from "three/examples/jsm/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";
import { openPage, urlOf } from "../tests/corpus/gltf_browser.mjs";
import { loadCharacter, posedError } from "../tests/corpus/posed_error.mjs";

const RATE = 60; // the clips have 30 frames a second, so half of the poses lie between frames
const SHRINK = "--optimize --quantize --compress --tolerance 1";

const three = { AnimationMixer, SkinnedMesh, GLTFLoader, MeshoptDecoder };
const [meshkiln, corpus] = process.argv.slice(2);
const gltfpack = fileURLToPath(new URL("node_modules/.bin/gltfpack", import.meta.url));
const clips = readdirSync(join(corpus, "clips")).sort();
const inputs = [join(corpus, "testMan.fbx"), ...clips.map((name) => join(corpus, "clips", name))];
const folder = mkdtempSync(join(tmpdir(), "sizes-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
const plain = join(folder, "plain.glb");
const small = join(folder, "small.glb");

function convert(output, options) {
  execFileSync(meshkiln, ["convert", ...inputs, "-o", output, ...options], { stdio: "pipe" });
}

async function measure(label, path) {
  const right = await loadCharacter(three, plain, false);
  const other = await loadCharacter(three, path, false);
  const error = posedError(right, other, RATE);
  const onFrames = posedError(right, other, RATE / 2).joint;
  const drawn = posedError(right, await loadCharacter(three, path, true), RATE).vertex;
  const bytes = readFileSync(path);
  const errors = [error.vertex, error.joint, onFrames, drawn].map((each) => each.toFixed(2));
  console.log(`| ${[label, bytes.length, gzipSync(bytes).length, ...errors].join(" | ")} |`);
  return { ...error, size: bytes.length };
}

console.log("| File | Bytes | With gzip | Vertex | Joint | Joint on frames | Vertex as drawn |");
console.log("| --- | --- | --- | --- | --- | --- | --- |");
convert(plain, []);
await measure("Plain", plain);
execFileSync(gltfpack, ["-cc", "-i", plain, "-o", small]);
const theirs = await measure("`gltfpack -cc`", small);
convert(small, SHRINK.split(" "));
const ours = await measure(`\`${SHRINK}\``, small);
convert(small, [...SHRINK.split(" "), "--max-weights", "4"]);
await measure("The same with `--max-weights 4`", small);
let wins = ["size", "joint", "vertex"].every((key) => ours[key] <= theirs[key]);

const WEB_MODELS = [
  "mixamo/dae/Idle.dae",
  "khronos/GlamVelvetSofa/glTF/GlamVelvetSofa.gltf",
  "rigs/AnimationLibrary_Godot_Standard.gltf",
  "rigs/Knight.glb",
];
const TRANSFORM = "--compress meshopt --texture-compress webp --texture-size 1024 --simplify false";
const transform = fileURLToPath(new URL("node_modules/.bin/gltf-transform", import.meta.url));
const { page, close } = await openPage(chromium, fileURLToPath(new URL("node_modules/three", import.meta.url)));

/** Runs a tool that writes `output`, and compares that with the page's source.
 * @param {string} label @param {string} program @param {string[]} args @param {string} output
 * @returns {Promise<{size: number, error: number, difference: number}>} */
async function measureWeb(label, program, args, output) {
  const start = performance.now();
  execFileSync(program, args, { stdio: "pipe" });
  const time = performance.now() - start;
  const [error, difference] = await page.evaluate(async (url) => {
    const { tools, source } = window;
    const result = await tools.load(url);
    return [tools.posedError(source, result), tools.renderedDifference(source, result)];
  }, urlOf(output));
  const { size } = statSync(output);
  console.log(`| ${[label, size, error.toFixed(3), difference.toFixed(3), time.toFixed(0)].join(" | ")} |`);
  return { size, error, difference };
}

console.log("\n| Model and tool | Bytes | Vertex error, mm | Rendered difference, RMS of 255 | Time, ms |");
console.log("| --- | --- | --- | --- | --- |");
for (const model of WEB_MODELS) {
  const input = resolve(corpus, "..", model);
  const name = basename(model);
  const [source, packed, transformed, web] = ["source", "packed", "transformed", "web"].map((kind) =>
    kind === "source" && !model.endsWith(".dae") ? input : join(folder, `${name}.${kind}.glb`),
  );
  if (source !== input) execFileSync(meshkiln, ["convert", input, "-o", source], { stdio: "pipe" });
  await page.evaluate(async (url) => void (window.source = await window.tools.load(url)), urlOf(source));
  const peers = [
    await measureWeb(`${name}, gltfpack`, gltfpack, ["-cc", "-i", source, "-o", packed], packed),
    await measureWeb(`${name}, gltf-transform`, transform, ["optimize", source, transformed, ...TRANSFORM.split(" ")], transformed),
  ];
  const own = await measureWeb(`${name}, \`--web\``, meshkiln, ["convert", input, "-o", web, "--web"], web);
  const peer = peers[0].size < peers[1].size ? peers[0] : peers[1];
  const losses = Object.keys(own).filter((key) => own[key] > peer[key]);
  if (losses.length) console.error(`${name}: --web is behind the smaller peer in ${losses.join(" and ")}`);
  wins &&= !losses.length;
}
await close();
process.exitCode = wins ? 0 : 1;
