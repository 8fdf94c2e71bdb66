// The lists beside the model. Names and messages come from users' files, so they are only ever text.

/** @typedef {import("./worker.js").Reply} Reply */

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(id: string) => HTMLInputElement} */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @type {(count: number, one: string, many?: string) => string} */
const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** @param {number} bytes */
export const sizeText = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

/**
 * Replaces a list's rows, and keeps the keyboard's focus on the same control.
 * @param {string} id
 * @param {HTMLElement[]} rows
 */
function fill(id, rows) {
  const controls = () => /** @type {HTMLElement[]} */ ([...byId(id).querySelectorAll("button, input")]);
  const focused = controls().findIndex((control) => control === document.activeElement);
  byId(id).replaceChildren(...rows);
  controls()[focused]?.focus();
}

/** @param {Reply["description"]} description */
export function showCounts(description) {
  const counts = description?.counts;
  const parts = { triangle: counts?.triangles, point: counts?.points, joint: counts?.joints,
                  material: counts?.materials, texture: counts?.textures };
  byId("counts").textContent = Object.entries(parts).flatMap(([name, count]) => (count ? counted(count, name) : [])).join(" · ");
}

/**
 * @param {Map<string, File>} files
 * @param {Reply} reply
 * @param {{choose: (path: string) => void, remove: (path: string) => void}} actions
 */
export function showFiles(files, { surveys, model, clipFiles, misfits }, { choose, remove }) {
  const modelFirst = [...surveys].sort(([a], [b]) => +(b === model) - +(a === model));
  const rows = modelFirst.map(([path, { size, clips, ...survey }]) => {
    const error = survey.error ?? (misfits.has(path) ? "Its clips do not fit the model" : undefined);
    const isUsed = surveys.get(model ?? "")?.uses.includes(path);
    const role = path === model ? "The model" : clipFiles.includes(path) ? counted(clips, "clip") : isUsed ? "Used by the model" : "Not used";
    const detail = !error ? `${role} · ${sizeText(files.get(path)?.size ?? 0)}` : path === model ? "Cannot be read" : error;
    return element("li", { className: error ? "failed" : "" },
      element("span", { className: "name", title: misfits.get(path) ?? path }, path.split("/").at(-1) ?? "", element("small", {}, detail)),
      element("button", { className: "action", hidden: path === model || !size, onclick: () => choose(path) }, "Use as model"),
      element("button", { className: "action", ariaLabel: `Remove ${path}`, onclick: () => remove(path) }, "✕"));
  });
  const others = [...files.keys()].filter((path) => !surveys.has(path));
  const summary = element("small", { title: others.join("\n") }, `${counted(others.length, "other file")}, such as textures`);
  fill("files", others.length ? [...rows, element("li", {}, summary)] : rows);
}

/**
 * @param {{name: string, duration: number}[]} clips
 * @param {{leftOut: Set<string>, playing: string | undefined}} state
 * @param {{toggle: (name: string) => void, play: (name: string) => void}} actions
 */
export function showClips(clips, { leftOut, playing }, { toggle, play }) {
  const keptCount = clips.filter(({ name }) => !leftOut.has(name)).length;
  byId("clips-section").hidden = byId("in-place-row").hidden = !clips.length;
  fill("clips", clips.map(({ name, duration }) => {
    const isKept = !leftOut.has(name);
    return element("li", {},
      element("input", { type: "checkbox", checked: isKept, disabled: isKept && keptCount === 1,
                         ariaLabel: `Keep ${name}`, onchange: () => toggle(name) }),
      element("button", { disabled: !isKept, ariaPressed: String(name === playing), onclick: () => play(name) },
        element("span", {}, name), element("small", {}, `${duration.toFixed(2)} s`)));
  }));
}

/** @param {Reply["warnings"]} warnings */
export function showWarnings(warnings) {
  byId("warnings-section").hidden = !warnings.length;
  fill("warnings", warnings.map(({ place, text, count }) =>
    element("li", {}, element("small", {}, place), count > 1 ? `${text} (${count} in all)` : text)));
}

/** @param {import("./worker.js").Progress} [progress] */
export function showProgress(progress) {
  byId("progress").hidden = !progress;
  byId("progress-text").textContent = progress?.text ?? "";
  if (progress?.fraction) byId("progress-bar").setAttribute("value", String(progress.fraction));
  else byId("progress-bar").removeAttribute("value");
}

/**
 * @param {string} [title]
 * @param {string} [text]
 */
export function showError(title = "", text = "") {
  byId("error").hidden = !title;
  byId("error-title").textContent = title;
  byId("error-text").textContent = text;
}
