// The keyboard and the clipboard: which keys are the browser's, a phone's keyboard, and pasting in order.

/** @typedef {{Pasted: string} | {Typed: {erased: number, text: string}} | {Pressed: string}} Typing */

/** A keyboard on the screen reports Backspace only if there is something for it to erase. */
const PADDING = " ".repeat(200);

/** The keys that reload the page, go to its address, or open and close the browser's own tabs. */
const BROWSER_KEYS = ["F5", "F11", "F12"];
const BROWSER_COMMANDS = ["r", "l", "t", "w", "n"];

/** The texts of the pastes that the program has yet to read. @type {string[]} */
const pastes = [];
/** What was last copied here, and the copy that is still on its way to the system. */
let lastCopied = /** @type {string | undefined} */ (undefined);
let copying = /** @type {Promise<unknown> | undefined} */ (undefined);
let isTyping = false;
let isTouching = false;

const canvas = () => document.querySelector("canvas");
const textBox = () => /** @type {HTMLInputElement} */ (document.getElementById("typing"));

/** @param {string} text */
export function copy(text) {
  // The program keeps commands in order, so a paste that is waiting came after this copy.
  pastes.fill(text);
  lastCopied = text;
  const written = navigator.clipboard?.writeText(text) ?? Promise.reject();
  const own = (copying = written.catch(() => prompt("Copy this:", text)).finally(() => copying === own && (copying = undefined)));
}

/** Where the browser will not let the page read the clipboard, it can still paste what it copied itself. */
export async function clipboard() {
  if (pastes.length > 0) return pastes.shift();
  return copying ? lastCopied : (navigator.clipboard?.readText().catch(() => lastCopied) ?? lastCopied);
}

/** @param {Float32Array} place Left, top, width and height, or nothing if no text box has the keyboard. */
export function placeTextBox([left, top, width, height]) {
  isTyping = left !== undefined;
  const box = textBox();
  if (isTyping && isTouching) {
    // It lies over the box that is drawn, because some phones bring up the keyboard only for a tap on it.
    Object.assign(box.style, { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
    if (box.hidden) [box.hidden, box.value, box.dataset.sent] = [false, PADDING, PADDING];
    if (document.activeElement !== box) box.focus({ preventScroll: true });
  } else if (!box.hidden) {
    box.hidden = true;
    canvas()?.focus();
  }
}

/** @param {(typing: Typing) => void} arrive @param {(file: File) => void} drop */
export function listenToKeyboard(arrive, drop) {
  isTouching = matchMedia("(pointer: coarse)").matches;
  addEventListener("pointerdown", ({ pointerType }) => (isTouching = pointerType !== "mouse"), { capture: true });

  const box = textBox();
  const keepCaretAtEnd = () => box.setSelectionRange(box.value.length, box.value.length);
  for (const kind of ["focus", "click"]) box.addEventListener(kind, keepCaretAtEnd);
  box.addEventListener("input", () => {
    const [before, after] = [[...(box.dataset.sent ?? "")], [...box.value]];
    let same = 0;
    while (same < before.length && before[same] === after[same]) same++;
    box.dataset.sent = box.value;
    arrive({ Typed: { erased: before.length - same, text: after.slice(same).join("") } });
  });
  box.addEventListener("keydown", ({ key }) => ["Enter", "Escape"].includes(key) && arrive({ Pressed: key }));

  addEventListener("paste", ({ clipboardData, target }) => {
    const [file, text] = [clipboardData?.files[0], clipboardData?.getData("text") ?? ""];
    if (target === box) return;
    if (file) return drop(file);
    if (isTyping) return arrive({ Pasted: text });
    // As a key, the paste keeps its place among the other keys.
    pastes.push(copying ? (lastCopied ?? text) : text);
    for (const kind of ["keydown", "keyup"]) canvas()?.dispatchEvent(new KeyboardEvent(kind, { key: "Paste", code: "Paste" }));
  });

  // winit would swallow the browser's own keys, and the paste event with them.
  /** @param {KeyboardEvent} event */
  const spare = (event) => {
    const isCommand = (event.ctrlKey || event.metaKey) && [...BROWSER_COMMANDS, "v"].includes(event.key.toLowerCase());
    if (isCommand || BROWSER_KEYS.includes(event.key)) return event.stopPropagation();
    // winit reports a key before the modifiers that came with it, so Ctrl+X would be X if it had missed the Ctrl. A key
    // that means nothing tells it first.
    const { ctrlKey, shiftKey, altKey, metaKey } = event;
    canvas()?.dispatchEvent(new KeyboardEvent("keyup", { key: "Unidentified", ctrlKey, shiftKey, altKey, metaKey }));
  };
  addEventListener("keydown", spare, { capture: true });
}
