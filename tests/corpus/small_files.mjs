// small_files.mjs MESHKILN MIXAMO_FOLDER OUTPUTS: three.js plays a quantized and a compressed
// character as it does the plain one. The files stay in OUTPUTS, for the validator.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { AnimationMixer, SkinnedMesh } from "three";
import { MeshoptDecoder } from "three/examples/jsm/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";
import { loadCharacter, posedError } from "./posed_error.mjs";

const GLTFPACK_SIZE = 598228; // of `gltfpack -cc`, as bench/sizes.mjs measures it

const three = { AnimationMixer, SkinnedMesh, GLTFLoader, MeshoptDecoder };
const [meshkiln, corpus, outputs] = process.argv.slice(2);
const clips = readdirSync(join(corpus, "clips")).sort();
const inputs = [join(corpus, "testMan.fbx"), ...clips.map((name) => join(corpus, "clips", name))];

async function convert(name, ...options) {
  const path = join(outputs, `small-files-${name}.glb`);
  execFileSync(meshkiln, ["convert", ...inputs, "-o", path, ...options], { stdio: "pipe" });
  return { ...(await loadCharacter(three, path, false)), name, size: statSync(path).size };
}

function expectNear(plain, other, joint, vertex) {
  const lengths = ({ animations }) => animations.map((clip) => [clip.name, clip.duration]);
  assert.deepEqual(lengths(other), lengths(plain));
  const error = posedError(plain, other, 4);
  assert.ok(error.joint <= joint && error.vertex <= vertex, `${other.name}: ${JSON.stringify(error)} mm`);
}

const plain = await convert("plain");
expectNear(plain, await convert("compressed", "--optimize", "--compress"), 0, 0);
expectNear(plain, await convert("quantized", "--quantize"), 1, 8);
const smallest = await convert("smallest", "--optimize", "--quantize", "--compress", "--tolerance", "1");
expectNear(plain, smallest, 8, 10);
assert.ok(smallest.size <= GLTFPACK_SIZE, `the smallest file has ${smallest.size} bytes`);
console.log(`small files: three.js plays ${smallest.size} bytes as it does ${plain.size}`);
