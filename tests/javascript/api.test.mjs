import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { bake, convert, info, MeshkilnError, readableExtensions, run } from "meshkiln";
import { example, exampleFolder, native, PROJECT, validated } from "./support.mjs";

const hero = { "hero.fbx": example("fbx") };
const files = { "ember.png": example("png") };
const TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

test("options reach the command, and the bytes are the native ones", async () => {
  const { bytes, warnings } = await convert(hero, { files, clip: ["walk", "idle"], keepUnits: true, web: false, scale: 2 });
  const words = "convert hero.fbx -o - --to glb --clip walk --clip idle --keep-units --scale 2".split(" ");
  assert.ok(native(exampleFolder(), words).stdout.equals(bytes));
  assert.deepEqual(warnings, []);
});

test("every kind of content is taken, by calls that overlap", async () => {
  const padded = new TextEncoder().encode(`??${TRIANGLE}??`);
  const contents = [TRIANGLE, padded.subarray(2, -2), padded.slice(2, -2).buffer, new Blob([TRIANGLE])];
  const descriptions = await Promise.all(contents.map((content) => info({ "-odd [name].obj": content })));
  assert.deepEqual(descriptions.map(({ counts }) => counts.triangles), [1, 1, 1, 1]);
  await assert.rejects(convert(padded), /takes its inputs by name/);
  await assert.rejects(convert({ "a.obj": 5 }), /a.obj: the content must be/);
});

for (const to of ["fbx", "stl", "ply", "usda", "usdc", "usdz", "obj", "gltf"]) {
  test(`${to} is written and read again`, async () => {
    const written = await convert(hero, { files, to });
    const { counts, format, textures } = await info({ [`output.${to}`]: written.bytes }, { files: written.files });
    assert.deepEqual([format, counts.triangles], [to, 2692]);
    assert.ok(textures.every(({ found }) => found));
  });
}

function samplesOf(format) {
  const folder = join(PROJECT, "fuzz/seeds", format);
  return [folder, Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]))];
}

for (const format of ["bvh", "collada", "fbx-ascii", "fbx-binary", "gltf", "md5", "obj", "ply", "stl", "usda", "usdc"]) {
  test(`the samples of ${format} are read as the native command reads them`, async () => {
    const [folder, samples] = samplesOf(format);
    let readCount = 0;
    for (const name of Object.keys(samples)) {
      const theirs = native(folder, ["info", name, "--json", "--confine", "."]);
      const ours = await info({ [name]: samples[name] }, { files: samples }).catch((error) => error);
      assert.deepEqual(ours.counts ?? ours.status, theirs.status || JSON.parse(theirs.stdout).counts, name);
      readCount += "counts" in ours;
    }
    assert.ok(readCount);
  });
}

function damaged(bytes) {
  const start = Math.max(30, bytes.length >> 1); // past the width and the height
  return Buffer.from(bytes).fill(0xff, start, start + 8);
}

test("every kind of image, whole and damaged, is decoded as the native command decodes it", async () => {
  const folder = exampleFolder();
  const model = `vt 0 0\n${TRIANGLE.replace("1 2 3", "1/1 2/1 3/1")}`;
  const words = "convert a.obj -o - --to glb --texture color=image --texture-format png --texture-size 4".split(" ");
  writeFileSync(join(folder, "a.obj"), model);
  let decodedCount = 0;
  for (const [name, whole] of Object.entries(samplesOf("image")[1])) {
    for (const image of /(png|jpeg|tiff|webp)$/.test(name) ? [whole, damaged(whole)] : [whole]) {
      writeFileSync(join(folder, "image"), image);
      const theirs = native(folder, words);
      const ours = await run(words, { files: { "a.obj": model, image } }).catch((error) => error);
      assert.deepEqual(ours.bytes ? Buffer.from(ours.bytes) : ours.status, theirs.status || theirs.stdout, name);
      decodedCount += theirs.stdout.includes("IHDR");
    }
  }
  assert.ok(decodedCount > 30, `only ${decodedCount} were decoded`);
});

test("the readable extensions are those of the format table", async () => {
  const extensions = await readableExtensions();
  assert.deepEqual(["fbx", "dae", "usdz", "cbor", ""].map((each) => extensions.includes(each)), [true, true, true, false, false]);
});

test("web output has WebP textures, and reports its sizes", async () => {
  const { bytes, notes } = await convert(hero, { files, web: true });
  assert.equal((await validated(bytes)).images[0].mimeType, "image/webp");
  assert.match(notes.join("\n"), /images/);
});

test("a texture is found in a neighbouring folder, in any letter case", async () => {
  const { textures } = await info({ "hero/meshes/hero.dae": example("dae") }, { files: { "hero/Textures/EMBER.png": example("png") } });
  assert.deepEqual(textures.map(({ found }) => found), [true]);
});

