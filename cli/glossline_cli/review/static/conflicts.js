// A row that somebody else has changed. It shows what differs, and only a button replaces their value.

import { editorOf, followRow, isUnsaved, typedIn } from "./editor.js";
import { address, keyOf, parsed, post, textsOf } from "./shared.js";

const seenBefore = new WeakMap();

// The row has been redrawn. `seen` is what it showed until then.
export async function showConflict(cell, seen) {
  seenBefore.set(cell, seen);
  if (editorOf(cell)) followRow(cell);
  await compare(cell);
  // The focus stays where it is, because the editor's next keys are meant for the next row.
  const isTypingElsewhere = document.activeElement.closest(".editor");
  if (!isTypingElsewhere) cell.querySelector(".comparison")?.scrollIntoView({ block: "nearest" });
}

export async function compare(cell) {
  if (!seenBefore.has(cell) || !cell.matches(".conflict")) return;
  const key = keyOf(cell);
  const typed = isUnsaved(cell) ? { ...key, action: "correct", ...typedIn(editorOf(cell)) } : null;
  const conflict = { type: key.type, before: seenBefore.get(cell), now: textsOf(cell), typed };
  const { html } = await post(address("comparison"), JSON.stringify(conflict));
  if (!html || !cell.matches(".conflict")) return;
  const [shown, fresh] = [cell.querySelector(".comparison"), parsed(html).firstElementChild];
  // A button that is replaced in the middle of a click loses that click.
  if (shown?.isEqualNode(fresh)) return;
  shown?.remove();
  cell.append(fresh);
}
