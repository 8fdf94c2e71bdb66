#!/usr/bin/env node
// The command. The package has it bundled as one CommonJS file, which Node starts sooner.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runCommand } from "./command.js";
import { nodeHost } from "./node_host.js";

// Most runs are over before optimising the module, or checking its unused code, would pay.
setFlagsFromString("--wasm-lazy-compilation --wasm-lazy-validation --wasm-tiering-budget=300000000");
const compiled = new WebAssembly.Module(readFileSync(join(import.meta.dirname, "meshkiln.wasm")));

// The module separates folders with slashes, which Windows also accepts.
const words = process.argv.slice(2).map((word) => (process.platform === "win32" ? word.replaceAll("\\", "/") : word));
runCommand(compiled, words, nodeHost()).then(process.exit);
