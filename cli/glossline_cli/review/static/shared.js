// What every module uses: requests to the server, the parts of a cell, and the status line.

export const GONE =
  "hosted" in document.body.dataset
    ? "The page does not answer, or you are signed out. Copy your text, then reload."
    : "The review page does not answer. Copy your text, then run glossline ui again.";
const SHOWN_MS = 8000;

let timer;

export function say(text, { bad = false } = {}) {
  const line = document.getElementById("said");
  line.textContent = text;
  line.parentElement.classList.toggle("bad", bad);
  clearTimeout(timer);
  if (!bad) timer = setTimeout(() => line.replaceChildren(), SHOWN_MS);
}

// Never throws: a reply that could not be had is one with a `problem`.
export async function post(address, body) {
  try {
    const reply = await fetch(address, { method: "POST", body });
    if (reply.status === 413) return await tooLarge(reply);
    const answer = await reply.json();
    // API Gateway's own errors are JSON too, but name no problem.
    return reply.ok ? answer : { problem: GONE, ...answer };
  } catch {
    return { problem: GONE };
  }
}

async function tooLarge(reply) {
  const answer = await reply.json().catch(() => null);
  return { problem: answer?.problem ?? "That is too large for this page." };
}

// Null if the server has stopped, or has been started again at another address.
export async function read(address) {
  const reply = await fetch(address).catch(() => null);
  if (reply?.headers.get("Content-Type").startsWith("text/html")) return parsed(await reply.text());
  say(GONE, { bad: true });
  return null;
}

// The server has escaped all record text in what it sends.
export function parsed(html) {
  return Object.assign(document.createElement("template"), { innerHTML: html }).content;
}

// Returns one result for each decision. Each holds its row's key.
export async function send(decisions, dryRun = false) {
  const { type, in_queue } = decisions[0];
  const body = { type, in_queue, changes: decisions, dry_run: dryRun };
  const reply = await post(address("changes"), JSON.stringify(body));
  const unsent = () => ({ problems: [reply.problem], warnings: [], isUnsent: true });
  return reply.results ?? decisions.map(unsent);
}

export const address = (path) => document.body.dataset.root + path;
export const all = (selector) => [...document.querySelectorAll(selector)];
export const storedIn = (cell) => cell.querySelector(".stored");
export const keyOf = (cell) => JSON.parse(storedIn(cell).dataset.key);
export const isEditable = (cell) => Boolean(storedIn(cell).querySelector("template"));
export const stateOf = (cell) => storedIn(cell).dataset.state;

// The source and the stored value that a row shows, with a line for each paragraph.
export function textsOf(cell) {
  const stored = storedIn(cell);
  const lines = (within, selector) =>
    [...within.querySelectorAll(selector)].map((each) => each.textContent).join("\n");
  const source = cell.matches(".with-source")
    ? lines(stored, ".value .original")
    : lines(cell.closest("section"), ".source > div > .text");
  const translation = "draft" in stored.dataset ? "" : lines(stored, ".value .translation");
  return { source, value: stored.dataset.words ?? translation };
}

// The status bar covers the bottom of the window, so buttons and scrolling keep clear of it.
new ResizeObserver(([{ target }]) => {
  document.documentElement.style.setProperty("--bar", `${target.offsetHeight}px`);
}).observe(document.querySelector(".toast"));
