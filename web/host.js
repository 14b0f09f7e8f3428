// The browser's side of src/programs/ui/host/web.rs. The page and its workers both start from this file.

import init from "./gpulife.js";
import { catchBack, listenForBack } from "./back.js";
import { clipboard, copy, listenToKeyboard, placeTextBox } from "./keyboard.js";
import { claimBackups, store } from "./store.js";

/** @typedef {{Dropped: string[]} | {Link: string} | "Back" | import("./keyboard.js").Typing} Arrival */
/** @typedef {{reply: string} | {error: string}} Outcome */

const isWorker = typeof document === "undefined";

/** @type {Map<string, File>} */
const files = new Map();
/** @type {Arrival[]} */
const arrivals = [];
/** @type {Worker[]} */
const idleWorkers = [];
/** @type {WebAssembly.Module} */
let program;
/** @type {(request: string) => string} */
let work;
let wake = () => {};
let hasWorkToLose = false;
let hasFailed = false;
let isClosing = false;
/** While it closes, the turns that the program gets at once. A run would otherwise keep it from ever closing. */
let turnsLeft = 0;

const status = () => /** @type {HTMLElement} */ (document.getElementById("status"));

/** @param {Arrival} arrival */
function arrive(arrival) {
  arrivals.push(arrival);
  wake();
}

/** @param {File} file */
function keep(file) {
  files.set(file.name, file);
  return file.name;
}

const drop = (/** @type {FileList} */ dropped) => arrive({ Dropped: [...dropped].map(keep) });

const host = {
  fragment: () => location.hash.slice(1),
  address: () => location.href.split("#")[0],
  /** A page that is closing gets no more timers. @param {number} milliseconds @param {() => void} call */
  after: (milliseconds, call) => (isClosing && milliseconds === 0 && turnsLeft-- > 0 ? queueMicrotask(call) : setTimeout(call, milliseconds)),
  userAgent: () => navigator.userAgent,
  reducesMotion: () => matchMedia("(prefers-reduced-motion: reduce)").matches,
  /** @param {TextDecoder} decoder @param {Uint8Array} bytes */
  decodeSome: (decoder, bytes) => decoder.decode(bytes, { stream: bytes.length > 0 }),
  copy,
  /** @param {string} address */
  visit: (address) => void window.open(address, "_blank", "noopener"),
  clipboard,
  placeTextBox,
  catchBack,
  store,
  mayBeGoing: () => isClosing || document.hidden,

  /** If so, the canvas is taken away, and the program makes another. */
  hasLostContext() {
    const canvas = document.querySelector("canvas");
    const isLost = canvas?.getContext("webgl2")?.isContextLost() ?? false;
    if (isLost) {
      canvas?.remove();
      Object.assign(status(), { textContent: "The browser has reset its graphics. Starting them again.", hidden: false });
    }
    return isLost;
  },

  /** @param {string} text */
  fail(text) {
    if (isWorker) return postMessage({ error: text });
    if (!hasFailed) Object.assign(status(), { textContent: `gpulife cannot run: ${text}.`, hidden: false });
    hasFailed = true;
  },

  /** @param {string} title @param {boolean} hasWork */
  entitle(title, hasWork) {
    if (!status().hidden) document.querySelector("canvas")?.focus();
    [document.title, hasWorkToLose, status().hidden] = [title, hasWork, !hasFailed];
  },

  /** @param {() => void} call */
  arrivals(call) {
    wake = call;
    return JSON.stringify(arrivals.splice(0));
  },

  pick: () =>
    new Promise((resolve) => {
      const input = Object.assign(document.createElement("input"), { type: "file" });
      input.onchange = input.oncancel = () => resolve(input.files?.[0] && keep(input.files[0]));
      input.click();
    }),

  /** @param {string} name */
  async read(name) {
    return (files.get(name)?.arrayBuffer() ?? Promise.reject("pick it again")).catch((error) => Promise.reject(String(error)));
  },

  /** @param {string} name @param {Uint8Array<ArrayBuffer>} bytes */
  download(name, bytes) {
    const href = URL.createObjectURL(new Blob([bytes]));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },

  /** @param {(request: string) => string} run */
  serve(run) {
    work = run;
    return isWorker;
  },

  /** A worker cannot be interrupted, only ended. @param {string} request @param {() => boolean} isWanted */
  async offload(request, isWanted) {
    // While the user draws, each request is soon replaced by the next.
    await new Promise((resolve) => setTimeout(resolve, 60));
    if (!isWanted()) throw "cancelled";
    const worker = idleWorkers.pop() ?? new Worker(import.meta.url, { type: "module" });
    let watch = 0;
    /** @type {Outcome} */
    const outcome = await new Promise((resolve) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = () => resolve({ error: "this browser cannot start a worker" });
      watch = window.setInterval(() => isWanted() || resolve({ error: "cancelled" }), 50);
      worker.postMessage({ program, request });
    });
    clearInterval(watch);
    if ("reply" in outcome && idleWorkers.length === 0) idleWorkers.push(worker);
    else worker.terminate();
    if ("error" in outcome) throw outcome.error;
    return outcome.reply;
  },
};
Object.assign(globalThis, { host });

/**
 * wgpu panics on an internal error, such as a shader that is too much for the driver's compiler. As a validation error,
 * it makes the engine fall back to another kernel.
 */
function translateInternalErrors() {
  /** @type {any} */
  const { GPUDevice, GPUUncapturedErrorEvent, GPUInternalError, GPUValidationError } = globalThis;
  if (!GPUDevice || !GPUInternalError) return;
  const translated = (/** @type {any} */ error) => (error instanceof GPUInternalError ? new GPUValidationError(error.message) : error);
  const pop = GPUDevice.prototype.popErrorScope;
  GPUDevice.prototype.popErrorScope = function () {
    return pop.call(this).then(translated);
  };
  const error = Object.getOwnPropertyDescriptor(GPUUncapturedErrorEvent.prototype, "error");
  Object.defineProperty(GPUUncapturedErrorEvent.prototype, "error", {
    get() {
      return translated(error?.get?.call(this));
    },
  });
}

function listen() {
  addEventListener("hashchange", () => arrive({ Link: host.fragment() }));
  addEventListener("beforeunload", (event) => hasWorkToLose && event.preventDefault());
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    if (event.dataTransfer?.files.length) drop(event.dataTransfer.files);
  });
  // No timer or frame comes after these, but the program's own tasks still run, and write the backups that are due.
  for (const kind of ["pagehide", "pageshow"]) addEventListener(kind, () => (([isClosing, turnsLeft] = [kind === "pagehide", 50]), wake()));
  document.addEventListener("visibilitychange", () => wake());
  listenForBack(() => arrive("Back"));
  addEventListener("webglcontextlost", () => wake(), { capture: true });
  listenToKeyboard(arrive, drop);
}

if (isWorker) {
  onmessage = async ({ data }) => {
    try {
      await init({ module_or_path: data.program });
      postMessage({ reply: work(data.request) });
    } catch (error) {
      host.fail(String(error));
    }
  };
} else {
  try {
    // The page has the theme's colours while it loads.
    document.documentElement.classList.toggle("light", /"theme":\s*"Light"/.test(store.get("settings.json") ?? ""));
    listen();
    translateInternalErrors();
    // Not every file server names the type that streaming compilation needs.
    program = await WebAssembly.compile(await (await fetch(new URL("gpulife_bg.wasm", import.meta.url))).arrayBuffer());
    await claimBackups();
    await init({ module_or_path: program });
  } catch (error) {
    host.fail(`it needs WebAssembly with SIMD, and its program did not load (${error})`);
  }
}
