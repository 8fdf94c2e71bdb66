// The page's state. Every change converts again, so what plays is exactly what is downloaded.
import { chosenFiles, droppedFiles } from "./dropped.js";
import {
  byId, element, inputById, showClips, showCounts, showError, showFiles, showProgress, showWarnings, sizeText,
} from "./panel.js";
import { parseModel, Stage } from "./stage.js";

/** @typedef {import("./worker.js").Reply} Reply */

/** @returns {Reply} */
const emptyReply = () => ({ surveys: new Map(), clipFiles: [], misfits: new Map(), warnings: [] });

const emptyState = () => ({
  /** @type {Map<string, File>} */ files: new Map(),
  /** @type {Reply["surveys"]} */ surveys: new Map(),
  /** @type {string | undefined} */ model: undefined,
  /** @type {Set<string>} */ leftOut: new Set(),
  /** @type {string | undefined} */ playing: undefined,
  /** @type {string | undefined} The model that the camera was placed for. */ framed: undefined,
  reply: emptyReply(),
});

let state = emptyState();
/** @type {Stage | undefined} */
let stage;
/** @type {Worker | undefined} */
let worker;
let isWorking = false;

const allClips = () => state.reply.description?.clips ?? [];
const keptClips = () => allClips().filter(({ name }) => !state.leftOut.has(name));

/** @param {boolean} isPlaying */
function setPlaying(isPlaying) {
  if (stage) stage.isPlaying = isPlaying;
  byId("play").textContent = isPlaying ? "Pause" : "Play";
}

/**
 * Without a clip of this name, plays the first that is more than a pose.
 * @param {string | undefined} name
 */
function play(name) {
  const named = keptClips().findIndex((clip) => clip.name === name);
  const index = named >= 0 ? named : Math.max(keptClips().findIndex((clip) => clip.duration > 0.1), 0);
  state.playing = keptClips().at(index)?.name;
  stage?.play(index);
  byId("player").hidden = !stage || !state.reply.glb || state.playing === undefined;
  showClips(allClips(), state, { play, toggle });
}

/** @param {string} name */
function toggle(name) {
  if (!state.leftOut.delete(name)) state.leftOut.add(name);
  showClips(allClips(), state, { play, toggle });
  update();
}

/** @type {(seconds: number, duration: number) => void} */
function showTime(seconds, duration) {
  inputById("time").valueAsNumber = duration ? seconds / duration : 0;
  byId("clock").textContent = `${seconds.toFixed(2)} / ${duration.toFixed(2)} s`;
}

/** @param {Reply} reply */
async function preview(reply) {
  try {
    const model = reply.glb && (await parseModel(reply.glb));
    if (reply !== state.reply) return;
    if (!model) return stage?.clear();
    stage ??= new Stage(/** @type {HTMLCanvasElement} */ (byId("canvas")), showTime);
    stage.show(model, state.framed === reply.model);
    state.framed = reply.model;
    setPlaying(stage.isPlaying);
  } catch (error) {
    stage?.clear();
    showError("The GLB is ready, but this browser cannot show it", String(error));
  }
}

/** @param {Reply} reply */
async function present(reply) {
  Object.assign(state, { reply, surveys: reply.surveys });
  if (reply.description && !keptClips().length) state.leftOut.clear(); // as the command then keeps all
  showFiles(state.files, reply, { choose, remove });
  byId("missing-hint").hidden = reply.description?.files.every(({ found }) => found) ?? true;
  showCounts(reply.description);
  showWarnings(reply.warnings);
  showError(reply.error && "This could not be converted", reply.error);
  byId("download").textContent = reply.glb ? `Download GLB · ${sizeText(reply.glb.length)}` : "Download GLB";
  await preview(reply);
  if (isWorking || reply !== state.reply) return;
  play(state.playing);
  showProgress();
  inputById("download").disabled = !reply.glb;
}

/** @param {Reply} reply */
function finish(reply) {
  isWorking = false;
  present(reply);
}

function startWorker() {
  const started = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  started.onmessage = ({ data }) => (data.reply ? finish(data.reply) : showProgress(data.progress));
  started.onerror = (event) => {
    worker = undefined;
    finish({ ...emptyReply(), error: event.message ?? "The converter could not be loaded." });
  };
  return started;
}

function update() {
  if (isWorking) {
    worker?.terminate(); // its result is no longer wanted
    worker = undefined;
  }
  isWorking = state.files.size > 0;
  byId("welcome").hidden = isWorking;
  byId("workspace").hidden = !isWorking;
  if (!isWorking) {
    state = emptyState();
    return void present(state.reply);
  }
  inputById("download").disabled = true;
  showError();
  showProgress({ text: "Reading the files" });
  const { files, surveys, model, leftOut } = state;
  /** @type {import("./worker.js").Request} */
  const request = { files, surveys, model, leftOut, web: inputById("web").checked, inPlace: inputById("in-place").checked };
  (worker ??= startWorker()).postMessage(request);
}

/** @param {string} path */
function choose(path) {
  state.model = path;
  update();
}

/** @param {string} path */
function remove(path) {
  state.files.delete(path);
  state.surveys = new Map(); // another file may have needed this one
  update();
}

/** @param {Promise<import("./dropped.js").Dropped[]> | import("./dropped.js").Dropped[]} listing */
async function add(listing) {
  try {
    for (const [path, file] of await listing) state.files.set(path, file);
    state.surveys = new Map();
    update();
  } catch (error) {
    byId("welcome").hidden = true;
    byId("workspace").hidden = false;
    showError("The files could not be read", String(error));
  }
}

/** @type {(name: string) => Promise<import("./dropped.js").Dropped>} */
const fetchExample = async (name) => [name, new File([await (await fetch(name)).blob()], name)];

function download() {
  const { glb, model = "" } = state.reply;
  const href = URL.createObjectURL(new Blob(glb && [glb], { type: "model/gltf-binary" }));
  element("a", { href, download: model.replace(/^.*\/|\.[^.]*$/g, "") + ".glb" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

for (const button of document.querySelectorAll("button")) {
  const { opens } = button.dataset;
  if (opens) button.onclick = () => byId(opens).click();
}
for (const input of [inputById("file-input"), inputById("folder-input")]) {
  input.onchange = () => {
    if (input.files) add(chosenFiles(input.files));
    input.value = "";
  };
}
byId("example").onclick = () => add(Promise.all(["ember.dae", "ember.png"].map(fetchExample)));
byId("clear").onclick = () => (state.files.clear(), update());
byId("web").onchange = byId("in-place").onchange = update;
byId("download").onclick = download;
byId("play").onclick = () => setPlaying(!stage?.isPlaying);
byId("time").oninput = () => (setPlaying(false), stage?.seek(inputById("time").valueAsNumber));

document.ondragover = (event) => (event.preventDefault(), document.body.classList.add("dragging"));
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  if (event.dataTransfer) add(droppedFiles(event.dataTransfer));
};
present(state.reply);
