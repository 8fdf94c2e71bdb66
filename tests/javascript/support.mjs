import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, extname, join, resolve } from "node:path";

export const PROJECT = resolve(process.env.PROJECT);
export const CORPUS = join(PROJECT, "../shared/corpus");
export const NEEDS_CORPUS = { skip: !existsSync(CORPUS) && "there is no ../shared beside the project" };
export const PACKAGE = resolve("node_modules/meshkiln");
export const requireTool = createRequire(join(PROJECT, "bindings/javascript/"));

export const example = (extension) => readFileSync(join(PROJECT, `examples/ember/ember.${extension}`));

const runner = (program) => (cwd, words, options) => spawnSync(program, words, { cwd, maxBuffer: Infinity, ...options });
export const native = runner(process.env.NATIVE);
export const packaged = runner(resolve("node_modules/.bin/meshkiln"));

/** A folder inside the user's project, with Ember as every model that the manual names. */
export function exampleFolder() {
  const folder = mkdtempSync(resolve("work-"));
  for (const name of ["hero.fbx", "hero.dae", "ember.png", "clips/stroll.fbx", "clips/ember.png"]) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    copyFileSync(join(PROJECT, `examples/ember/ember${extname(name)}`), join(folder, name));
  }
  return folder;
}

export function manualBlocks(language) {
  const page = readFileSync(join(PROJECT, "docs/javascript.md"), "utf8");
  return [...page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, "gms"))].map((match) => match[1]);
}

/** Returns the JSON of a GLB that Khronos's validator accepts. */
export async function validated(bytes) {
  const { issues } = await requireTool("gltf-validator").validateBytes(new Uint8Array(bytes));
  assert.deepEqual(issues.messages.filter(({ severity }) => severity === 0), []);
  const glb = Buffer.from(bytes);
  return JSON.parse(glb.subarray(20, 20 + glb.readUInt32LE(12)));
}
