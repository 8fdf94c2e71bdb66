#!/usr/bin/env node
import { runCommand } from "./command.js";
import { compileModule, nodeHost } from "./node_host.js";

// The module separates folders with slashes, which Windows also accepts.
const words = process.argv.slice(2).map((word) => (process.platform === "win32" ? word.replaceAll("\\", "/") : word));
process.exit(await runCommand(compileModule(), words, nodeHost()));
