// Serves web/dist from localhost as a plain file server would, and opens it in Chromium.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { chromium } from "playwright-core";

/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".svg": "image/svg+xml" };

const SOFTWARE = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];
export const FLAGS = {
  webgpu: [...SOFTWARE, "--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-webgpu-adapter=swiftshader"],
  webgl: [...SOFTWARE, "--disable-features=WebGPU,WebGPUService"],
  neither: ["--disable-gpu", "--disable-3d-apis", "--disable-features=WebGPU,WebGPUService"],
};

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const paths = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) => folders.map((it) => join(it, name)));
  return process.env.CHROMIUM ?? paths.find(existsSync);
}

/** @param {string[]} args */
export async function launch(args) {
  const server = createServer(async (request, response) => {
    const name = request.url?.split("/").pop() || "index.html";
    const body = await readFile(new URL(`../dist/${name}`, import.meta.url)).catch(() => undefined);
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "application/octet-stream" }).end(body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(null)));
  const address = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/life/`;
  const browser = await chromium.launch({ executablePath: findChromium(), args });
  const permissions = ["clipboard-read", "clipboard-write"];
  const context = await browser.newContext({ viewport: { width: 1000, height: 600 }, hasTouch: true, permissions });
  context.setDefaultTimeout(90_000);
  /** @type {string[]} */
  const errors = [];
  context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  context.on("weberror", (failure) => errors.push(String(failure.error())));
  context.on("request", (request) => request.url().includes(new URL(address).host) || errors.push(`fetched ${request.url()}`));

  /** @param {string} fragment @param {() => void} [prepare] Runs in the page before its own scripts. */
  async function open(fragment, prepare) {
    await Promise.all(context.pages().map((page) => page.close()));
    const page = await context.newPage();
    // The first listener turns on the catching of file dialogs, which takes a moment. A key press could beat a later one.
    page.on("filechooser", () => {});
    if (prepare) await page.addInitScript(prepare);
    await page.goto(`${address}#${fragment}`);
    /** @param {string} part */
    const titled = (part) =>
      page.waitForFunction((part) => document.title.includes(part), part, { polling: 10 }).catch(async () => {
        throw new Error(`waited for "${part}", and saw "${await page.title()}"; ${errors}`);
      });
    /** Opens a dialog, and answers it. @param {string} key @param {string} dialog @param {string} text */
    async function answer(key, dialog, text) {
      await page.keyboard.press(key);
      await titled(dialog);
      await page.keyboard.type(text);
      await page.keyboard.press("Enter");
    }
    return { page, titled, answer };
  }
  return { open, errors, close: () => browser.close().finally(() => server.close()) };
}
