// Drives dist/web in headless Chromium. Its requests are answered from files, with no server.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { CORPUS, example, exampleFolder, manualBlocks, native, NEEDS_CORPUS, PROJECT, requireTool, validated } from "./support.mjs";

const ORIGIN = "https://files.invalid";
const DESKTOP = { width: 1100, height: 700 };
const PHONE = { width: 375, height: 700 };
const TYPES = { js: "text/javascript", html: "text/html", css: "text/css", svg: "image/svg+xml" };

const browser = await requireTool("playwright-core").chromium.launch({
  executablePath: "/usr/bin/chromium",
  args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
});
after(() => browser.close());

/** The test fails on an error in the page, or a request to anywhere else. Drawing without a GPU is
 * slow, so the larger window starts paused. */
async function open(t, viewport, site = join(PROJECT, "dist/web")) {
  const context = await browser.newContext({ viewport, reducedMotion: viewport === DESKTOP ? "reduce" : null });
  const faults = [];
  await context.route(/^https?:/, (route) => {
    const { origin, pathname } = new URL(route.request().url());
    if (origin !== ORIGIN) return faults.push(origin), route.abort();
    return route.fulfill({ path: join(site, pathname), contentType: TYPES[pathname.split(".").at(-1)] });
  });
  const page = await context.newPage();
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`${ORIGIN}/index.html`);
  return page;
}

/** Drops files and folders as the system does. */
async function drop(page, ...files) {
  const session = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: 150, y: 200, data: { items: [], files, dragOperationsMask: 1 } });
  }
}

const shoot = (page, name) => page.screenshot({ path: join(PROJECT, `build-wasm/screenshots/${name}.png`), fullPage: true });
const textsOf = (page, selector) => page.locator(selector).allInnerTexts();
const settled = (page) => page.locator("#download:enabled").waitFor();

async function download(page) {
  const [saved] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  return { name: saved.suggestedFilename(), bytes: readFileSync(await saved.path()) };
}

/** The clock must advance by itself, and two times must give two pictures. It is left paused. */
async function assertPlays(page, clip) {
  await page.getByRole("button", { name: new RegExp(`^${clip} \\d`) }).click();
  if ((await page.innerText("#play")) === "Play") await page.click("#play");
  await page.waitForFunction((before) => document.querySelector("#time").value !== before, await page.inputValue("#time"));
  const pictures = [];
  const { x, y, width, height } = await page.locator("#canvas").boundingBox();
  for (const time of ["0.1", "0.4"]) {
    await page.locator("#time").fill(time);
    pictures.push(await page.screenshot({ clip: { x, y, width, height: height - 80 } })); // above the player
  }
  assert.ok(!pictures[0].equals(pictures[1]), `${clip} does not move`);
}

test("a character and two clips play, and download as the native GLB", NEEDS_CORPUS, async (t) => {
  const page = await open(t, DESKTOP);
  await shoot(page, "welcome");
  const [running, model, walking] = ["clips/running.fbx", "testMan.fbx", "clips/walking.fbx"].map((name) => join(CORPUS, "mixamo", name));
  await drop(page, running, model, walking);
  await settled(page);
  assert.match((await textsOf(page, "#files li"))[0], /testMan.fbx\s+The model/);
  const { name, bytes } = await download(page);
  assert.equal(name, "testMan.glb");
  assert.deepEqual((await validated(bytes)).animations.slice(-2).map((clip) => clip.name), ["running", "walking"]);
  assert.ok(native(".", ["convert", model, "--clips-from", running, "--clips-from", walking, "-o", "-", "--to", "glb"]).stdout.equals(bytes));

  await assertPlays(page, "walking");
  await assertPlays(page, "running");
  await shoot(page, "character");
});

test("on a phone, a folder is dropped, a clip is left out, and the file is made small", async (t) => {
  const page = await open(t, PHONE);
  await shoot(page, "phone-welcome");
  const folder = exampleFolder();
  mkdirSync(join(folder, "hero/textures"), { recursive: true });
  renameSync(join(folder, "hero.dae"), join(folder, "hero/<img src=x>.dae"));
  renameSync(join(folder, "ember.png"), join(folder, "hero/textures/ember.png"));
  await drop(page, join(folder, "hero"));
  await settled(page);
  await page.getByRole("button", { name: "Pause" }).click();
  assert.match((await textsOf(page, "#files li"))[0], /^<img src=x>.dae/);
  const whole = (await download(page)).bytes;

  await page.getByLabel("Keep idle").uncheck();
  await page.check("#web"); // while the last change is still being converted
  const { bytes } = await download(page);
  const { animations, images } = await validated(bytes);
  assert.deepEqual([animations.map((clip) => clip.name), images[0].mimeType], [["walk", "wave"], "image/webp"]);
  assert.ok(bytes.length < whole.length / 2);
  await page.evaluate(() => scrollTo(0, 0));
  await assertPlays(page, "wave");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
  await shoot(page, "phone");
});

test("a broken file shows its error, and neither it nor a foreign clip stops a good model", async (t) => {
  const page = await open(t, DESKTOP);
  const folder = exampleFolder();
  writeFileSync(join(folder, "broken.fbx"), example("fbx").subarray(0, 9000));
  await drop(page, join(folder, "broken.fbx"));
  await page.locator("#error").waitFor();
  assert.equal(await page.innerText("#error-text"), String(native(folder, ["info", "broken.fbx"]).stderr).trim());
  assert.ok(await page.isDisabled("#download"));
  await shoot(page, "error");

  await drop(page, join(folder, "hero.dae"), join(PROJECT, "fuzz/seeds/bvh/arm.bvh"));
  await settled(page);
  assert.match(await page.innerText("#warnings-section"), /ember.png.*Drop the missing files/s);
  assert.match((await textsOf(page, "#files .failed")).join(), /arm.bvh.*do not fit.*broken.fbx.*cut short/s);
  await shoot(page, "warning");

  await page.click("#clear");
  await page.click("#example");
  await page.check("#in-place");
  const inPlace = native(folder, "convert hero.dae -o - --to glb --root-motion in-place".split(" ")).stdout;
  assert.ok(inPlace.equals((await download(page)).bytes));
  assert.deepEqual([await page.isVisible("#warnings"), await page.isVisible("#error")], [false, false]);
  assert.match(await page.innerText("#counts"), /2,692 triangles/);
});

test("the manual's worker uses the package with no bundler", async (t) => {
  writeFileSync("worker.js", manualBlocks("js")[1]);
  writeFileSync("index.html", '<!doctype html><link rel="icon" href="data:,">');
  const page = await open(t, PHONE, resolve("."));
  const start = await page.evaluate(() => new Promise((resolve, reject) => {
    const worker = new Worker("worker.js", { type: "module" });
    worker.onmessage = ({ data }) => resolve(data.error ?? String.fromCharCode(...data.bytes.subarray(0, 2)));
    worker.onerror = reject;
    worker.postMessage(new File(["v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"], "triangle.obj"));
  }));
  assert.equal(start, "PK");
});
