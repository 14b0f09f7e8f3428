import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, afterEach, before, describe, test } from "node:test";
import { BROWSERS, launch, until } from "./browser.js";

/** A software GPU draws on the cores that step. On a slow machine, frames of the usual size leave a long run no time. */
const SMALL_PAGE = /** @type {[number, number]} */ ([480, 320]);

test("with neither WebGPU nor WebGL2, the page says what is missing", async (context) => {
  const browser = await launch(BROWSERS.neither);
  context.after(browser.close);
  const { page } = await browser.open("");
  await page.waitForSelector("::-p-text(cannot run: it needs WebGPU or WebGL2)");
});

test("a kernel that the driver cannot compile is left for another", async (context) => {
  const browser = await launch(BROWSERS.webgpu);
  context.after(browser.close);
  const failStripKernels = () => {
    /** @type {any} */
    const scope = globalThis;
    const { createShaderModule, popErrorScope } = scope.GPUDevice.prototype;
    let hasFailed = false;
    scope.GPUDevice.prototype.createShaderModule = function (/** @type {{code: string}} */ descriptor) {
      hasFailed ||= descriptor.code.includes("fn walk");
      return createShaderModule.call(this, descriptor);
    };
    scope.GPUDevice.prototype.popErrorScope = function () {
      const popped = popErrorScope.call(this);
      if (!hasFailed) return popped;
      [hasFailed, scope.wasRefused] = [false, true];
      return Promise.resolve(new scope.GPUInternalError("the compiler gave up"));
    };
  };
  const { page, titled, press } = await browser.open("rle=b2o$2o$bo!&engine=gpu", { prepare: failStripKernels, size: SMALL_PAGE });
  await titled("generation 0, population 5");
  // So long a step is worth a deep kernel.
  await press(..."+".repeat(16), "Tab");
  await page.waitForFunction("globalThis.wasRefused");
  await press("r");
  await titled("generation 0, population 5");
  await press("e", "Enter");
  await titled("generation 1103, population 116");
  assert.deepEqual(browser.errors, []);
});

for (const { kind, options, engine } of [
  { kind: "WebGPU", options: BROWSERS.webgpu, engine: "gpu" },
  { kind: "WebGL2", options: BROWSERS.webgl, engine: "cpu" },
  { kind: "Firefox's WebGL2", options: BROWSERS.firefox, engine: "cpu" },
]) {
  describe(`through ${kind}, on the ${engine} engine`, () => {
    /** @type {Awaited<ReturnType<typeof launch>>} */
    let browser;
    before(async () => (browser = await launch(options)));
    after(() => browser.close());
    afterEach(() => assert.deepEqual(browser.errors.splice(0), []));

    test("it opens on a running field, even from a broken link", async () => {
      const { page, titled } = await browser.open("rle=bo$2bo");
      await titled("soup - running");
      assert.equal(await page.evaluate(() => document.querySelector("canvas")?.getContext("webgl2") !== null), engine === "cpu");
    });

    test("the R-pentomino from a link stops at its fate, with 116 cells at generation 1103", async () => {
      const { titled, press } = await browser.open(`rle=b2o$2o$bo!&engine=${engine}`, { size: SMALL_PAGE });
      await titled("generation 0, population 5");
      await press(..."e++++++++", "Enter");
      await titled("generation 1103, population 116");
    });

    test("a click or a tap toggles a cell, and a saved file or a copied link reopens", async () => {
      const name = "<img src=x onerror=alert(1)>";
      const link = new URLSearchParams({ rle: `#N ${name}\n3o!`, engine });
      const { page, titled, answer, press, hit, click, tap } = await browser.open(link.toString());
      await titled(`${name} - generation 0, population 3`);
      await click(200, 400);
      await titled("population 4");
      // The bars then grow to suit a finger, so this comes last.
      await click(200, 400);
      await titled("population 3");
      await tap(300, 400);
      await titled("population 4");

      await answer("Control+s", "Save as", "mine");
      const saved = await browser.downloaded("mine.rle");
      await press(" ");
      await titled("mine.rle - generation 1, population 3");
      // Under automation, Firefox dismisses the file dialog by itself, before it is given the file.
      await page.evaluate(() => void Object.defineProperty(HTMLInputElement.prototype, "oncancel", { set() {} }));
      const [chooser] = await Promise.all([page.waitForFileChooser(), hit("Control+o")]);
      await chooser.accept([saved]);
      await titled("generation 0, population 4");

      await press("Shift+K");
      const copied = await until(
        () => page.evaluate(() => navigator.clipboard.readText()).then((text) => text.includes("onerror") && text),
        () => "no link was copied",
      );
      await (await browser.open(new URL(copied || "").hash.slice(1))).titled(`${name} - generation 0, population 4`);
    });

    test("a pattern can be dropped or pasted, and a picture exported", async () => {
      const { page, titled, answer, press, click } = await browser.open("pattern=block");
      await titled("population 4");
      await page.evaluate(() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["3o!"], "first.rle"));
        // In UTF-16, as Windows may save it.
        dataTransfer.items.add(new File([Uint16Array.from("\ufeff#N é\nbo$2bo$3o!", (letter) => letter.charCodeAt(0))], "dropped.rle"));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
        return navigator.clipboard.writeText("x = 2, y = 2\n2o$2o!");
      });
      await titled("dropped.rle - generation 0, population 5");
      await press("Control+v");
      await titled("pasting");
      await click(200, 400);
      await titled("population 9");
      await press("Control+e");
      await titled("Export a picture");
      await answer("Enter", "Save as", "both");
      assert.equal((await readFile(await browser.downloaded("both.png"))).toString("latin1", 1, 4), "PNG");
    });

    test("other families of rules step as in Golly, and a dropped rule file is applied", async () => {
      for (const [rule, cells, population] of [
        ["R2,C0,S4-9,B3-4", "3o$obo", 36],
        ["R2,C0,S4-9,B3-4,NC", "3o$obo", 27],
        ["JvN29", "M2.M", 4],
      ]) {
        const link = new URLSearchParams({ rle: `x = 0, y = 0, rule = ${rule}\n${cells}!`, engine });
        const { titled, press } = await browser.open(link.toString());
        await titled("generation 0");
        await press(" ");
        await titled("generation 1");
        await press(" ");
        await titled(`generation 2, population ${population} `);
      }
      const { page, titled, press } = await browser.open("pattern=block");
      await titled("population 4");
      await page.evaluate(() => {
        const dataTransfer = new DataTransfer();
        const rule = "@RULE Spread\n@TABLE\nn_states:2\nneighborhood:oneDimensional\nsymmetries:reflect\n0101";
        dataTransfer.items.add(new File([rule], "Spread.rule"));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
      });
      // The title does not tell when the rule has changed, but under Life the block would never grow.
      await until(async () => !(await press(" ").then(() => page.title())).includes("population 4 "), () => "the block never grew");
    });
  });
}
