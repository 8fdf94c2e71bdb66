// How far a skinned character in one .glb strays from that in another, in world space, when
// three.js loads and plays both. The caller passes in three.js, from its own node_modules.
import { readFileSync } from "node:fs";

const NEAR = 1e-4; // of the height: further than quantizing moves a vertex at rest

// For each vertex: x, y, z and a count, then that many pairs of a matrix's offset and a weight.
function skinOf(mesh, asDrawn) {
  const { position, skinIndex, skinWeight, joints_1, weights_1 } = mesh.geometry.attributes;
  const sets = [[skinIndex, skinWeight], ...(weights_1 && !asDrawn ? [[joints_1, weights_1]] : [])];
  return Array.from({ length: position.count }, (_, v) => {
    const influences = sets
      .flatMap(([joints, weights]) =>
        [0, 1, 2, 3].map((k) => [16 * joints.getComponent(v, k), weights.getComponent(v, k)]),
      )
      .filter(([, weight]) => weight > 0);
    return [position.getX(v), position.getY(v), position.getZ(v), influences.length, ...influences.flat()];
  });
}

// three.js draws with a vertex's first four weights, which it rescales. Unless `asDrawn`, up to
// eight count as they are in the file.
export async function loadCharacter(three, path, asDrawn) {
  const prototype = three.SkinnedMesh.prototype;
  const rescale = prototype.normalizeSkinWeights;
  if (!asDrawn) prototype.normalizeSkinWeights = () => {};
  const loader = new three.GLTFLoader().setMeshoptDecoder(three.MeshoptDecoder);
  const { scene, animations } = await loader.parseAsync(new Uint8Array(readFileSync(path)).buffer, "");
  prototype.normalizeSkinWeights = rescale;

  const meshes = scene.getObjectsByProperty("isSkinnedMesh", true);
  const { skeleton } = meshes[0];
  if (meshes.some((mesh) => mesh.skeleton !== skeleton)) throw new Error(`${path} has several skins`);
  const vertices = meshes.flatMap((mesh) => skinOf(mesh, asDrawn));
  const mixer = new three.AnimationMixer(scene);
  return { scene, animations, skeleton, mixer, count: vertices.length, skin: Float64Array.from(vertices.flat()) };
}

// Without a clip, the rest pose, freed of any error in the sum of the weights.
function pose({ scene, animations, skeleton, skin, mixer }, clip, seconds, out) {
  mixer.stopAllAction();
  if (clip) {
    mixer.clipAction(animations.find((each) => each.name === clip.name)).play().time = seconds;
    mixer.update(0);
  }
  scene.updateMatrixWorld(true);
  skeleton.update();
  const m = skeleton.boneMatrices;
  for (let i = 0, v = 0; i < skin.length; v += 3) {
    const x = skin[i++], y = skin[i++], z = skin[i++];
    let sumX = 0, sumY = 0, sumZ = 0, total = 0;
    for (let count = skin[i++]; count > 0; count--) {
      const at = skin[i++] | 0, weight = skin[i++];
      total += weight;
      sumX += weight * (m[at] * x + m[at + 4] * y + m[at + 8] * z + m[at + 12]);
      sumY += weight * (m[at + 1] * x + m[at + 5] * y + m[at + 9] * z + m[at + 13]);
      sumZ += weight * (m[at + 2] * x + m[at + 6] * y + m[at + 10] * z + m[at + 14]);
    }
    const scale = clip ? 1 : 1 / total;
    out[v] = scale * sumX;
    out[v + 1] = scale * sumY;
    out[v + 2] = scale * sumZ;
  }
  return out;
}

function squaredDistance(a, i, b, j) {
  const x = a[3 * i] - b[3 * j], y = a[3 * i + 1] - b[3 * j + 1], z = a[3 * i + 2] - b[3 * j + 2];
  return x * x + y * y + z * z;
}

// Vertices are reordered and welded, so each is paired with all that lie near it at rest.
function pairUp(right, other) {
  const order = Array.from({ length: other.length / 3 }, (_, j) => j).sort((a, b) => other[3 * a + 1] - other[3 * b + 1]);
  const near = NEAR * (other[3 * order.at(-1) + 1] - other[3 * order[0] + 1]);
  const pairs = [];
  for (let i = 0; i < right.length / 3; i++) {
    let low = 0;
    for (let high = order.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (other[3 * order[middle] + 1] < right[3 * i + 1] - near) low = middle + 1;
      else high = middle;
    }
    for (; low < order.length && other[3 * order[low] + 1] <= right[3 * i + 1] + near; low++) {
      if (squaredDistance(right, i, other, order[low]) <= near ** 2) pairs.push(i, order[low]);
    }
  }
  return Uint32Array.from(pairs);
}

// The worst errors in millimetres, over all clips at `rate` poses a second. A vertex is judged by
// the partner that follows it best, and its error is infinite if it has none.
export function posedError(right, other, rate) {
  const a = pose(right, null, 0, new Float64Array(3 * right.count));
  const b = pose(other, null, 0, new Float64Array(3 * other.count));
  const pairs = pairUp(a, b);
  const strays = new Float64Array(pairs.length / 2);
  const partners = right.skeleton.bones.map((bone) => other.scene.getObjectByName(bone.name));
  const place = (bone) => bone.matrixWorld.elements.slice(12, 15);
  let joint = 0;
  for (const clip of right.animations) {
    for (let frame = 0; frame / rate < clip.duration - 1e-4; frame++) {
      pose(right, clip, frame / rate, a);
      pose(other, clip, frame / rate, b);
      for (let p = 0; p < strays.length; p++) {
        strays[p] = Math.max(strays[p], squaredDistance(a, pairs[2 * p], b, pairs[2 * p + 1]));
      }
      right.skeleton.bones.forEach((bone, i) => {
        joint = Math.max(joint, squaredDistance(place(bone), 0, place(partners[i]), 0));
      });
    }
  }
  const best = new Float64Array(right.count).fill(Infinity);
  strays.forEach((stray, p) => (best[pairs[2 * p]] = Math.min(best[pairs[2 * p]], stray)));
  const vertex = best.reduce((worst, each) => Math.max(worst, each), 0);
  return { joint: 1000 * Math.sqrt(joint), vertex: 1000 * Math.sqrt(vertex) };
}
