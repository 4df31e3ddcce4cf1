// What each key, click and form does.

import { change, inTurn, isSending, save, undo, whileQuiet } from "./changes.js";
import { compare } from "./conflicts.js";
import {
  addItem,
  close,
  isUnsaved,
  onInput,
  open,
  removeItem,
  settle,
  startFrom,
} from "./editor.js";
import { download, upload } from "./exchange.js";
import { highlightSearch, showEvidence } from "./highlights.js";
import {
  ROWS,
  arrive,
  main,
  markOutdated,
  refresh,
  remember,
  turnTo,
  unsavedCells,
} from "./navigation.js";
import "./picker.js";
import { follow, hasJustChanged, showRetried } from "./redrawing.js";
import { all, isEditable, post, say, stateOf } from "./shared.js";

const REFRESH_MS = 3000;
const UNFINISHED = { unreviewed: "to review", failed: "failed", pending: "pending" };

const CHOOSE = "Somebody has changed this row. Read what differs, then use one of its buttons.";
// A row that shows less than this is not in view.
const VISIBLE_PIXELS = 24;

let lastRow = null;

// A key is pressed by habit, so none decides about a value that changed under the editor's hands.
const isUnread = (cell) => cell.matches(".conflict") || hasJustChanged(cell);

const canApprove = (cell) =>
  isEditable(cell) &&
  stateOf(cell) === "unreviewed" &&
  !isUnsaved(cell) &&
  !cell.ariaBusy &&
  !isUnread(cell);

// What a button's `data-do` names.
const commands = {
  approve: (cell) => change([cell], "approve"),
  unapprove: (cell) => change([cell], "unapprove"),
  clear: (cell) => change([cell], "correct", { stored: "null" }),
  release: (cell) => change([cell], "release"),
  edit: (cell) => open(cell),
  discard(cell) {
    close(cell);
    settle(cell);
  },
  replace: save,
  putBack: (cell, button) => change([cell], "correct", { stored: button.dataset.stored }),
  useText: (cell, button) => startFrom(cell, JSON.parse(button.dataset.texts)),
  addItem,
  removeItem,
  undo,
  download: (_, button) => download(button),
  approvePage() {
    const cells = all(".cell").filter(canApprove);
    if (cells.length) change(cells, "approve");
    else say("Nothing on this page is left to approve.");
  },
  unfold(cell, button) {
    button.ariaExpanded = cell.querySelector(".pairs").classList.toggle("unfolded");
  },
};

const keys = {
  j: (row) => move(row, 1),
  k: (row) => move(row, -1),
  a(row) {
    if (!row?.matches(".cell")) return;
    if (!isEditable(row)) return say("Your groups may only read this value.", { bad: true });
    if (isUnread(row)) return say(CHOOSE, { bad: true });
    if (isUnsaved(row)) return say("Save or discard your text first.", { bad: true });
    if (canApprove(row)) commands.approve(row);
    move(row, 1);
  },
  A: commands.approvePage,
  e(row) {
    if (!row?.matches(".cell")) keys.o(row);
    else if (row.matches(".conflict")) say(CHOOSE, { bad: true });
    else if (!row.ariaBusy) open(row);
  },
  o: (row) =>
    (
      row?.querySelector("[data-record]") ?? row?.closest(".beside")?.querySelector("[data-record]")
    )?.click(),
  u: undo,
  n: () => document.getElementById("next")?.click(),
  p: () => document.getElementById("previous")?.click(),
  "/": () => document.getElementById("filter-search")?.focus(),
  "?": () => document.querySelector(".keys")?.toggleAttribute("open"),
};
// These keep their usual meaning unless a row itself has the focus.
const rowKeys = { ArrowDown: keys.j, ArrowUp: keys.k, Enter: keys.e };

const ACT_ON_THE_ROW = [keys.a, keys.e, keys.o];

function isInView(row) {
  const { top, bottom } = row.getBoundingClientRect();
  const toolbar = document.querySelector(".toolbar")?.getBoundingClientRect().bottom ?? 0;
  const bar = document.querySelector(".toast").getBoundingClientRect().top;
  return Math.min(bottom, bar) - Math.max(top, toolbar, 0) >= VISIBLE_PIXELS;
}

function closePopups() {
  for (const popup of all(".popup")) popup.open = false;
}

