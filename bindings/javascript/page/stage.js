// Shows a GLB and plays its clips, with three.js.
import {
  AnimationMixer, Box3, DirectionalLight, GridHelper, Light, Mesh, NeutralToneMapping, PerspectiveCamera,
  PMREMGenerator, Scene, SkeletonHelper, Sphere, Texture, Vector3, WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { RoomEnvironment } from "three/addons/environments/RoomEnvironment.js";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/** @typedef {import("three/addons/loaders/GLTFLoader.js").GLTF} Model */

const VIEW_DIRECTION = new Vector3(0.45, 0.22, 1).normalize();

/** @param {Uint8Array<ArrayBuffer>} glb */
export const parseModel = (glb) => new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).parseAsync(glb.buffer, "");

/** @param {import("three").Object3D} root */
function releaseGpuMemory(root) {
  root.traverse((object) => {
    const { geometry, material, skeleton } = /** @type {Partial<import("three").SkinnedMesh>} */ (object);
    const materials = [material ?? []].flat();
    const textures = materials.flatMap(Object.values).filter((value) => value instanceof Texture);
    for (const resource of [geometry, skeleton, ...materials, ...textures]) resource?.dispose();
  });
}

export class Stage {
  isPlaying = !matchMedia("(prefers-reduced-motion: reduce)").matches;

  #scene = new Scene();
  #camera = new PerspectiveCamera(32);
  #renderer;
  #controls;
  #onTime;
  /** @type {Model | undefined} */
  #model;
  /** @type {import("three").AnimationAction | undefined} */
  #action;
  /** @type {import("three").Object3D[]} */
  #joints = [];
  /** Where the camera takes the joints to be, and how far they may stray before it moves. */
  #followed = new Sphere();
  #needsDrawing = true;
  #lastTime = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(seconds: number, duration: number) => void} onTime
   */
  constructor(canvas, onTime) {
    this.#onTime = onTime;
    this.#renderer = new WebGLRenderer({ canvas, antialias: true, alpha: true });
    this.#renderer.toneMapping = NeutralToneMapping;
    const surroundings = new PMREMGenerator(this.#renderer).fromScene(new RoomEnvironment(), 0.04, 0.1, 100, { size: 64 });
    this.#scene.environment = surroundings.texture;
    this.#scene.environmentIntensity = 0.45;
    this.#controls = new OrbitControls(this.#camera, canvas);
    this.#controls.addEventListener("change", () => (this.#needsDrawing = true));
    new ResizeObserver(() => this.#resize()).observe(canvas);
    this.#renderer.setAnimationLoop((now) => this.#draw(now));
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = this.#renderer.domElement;
    if (!width || !height) return;
    this.#renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.#renderer.setSize(width, height, false);
    this.#camera.aspect = width / height;
    this.#camera.updateProjectionMatrix();
    this.#needsDrawing = true;
  }

  /** @param {number} now In milliseconds. */
  #draw(now) {
    const step = this.isPlaying ? (now - this.#lastTime) / 1000 : 0;
    this.#lastTime = now;
    if (!this.#needsDrawing && !(step && this.#action)) return;
    this.#needsDrawing = false;
    if (this.#action) {
      this.#action.getMixer().update(step);
      this.#follow();
      this.#onTime(this.#action.time, this.#action.getClip().duration);
    }
    this.#renderer.render(this.#scene, this.#camera);
  }

  #centreOfJoints() {
    const position = new Vector3();
    const sum = this.#joints.reduce((total, joint) => total.add(joint.getWorldPosition(position)), new Vector3());
    return sum.divideScalar(this.#joints.length || 1);
  }

  /** Keeps a character that travels in view. */
  #follow() {
    const centre = this.#centreOfJoints();
    const shift = centre.clone().sub(this.#followed.clampPoint(centre, new Vector3()));
    for (const point of [this.#followed.center, this.#camera.position, this.#controls.target]) point.add(shift);
  }

  /** @param {Sphere} sphere */
  #frame({ center, radius }) {
    this.#resize();
    center.y -= radius / 8; // the player covers the bottom of the picture
    const halfHeight = Math.tan((this.#camera.fov * Math.PI) / 360);
    const distance = (1.2 * radius) / (halfHeight * Math.min(this.#camera.aspect, 1));
    this.#camera.position.copy(center).addScaledVector(VIEW_DIRECTION, distance);
    Object.assign(this.#camera, { near: radius / 50, far: radius * 200 }).updateProjectionMatrix();
    this.#controls.maxDistance = radius * 100;
    this.#controls.target.copy(center);
    this.#controls.update();
  }

  clear() {
    releaseGpuMemory(this.#scene);
    this.#scene.clear();
    this.#model = this.#action = undefined;
    this.#joints = [];
    this.#needsDrawing = true;
  }

  /**
   * @param {Model} model
   * @param {boolean} keepsView
   */
  show(model, keepsView) {
    this.clear();
    this.#model = model;
    this.#scene.add(model.scene);
    model.scene.updateMatrixWorld();
    const box = new Box3().setFromObject(model.scene, true);
    const hasMeshes = !box.isEmpty();
    model.scene.traverse((object) => {
      if (!hasMeshes) box.expandByPoint(object.getWorldPosition(new Vector3()));
      if (!hasMeshes) Object.assign(object, { isBone: object.parent !== this.#scene && object.parent !== model.scene });
      if ("isBone" in object && object.isBone) this.#joints.push(object);
      if (object instanceof Mesh) object.frustumCulled = false; // a clip moves it out of its bounds
      if (object instanceof Light) object.intensity = 0; // a file's lights seldom suit this exposure
    });
    if (!hasMeshes) this.#scene.add(new SkeletonHelper(model.scene));

    const sphere = box.getBoundingSphere(new Sphere());
    sphere.radius ||= 1;
    const grid = new GridHelper(sphere.radius * 12, 36, 0x626978, 0x4a505c);
    grid.position.set(sphere.center.x, (hasMeshes ? box.min.y : 0) - sphere.radius / 500, sphere.center.z);
    const keyLight = new DirectionalLight(0xffffff, 1.5);
    keyLight.position.set(-1, 1.4, 1.2);
    this.#scene.add(grid, keyLight);
    if (keepsView) return this.#follow();
    this.#followed.set(this.#centreOfJoints(), sphere.radius / 4);
    this.#frame(sphere);
  }

  /** @param {number} index Of a clip of the model. */
  play(index) {
    const clip = this.#model?.animations[index];
    this.#action?.stop();
    this.#action = this.#model && clip && new AnimationMixer(this.#model.scene).clipAction(clip).play();
    this.#needsDrawing = true;
  }

  /** @param {number} fraction */
  seek(fraction) {
    if (this.#action) this.#action.time = fraction * this.#action.getClip().duration;
    this.#needsDrawing = true;
  }
}
