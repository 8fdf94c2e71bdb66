// three_client.mjs MESHKILN MIXAMO_FOLDER SCRATCH_FOLDER: plays what bake and convert make of the
// Mixamo clips in three.js, against what its own FBXLoader makes of the same files.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import CBOR from "cbor-js";
import * as THREE from "three";
import { FBXLoader } from "three/addons/loaders/FBXLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const REVERSIBLE = [
  "left strafe walking.fbx",
  "left strafe.fbx",
  "right strafe walking.fbx",
  "right strafe.fbx",
];
const METRES_PER_FBX_UNIT = 0.01;
const SAMPLES_PER_SECOND = 70; // on some frames, and between the others
const EXACT = { seconds: 1e-6, millimetres: 0.05, degrees: 0.005 };

// Between keys, FBXLoader goes straight where convert follows the file's curves, on a 7 m body.
const BETWEEN_KEYS = { millimetres: 200, degrees: 8 };

const [meshkiln, mixamo, scratch] = process.argv.slice(2);
const clipFiles = fs.readdirSync(path.join(mixamo, "clips")).sort();
const clipPaths = clipFiles.map((name) => path.join(mixamo, "clips", name));
const characterPath = path.join(mixamo, "testMan.fbx");
const tally = { passed: 0, failed: 0 };
const worst = new Map([
  [EXACT, { seconds: 0, millimetres: 0, degrees: 0 }],
  [BETWEEN_KEYS, { millimetres: 0, degrees: 0 }],
]);

function check(label, body) {
  try {
    body();
    tally.passed++;
  } catch (error) {
    console.log(`three.js: ${label}: ${error.message}`);
    tally.failed++;
  }
}

function expectSmall(error, unit, what, limits = EXACT) {
  worst.get(limits)[unit] = Math.max(worst.get(limits)[unit], error);
  assert.ok(error <= limits[unit], `${what} is off by ${error} ${unit}`);
}

function bytesOf(file) {
  return new Uint8Array(fs.readFileSync(file)).buffer;
}

// Images need a browser, and no check looks at them.
function skipTextures() {
  globalThis.window = globalThis.self = globalThis;
  THREE.TextureLoader.prototype.load = (url, onLoad) => {
    const texture = new THREE.Texture();
    onLoad?.(texture);
    return texture;
  };
}

// The loader warns of every vertex with more than four weights.
function loadFbx(file) {
  const warn = console.warn;
  console.warn = () => {};
  try {
    return new FBXLoader().parse(bytesOf(file), "");
  } finally {
    console.warn = warn;
  }
}

// Returns a function from a time to the world pose of each bone, in metres.
function playerOf(model, clip, metresPerUnit) {
  const mixer = new THREE.AnimationMixer(model);
  return (time) => {
    const action = mixer.clipAction(clip).setLoop(THREE.LoopOnce).play();
    action.clampWhenFinished = true;
    mixer.setTime(time);
    const pose = new Map();
    model.traverse((node) => {
      if (node.isBone && !pose.has(node.name)) {
        pose.set(node.name, {
          position: node.getWorldPosition(new THREE.Vector3()).multiplyScalar(metresPerUnit),
          rotation: node.getWorldQuaternion(new THREE.Quaternion()).normalize(),
        });
      }
    });
    mixer.stopAllAction();
    return pose;
  };
}

function expectSamePoses(ours, theirs, duration, limits = EXACT) {
  const steps = Math.ceil(duration * SAMPLES_PER_SECOND);
  for (let step = 0; step <= steps; step++) {
    const time = Math.min(step / SAMPLES_PER_SECOND, duration);
    const [actual, expected] = [ours(time), theirs(time)];
    assert.ok(expected.size >= 49, "the skeleton is incomplete");
    for (const [name, { position, rotation }] of expected) {
      const what = `${name} at ${time.toFixed(3)} s`;
      assert.ok(actual.has(name), `${name} is missing`);
      const distance = position.distanceTo(actual.get(name).position);
      expectSmall(1000 * distance, "millimetres", what, limits);
      const angle = rotation.angleTo(actual.get(name).rotation);
      expectSmall(THREE.MathUtils.radToDeg(angle), "degrees", what, limits);
    }
  }
}

