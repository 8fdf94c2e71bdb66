// The real file system and standard streams, under Node.
import fs from "node:fs";
import paths from "node:path";

const TEMPORARY = /^\.meshkiln-(\d+)-\d+\.tmp$/;
const DESCRIPTOR = /^\/(?:dev\/std(in|out|err)|(?:dev|proc\/self)\/fd\/(\d+))$/;
const SMALL_FOLDER_BYTES = 64 << 10;

/** @param {unknown} error */
const codeOf = (error) => /** @type {NodeJS.ErrnoException} */ (error).code;

/**
 * The open descriptor that a path such as /dev/stdout names.
 * @param {string} path
 */
function descriptorNamedBy(path) {
  const match = DESCRIPTOR.exec(path);
  return match ? Number(match[2] ?? ["in", "out", "err"].indexOf(match[1])) : undefined;
}

/**
 * Unlike realpath, this reaches a file that does not exist yet.
 * @param {string} path
 * @returns {string}
 */
function followLinks(path) {
  if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return followLinks(paths.resolve(fs.realpathSync.native(paths.dirname(path)), fs.readlinkSync(path)));
}

/**
 * Node cannot handle a signal while the module runs, so an interrupted run leaves its file behind.
 * @param {string} folder
 */
function removeStaleTemporaries(folder) {
  for (const name of fs.statSync(folder).size <= SMALL_FOLDER_BYTES ? fs.readdirSync(folder) : []) {
    const owner = TEMPORARY.exec(name)?.[1];
    try {
      if (owner) process.kill(Number(owner), 0);
    } catch (error) {
      if (codeOf(error) === "ESRCH") fs.rmSync(paths.join(folder, name), { force: true });
    }
  }
}

/**
 * A pipe that the parent process made non-blocking must be waited for.
 * @param {() => number} move
 */
function whenReady(move) {
  for (;;) {
    try {
      return move();
    } catch (error) {
      if (codeOf(error) === "EOF") return 0;
      if (codeOf(error) !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/** @returns {import("./command.js").Host} */
export function nodeHost() {
  /** @type {Map<string, {temporary: string, target: string}>} */
  const pending = new Map();
  /** @type {Set<number>} */
  const opened = new Set();
  let nextNumber = 0;

  /** @type {(path: string, flags: string) => number} */
  const open = (path, flags) => {
    const descriptor = fs.openSync(path, flags);
    opened.add(descriptor);
    return descriptor;
  };

  return {
    stat(file) {
      const status = typeof file === "number" ? fs.fstatSync(file) : fs.statSync(file);
      const isFile = status.isFile() && descriptorNamedBy(String(file)) === undefined;
      const kind = isFile ? "file" : status.isDirectory() ? "folder" : "stream";
      return { kind, size: status.size, modified: status.mtimeMs };
    },
    isTerminal: (descriptor) => // the first test spares the loading of Node's streams
      fs.fstatSync(descriptor).isCharacterDevice() && Boolean((descriptor === 1 ? process.stdout : process.stderr).isTTY),
    realPath: (path) => fs.realpathSync.native(path).replaceAll(paths.sep, "/"),
    list: (folder) => fs.readdirSync(folder),
    open: (path) => descriptorNamedBy(path) ?? open(path, "r"),
    create(path) {
      const named = descriptorNamedBy(path);
      if (named !== undefined) return named;
      const existing = fs.statSync(path, { throwIfNoEntry: false });
      if (existing && !existing.isFile()) return open(path, "w");
      if (existing) fs.accessSync(path, fs.constants.W_OK);

      const target = followLinks(path);
      const folder = fs.realpathSync.native(paths.dirname(target));
      if (!nextNumber) removeStaleTemporaries(folder);
      const temporary = paths.join(folder, `.meshkiln-${process.pid}-${nextNumber++}.tmp`);
      const descriptor = open(temporary, "wx");
      pending.set(path, { temporary, target });
      if (existing) fs.fchmodSync(descriptor, existing.mode & 0o777);
      return descriptor;
    },
    commit(path) {
      const output = pending.get(path);
      if (output) fs.renameSync(output.temporary, output.target);
      pending.delete(path);
    },
    release(path) {
      const output = pending.get(path);
      pending.delete(path);
      if (output) fs.unlinkSync(output.temporary);
    },
    read: (descriptor, bytes) => whenReady(() => fs.readSync(descriptor, bytes)),
    write: (descriptor, bytes) => whenReady(() => fs.writeSync(descriptor, bytes)),
    close(descriptor) {
      if (opened.delete(descriptor)) fs.closeSync(descriptor);
    },
  };
}
