// The promise API. Each call runs the command on files in memory.
import { instantiate, runCommand } from "./command.js";
import { join, MemoryHost, normalize } from "./memory_host.js";
import { Messages } from "./messages.js";

/** @typedef {import("./messages.js").Warning} Warning */
/** @typedef {import("./messages.js").Progress} Progress */
/** @typedef {import("./description.js").Description} Description */

/** @typedef {ArrayBufferView | ArrayBuffer | Blob | string} Content A string is a file's text. */

/** @typedef {Record<string, Content>} Files By path, with slashes between folders. */

/**
 * @typedef {object} Context
 * @property {Files} [files] What the inputs and the options refer to, such as textures and clips.
 * @property {(progress: Progress) => void} [onProgress] Called during long work.
 */

/** @typedef {import("./options.js").ConvertOptions & Context} ConvertOptions */
/** @typedef {import("./options.js").BakeOptions & Context} BakeOptions */
/** @typedef {import("./options.js").InfoOptions & Context} InfoOptions */

/**
 * @typedef {object} Outcome
 * @property {Uint8Array<ArrayBuffer>} bytes The output.
 * @property {Record<string, Uint8Array<ArrayBuffer>>} files Every file that was written, by path.
 * @property {Warning[]} warnings
 * @property {string[]} notes The command's other messages, such as the sizes that `web` reports.
 */

/** The message is the command's own, which names the file, the place and the cause. */
export class MeshkilnError extends Error {
  name = "MeshkilnError";

  /**
   * @param {string} message
   * @param {number} status
   * @param {Warning[]} warnings
   */
  constructor(message, status, warnings) {
    super(message);
    /** 1 for bad input, and 2 for wrong options. */
    this.status = status;
    this.warnings = warnings;
  }
}

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

/** @param {URL} url */
async function readModule(url) {
  if (url.protocol === "file:") {
    const name = "node:fs/promises"; // not a literal, so that a bundler for browsers leaves it out
    return (await import(/* webpackIgnore: true */ /* @vite-ignore */ name)).readFile(url);
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: cannot read: HTTP status ${response.status}`);
  return response.arrayBuffer();
}

function compile() {
  compiled ??= readModule(new URL("./meshkiln.wasm", import.meta.url))
    .then((bytes) => WebAssembly.compile(bytes))
    .catch((error) => {
      compiled = undefined; // so that a later call tries again
      throw error;
    });
  return compiled;
}

/**
 * @param {string} path
 * @param {Content} content
 */
async function bytesOf(path, content) {
  if (typeof content === "string") return new TextEncoder().encode(content);
  if (ArrayBuffer.isView(content)) return new Uint8Array(content.buffer, content.byteOffset, content.byteLength);
  if (content instanceof ArrayBuffer) return new Uint8Array(content);
  if (content instanceof Blob) return new Uint8Array(await content.arrayBuffer());
  throw new TypeError(`${path}: the content must be a typed array, an ArrayBuffer, a Blob or a string`);
}

/**
 * `{rootMotion: "root", web: true}` gives `--root-motion root --web`. An array repeats its option.
 * @param {object} options
 */
function wordsOf(options) {
  return Object.entries(options).flatMap(([name, given]) => {
    const option = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    const values = [given].flat().filter((value) => value !== false && value !== undefined && value !== null);
    return values.map((value) => (value === true ? option : `${option}=${value}`));
  });
}

/**
 * Runs a command line, such as `["draw", "hero.fbx", "-o", "-"]`. `bytes` is its standard output.
 * @param {string[]} words
 * @param {Context} [context]
 * @returns {Promise<Outcome>}
 */
export async function run(words, { files = {}, onProgress } = {}) {
  const messages = new Messages(onProgress);
  const host = new MemoryHost((bytes) => messages.add(bytes));
  for (const [path, content] of Object.entries(files)) host.add(path, await bytesOf(path, content));
  const status = await runCommand(await compile(), words, host);
  const { warnings, lines } = messages;
  if (status) throw new MeshkilnError(lines.join("\n"), status, warnings);
  return { bytes: join(host.standardOutput), files: Object.fromEntries(host.written), warnings, notes: lines };
}

/**
 * @param {string} command
 * @param {Files} inputs
 * @param {Context & Record<string, unknown>} options
 */
async function runOn(command, inputs, { files, onProgress, ...options }) {
  if (Object.prototype.toString.call(inputs) !== "[object Object]") {
    throw new TypeError(`${command} takes its inputs by name, as in {"hero.fbx": bytes}`);
  }
  const words = [command, ...wordsOf(options), "--", ...Object.keys(inputs)];
  const outcome = await run(words, { files: { ...files, ...inputs }, onProgress });
  return { ...outcome, bytes: outcome.files[normalize(String(options.output))] ?? outcome.bytes };
}

/**
 * Converts the first input, to GLB unless `output` or `to` names another format. A later input adds
 * its clips, or is added whole if its joints do not match.
 * @param {Files} inputs
 * @param {ConvertOptions} [options]
 * @returns {Promise<Outcome>}
 */
export function convert(inputs, options = {}) {
  return runOn("convert", inputs, { ...options, output: options.output ?? `output.${options.to ?? "glb"}` });
}

/**
 * Bundles each input's first clip for three.js, as CBOR unless `output` ends in .json.
 * @param {Files} inputs
 * @param {BakeOptions} [options]
 * @returns {Promise<Outcome>}
 */
export function bake(inputs, options = {}) {
  return runOn("bake", inputs, { ...options, output: options.output ?? "output.cbor" });
}

/**
 * Describes the inputs as `convert` sees them.
 * @param {Files} inputs
 * @param {InfoOptions} [options]
 * @returns {Promise<Description>}
 */
export async function info(inputs, options = {}) {
  const { bytes } = await runOn("info", inputs, { ...options, json: true });
  return JSON.parse(new TextDecoder().decode(bytes));
}

/**
 * The extensions of the formats that can be read, in lower case and without dots.
 * @returns {Promise<string[]>}
 */
export async function readableExtensions() {
  const instance = await instantiate(await compile());
  return instance.UTF8ToString(instance._kiln_readable_extensions()).split(" ").filter(Boolean);
}
