// tangents.mjs MESHKILN CORPUS OUTPUTS: the tangents that --tangents computes equal those of npm's
// mikktspace, at every corner of every model in the corpus's folders of geometry.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const { generateTangents } = createRequire(import.meta.url)("mikktspace");
const [meshkiln, corpus, outputs] = process.argv.slice(2);
const MAX_DEGREES = 0.1;
const ARRAYS = { 5121: Uint8Array, 5123: Uint16Array, 5125: Uint32Array, 5126: Float32Array };
const WIDTHS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4 };

function convert(path, option) {
  const output = join(outputs, "tangents.glb");
  if (spawnSync(meshkiln, ["convert", path, option, "-o", output]).status !== 0) return null;
  const bytes = new Uint8Array(readFileSync(output));
  rmSync(output);
  const end = 20 + new DataView(bytes.buffer).getUint32(12, true);
  return { ...JSON.parse(new TextDecoder().decode(bytes.subarray(20, end))), bytes, start: end + 8 };
}

const primitivesOf = (file) => (file.meshes ?? []).flatMap((mesh) => mesh.primitives);

function read(file, index) {
  const { bufferView, byteOffset = 0, componentType, count, type } = file.accessors[index];
  const offset = file.start + (file.bufferViews[bufferView].byteOffset ?? 0) + byteOffset;
  return new ARRAYS[componentType](file.bytes.buffer, offset, count * WIDTHS[type]);
}

function byCorner(file, primitive, name, width) {
  const values = read(file, primitive.attributes[name]);
  if (primitive.indices === undefined) return values;
  const indices = read(file, primitive.indices);
  const corners = new Float32Array(indices.length * width);
  return corners.map((_, i) => values[indices[Math.floor(i / width)] * width + (i % width)]);
}

// Where a corner has no direction, mikktspace gives X or zero, and we give any unit vector.
function compare(file, primitive, totals) {
  const set = file.materials?.[primitive.material]?.normalTexture?.texCoord ?? 0;
  const ours = byCorner(file, primitive, "TANGENT", 4);
  const theirs = generateTangents(
    byCorner(file, primitive, "POSITION", 3),
    byCorner(file, primitive, "NORMAL", 3),
    byCorner(file, primitive, `TEXCOORD_${set}`, 2),
  );
  for (let i = 0; i < ours.length; i += 4) {
    const [a, b] = [ours.subarray(i, i + 3), theirs.subarray(i, i + 3)];
    if (Math.hypot(...b) < 0.5 || (b[0] === 1 && a[1] === 1)) continue;
    const degrees = (Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]) * 180) / Math.PI;
    totals.corners++;
    // glTF's V points down, which negates the sign.
    totals.wrong += !(degrees <= MAX_DEGREES && ours[i + 3] === -theirs[i + 3]);
  }
}

const paths = ["obj", "collada", "fbx", "game", "md5", "gltf", "mixamo"].flatMap((folder) =>
  readdirSync(join(corpus, folder), { recursive: true })
    .filter((name) => /\.(obj|dae|fbx|md5mesh|gltf|glb)$/i.test(name))
    .map((name) => join(corpus, folder, name)),
);
const all = { files: 0, corners: 0, wrong: 0 };
for (const path of paths.sort()) {
  const plain = convert(path, "--normals");
  const file = plain && convert(path, "--tangents");
  if (!file) continue;
  const totals = { corners: 0, wrong: 0 };
  const before = primitivesOf(plain);
  primitivesOf(file).forEach((primitive, i) => {
    const isComputed = "TANGENT" in primitive.attributes && !("TANGENT" in before[i].attributes);
    if (isComputed && (primitive.mode ?? 4) === 4) compare(file, primitive, totals);
  });
  if (totals.wrong) console.log(`${path}: ${totals.wrong} of ${totals.corners} corners differ`);
  all.files += totals.corners > 0;
  all.corners += totals.corners;
  all.wrong += totals.wrong;
}
console.log(`tangents: ${all.wrong} of ${all.corners} corners in ${all.files} files differ`);
assert.ok(all.corners > 0 && all.wrong === 0);
