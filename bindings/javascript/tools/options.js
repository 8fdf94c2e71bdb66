// Declares the API's options from the command's help, so that the two cannot differ.

const ROW = /^ {2}(?:-\w,| {3}) --([a-z-]+)(?: (\S+))? {2,}(.+)$/gm;

// The API has no use for these.
const OMITTED = ["help", "json", "jobs", "confine"];

/** @type {(name: string) => string} */
const camelCase = (name) => name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());

/**
 * @param {string} command
 * @param {string} help
 */
function declare(command, help) {
  const rows = [...help.matchAll(ROW)];
  if (rows.length !== help.match(/^ {2}(-\w,| {3}) --/gm)?.length) {
    throw new Error(`some options in the help of ${command} were not understood`);
  }
  const members = rows
    .filter(([, name]) => !OMITTED.includes(name))
    .map(([, name, value, text]) => {
      const type = !value ? "boolean" : name === "output" || name === "to" ? "string" : "Value | Value[]";
      const comment = `\`--${name}${value ? ` ${value}` : ""}\`: ${text}`.replaceAll("*/", "*\\/");
      return `  /** ${comment} */\n  ${camelCase(name)}?: ${type};\n`;
    });
  return `export type ${camelCase(`-${command}`)}Options = {\n${members.join("")}};\n`;
}

/** @param {(command: string) => string} helpOf */
export function declareOptions(helpOf) {
  const commands = ["convert", "bake", "info"].map((command) => declare(command, helpOf(command)));
  return ["export type Value = string | number;\n", ...commands].join("\n");
}
