// The keyboard and the clipboard: which keys are the browser's, a phone's keyboard, and pasting in order.

/** @typedef {{Pasted: string} | {Typed: string} | {Pressed: string}} Typing */
/** @typedef {{id: string, place: number[], text: string | null, selection: number[], has_lines: boolean, paper: string, ink: string}} TextBox */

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
let lastTouch = { x: 0, y: 0 };

const canvas = () => document.querySelector("canvas");
/** The box for one line, and the one for several. An `input` would drop their line ends. */
const textBoxes = () => ["typing", "lines"].map((id) => /** @type {HTMLInputElement} */ (document.getElementById(id)));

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

/** The tap that brings up the box has landed on the canvas, so the browser has put no caret there. @param {HTMLInputElement} box */
function caretAtLastTouch(box) {
  const [{ x, y }, style, ruler] = [lastTouch, getComputedStyle(box), document.createElement("canvas").getContext("2d")];
  if (!ruler || document.elementFromPoint(x, y) !== box) return undefined;
  ruler.font = `${style.fontSize} ${style.fontFamily}`;
  const wanted = x - box.offsetLeft - box.clientLeft - parseFloat(style.paddingLeft);
  let before = "";
  for (const letter of box.value) {
    if (ruler.measureText(before).width + ruler.measureText(letter).width / 2 > wanted) break;
    before += letter;
  }
  return before.length;
}

/** @param {string} json The program's text box, as src/programs/ui/host/text_box.rs gives it, or null if none has the keyboard. */
export function placeTextBox(json) {
  /** @type {TextBox | null} */
  const drawn = JSON.parse(json);
  isTyping = drawn !== null;
  const [box, other] = drawn?.has_lines ? textBoxes().reverse() : textBoxes();
  if (drawn && isTouching) {
    const { id, place, text, selection, paper, ink } = drawn;
    if (text === null) return;
    other.hidden = true;
    const [left, top, width, height] = place.map((points) => `${points}px`);
    Object.assign(box.style, { left, top, width, height, background: paper, color: ink });
    const isNew = box.hidden || box.dataset.id !== id;
    // From here on the text and the caret are this box's, and the program follows it.
    if (isNew) [box.hidden, box.value, box.dataset.id] = [false, text, id];
    if (document.activeElement !== box) box.focus({ preventScroll: true });
    if (!isNew) return;
    const [start, end] = selection.map((characters) => [...text].slice(0, characters).join("").length);
    const caret = start === end && !drawn.has_lines ? caretAtLastTouch(box) : undefined;
    box.setSelectionRange(caret ?? start, caret ?? end);
  } else if (!box.hidden || !other.hidden) {
    box.hidden = other.hidden = true;
    canvas()?.focus();
  }
}

/** @param {(typing: Typing) => void} arrive @param {(files: FileList) => void} drop */
export function listenToKeyboard(arrive, drop) {
  isTouching = matchMedia("(pointer: coarse)").matches;
  addEventListener("pointerdown", ({ pointerType, x, y }) => ([isTouching, lastTouch] = [pointerType !== "mouse", { x, y }]), { capture: true });

  const [line, lines] = textBoxes();
  for (const box of [line, lines]) {
    box.addEventListener("input", () => arrive({ Typed: box.value }));
    box.addEventListener("keydown", ({ key }) => (key === "Escape" || (key === "Enter" && box === line)) && arrive({ Pressed: key }));
  }

  addEventListener("paste", ({ clipboardData, target }) => {
    const [files, text] = [clipboardData?.files, clipboardData?.getData("text") ?? ""];
    if (target === line || target === lines) return;
    if (files?.length) return drop(files);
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
