// Lists what was dropped or chosen, with the contents of folders.

/** @typedef {[path: string, file: File]} Dropped */

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Dropped[]>}
 */
async function filesIn(entry) {
  if (entry.isFile) {
    /** @type {File} */
    const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {Dropped[]} */
  let found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return found;
    found = found.concat(...(await Promise.all(batch.filter(({ name }) => !name.startsWith(".")).map(filesIn))));
  }
}

/**
 * Call it during the drop event, after which the items are gone.
 * @param {DataTransfer} transfer
 * @returns {Promise<Dropped[]>}
 */
export async function droppedFiles(transfer) {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  return entries.length ? (await Promise.all(entries.map(filesIn))).flat() : chosenFiles(transfer.files);
}

/**
 * @param {FileList} list
 * @returns {Dropped[]}
 */
export function chosenFiles(list) {
  /** @type {Dropped[]} */
  const all = [...list].map((file) => [file.webkitRelativePath || file.name, file]);
  return all.filter(([path]) => !path.includes("/."));
}
