// What `meshkiln bake IN... OUT.cbor` does, with three.js: the benchmark's peer.
import { readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import borc from "borc";
import { AnimationClip } from "three";
import { FBXLoader } from "three/examples/jsm/loaders/FBXLoader.js";

function loadClip(path) {
  const file = readFileSync(path);
  const bytes = file.buffer.slice(file.byteOffset, file.byteOffset + file.length);
  const clip = new FBXLoader().parse(bytes, "").animations[0];
  clip.name = basename(path);
  return clip;
}

function reversed(original) {
  const clip = original.clone();
  clip.name = clip.name.replace(".fbx", " reverse.fbx");
  for (const track of clip.tracks) {
    const width = track.getValueSize();
    const last = track.times.length - 1;
    const values = track.values;
    track.times = track.times.map((time) => clip.duration - time).reverse();
    track.values = values.map((_, i) => values[(last - Math.floor(i / width)) * width + (i % width)]);
  }
  return clip;
}

const paths = process.argv.slice(2);
const output = paths.pop();
const clips = paths.map(loadClip);
clips.push(...clips.filter((clip) => clip.name.includes(" strafe")).map(reversed));
writeFileSync(output, borc.encode({ animations: clips.map((clip) => AnimationClip.toJSON(clip)) }));
