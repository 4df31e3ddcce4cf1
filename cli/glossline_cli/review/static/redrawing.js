// Bringing rows up to date, without disturbing what is being typed.

import { editorOf } from "./editor.js";
import { markOutdated } from "./navigation.js";
import { all, read, stateOf, storedIn } from "./shared.js";

// A key that is pressed sooner than this after a row changed was meant for what it showed before.
const READING_MS = 1000;

const changedAt = new WeakMap();
const followed = new Set();

export const hasJustChanged = (cell) => performance.now() - changedAt.get(cell) < READING_MS;

// The element itself stays, since the focus, an editor and undo hold on to it.
export function redraw(cell, fresh) {
  if (storedIn(cell).contains(document.activeElement)) cell.focus({ preventScroll: true });
  storedIn(cell).replaceWith(storedIn(fresh));
  cell.ariaLabel = fresh.ariaLabel;
  cell.classList.toggle("with-source", fresh.matches(".with-source"));
}

// For a change that the editor did not ask for. A row that is the same keeps its warnings.
export function update(cell, fresh) {
  // A decision that is being made keeps the row that it is about, and is refused if that is old.
  if (editorOf(cell) || cell.ariaBusy) return;
  const [before, after] = [storedIn(cell).dataset, storedIn(fresh).dataset];
  if (before.fingerprint === after.fingerprint) return;
  redraw(cell, fresh);
  if (before.key !== after.key) changedAt.set(cell, performance.now());
}

// Reads these rows' records again, and redraws whatever the page shows of them.
export async function catchUp(cells, isWanted = () => true) {
  for (const whole of new Set(cells.map((cell) => storedIn(cell).dataset.whole))) {
    const content = await read(whole);
    if (!content || !isWanted()) return;
    for (const fresh of content.querySelectorAll(".cell")) {
      const cell = document.getElementById(fresh.id);
      if (!cell) continue;
      update(cell, fresh);
      followed.add(cell);
    }
    for (const fresh of content.querySelectorAll("[data-part]")) {
      const part = document.getElementById(fresh.id);
      if (part && !part.isEqualNode(fresh)) part.replaceWith(fresh);
    }
    // A record's page may also have gained or lost rows.
    if (content.querySelector("[data-section=record]")) markOutdated();
    dispatchEvent(new Event("cellschanged"));
  }
}

// Shows what became of a retry, in the place of the failures that it was for.
export async function showRetried(address) {
  const fresh = (await read(address))?.firstElementChild;
  const isSameTask = (each) => each.dataset.task === fresh?.dataset.task;
  const [first, ...others] = all("main > [data-task]").filter(isSameTask);
  if (!first || first.isEqualNode(fresh)) return;
  first.replaceWith(fresh);
  for (const other of others) other.remove();
}

// Asks again about the rows and the retries that were last seen waiting for the model.
// `isWanted` says whether an answer is still the newest when it comes.
export async function follow(isWanted) {
  for (const cell of followed) {
    if (!cell.isConnected || stateOf(cell) !== "pending") followed.delete(cell);
  }
  await catchUp([...followed], isWanted);
  for (const waiting of all("[data-follow]")) await showRetried(waiting.dataset.follow);
}
