// Runs Khronos's validator on every .glb and .gltf in the given folders, and fails on any error.
// With --warnings, also lists its warnings.
"use strict";
const fs = require("fs");
const path = require("path");
const validator = require("gltf-validator");

const ERROR = 0;
const WARNING = 1;

async function findIssues(file) {
  const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), {
    maxIssues: 0,
    externalResourceFunction: async (uri) =>
      new Uint8Array(fs.readFileSync(path.join(path.dirname(file), decodeURIComponent(uri)))),
  });
  return report.issues.messages;
}

async function main(args) {
  const mildest = args.includes("--warnings") ? WARNING : ERROR;
  const files = args
    .filter((arg) => arg !== "--warnings")
    .flatMap((folder) => fs.readdirSync(folder).map((name) => path.join(folder, name)))
    .filter((file) => /\.(glb|gltf)$/.test(file));
  let failed = 0;
  for (const file of files) {
    const issues = (await findIssues(file)).filter((issue) => issue.severity <= mildest);
    for (const issue of new Map(issues.map((each) => [each.code, each])).values()) {
      console.log(`${file}: ${issue.code} at ${issue.pointer}: ${issue.message}`);
    }
    failed += issues.some((issue) => issue.severity === ERROR);
  }
  console.log(`validator: ${files.length - failed} passed, ${failed} failed`);
  return files.length > 0 && failed === 0;
}

main(process.argv.slice(2)).then((ok) => process.exit(ok ? 0 : 1));
