// Files in memory. Paths start from one root, which is also the current folder.

/** @typedef {import("./command.js").Host} Host */
/** @typedef {{bytes: Uint8Array, position: number}} Reader */

/**
 * @param {string} code
 * @returns {never}
 */
function fail(code) {
  throw Object.assign(new Error(code), { code });
}

/**
 * The path from the root, with no dots and no slash at either end.
 * @param {string} path
 */
export function normalize(path) {
  /** @type {string[]} */
  const parts = [];
  for (const part of path.split("/")) {
    if (part === "..") parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return parts.join("/");
}

/** @param {Uint8Array[]} chunks */
export function join(chunks) {
  const whole = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  chunks.reduce((start, chunk) => (whole.set(chunk, start), start + chunk.length), 0);
  return whole;
}

/** @implements {Host} */
export class MemoryHost {
  /** @type {Map<string, Uint8Array<ArrayBuffer>>} What the command has written, by path. */
  written = new Map();
  /** @type {Uint8Array[]} */
  standardOutput = [];

  /** @type {Map<string, Uint8Array>} */
  #files = new Map();
  /** @type {Map<string, Set<string>>} */
  #folders = new Map([["", new Set()]]);
  /** @type {Map<string, Uint8Array[]>} */
  #pending = new Map();
  /** @type {(Reader | Uint8Array[] | undefined)[]} By descriptor. */
  #streams = [{ bytes: new Uint8Array(), position: 0 }, this.standardOutput, undefined];
  #onMessages;

  /** @param {(bytes: Uint8Array) => void} onMessages Receives standard error. */
  constructor(onMessages) {
    this.#onMessages = onMessages;
  }

  /**
   * @param {string} path
   * @param {Uint8Array} bytes
   */
  add(path, bytes) {
    this.#files.set(normalize(path), bytes);
    this.#enter(normalize(path));
  }

  /**
   * Lists a file or a folder in its parent, which is made if need be.
   * @param {string} path
   */
  #enter(path) {
    const slash = path.lastIndexOf("/");
    const folder = path.slice(0, Math.max(slash, 0));
    if (!this.#folders.has(folder)) {
      this.#folders.set(folder, new Set());
      this.#enter(folder);
    }
    this.#folders.get(folder)?.add(path.slice(slash + 1));
  }

  /** @param {number} descriptor */
  #reader(descriptor) {
    const stream = this.#streams[descriptor];
    return stream && !Array.isArray(stream) ? stream : fail("EBADF");
  }

  /** @type {Host["stat"]} */
  stat(file) {
    if (file === "") fail("ENOENT");
    const bytes = typeof file === "number" ? this.#reader(file).bytes : this.#files.get(normalize(file));
    if (bytes) return { kind: "file", size: bytes.length, modified: 0 };
    return this.#folders.has(normalize(String(file))) ? { kind: "folder", size: 0, modified: 0 } : fail("ENOENT");
  }

  /** @type {Host["isTerminal"]} The command reports its progress only to a terminal. */
  isTerminal(descriptor) {
    return descriptor === 2;
  }

  /** @type {Host["realPath"]} */
  realPath(path) {
    this.stat(path);
    return `/${normalize(path)}`;
  }

  /** @type {Host["list"]} */
  list(folder) {
    return [...(this.#folders.get(normalize(folder)) ?? fail("ENOENT"))];
  }

  /** @type {Host["open"]} */
  open(path) {
    return this.#streams.push({ bytes: this.#files.get(normalize(path)) ?? fail("ENOENT"), position: 0 }) - 1;
  }

  /** @type {Host["create"]} */
  create(path) {
    if (this.#folders.has(normalize(path))) fail("EISDIR");
    /** @type {Uint8Array[]} */
    const chunks = [];
    this.#pending.set(path, chunks);
    return this.#streams.push(chunks) - 1;
  }

  /** @type {Host["commit"]} */
  commit(path) {
    const bytes = join(this.#pending.get(path) ?? fail("ENOENT"));
    this.add(path, bytes);
    this.written.set(normalize(path), bytes);
  }

  /** @type {Host["release"]} */
  release(path) {
    this.#pending.delete(path);
  }

  /** @type {Host["read"]} */
  read(descriptor, bytes) {
    const reader = this.#reader(descriptor);
    const part = reader.bytes.subarray(reader.position, reader.position + bytes.length);
    bytes.set(part);
    reader.position += part.length;
    return part.length;
  }

  /** @type {Host["write"]} */
  write(descriptor, bytes) {
    const stream = this.#streams[descriptor];
    if (descriptor === 2) this.#onMessages(bytes.slice());
    else if (Array.isArray(stream)) stream.push(bytes.slice());
    else fail("EBADF");
    return bytes.length;
  }

  /** @type {Host["close"]} */
  close(descriptor) {
    this.#streams[descriptor] = undefined;
  }
}
