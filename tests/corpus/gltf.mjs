// gltf.mjs MESHKILN SHARED OUTPUTS: glTF to glTF keeps the facts of Khronos's samples, also through
// merging and the small-file options, and three.js loads a sample of the results. All results are
// left in OUTPUTS for the validator.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { openPage, urlOf } from "./gltf_browser.mjs";

const [meshkiln, shared, outputs] = process.argv.slice(2).map((path) => resolve(path));
const box = join(shared, "corpus/khronos/Box/glTF/Box.gltf");

// Optimizing removes unused streams, repeated meshes and the keys of constant tracks, and renumbers
// the vertices that an outline lists.
const OPTIMIZED = /^(unused object|attribute (TEXCOORD|TANGENT)|morph TANGENT|CESIUM_primitive_outline|name of meshes|KHR_animation_pointer)$/;

/** @type {[string, string, RegExp?][]} A label, further arguments, and the kinds that may change. */
const RUNS = [
  ["plain", ""],
  ["merged", `'${box}'`],
  ["quantized", "--quantize"],
  ["compressed", "--quantize --compress"],
  ["optimized", "--optimize", OPTIMIZED],
];
const LOADED = /Instancing|Sofa|SheenCloth|Draco|WebP|Ghost|Interpolation|MultipleScenes|Meshopt|MorphStress/;

/** @param {string} label @param {string} options @param {RegExp} [allowed] @returns {string[]} */
function findLosses(label, options, allowed) {
  const folder = mkdtempSync(join(outputs, "kept-"));
  // The judge cannot read compressed data, so it is given a copy that has been converted again.
  const again = `sh -c '"$0" convert "$1" ${options} -o "$2.small.glb" && "$0" convert "$2.small.glb" -o "$2"'`;
  const command = options.includes("--compress")
    ? `${again} '${meshkiln}' {in} {out}`
    : `'${meshkiln}' convert {in} ${options} -o {out}`;
  const { stdout } = spawnSync(join(shared, "tools/score-kept"), ["--command", command, "--keep", folder], { encoding: "utf8" });
  readdirSync(folder).forEach((name) => renameSync(join(folder, name), join(outputs, `${label}-${name}`)));
  rmSync(folder, { recursive: true });
  const lines = stdout.trim().split("\n");
  const summary = lines.pop();
  const losses = lines.filter((line) => !line.split(": ")[1].split(", ").every((kind) => allowed?.test(kind)));
  console.log(`score-kept, ${label}: ${summary}; ${losses.length} unexpected`);
  return /^[1-9]\d* passed/.test(summary) ? losses : ["no file passed"];
}

const failures = RUNS.flatMap(([label, ...rest]) => findLosses(label, ...rest).map((loss) => `${label}: ${loss}`));
const { page, close } = await openPage(chromium, fileURLToPath(new URL("node_modules/three", import.meta.url)));
const sample = readdirSync(outputs).filter((name) => LOADED.test(name));
for (const name of sample) {
  const meshCount = await page
    .evaluate(async (url) => (await window.tools.load(url)).scene.getObjectsByProperty("isMesh", true).length, urlOf(join(outputs, name)))
    .catch((error) => console.log(error.message));
  if (!meshCount) failures.push(`three.js finds no mesh in ${name}`);
}
await close();
console.log([`three.js was given ${sample.length} files`, ...failures].join("\n"));
process.exitCode = failures.length || !sample.length ? 1 : 0;
