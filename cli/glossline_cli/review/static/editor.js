// A cell's editor. It stands beside the stored value, so nothing that the server sends replaces it.

import { isEditable, keyOf, parsed, send, storedIn, textsOf } from "./shared.js";

const PAUSE_MS = 400;
const NAMED_PARAGRAPHS = 9;
const FIELDS = "[contenteditable], [name=typed]";

const opened = new WeakMap();
const timers = new WeakMap();

export const editorOf = (cell) => cell.querySelector(":scope > .editor");

// What the editor holds, as the part of a change that the server reads.
export function typedIn(editor) {
  const pairs = editor.querySelector(".pairs");
  if (!pairs) return { form: entryOf(editor.querySelector(".part")) };
  const breaks = (text) => ("crlf" in pairs.dataset ? text.replaceAll("\n", "\r\n") : text);
  const paragraphs = boxesIn(editor).map((box) => [box.dataset.gap, textOf(box)].map(breaks));
  return { typed_paragraphs: paragraphs };
}

const boxesIn = (element) => [...element.querySelectorAll(".translation")];
// A browser leaves a line break at the end of a box. The stack gives a text its source's ending.
const textOf = (box) => box.innerText.replace(/\n+$/, "");

function entryOf(part) {
  const { kind, stored } = part.dataset;
  const parts = [...part.querySelectorAll(":scope > .parts > .part")];
  if (kind === "list") return { stored, items: parts.map(entryOf) };
  if (kind === "object") {
    const members = parts.map((each) => [each.dataset.name, entryOf(each)]);
    return { stored, properties: Object.fromEntries(members) };
  }
  const fields = part.querySelectorAll("[name=typed]:is(:not([type=checkbox]), :checked)");
  return { stored, typed: [...fields].map((field) => field.value) };
}

// The same as text that can be compared, or null if the cell has no editor.
export const draftOf = (cell) => editorOf(cell) && JSON.stringify(typedIn(editorOf(cell)));
export const isUnsaved = (cell) => draftOf(cell) !== (asOpened(cell)?.draft ?? null);
// What the editor held, and what its row showed, when it was opened.
export const asOpened = (cell) => opened.get(editorOf(cell));

// `paragraph` is the one to start in, of a long text.
export function open(cell, paragraph) {
  if (!isEditable(cell)) return;
  for (const other of document.querySelectorAll(".cell:has(.editor):not([aria-busy])")) {
    if (other !== cell && !isUnsaved(other)) close(other);
  }
  const editor = editorOf(cell) ?? create(cell);
  const pairs = editor.querySelectorAll(".pair");
  const start = pairs[paragraph] ?? editor.querySelector(".suspect") ?? editor;
  const field = start.querySelector(`[type=search], ${FIELDS}`) ?? start.querySelector("button");
  field.focus();
  if (field.isContentEditable) {
    getSelection().selectAllChildren(field);
    getSelection().collapseToEnd();
  } else if (field.type === "text") field.select();
  else if (field.type === "textarea") field.selectionStart = field.value.length;
}

function create(cell) {
  // An editor that is opened after a refusal starts from the new value, so that has been seen.
  settle(cell);
  const editor = document.importNode(
    cell.querySelector("template").content,
    true,
  ).firstElementChild;
  const control = editor.querySelector(".control");
  if (control.dataset.label) control.append(editableTexts(cell, control.dataset.label));
  for (const field of editor.querySelectorAll(FIELDS)) {
    field.setAttribute("aria-describedby", editor.querySelector(".verdict").id);
  }
  cell.append(editor);
  opened.set(editor, { draft: draftOf(cell), texts: textsOf(cell) });
  showRelease(cell);
  return editor;
}

// A textarea cannot isolate a placeholder in right-to-left text. An editable element can.
function editableTexts(cell, label) {
  const pairs = cell.querySelector(".value .pairs").cloneNode(true);
  const boxes = boxesIn(pairs);
  boxes.forEach((box, index) => {
    const ariaLabel = boxes.length > 1 ? `${label}, paragraph ${index + 1}` : label;
    Object.assign(box, { contentEditable: "plaintext-only", role: "textbox", ariaLabel });
    box.ariaMultiLine = "lines" in box.dataset || box.textContent.trim().includes("\n");
  });
  return pairs;
}

// After the row has been redrawn, its editor gets the new source. Typed text is never touched.
export function followRow(cell) {
  const editor = editorOf(cell);
  const ours = editor.querySelector(".pairs");
  if (!ours) return;
  const theirs = editableTexts(cell, editor.querySelector(".control").dataset.label);
  const freshPairs = [...theirs.children];
  if (ours.children.length > 1) takeUntouchedParagraphs(cell, boxesIn(theirs));
  ours.className = theirs.className;
  [...ours.children].forEach((pair, index) => {
    const source = freshPairs[index]?.querySelector(".original");
    pair.querySelector(".original")?.remove();
    if (source) pair.prepend(source);
  });
  ours.append(...freshPairs.slice(ours.children.length));
}

// A colleague's edit of paragraph 21 survives this editor's edit of paragraph 31.
function takeUntouchedParagraphs(cell, theirs) {
  const start = asOpened(cell);
  const before = JSON.parse(start.draft).typed_paragraphs;
  const typed = typedIn(editorOf(cell)).typed_paragraphs;
  if (theirs.length !== before.length || "draft" in storedIn(cell).dataset) return;
  boxesIn(editorOf(cell)).forEach((box, index) => {
    const isUntouched = index < before.length && typed[index][1] === before[index][1];
    const text = theirs[index]?.textContent;
    if (!isUntouched || !text || text === textOf(box)) return;
    box.replaceChildren(...theirs[index].childNodes);
    before[index][1] = text;
  });
  start.draft = JSON.stringify({ typed_paragraphs: before });
}