function move(row, by) {
  const rows = all(ROWS);
  const next = row ? rows[rows.indexOf(row) + by] : rows[0];
  (next ?? row)?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

// Saving a machine's value as it is means that it is right. Other untouched cells stay as they are.
function submit(cell) {
  if (cell.matches(".conflict")) {
    say(CHOOSE, { bad: true });
    compare(cell);
  } else if (isUnsaved(cell) || cell.matches(":has([data-draft])")) save(cell);
  else if (canApprove(cell)) commands.approve(cell);
  else close(cell);
}

function onEditorKey(event, cell) {
  const { key, target } = event;
  const hasLines = target.ariaMultiLine === "true" || target.matches(".long *, .lines, .json");
  if (key === "Escape") {
    if (isUnsaved(cell)) cell.focus();
    else close(cell);
  } else if (
    key === "Enter" &&
    (event.ctrlKey || event.metaKey || !(event.shiftKey || hasLines || target.matches("button")))
  ) {
    event.preventDefault();
    submit(cell);
    // A refusal does not take the focus back, or the keys for the next row would land in this text.
    move(cell, 1);
  }
}

// On an Arabic or Russian keyboard, the key in the place of A approves too.
function letterOf({ key, code, shiftKey }) {
  const letter = /^[\x20-\x7e]+$/.test(key) || !code.startsWith("Key") ? key : code.slice(3);
  return shiftKey ? letter.toUpperCase() : letter.toLowerCase();
}

addEventListener("keydown", (event) => {
  const { target } = event;
  const row = target.closest(ROWS);
  if (event.isComposing) return;
  if (target.closest(".editor")) return onEditorKey(event, row);
  if (event.key === "Escape") closePopups();
  if (target.matches(".filters select")) return onFilterKey(event);
  if (target.matches("input, select") || event.altKey) return;
  const letter = letterOf(event);
  const hasModifier = event.ctrlKey || event.metaKey;
  const command = hasModifier
    ? letter === "z" && undo
    : (target === row && rowKeys[event.key]) || keys[letter];
  if (!command) return;
  event.preventDefault();
  // A key that is held down moves, and approves nothing unread.
  if (event.repeat && command !== keys.j && command !== keys.k) return;
  if (row && ACT_ON_THE_ROW.includes(command) && !isInView(row)) {
    row.scrollIntoView({ block: "center" });
    return say("This is the row that you were at. Press the key again.");
  }
  command(row);
});

// A closed list would choose at the first letter of "Arabic", and the rest would be shortcuts.
function onFilterKey(event) {
  const choosesAtOnce = event.key.length === 1 || event.key.startsWith("Arrow");
  if (!choosesAtOnce || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  event.target.showPicker();
}

addEventListener("click", (event) => {
  const { target } = event;
  const row = target.closest(ROWS);
  const button = target.closest("[data-do], [data-post]");
  const pager = target.closest(".pager a");
  if (row || target.closest("a")) remember(row ?? rowBeside(target));
  if (target.closest(".value, .controls")) {
    showEvidence(row, target)?.scrollIntoView({ block: "nearest" });
  }
  if (!target.closest(".popup")) closePopups();
  if (target.closest(".toast") && getSelection().isCollapsed) say("");
  // The second half of a double click would land on the button that undoes the first.
  if (button && event.detail > 1 && button.id !== "undo") return;
  if (button?.dataset.do) commands[button.dataset.do](row, button);
  else if (button) postAndShow(button);
  else if (pager && !(event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    inTurn(() => turnTo(pager.href, { back: pager.rel === "prev", onward: pager.rel === "next" }));
  } else if (target.closest(".value .translation") && getSelection().isCollapsed) {
    open(row, target.closest(".pair").dataset.number - 1);
  }
});

// The row to come back to from a link that is in none.
function rowBeside(link) {
  const section = link.closest(".beside");
  if (section && !section.contains(lastRow)) return section.querySelector(".cell");
  return lastRow?.isConnected ? lastRow : null;
}

async function postAndShow(button) {
  button.disabled = true;
  const { said, problem, is_held } = await post(button.dataset.post);
  say(said ?? problem, { bad: !said || Boolean(is_held) });
  button.disabled = false;
  if (!said) return;
  if (button.dataset.outcome) return showRetried(button.dataset.outcome);
  button.closest("details")?.removeAttribute("open");
  markOutdated();
  refresh(() => true);
}

addEventListener("submit", (event) => {
  if (event.target.matches(".sign-out")) return;
  if (event.target.target) return; // The browser itself opens this form's result in a new tab.
  event.preventDefault();
  const cell = event.target.closest(".cell");
  if (cell) submit(cell);
  else if (event.target.matches(".upload")) upload(event.target, event.submitter);
  else applyFilters(event.target);
});

addEventListener(
  "change",
  ({ target }) => target.matches(".filters select") && applyFilters(target.form, target),
);

function applyFilters(form, changed) {
  changed?.blur();
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  // Each type has languages of its own.
  if (changed?.name === "type" && main().dataset.section === "queue") query.delete("language");
  inTurn(() => turnTo(new URL(`?${query}`, location.href).href));
}

addEventListener(
  "input",
  ({ target }) => target.closest(".editor") && onInput(target.closest(".cell"), target),
);

addEventListener("checked", ({ target }) => compare(target));

addEventListener("focusin", ({ target }) => {
  lastRow = target.closest(ROWS) ?? lastRow;
  const mark = target.closest(".cell") && showEvidence(target.closest(".cell"), target);
  // The page does not move under a pressed mouse button, or the click would miss.
  const mayScroll = target.closest(".editor") && !document.body.matches(":active");
  if (mayScroll) mark?.scrollIntoView({ block: "nearest" });
});

addEventListener("cellschanged", () => {
  const cells = all(".cell");
  const left = Object.entries(UNFINISHED)
    .map(([state, words]) => [cells.filter((cell) => stateOf(cell) === state).length, words])
    .filter(([count]) => count)
    .map((pair) => pair.join(" "));
  const tally = left.length ? `On this page: ${left.join(", ")}` : "This page is done";
  document.getElementById("tally")?.replaceChildren(cells.length ? tally : "");
  highlightSearch();
  const row = document.activeElement.closest(".cell");
  if (row && !document.querySelector(".source .current")) showEvidence(row, document.activeElement);
});

addEventListener("beforeunload", (event) => {
  if (unsavedCells().length || isSending()) event.preventDefault();
});

const IN_PROGRESS = "[data-in-progress], [data-section=record] [data-state=pending]";
setInterval(() => {
  const isQuiet = whileQuiet();
  if (document.hidden || !isQuiet()) return;
  refresh(() => isQuiet() && document.querySelector(IN_PROGRESS));
  follow(isQuiet);
}, REFRESH_MS);

arrive(document.querySelector("[data-section=queue] .cell"));
