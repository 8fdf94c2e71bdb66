// Runs the command, which is compiled to WebAssembly, on a host's files.
import start from "./module.js";

/**
 * What the module needs of a file system. A failure is an error whose `code` is an errno name.
 * Descriptors 0, 1 and 2 are the standard streams.
 * @typedef {object} Host
 * @property {(file: string | number) => Status} stat
 * @property {(descriptor: number) => boolean} isTerminal
 * @property {(path: string) => string} realPath
 * @property {(folder: string) => string[]} list
 * @property {(path: string) => number} open For reading.
 * @property {(path: string) => number} create What is written replaces the file at `commit`.
 * @property {(path: string) => void} commit
 * @property {(path: string) => void} release Drops what was not committed.
 * @property {(descriptor: number, bytes: Uint8Array) => number} read
 * @property {(descriptor: number, bytes: Uint8Array) => number} write
 * @property {(descriptor: number) => void} close
 */

/** @typedef {{kind: "file" | "folder" | "stream", size: number, modified: number}} Status */

/**
 * Every run has an instance of its own, so its memory is returned, and no state carries over.
 * @param {WebAssembly.Module} compiled
 * @param {Host} [host]
 * @returns {Promise<import("./module.js").Instance>}
 */
export function instantiate(compiled, host) {
  return new Promise((resolve, reject) => {
    start({
      host,
      printErr: () => {}, // it would repeat what is thrown
      instantiateWasm(imports, receive) {
        WebAssembly.instantiate(compiled, imports).then(receive).catch(reject);
        return {};
      },
    }).then(resolve, reject);
  });
}

/**
 * @param {WebAssembly.Module} compiled
 * @param {string[]} words The arguments after the program's name.
 * @param {Host} host
 * @returns {Promise<number>} The exit status.
 */
export async function runCommand(compiled, words, host) {
  const instance = await instantiate(compiled, host);
  const status = instance.callMain(words);
  instance._fflush(0);
  return status;
}
