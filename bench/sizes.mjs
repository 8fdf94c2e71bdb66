// sizes.mjs MESHKILN MIXAMO_FOLDER: the size, and the error in mm, of a character with its clips,
// as meshkiln and as gltfpack shrink it. Fails if meshkiln's first file is larger or strays further.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { AnimationMixer, SkinnedMesh } from "three";
import { MeshoptDecoder } from "three/examples/jsm/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";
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
process.exitCode = ["size", "joint", "vertex"].every((key) => ours[key] <= theirs[key]) ? 0 : 1;
