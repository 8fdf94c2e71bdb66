// Opens gltf_page.mjs in headless Chromium. Its requests are answered from files, with no server.
import { fileURLToPath } from "node:url";

const ORIGIN = "https://files.invalid";

/** @param {string} path An absolute path. @returns {string} */
export function urlOf(path) {
  return ORIGIN + path.split("/").map(encodeURIComponent).join("/");
}

/** In the page, `window.tools` has the exports of gltf_page.mjs. The caller passes in Playwright's
 * launcher and the folder of three.js, from its own node_modules.
 * @param {import("playwright-core").BrowserType} chromium @param {string} three
 * @returns {Promise<{page: import("playwright-core").Page, close: () => Promise<void>}>} */
export async function openPage(chromium, three) {
  const browser = await chromium.launch({
    executablePath: "/usr/bin/chromium",
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
  });
  const page = await browser.newPage();
  const imports = { three: urlOf(`${three}/build/three.module.js`), "three/addons/": urlOf(`${three}/examples/jsm/`) };
  const html = `<script type="importmap">${JSON.stringify({ imports })}</script>`;
  await page.route(`${ORIGIN}/**`, (route) => {
    const path = decodeURIComponent(new URL(route.request().url()).pathname);
    if (path === "/") return route.fulfill({ contentType: "text/html", body: html });
    const contentType = /\.m?js$/.test(path) ? "text/javascript" : undefined;
    return route.fulfill({ path, contentType }).catch(() => route.abort());
  });
  await page.goto(`${ORIGIN}/`);
  const script = urlOf(fileURLToPath(new URL("gltf_page.mjs", import.meta.url)));
  await page.evaluate(async (url) => void (window.tools = await import(url)), script);
  return { page, close: () => browser.close() };
}
