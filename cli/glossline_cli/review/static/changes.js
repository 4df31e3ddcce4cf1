// Approving, correcting and releasing cells, and undoing that. Changes are sent one after another.

import { showConflict } from "./conflicts.js";
import {
  asOpened,
  attach,
  close,
  draftOf,
  editorOf,
  isUnsaved,
  settle,
  showVerdict,
  typedIn,
} from "./editor.js";
import { here, returnTo } from "./navigation.js";
import { catchUp, redraw } from "./redrawing.js";
import { keyOf, parsed, say, send, stateOf, textsOf } from "./shared.js";

const DONE = {
  approve: "Approved",
  unapprove: "Unapproved",
  correct: "Saved",
  release: "Released",
};
const NOT_OURS = "It was already so, and your decision changed nothing.";

const undoable = [];
let latest = Promise.resolve();
let waiting = 0;
let turns = 0;

export const isSending = () => waiting > 0;

// For a read in the background. What it returns says whether nothing has been sent since.
export function whileQuiet() {
  const turn = turns;
  return () => turn === turns && !isSending();
}

// Keys may be pressed faster than the stack answers. Each step waits for those before it.
export function inTurn(step) {
  waiting++;
  turns++;
  latest = latest
    .then(step)
    .catch(reportError)
    .finally(() => waiting--);
  return latest;
}

// A decision is about the row as it stood when the key was pressed.
function stepFor(cell, decision) {
  return {
    cell,
    decision: { ...keyOf(cell), ...decision },
    seen: asOpened(cell)?.texts ?? textsOf(cell),
    draft: draftOf(cell),
  };
}

export function change(cells, action, more = {}) {
  // If the first of two presses met a conflict, the second would replace a value that nobody saw.
  if (cells.some((cell) => cell.ariaBusy)) return;
  const steps = cells.map((cell) => stepFor(cell, { action, ...more }));
  for (const cell of cells) cell.ariaBusy = true;
  inTurn(async () => {
    const done = await apply(steps);
    for (const step of done) finish(step);
    if (done.length) undoable.push({ page: here(), steps: done });
    report(DONE[action], done, steps);
    await catchUpWith(steps);
    for (const { cell, result, seen } of steps) if (result.conflict) await showConflict(cell, seen);
  });
}

export const save = (cell) => change([cell], "correct", typedIn(editorOf(cell)));

function finish(step) {
  const { cell, decision, draft } = step;
  settle(cell);
  // The editor may have typed on while the stack answered.
  if (draftOf(cell) !== draft) return;
  // Release and "Save as no value" store nothing of what was typed, so their undo brings it back.
  const storesTyping = decision.form || decision.typed_paragraphs;
  if (isUnsaved(cell) && !storesTyping) step.editor = editorOf(cell);
  close(cell);
}

export const undo = () =>
  inTurn(async () => {
    const last = undoable.pop();
    if (!last) return say("There is nothing to undo.");
    if (!returnTo(last.page)) return undoable.push(last);
    last.steps[0].cell.focus();
    const ours = last.steps.filter((step) => step.result.change);
    if (!ours.length) return report("", [], [], `There is nothing of yours to undo. ${NOT_OURS}`);

    const undoing = (made) => ({
      ...stepFor(made.cell, { action: "undo", change: made.result.change }),
      made,
    });
    const steps = ours.map(undoing);
    await apply(steps);
    // A row may be behind, as when the model has filled a released cell. The stack decides whether
    // that stands in the way, and never undoes another person's change.
    const behind = steps.filter((step) => step.result.conflict);
    for (const step of behind) step.decision = undoing(step.made).decision;
    await apply(behind);

    const done = steps.filter(isDone);
    for (const { cell, made } of done) {
      settle(cell);
      if (!isUnsaved(cell)) close(cell);
      if (made.editor && !editorOf(cell)) attach(cell, made.editor);
    }
    const unsent = steps.filter((step) => step.result.isUnsent).map((step) => step.made);
    if (unsent.length) undoable.push({ page: last.page, steps: unsent });
    report("Undone:", done, steps);
    await catchUpWith(steps);
    for (const { cell, seen } of behind) {
      if (cell.matches(".conflict")) await showConflict(cell, seen);
    }
  });

const isDone = (step) => !step.result.problems.length;

// Returns the steps that were stored.
async function apply(steps) {
  if (!steps.length) return [];
  const results = await send(steps.map((step) => step.decision));
  steps.forEach((step, index) => {
    const { cell } = step;
    const result = (step.result = results[index]);
    cell.ariaBusy = null;
    if (result.html) redraw(cell, parsed(result.html).firstElementChild);
    if (result.conflict) {
      settle(cell);
      cell.classList.add("conflict");
    }
    cell.classList.toggle("gone", Boolean(result.gone));
    // An editor with nothing typed in it would hide the new value.
    if (result.html && !isDone(step) && !isUnsaved(cell)) close(cell);
    if (!isDone(step)) showVerdict(cell, result);
  });
  dispatchEvent(new Event("cellschanged"));
  return steps.filter(isDone);
}

// Some changes reach past their cell: to a source that rows share, to what is made from an
// extracted value, to the other fields of a failed row, or to the record's status.
function reachesFurther({ cell, decision, result }) {
  if (!result.html) return result.gone && !decision.in_queue;
  const isApproval = ["approve", "unapprove"].includes(decision.action);
  if (!decision.language && !isApproval) return true;
  const states = [decision.state, stateOf(cell)];
  const hasMoved = keyOf(cell).field !== decision.field;
  return result.conflict || hasMoved || states.includes("failed") || states.includes("pending");
}

const catchUpWith = (steps) => catchUp(steps.filter(reachesFurther).map((step) => step.cell));

function report(verb, done, steps, remark) {
  const what = (some) => (some.length === 1 ? some[0].cell.ariaLabel : `${some.length} values`);
  const left = steps.filter((step) => !done.includes(step));
  const lines = [
    done.length && `${verb} ${what(done)}.`,
    left.length && `Not changed: ${what(left)}. ${left[0].result.problems[0]}`,
    remark,
  ];
  say(lines.filter(Boolean).join(" "), { bad: Boolean(left.length || remark) });
  document.getElementById("undo").hidden = !undoable.length;
}
