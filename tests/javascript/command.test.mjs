import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { CORPUS, exampleFolder, manualBlocks, native, NEEDS_CORPUS, PACKAGE, packaged, validated } from "./support.mjs";

function contentsOf(folder) {
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => fs.statSync(join(folder, name)).isFile());
  return Object.fromEntries(names.map((name) => [name, fs.readFileSync(join(folder, name), "latin1")]));
}

/** The status, both streams and every file must be the native command's. */
function assertLikeNative(expectedStatus, words, options) {
  const [ours, theirs] = [packaged, native].map((meshkiln) => {
    const folder = exampleFolder();
    const { status, stdout, stderr } = meshkiln(folder, words, options);
    return { status, stdout: stdout.toString("latin1"), stderr: String(stderr), ...contentsOf(folder) };
  });
  assert.equal(ours.stderr, theirs.stderr);
  assert.equal(ours.status, expectedStatus, ours.stderr);
  assert.deepEqual(Object.keys({ ...ours, ...theirs }).filter((key) => ours[key] !== theirs[key]), []);
}

test("the package needs nothing else, and its module is under 1.5 MB gzipped", (t) => {
  const manifest = JSON.parse(fs.readFileSync(join(PACKAGE, "package.json")));
  assert.deepEqual(Object.keys(manifest).filter((key) => /dependencies|scripts/i.test(key)), []);
  const size = gzipSync(fs.readFileSync(join(PACKAGE, "src/meshkiln.wasm"))).length;
  t.diagnostic(`${size} bytes gzipped`);
  assert.ok(size < 1.5e6);
});

for (const [status, line] of [
  [0, "convert hero.dae -o clips/héros.gltf --depfile hero.d"],
  [0, "convert hero.fbx c*/s*.fbx -o - --to glb"],
  [0, "convert hero.fbx -o hero.obj"],
  [0, "convert hero.fbx -o hero.glb --texture-format webp --texture-size 64"],
  [0, "bake clips/*.fbx animations.cbor"],
  [0, "info hero.dae --limit memory=8192"],
  [0, "convert --help"],
  [1, "convert absent.fbx -o hero.glb"],
  [1, "convert hero.fbx -o clips/../hero.fbx"],
  [1, "convert hero.fbx -o clips --to glb"],
  [1, "convert hero.fbx -o hero.glb --confine clips"],
  [1, "convert hero.fbx -o /dev/full --to glb"],
  [1, "convert ember.png -o hero.glb"],
  [2, "convert hero.fbx -o hero.glb --wbe"],
]) {
  test(`as native: ${line}`, () => assertLikeNative(status, line.split(/ +/)));
}

test("as native: standard input in another encoding", () => {
  const input = Buffer.from("o \x97\xa7\x95\xfb\x91\xcc\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "latin1");
  assertLikeNative(0, ["convert", "-", "-o", "-", "--to", "glb", "--encoding", "CP932"], { input });
});

test("as native: Draco", NEEDS_CORPUS, () => {
  assertLikeNative(0, ["convert", join(CORPUS, "khronos/RiggedSimple/glTF-Draco/RiggedSimple.gltf"), "-o", "out.glb"]);
});

test("an output goes through a link, keeps its mode, and clears away a killed run's file", () => {
  const folder = exampleFolder();
  const deadProcess = packaged(folder, ["--version"]).pid;
  fs.writeFileSync(join(folder, `clips/.meshkiln-${deadProcess}-0.tmp`), "");
  fs.writeFileSync(join(folder, "clips/real.glb"), "", { mode: 0o600 });
  fs.symlinkSync("clips/real.glb", join(folder, "link.glb"));
  assert.equal(packaged(folder, ["convert", "hero.fbx", "-o", "link.glb"]).status, 0);
  assert.equal(fs.readFileSync(join(folder, "clips/real.glb"), "latin1").slice(0, 4), "glTF");
  assert.equal(fs.statSync(join(folder, "clips/real.glb")).mode & 0o777, 0o600);
  assert.deepEqual(fs.readdirSync(join(folder, "clips")), ["ember.png", "real.glb", "stroll.fbx"]);
});

test("/dev/stdout appends to the file that the shell opened", () => {
  const folder = exampleFolder();
  execSync("echo first >log; npx meshkiln convert hero.fbx --to glb -o /dev/stdout >>log", { cwd: folder });
  assert.match(fs.readFileSync(join(folder, "log"), "latin1"), /^first\nglTF/);
});

test("the commands that need processes or OpenGL say so", () => {
  const { status, stderr } = packaged(".", ["render", "hero.fbx", "-o", "hero.png"]);
  assert.equal(status, 1);
  assert.match(String(stderr), /render needs the native meshkiln/);
});

test("the manual's examples", async () => {
  const cwd = exampleFolder();
  const read = (name) => fs.readFileSync(join(cwd, name));
  execSync(`set -e\n${manualBlocks("bash").join("")}`, { cwd, stdio: "pipe" });
  fs.writeFileSync(join(cwd, "example.js"), manualBlocks("js")[0]);
  assert.equal(String(execSync("node example.js", { cwd, stdio: "pipe" })), "2692 triangles\n");
  for (const name of ["hero.glb", "small.glb"]) {
    const { animations, extensionsUsed } = await validated(read(name));
    assert.equal(animations.length, 6);
    assert.ok(extensionsUsed.includes("EXT_meshopt_compression"));
  }
  assert.ok(read("bundle.cbor").includes("stroll.fbx"));
  assert.deepEqual(read("bundle.cbor"), read("animations.cbor"));
});
