// Runs in the browser: loads models with three.js, and compares a result with its source.
import * as THREE from "three";
import { RoomEnvironment } from "three/addons/environments/RoomEnvironment.js";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const SAMPLED_VERTICES = 400;
const POSES_PER_CLIP = 12;
const SIDE = 384;

/** @typedef {import("three/addons/loaders/GLTFLoader.js").GLTF} Model */
/** @typedef {{mesh: THREE.Mesh, index: number, instance: THREE.Matrix4}} Vertex */

/** @param {string} url @returns {Promise<Model>} */
export function load(url) {
  return new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).loadAsync(url);
}

/** @param {Model} model @returns {Vertex[]} */
function verticesOf(model) {
  return model.scene.getObjectsByProperty("isMesh", true).flatMap((mesh) => {
    const { index, attributes } = mesh.geometry;
    const used = index ? [...new Set(index.array)] : Array.from({ length: attributes.position.count }, (_, i) => i);
    return Array.from({ length: mesh.isInstancedMesh ? mesh.count : 1 }, (_, k) => {
      const instance = new THREE.Matrix4();
      if (mesh.isInstancedMesh) mesh.getMatrixAt(k, instance);
      return used.map((i) => ({ mesh, index: i, instance }));
    }).flat();
  });
}

/** @param {Vertex} vertex @returns {THREE.Vector3} */
function positionOf({ mesh, index, instance }) {
  return mesh.getVertexPosition(index, new THREE.Vector3()).applyMatrix4(instance).applyMatrix4(mesh.matrixWorld);
}

/** Calls `use` in a pose, and returns to rest.
 * @param {Model} model @param {THREE.AnimationClip} clip @param {number} seconds @param {() => any} use */
function inPose(model, clip, seconds, use) {
  const mixer = new THREE.AnimationMixer(model.scene);
  const action = mixer.clipAction(clip).setLoop(THREE.LoopOnce, 1);
  action.clampWhenFinished = true;
  action.play();
  mixer.update(seconds);
  model.scene.updateMatrixWorld(true);
  const result = use();
  mixer.stopAllAction();
  return result;
}

/** The worst distance in millimetres. Tools reorder and weld vertices, so each sampled vertex is
 * judged by the one that follows it best among those that lie near it at rest.
 * @param {Model} source @param {Model} result @returns {number} */
export function posedError(source, result) {
  [source, result].forEach((model) => model.scene.updateMatrixWorld(true));
  const all = verticesOf(source);
  const sampled = all.filter((_, i) => i % Math.ceil(all.length / SAMPLED_VERTICES) === 0);
  const others = verticesOf(result);
  const rests = others.map(positionOf);
  const near = 2e-4 * new THREE.Box3().setFromPoints(rests).getSize(new THREE.Vector3()).length();
  const pairs = sampled.map((vertex) => {
    const rest = positionOf(vertex);
    const distances = rests.map((other) => other.distanceTo(rest));
    const least = distances.reduce((a, b) => Math.min(a, b));
    return distances.flatMap((error, i) => (error <= least + near ? [{ vertex: others[i], error }] : []));
  });
  source.animations.forEach((clip, c) => {
    const other = result.animations.find((each) => each.name === clip.name) ?? result.animations[c];
    for (let pose = 0; pose < POSES_PER_CLIP; pose++) {
      const seconds = (clip.duration * (pose + 0.37)) / POSES_PER_CLIP;
      const right = inPose(source, clip, seconds, () => sampled.map(positionOf));
      const judge = () =>
        pairs.forEach((partners, i) =>
          partners.forEach((pair) => (pair.error = Math.max(pair.error, positionOf(pair.vertex).distanceTo(right[i])))),
        );
      if (other) inPose(result, other, seconds, judge);
      else judge();
    }
  });
  [source, result].forEach((model) => model.scene.updateMatrixWorld(true));
  return 1000 * Math.max(...pairs.map((partners) => Math.min(...partners.map((pair) => pair.error))));
}

let renderer;
let environment;

/** The front and the back, framed by `sphere`.
 * @param {Model} model @param {THREE.Sphere} sphere @returns {number[]} */
function pixelsOf(model, sphere) {
  renderer ??= new THREE.WebGLRenderer();
  renderer.setSize(SIDE, SIDE);
  environment ??= new THREE.PMREMGenerator(renderer).fromScene(new RoomEnvironment(), 0, 0.1, 100, { size: 64 }).texture;
  const scene = new THREE.Scene().add(model.scene);
  scene.environment = environment;
  const camera = new THREE.PerspectiveCamera(35, 1, sphere.radius, 6 * sphere.radius);
  return [1, -1].flatMap((side) => {
    camera.position.set(0.4 * side, 0.3, side).setLength(3 * sphere.radius).add(sphere.center);
    camera.lookAt(sphere.center);
    renderer.render(scene, camera);
    const gl = renderer.getContext();
    const pixels = new Uint8Array(4 * SIDE * SIDE);
    gl.readPixels(0, 0, SIDE, SIDE, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return [...pixels];
  });
}

const sourcePixels = new WeakMap();

/** The root mean square, in levels of 255.
 * @param {Model} source @param {Model} result @returns {number} */
export function renderedDifference(source, result) {
  const sphere = new THREE.Box3().setFromObject(source.scene, true).getBoundingSphere(new THREE.Sphere());
  if (!sourcePixels.has(source)) sourcePixels.set(source, pixelsOf(source, sphere));
  const right = sourcePixels.get(source);
  const sum = pixelsOf(result, sphere).reduce((total, value, i) => total + (value - right[i]) ** 2, 0);
  return Math.sqrt(sum / (0.75 * right.length));
}
