// pack.js BUILD OUT: assembles the npm package and the web page from the module in the folder BUILD.
// Writes OUT/meshkiln-VERSION.tgz and OUT/web.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { declareOptions } from "./options.js";

const HOME = fileURLToPath(new URL("..", import.meta.url));
const PROJECT = join(HOME, "../..");
const [build, out] = process.argv.slice(2).map((path) => resolve(path));
const staged = join(build, "package");

/** @type {(program: string, ...words: string[]) => string} */
const outputOf = (program, ...words) =>
  execFileSync(program, words, { cwd: staged, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

/** @type {(...words: string[]) => string} */
const meshkiln = (...words) => outputOf(process.execPath, "src/cli.cjs", ...words);

/** @type {(from: string, to: string) => void} */
const copy = (from, to) => cpSync(from, to, { recursive: true });

function bundleCommand() {
  buildSync({
    entryPoints: [join(staged, "src/cli.js")],
    bundle: true,
    platform: "node",
    define: { "import.meta.dirname": "__dirname" },
    absWorkingDir: staged,
    outfile: "src/cli.cjs",
  });
  for (const name of ["cli.js", "node_host.js"]) rmSync(join(staged, "src", name));
}

function writeTypes() {
  writeFileSync(join(staged, "src/options.d.ts"), declareOptions((command) => meshkiln(command, "--help")));
  const compilerOptions = { noEmit: false, declaration: true, emitDeclarationOnly: true, types: [],
                            rootDir: "package/src", outDir: "package/types" };
  const project = { extends: join(HOME, "tsconfig.json"), compilerOptions, include: ["package/src/index.js"] };
  writeFileSync(join(build, "tsconfig.json"), JSON.stringify(project));
  execFileSync(join(HOME, "node_modules/.bin/tsc"), ["-p", build], { stdio: "inherit" });
  for (const name of readdirSync(join(staged, "src")).filter((each) => each.endsWith(".d.ts"))) {
    copy(join(staged, "src", name), join(staged, "types", name));
    rmSync(join(staged, "src", name));
  }
}

function makePackage() {
  const manifest = JSON.parse(readFileSync(join(HOME, "package.json"), "utf8"));
  delete manifest.devDependencies;
  rmSync(staged, { recursive: true, force: true });
  copy(join(HOME, "src"), join(staged, "src"));
  copy(join(build, "meshkiln.js"), join(staged, "src/module.js"));
  copy(join(build, "meshkiln.wasm"), join(staged, "src/meshkiln.wasm"));
  copy(join(build, "licenses"), join(staged, "licenses"));
  copy(join(PROJECT, "LICENSE"), join(staged, "LICENSE"));
  copy(join(PROJECT, "docs/javascript.md"), join(staged, "README.md"));
  bundleCommand();
  manifest.version = meshkiln("--version").split(/\s/)[1];
  writeFileSync(join(staged, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  writeTypes();
  return outputOf("npm", "pack", "--silent", "--pack-destination", out).trim();
}

function makePage() {
  const site = join(out, "web");
  rmSync(site, { recursive: true, force: true });
  buildSync({
    entryPoints: ["main.js", "worker.js", "style.css"].map((name) => join(HOME, "page", name)),
    alias: { meshkiln: join(staged, "src/index.js") },
    bundle: true,
    format: "esm",
    minify: true,
    outdir: site,
  });
  for (const name of ["index.html", "icon.svg"]) copy(join(HOME, "page", name), join(site, name));
  for (const name of ["ember.dae", "ember.png"]) copy(join(PROJECT, "examples/ember", name), join(site, name));
  copy(join(staged, "src/meshkiln.wasm"), join(site, "meshkiln.wasm"));
  copy(join(staged, "licenses"), join(site, "licenses"));
  copy(join(PROJECT, "LICENSE"), join(site, "licenses/meshkiln.txt"));
  copy(join(HOME, "node_modules/three/LICENSE"), join(site, "licenses/three.txt"));
}

mkdirSync(out, { recursive: true });
const tarball = makePackage();
makePage();
console.log(`Wrote ${join(process.argv[3], tarball)} and ${join(process.argv[3], "web")}`);