// Puts an earlier text in the boxes, for the editor to adapt and save.
export function startFrom(cell, texts) {
  open(cell);
  const boxes = boxesIn(editorOf(cell));
  boxes.forEach((box, index) => {
    const isLast = index === boxes.length - 1;
    box.textContent = isLast ? texts.slice(index).join("\n") : (texts[index] ?? "");
  });
  open(cell);
  onInput(cell);
}

export function addItem(cell, button) {
  const list = button.closest(".part");
  const items = list.querySelector(":scope > .parts");
  items.append(document.importNode(list.querySelector(":scope > template").content, true));
  items.lastElementChild.querySelector(FIELDS)?.focus();
  onInput(cell);
}

export function removeItem(cell, button) {
  const item = button.closest(".part");
  item.parentElement.parentElement.querySelector(":scope > [data-do=addItem]").focus();
  item.remove();
  onInput(cell);
}

export function attach(cell, editor) {
  cell.append(editor);
  cell.classList.toggle("unsaved", isUnsaved(cell));
  showRelease(cell);
}

export function close(cell) {
  const editor = editorOf(cell);
  if (!editor) return;
  if (editor.contains(document.activeElement)) cell.focus();
  clearTimeout(timers.get(editor));
  editor.remove();
  cell.classList.remove("unsaved");
}

// The editor has answered a conflict.
export function settle(cell) {
  const comparison = cell.querySelector(".comparison");
  if (comparison?.contains(document.activeElement)) cell.focus({ preventScroll: true });
  comparison?.remove();
  cell.classList.remove("conflict");
}

async function showRelease(cell) {
  const line = editorOf(cell).querySelector(".returns");
  line.replaceChildren();
  if (!("correction" in storedIn(cell).dataset)) return;
  const [result] = await send([{ ...keyOf(cell), action: "release" }], true);
  if (result.preview) line.replaceChildren(parsed(result.preview));
}

export function onInput(cell, field) {
  const editor = editorOf(cell);
  if (field?.type === "date") field.previousElementSibling.value = field.value;
  cell.classList.toggle("unsaved", isUnsaved(cell));
  editor.querySelector(".verdict.passed")?.replaceChildren();
  clearTimeout(timers.get(editor));
  timers.set(editor, setTimeout(check, PAUSE_MS, cell, editor));
}

async function check(cell, editor) {
  const draft = draftOf(cell);
  const [result] = await send([{ ...keyOf(cell), action: "correct", ...typedIn(editor) }], true);
  if (draftOf(cell) !== draft || cell.ariaBusy) return;
  // The stored value is left as it was shown, so that saving is refused too, and says why.
  if (result.conflict) result.problems = ["Somebody has changed this value or its source."];
  showVerdict(cell, result);
  cell.dispatchEvent(new Event("checked", { bubbles: true }));
}

// In the editor if there is one, and else under the stored value.
export function showVerdict(cell, { problems, warnings, preview, tokens, suspects }) {
  const editor = editorOf(cell);
  const list = (editor ?? cell).querySelector(".verdict");
  const remarks = [...problems, ...warnings.map((line) => `You can save this, but check: ${line}`)];
  const item = (...content) => {
    const line = document.createElement("li");
    line.append(...content);
    return line;
  };
  list.className = `verdict ${problems.length ? "" : warnings.length ? "warned" : "passed"}`;
  if (remarks.length) list.replaceChildren(...remarks.map((line) => item(line)));
  else list.replaceChildren(item("This passes the checks. ", preview ? parsed(preview) : ""));
  const numbers = suspects?.slice(0, NAMED_PARAGRAPHS).map((index) => index + 1);
  if (numbers?.length) list.append(item(`See paragraph ${numbers.join(", ")}.`));

  const fields = editor?.querySelectorAll(FIELDS) ?? [];
  // A refusal that names no paragraph leaves the earlier pointer where it is.
  const movesPointer = !problems.length || numbers?.length;
  fields.forEach((field, index) => {
    const isSuspect = suspects?.includes(index) ?? false;
    field.ariaInvalid = problems.length > 0 && (isSuspect || fields.length === 1);
    if (movesPointer) field.closest(".pair")?.classList.toggle("suspect", isSuspect);
    if (tokens && field.dir === "rtl") isolateTokens(field, parsed(tokens[index]));
  });
}

let isComposing = false;
addEventListener("compositionstart", () => (isComposing = true));
addEventListener("compositionend", () => (isComposing = false));

// Redraws a box in which a placeholder was typed or changed, and keeps the caret where it was.
function isolateTokens(box, content) {
  const tokensOf = (node) =>
    [...node.querySelectorAll(".token")].map((each) => each.textContent).join("\0");
  if (isComposing || tokensOf(box) === tokensOf(content)) return;
  const selection = getSelection();
  let caret = null;
  if (box.contains(selection.focusNode)) {
    const before = new Range();
    before.setStart(box, 0);
    before.setEnd(selection.focusNode, selection.focusOffset);
    caret = before.toString().length;
  }
  box.replaceChildren(content);
  const texts = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
  while (caret !== null && texts.nextNode()) {
    if (caret <= texts.currentNode.length) return selection.collapse(texts.currentNode, caret);
    caret -= texts.currentNode.length;
  }
}
