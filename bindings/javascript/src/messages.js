// Sorts what the command prints on standard error into progress, warnings and other lines.

/**
 * @typedef {object} Warning
 * @property {string} place The file, with a line or a byte if there is one.
 * @property {string} text
 * @property {number} count How many times it applied.
 */

/**
 * @typedef {object} Progress
 * @property {string} stage
 * @property {number} fraction From 0 to 1, within the stage.
 */

// The command replaces control characters in users' text, so these two cannot come from a file.
const CLEAR_LINE = "\x1b[K";
const PROGRESS = /^\r\[[# ]*\] +(\d+)% (.*)/;
const WARNING = /^(.*?): warning: (.*?)(?: \((\d+) in all\))?$/;

export class Messages {
  /** @type {Warning[]} */
  warnings = [];
  /** @type {string[]} */
  lines = [];

  #decoder = new TextDecoder();
  #unfinished = "";
  #onProgress;

  /** @param {(progress: Progress) => void} [onProgress] */
  constructor(onProgress) {
    this.#onProgress = onProgress;
  }

  /** @param {Uint8Array} bytes */
  add(bytes) {
    const text = this.#unfinished + this.#decoder.decode(bytes, { stream: true });
    const lines = text.replaceAll(CLEAR_LINE, "\n").split("\n");
    this.#unfinished = lines.pop() ?? "";
    for (const line of lines) {
      const progress = PROGRESS.exec(line);
      const warning = WARNING.exec(line);
      if (progress) this.#onProgress?.({ stage: progress[2], fraction: Number(progress[1]) / 100 });
      else if (warning) this.warnings.push({ place: warning[1], text: warning[2], count: Number(warning[3] ?? 1) });
      else if (line !== "\r") this.lines.push(line);
    }
  }
}
