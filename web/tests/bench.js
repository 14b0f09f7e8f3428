// Prints the page's cell updates a second on SwiftShader: node web/tests/bench.js [gpu|cpu] [SIDE] [GENERATIONS]

import { BROWSERS, launch } from "./browser.js";

const [engine = "gpu", side = "4096", generations = "2048"] = process.argv.slice(2);
const browser = await launch(engine === "gpu" ? BROWSERS.webgpu : BROWSERS.webgl);
const { press, titled, hit } = await browser.open(`soup=${side}&engine=${engine}`);
await titled("running");
await press("r");
await titled("generation 0,");
// The first rounds compile and time the kernels.
for (let round = 1; round <= 5; round++) {
  await press("g", "+", ...generations);
  const began = performance.now();
  await hit("Enter");
  await titled(`generation ${round * Number(generations)},`);
  console.log(((Number(side) ** 2 * Number(generations) * 1000) / (performance.now() - began)).toExponential(2));
}
await browser.close();
