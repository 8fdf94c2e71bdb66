// How far a skinned character in one .glb strays from that in another, in world space, when
// three.js loads and plays both. The caller passes in three.js, from its own node_modules.
import { readFileSync } from "node:fs";

const NEAR = 0.0005; // metres: further than quantizing moves a vertex at rest

function skinOf(mesh, asDrawn) {
  const { position, skinIndex, skinWeight, joints_1, weights_1 } = mesh.geometry.attributes;
  const sets = [[skinIndex, skinWeight], ...(weights_1 && !asDrawn ? [[joints_1, weights_1]] : [])];
  return Array.from({ length: position.count }, (_, v) => {
    const vertex = [position.getX(v), position.getY(v), position.getZ(v)];
    for (const [joints, weights] of sets) {
      for (let k = 0; k < 4; k++) {
        const weight = weights.getComponent(v, k);
        if (weight) vertex.push(16 * joints.getComponent(v, k), weight);
      }
    }
    return vertex;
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
  return { scene, animations, skeleton, vertices, mixer: new three.AnimationMixer(scene) };
}

// Without a clip, the rest pose.
function pose({ scene, animations, skeleton, vertices, mixer }, clip, seconds, out) {
  mixer.stopAllAction();
  if (clip) {
    mixer.clipAction(animations.find((each) => each.name === clip.name)).play().time = seconds;
    mixer.update(0);
  }
  scene.updateMatrixWorld(true);
  skeleton.update();
  const m = skeleton.boneMatrices;
  out.fill(0);
  vertices.forEach((vertex, v) => {
    const [x, y, z] = vertex;
    for (let i = 3; i < vertex.length; i += 2) {
      for (let k = 0, at = vertex[i]; k < 3; k++, at++) {
        out[3 * v + k] += vertex[i + 1] * (m[at] * x + m[at + 4] * y + m[at + 8] * z + m[at + 12]);
      }
    }
  });
  return out;
}

function squaredDistance(a, i, b, j) {
  return (a[3 * i] - b[3 * j]) ** 2 + (a[3 * i + 1] - b[3 * j + 1]) ** 2 + (a[3 * i + 2] - b[3 * j + 2]) ** 2;
}

// Vertices are reordered and welded, so each is paired with all that lie near it at rest.
function pairUp(right, other) {
  const order = Array.from({ length: other.length / 3 }, (_, j) => j).sort((a, b) => other[3 * a + 1] - other[3 * b + 1]);
  const pairs = [];
  for (let i = 0; i < right.length / 3; i++) {
    let low = 0;
    for (let high = order.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (other[3 * order[middle] + 1] < right[3 * i + 1] - NEAR) low = middle + 1;
      else high = middle;
    }
    for (; low < order.length && other[3 * order[low] + 1] <= right[3 * i + 1] + NEAR; low++) {
      if (squaredDistance(right, i, other, order[low]) <= NEAR ** 2) pairs.push([i, order[low]]);
    }
  }
  return pairs;
}

// The worst errors in millimetres, over all clips at `rate` poses a second. A vertex is judged by
// the partner that follows it best, and its error is infinite if it has none.
export function posedError(right, other, rate) {
  const a = pose(right, null, 0, new Float64Array(3 * right.vertices.length));
  const b = pose(other, null, 0, new Float64Array(3 * other.vertices.length));
  const pairs = pairUp(a, b);
  const strays = new Float64Array(pairs.length);
  const partners = right.skeleton.bones.map((bone) => other.scene.getObjectByName(bone.name));
  const place = (bone) => bone.matrixWorld.elements.slice(12, 15);
  let joint = 0;
  for (const clip of right.animations) {
    for (let frame = 0; frame / rate < clip.duration - 1e-4; frame++) {
      pose(right, clip, frame / rate, a);
      pose(other, clip, frame / rate, b);
      for (let p = 0; p < pairs.length; p++) {
        strays[p] = Math.max(strays[p], squaredDistance(a, pairs[p][0], b, pairs[p][1]));
      }
      right.skeleton.bones.forEach((bone, i) => {
        joint = Math.max(joint, squaredDistance(place(bone), 0, place(partners[i]), 0));
      });
    }
  }
  const best = new Float64Array(right.vertices.length).fill(Infinity);
  pairs.forEach(([i], p) => (best[i] = Math.min(best[i], strays[p])));
  const vertex = best.reduce((worst, each) => Math.max(worst, each), 0);
  return { joint: 1000 * Math.sqrt(joint), vertex: 1000 * Math.sqrt(vertex) };
}