test("a bundle can be JSON, and any command can run", async () => {
  const { bytes } = await bake(hero, { files, output: "out/clips.json" });
  assert.equal(JSON.parse(Buffer.from(bytes)).animations[0].name, "hero.fbx");
  const drawing = await run(["draw", "a.obj", "-o", "-"], { files: { "a.obj": TRIANGLE } });
  assert.match(String(Buffer.from(drawing.bytes)), /<svg/);
});

test("warnings are parsed, and failures carry the command's message", async () => {
  const model = { "模型.obj": `mtllib absent.mtl\n${TRIANGLE}` };
  const [warning] = (await convert(model)).warnings;
  assert.match(`${warning.place} | ${warning.text}`, /^模型.obj:1\S* \| .*absent.mtl/);
  await assert.rejects(convert(model, { strict: true }), { status: 1, warnings: [warning] });
  await assert.rejects(convert({ "cut.fbx": example("fbx").subarray(0, 9000) }), (error) =>
    error instanceof MeshkilnError && error.status === 1 && /^cut.fbx:byte \d+: .*cut short/.test(error.message));
  await assert.rejects(convert(hero, { rootMotoin: "root" }), { status: 2, message: /--root-motion/ });
});

test("long work reports its progress", async (t) => {
  let milliseconds = 0;
  t.mock.method(Date, "now", () => (milliseconds += 1000));
  const reports = [];
  const { notes, warnings } = await convert(hero, { files, onProgress: (report) => reports.push(report) });
  assert.ok(reports.length && reports.every(({ stage, fraction }) => /^\w/.test(stage) && fraction >= 0 && fraction <= 1));
  assert.deepEqual([notes, warnings], [[], []]);
});

test("sizes that pass 32 bits are refused, not wrapped", async () => {
  const gltf = (view, accessor) => JSON.stringify({
    asset: { version: "2.0" }, scenes: [{ nodes: [0] }], nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    buffers: [{ byteLength: 36, uri: `data:application/octet-stream;base64,${"A".repeat(48)}` }],
    bufferViews: [{ buffer: 0, byteLength: 36, ...view }],
    accessors: [{ bufferView: 0, componentType: 5126, type: "VEC3", count: 3, ...accessor }],
  });
  assert.equal((await info({ "a.gltf": gltf() })).counts.vertices, 3);
  const packed = { buffer: 0, byteLength: 36, byteStride: 16, count: 2 ** 28 + 1, mode: "ATTRIBUTES" };
  for (const [text, message] of [
    [gltf({ byteOffset: 2 ** 32 - 36 }), /bufferViews\[0\] has the "byteOffset" 4294967260/],
    [gltf({}, { count: 2 ** 32 + 3 }), /accessors\[0\] has the "count" 4294967299/],
    [gltf({ extensions: { EXT_meshopt_compression: packed } }), /too few for 268435457 elements/],
  ]) {
    await assert.rejects(info({ "a.gltf": text }), { status: 1, message });
  }
});

test("Draco data that claims too many points is refused", async () => {
  for (const count of [2 ** 28, 2 ** 31 - 1]) {
    const data = Buffer.from([...Buffer.from("DRACO"), 2, 3, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 9, 3, 0, 0, 0]);
    data.writeInt32LE(count, 11);
    const extensions = { KHR_draco_mesh_compression: { bufferView: 0, attributes: { POSITION: 0 } } };
    const text = JSON.stringify({
      asset: { version: "2.0" }, scenes: [{ nodes: [0] }], nodes: [{ mesh: 0 }],
      meshes: [{ primitives: [{ mode: 0, attributes: { POSITION: 0 }, extensions }] }],
      buffers: [{ byteLength: data.length, uri: "a.bin" }], bufferViews: [{ buffer: 0, byteLength: data.length }],
      accessors: [{ componentType: 5126, type: "VEC3", count: 3 }],
    });
    const message = count === 2 ** 28 ? /need more than the limit of 256 MiB/ : /Draco data that is damaged/;
    await assert.rejects(info({ "a.gltf": text }, { files: { "a.bin": data } }), { status: 1, message });
  }
});

test("the types accept right calls and refuse wrong ones", () => {
  const folder = exampleFolder();
  writeFileSync(join(folder, "typed.ts"), `
    import { bake, convert, info } from "meshkiln";
    const { bytes, warnings } = await convert({ "a.obj": "" }, { web: true, clip: ["a"], textureSize: 512 });
    const numbers: number[] = [bytes.length, warnings[0].count, (await info({})).clips[0].duration];
    await bake({}, { character: "a.fbx", onProgress: ({ fraction }) => numbers.push(fraction) });
    // @ts-expect-error
    await convert({}, { webb: true });
    // @ts-expect-error
    await convert({}, { web: "yes" });
    // @ts-expect-error
    await bake({}, { web: true });`);
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions: { strict: true, noEmit: true, module: "nodenext" } }));
  const { status, stdout } = spawnSync(join(PROJECT, "bindings/javascript/node_modules/.bin/tsc"), { cwd: folder });
  assert.equal(status, 0, String(stdout));
});