// `timeOf` gives the time that a key of the original should have.
function expectSameKeys(ours, theirs, timeOf) {
  const namesOf = (clip) => clip.tracks.map((track) => track.name).sort();
  assert.deepEqual(namesOf(ours), namesOf(theirs));
  expectSmall(Math.abs(ours.duration - theirs.duration), "seconds", "the duration");
  for (const expected of theirs.tracks) {
    const actual = ours.tracks.find((track) => track.name === expected.name);
    assert.equal(actual.ValueTypeName, expected.ValueTypeName);
    assert.equal(actual.getInterpolation(), expected.getInterpolation());
    assert.equal(actual.times.length, expected.times.length, `${actual.name} has other keys`);
    const times = expected.times.map(timeOf).sort();
    times.forEach((time, key) =>
      expectSmall(Math.abs(actual.times[key] - time), "seconds", `key ${key} of ${actual.name}`),
    );
  }
}

function checkBundle(originals) {
  const [cbor, json] = ["cbor", "json"].map((extension) => {
    const file = path.join(scratch, `animations.${extension}`);
    execFileSync(meshkiln, ["bake", ...clipPaths, file]);
    return file;
  });
  const parse = (bundle) => bundle.animations.map((clip) => THREE.AnimationClip.parse(clip));
  const clips = parse(CBOR.decode(bytesOf(cbor)));
  const reversedName = (name) => name.replace(".fbx", " reverse.fbx");
  check("the bundle's clips", () => {
    assert.deepEqual(
      clips.map((clip) => clip.name),
      [...clipFiles, ...REVERSIBLE.map(reversedName)],
    );
    assert.equal(new Set(clips.map((clip) => clip.uuid)).size, clips.length);
    assert.ok(clips.every((clip) => clip.validate()));
  });
  check("the bundle as JSON", () => {
    const contentOf = (clip) => [clip.name, clip.uuid, Math.fround(clip.duration), clip.tracks];
    const others = parse(JSON.parse(fs.readFileSync(json, "utf8")));
    const textOf = (all) => JSON.stringify(all.map(contentOf));
    assert.ok(textOf(others) === textOf(clips), "it differs from the CBOR");
  });
  for (const [name, model] of originals) {
    const theirs = model.animations[0];
    const play = (clip) => playerOf(model, clip, METRES_PER_FBX_UNIT);
    const compare = (label, timeOf) => {
      const ours = clips.find((clip) => clip.name === label);
      const original = play(theirs);
      check(`keys of ${label}`, () => expectSameKeys(ours, theirs, timeOf));
      check(`poses of ${label}`, () =>
        expectSamePoses(play(ours), (time) => original(timeOf(time)), theirs.duration),
      );
    };
    compare(name, (time) => time);
    if (REVERSIBLE.includes(name)) {
      compare(reversedName(name), (time) => theirs.duration - time);
    }
  }
}

// Our clip with only the keys that the original has, as three.js itself samples it there.
function atKeysOf(ours, theirs) {
  const tracks = ours.tracks.map((track) => {
    const times = theirs.tracks.find((other) => other.name === track.name)?.times ?? track.times;
    const interpolant = track.createInterpolant();
    const values = [...times].flatMap((time) => [...interpolant.evaluate(time)]);
    return new track.constructor(track.name, times, values);
  });
  return new THREE.AnimationClip(ours.name, ours.duration, tracks);
}

async function checkMerged(originals) {
  const file = path.join(scratch, "merged.glb");
  execFileSync(meshkiln, ["convert", characterPath, ...clipPaths, "-o", file], { stdio: "pipe" });
  const gltf = await new GLTFLoader().parseAsync(bytesOf(file), "");
  for (const [name, model] of originals) {
    check(`merged ${name}`, () => {
      const ours = gltf.animations.find((clip) => `${clip.name}.fbx` === name);
      const theirs = model.animations[0];
      assert.ok(ours, "there is no such clip");
      expectSmall(Math.abs(ours.duration - theirs.duration), "seconds", "the duration");
      const original = playerOf(model, theirs, METRES_PER_FBX_UNIT);
      expectSamePoses(playerOf(gltf.scene, atKeysOf(ours, theirs), 1), original, theirs.duration);
      expectSamePoses(playerOf(gltf.scene, ours, 1), original, theirs.duration, BETWEEN_KEYS);
    });
  }
}

skipTextures();
const originals = new Map(clipFiles.map((name, i) => [name, loadFbx(clipPaths[i])]));
checkBundle(originals);
await checkMerged(originals);
const errorsOf = (limits) =>
  Object.entries(worst.get(limits))
    .map(([unit, error]) => `${Number(error.toPrecision(2))} ${unit}`)
    .join(", ");
console.log(
  `three.js: ${tally.passed} passed, ${tally.failed} failed; worst error ${errorsOf(EXACT)} ` +
    `(between the keys of merged clips, ${errorsOf(BETWEEN_KEYS)})`,
);
process.exit(tally.failed ? 1 : 0);
