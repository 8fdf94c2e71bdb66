// Decides what each file is for, and converts them. It runs apart from the page, which stays responsive.
import { convert, info, MeshkilnError, readableExtensions } from "meshkiln";

/**
 * What a model file holds, or why it cannot be read.
 * @typedef {{error?: string, size: number, isSkinned: boolean, clips: number, uses: string[]}} Survey
 */

/**
 * @typedef {object} Request
 * @property {Map<string, File>} files
 * @property {Map<string, Survey>} surveys Those that an earlier reply gave for the same files.
 * @property {string | undefined} model The user's choice.
 * @property {Set<string>} leftOut The names of clips.
 * @property {boolean} web
 * @property {boolean} inPlace
 */

/**
 * @typedef {object} Reply
 * @property {Map<string, Survey>} surveys
 * @property {string} [model]
 * @property {string[]} clipFiles
 * @property {Map<string, string>} misfits The files whose clips do not fit the model, and why.
 * @property {import("meshkiln").Description} [description] With every clip.
 * @property {Uint8Array<ArrayBuffer>} [glb]
 * @property {import("meshkiln").Warning[]} warnings
 * @property {string} [error]
 */

/** @typedef {{text: string, fraction?: number}} Progress */

/** @param {Progress} progress */
const report = (progress) => postMessage({ progress });

/** @param {string} name */
const asPattern = (name) => name.replace(/[*?[\\]/g, "\\$&");

/**
 * @param {string} path
 * @param {Record<string, Uint8Array>} files
 * @returns {Promise<Survey>}
 */
async function survey(path, files) {
  try {
    const { counts, files: used } = await info({ [path]: files[path] }, { files });
    const uses = used.filter((file) => file.found && file.path !== path).map((file) => file.path);
    return { size: counts.vertices, isSkinned: counts.skins > 0, clips: counts.clips, uses };
  } catch (error) {
    if (!(error instanceof MeshkilnError)) throw error;
    return { error: error.message, size: 0, isSkinned: false, clips: 0, uses: [] };
  }
}

/**
 * A file of clips may hold the character too, so the one with no clips is preferred among equals.
 * @param {Map<string, Survey>} surveys
 */
function likeliestModel(surveys) {
  const used = new Set([...surveys.values()].flatMap(({ uses }) => uses));
  /** @type {(entry: [string, Survey]) => number[]} */
  const rank = ([path, { error, isSkinned, size, clips }]) =>
    [+!error, +!used.has(path), +(isSkinned && size > 0), size, +!clips];
  const ranked = [...surveys].sort((a, b) => rank(b).map((value, i) => value - rank(a)[i]).find(Boolean) ?? 0);
  return ranked.at(0)?.[0];
}

/**
 * A file whose clips do not fit is set aside, since a folder may hold other characters too.
 * @param {Record<string, Uint8Array>} inputs
 * @param {Record<string, Uint8Array>} files
 * @param {Reply} reply
 */
async function describeWithClips(inputs, files, reply) {
  for (;;) {
    try {
      return await info(inputs, { files, clipsFrom: reply.clipFiles, texturePath: "." });
    } catch (error) {
      const message = error instanceof MeshkilnError ? error.message : "";
      const misfit = reply.clipFiles.find((path) => message.startsWith(`${path}:`));
      if (!misfit) throw error;
      reply.misfits.set(misfit, message);
      reply.clipFiles = reply.clipFiles.filter((path) => path !== misfit);
    }
  }
}

/**
 * Fills in the reply as it goes, so that a failure still leaves the list of files.
 * @param {Request} request
 * @param {Reply} reply
 */
async function work(request, reply) {
  /** @type {Record<string, Uint8Array>} */
  const files = Object.create(null);
  for (const [path, file] of request.files) {
    const bytes = await file.arrayBuffer().catch((error) => {
      throw new Error(`${path}: cannot read, so add it again: ${error.message}`);
    });
    files[path] = new Uint8Array(bytes);
  }
  const extensions = await readableExtensions();
  const paths = Object.keys(files).filter((path) => extensions.some((end) => path.toLowerCase().endsWith(`.${end}`)));
  for (const [i, path] of paths.sort().entries()) {
    report({ text: `Reading ${path}`, fraction: i / paths.length });
    reply.surveys.set(path, request.surveys.get(path) ?? (await survey(path, files)));
  }

  const model = request.model && reply.surveys.has(request.model) ? request.model : likeliestModel(reply.surveys);
  reply.model = model;
  if (!model) throw new Error(`None of these files is a model. Add one that ends in .${extensions.join(", .")}.`);
  const { error, uses } = /** @type {Survey} */ (reply.surveys.get(model));
  if (error) throw new Error(error);
  reply.clipFiles = paths.filter((path) => path !== model && !uses.includes(path) && reply.surveys.get(path)?.clips);

  report({ text: `Converting ${model}` });
  const inputs = { [model]: files[model] };
  const { clips } = (reply.description = await describeWithClips(inputs, files, reply));
  const kept = clips.filter(({ name }) => !request.leftOut.has(name));
  const { bytes, warnings } = await convert(inputs, {
    files,
    clipsFrom: reply.clipFiles,
    texturePath: ".",
    output: "converted.glb" in files ? "output/converted.glb" : "converted.glb",
    clip: kept.length < clips.length ? kept.map(({ name }) => asPattern(name)) : [],
    web: request.web,
    rootMotion: request.inPlace && clips.length ? "in-place" : undefined,
    onProgress: ({ stage, fraction }) => report({ text: `Converting ${model}: ${stage}`, fraction }),
  });
  Object.assign(reply, { glb: bytes, warnings });
}

onmessage = async (/** @type {MessageEvent<Request>} */ { data }) => {
  /** @type {Reply} */
  const reply = { surveys: new Map(), clipFiles: [], misfits: new Map(), warnings: [] };
  await work(data, reply).catch((error) => {
    reply.error = error.message;
    reply.warnings = error.warnings ?? [];
  });
  postMessage({ reply }, { transfer: reply.glb ? [reply.glb.buffer] : [] });
};
