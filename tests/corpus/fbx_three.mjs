// fbx_three.mjs MESHKILN: loads Ember as our FBX, clip files and BVH in three.js, and compares them
// with what its GLTFLoader makes of our GLB.
import assert from "node:assert/strict";
import { resolveObjectURL } from "node:buffer";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

import * as THREE from "three";
import { BVHLoader } from "three/addons/loaders/BVHLoader.js";
import { FBXLoader } from "three/addons/loaders/FBXLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const EMBER = fileURLToPath(new URL("../../examples/ember/ember", import.meta.url));
const METRES_PER_FBX_UNIT = 0.01;
const TOLERANCE = 0.001; // metres
const TIMES = [0, 0.25, 0.5, 0.75];

const [meshkiln] = process.argv.slice(2);
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "meshkiln-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));

// Decoding an image needs a browser, so a texture keeps the file that three.js found for it.
globalThis.window = globalThis.self = globalThis;
THREE.TextureLoader.prototype.load = (url, onLoad) => {
  const texture = new THREE.Texture();
  texture.userData.file = resolveObjectURL(url);
  onLoad?.(texture);
  return texture;
};

/** @param {string} name @returns {ArrayBuffer} */
function bytesOf(name) {
  return new Uint8Array(fs.readFileSync(path.join(scratch, name))).buffer;
}

/** @param {string} name @param {string[]} options @returns {ArrayBuffer} */
function converted(name, ...options) {
  execFileSync(meshkiln, ["convert", `${EMBER}.dae`, "-o", path.join(scratch, name), ...options], { stdio: "pipe" });
  return bytesOf(name);
}

/** @template T @param {THREE.Object3D} root @param {THREE.AnimationClip} clip @param {number} seconds
 * @param {(root: THREE.Object3D) => T} use @returns {T} */
function inPose(root, clip, seconds, use) {
  const mixer = new THREE.AnimationMixer(root);
  mixer.clipAction(clip).play();
  mixer.update(seconds);
  root.updateMatrixWorld(true);
  const result = use(root);
  mixer.stopAllAction();
  return result;
}

/** The corners of all triangles in order, with V upwards.
 * @param {THREE.Object3D} root
 * @returns {{position: THREE.Vector3, uv: THREE.Vector2, material: string}[]} */
function cornersOf(root) {
  return root.getObjectsByProperty("isSkinnedMesh", true).flatMap((mesh) => {
    const { index, attributes, groups } = mesh.geometry;
    return Array.from({ length: (index ?? attributes.position).count }, (_, corner) => {
      const vertex = index ? index.getX(corner) : corner;
      const group = groups.findLast((each) => each.start <= corner);
      const material = group ? mesh.material[group.materialIndex] : mesh.material;
      const uv = new THREE.Vector2().fromBufferAttribute(attributes.uv, vertex);
      return {
        position: mesh.getVertexPosition(vertex, new THREE.Vector3()).applyMatrix4(mesh.matrixWorld),
        uv: material.map.flipY ? uv : uv.setY(1 - uv.y),
        material: material.name,
      };
    });
  });
}

const gltf = await new GLTFLoader().parseAsync(converted("ember.glb"), "");

/** Polygons may be cut differently, so corners are paired by material and UV.
 * @param {THREE.Object3D} model @param {THREE.AnimationClip} clip */
function expectSameSurface(model, clip) {
  model.scale.setScalar(METRES_PER_FBX_UNIT);
  const reference = THREE.AnimationClip.findByName(gltf.animations, clip.name);
  assert.ok(Math.abs(clip.duration - reference.duration) < 1e-4, `the length of ${clip.name}`);
  const keyOf = ({ material, uv }) => `${material} ${Math.round(uv.x * 99.7)} ${Math.round(uv.y * 99.7)}`;
  for (const seconds of TIMES) {
    const wanted = inPose(gltf.scene, reference, seconds, cornersOf);
    const found = inPose(model, clip, seconds, cornersOf);
    assert.equal(found.length, wanted.length);
    const partners = new Map(wanted.map((corner) => [keyOf(corner), []]));
    wanted.forEach((corner) => partners.get(keyOf(corner)).push(corner));
    for (const corner of found) {
      const isNear = (other) => other.position.distanceTo(corner.position) < TOLERANCE;
      assert.ok(partners.get(keyOf(corner))?.some(isNear), `${clip.name} at ${seconds} s: ${keyOf(corner)}`);
    }
  }
}

const fbx = new FBXLoader().parse(converted("ember.fbx"), "");
assert.deepEqual(fbx.animations.map((clip) => clip.name), ["idle", "walk", "wave"]);
fbx.animations.forEach((clip) => expectSameSurface(fbx, clip));

const materials = fbx.getObjectByProperty("isSkinnedMesh", true).material;
assert.deepEqual(materials.map((material) => material.name), ["clay", "fire"]);
for (const material of materials) {
  assert.deepEqual(Buffer.from(await material.map.userData.file.arrayBuffer()), fs.readFileSync(`${EMBER}.png`));
  assert.equal(material.color.getHex(), 0xffffff);
  assert.ok(material.opacity === 1 && !material.transparent);
}

// FBXLoader takes a material's colours for sRGB, so this undoes its conversion.
const glows = materials.map(({ emissive, emissiveIntensity }) =>
  emissive.clone().convertLinearToSRGB().toArray().map((value) => (value * emissiveIntensity).toFixed(2)).join(" "));
assert.deepEqual(glows, ["0.00 0.00 0.00", "0.60 0.12 0.01"]);

const model = new FBXLoader().parse(converted("parts.fbx", "--separate-clips"), "");
const wave = new FBXLoader().parse(bytesOf("parts@wave.fbx"), "");
assert.equal(model.animations.length + wave.getObjectsByProperty("isMesh", true).length, 0);
assert.equal(wave.animations.length, 1);
expectSameSurface(model, wave.animations[0]);

// BVHLoader adds a joint's offset to its position channels. Below the hips, only the smoke has any.
const bvh = new BVHLoader().parse(new TextDecoder().decode(converted("walk.bvh", "--clip", "walk")));
const names = gltf.scene.getObjectsByProperty("isBone", true).map((bone) => bone.name).filter((name) => name !== "smoke");
assert.equal(names.length, 17);
const jointsOf = (root) => names.map((name) => root.getObjectByName(name).getWorldPosition(new THREE.Vector3()));
for (const seconds of TIMES) {
  const wanted = inPose(gltf.scene, THREE.AnimationClip.findByName(gltf.animations, "walk"), seconds, jointsOf);
  inPose(bvh.skeleton.bones[0], bvh.clip, seconds, jointsOf).forEach((position, i) =>
    assert.ok(position.distanceTo(wanted[i]) < TOLERANCE, `BVH at ${seconds} s: ${names[i]}`));
}
console.log("three.js: our FBX, clip files and BVH match our GLB");
