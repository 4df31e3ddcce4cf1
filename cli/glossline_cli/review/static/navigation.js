// Filters and pagers replace the content with no page load. The address holds the whole place.

import { isUnsaved } from "./editor.js";
import { highlightSearch } from "./highlights.js";
import { update } from "./redrawing.js";
import { all, read, say } from "./shared.js";

export const ROWS = ".cell, .lines li, .failure";
const IN_USE = ".editor, .unfolded, details[open], input:focus, select:focus";
const KEPT_PAGES = 20;
const LISTS = ["queue", "records", "failures"];

// A reviewed value leaves the queue. Going back shows the page as the editor left it.
const kept = new Map();
let shownAddress = pageOf(location.href);
let latestTurn = 0;
let refreshedTo = null;

export const main = () => document.querySelector("main");
export const here = () => ({ address: shownAddress, content: main() });
export const unsavedCells = () => all(".cell").filter(isUnsaved);

const mainOf = async (address) => (await read(address))?.querySelector("main");

// One spelling for all the addresses of a page.
function pageOf(address) {
  const url = Object.assign(new URL(address), { hash: "" });
  url.searchParams.sort();
  return url.href;
}

function mayLeave() {
  const [unsaved] = unsavedCells();
  if (unsaved) {
    // In its box, the next shortcut would be typed into the text.
    unsaved.focus();
    say("Save or discard this text first.", { bad: true });
  }
  return !unsaved;
}

// Follows a list through stretches with nothing in them, until a key or a click stops that.
async function firstWithRows(address) {
  let isStopped = false;
  const stop = () => (isStopped = true);
  for (const name of ["keydown", "pointerdown"]) addEventListener(name, stop, { once: true });
  for (let isFirst = true; ; isFirst = false) {
    const content = await mainOf(address);
    const next = content && !content.querySelector(ROWS) && content.querySelector("#next");
    if (!next || isStopped) {
      if (content && !isFirst) say("");
      return [address, content];
    }
    say(`${content.querySelector("#looked")?.textContent ?? ""} Escape or a click stops this.`);
    address = new URL(next.getAttribute("href"), address).href;
  }
}

// Both return whether the page is now shown.
export async function turnTo(wanted, { back = false, onward = false } = {}) {
  if (!mayLeave()) return false;
  const turn = ++latestTurn;
  main().ariaBusy = true;
  const [address, content] = onward
    ? await firstWithRows(wanted)
    : [wanted, (back && kept.get(pageOf(wanted))) || (await mainOf(wanted))];
  if (turn !== latestTurn) return true;
  main().ariaBusy = null;
  return Boolean(content) && returnTo({ address: pageOf(address), content });
}

export function returnTo({ address, content }) {
  if (content === main()) return true;
  if (!mayLeave()) return false;
  kept.set(shownAddress, main());
  if (kept.size > KEPT_PAGES) kept.delete(kept.keys().next().value);
  if (address !== pageOf(location.href)) history.pushState(null, "", address);
  shownAddress = address;
  main().replaceWith(content);
  scrollTo(0, 0);
  // The focus never stays in a filter, where the next shortcut would choose another language.
  arrive(main().querySelector(`${ROWS}, #next`) ?? main());
  return true;
}

// For a change that affects more than its cell. The page is read again as soon as it is idle.
export function markOutdated() {
  refreshedTo = null;
  main().firstElementChild.dataset.inProgress = "";
}

// Reads the page again, unless that would disturb the editor.
export async function refresh(isWanted) {
  const isIdle = () => isWanted() && !document.querySelector(IN_USE);
  const before = main();
  const content = isIdle() && (await mainOf(shownAddress));
  if (!content || main() !== before || !isIdle() || content.innerHTML === refreshedTo) return;
  refreshedTo = content.innerHTML;
  // Undo holds on to cells, so they stay.
  const focused = document.activeElement.id;
  for (const fresh of content.querySelectorAll(".cell")) {
    const cell = document.getElementById(fresh.id);
    if (!cell) continue;
    update(cell, fresh);
    fresh.replaceWith(cell);
  }
  for (const part of content.querySelectorAll("[data-include]")) {
    part.replaceChildren(...(document.getElementById(part.id) ?? part).children);
    // Counting reads many records, so it is done again only once the work has ended.
    if (content.querySelector("[data-in-progress]")) delete part.dataset.include;
  }
  before.replaceChildren(...content.children);
  document.getElementById(focused)?.focus({ preventScroll: true });
  prepare();
}

// The focus goes to the row that the address names, and else to `start`.
export function arrive(start) {
  const marked = markedRow();
  marked?.scrollIntoView({ block: "center" });
  (marked ?? start)?.focus();
  // The browser would go back to the same height in a list that has lost its reviewed rows.
  if (isList()) history.scrollRestoration = "manual";
  prepare();
  highlightSearch({ reveal: true });
}

// If the row has left the queue, the next one that is still there has taken its place.
function markedRow() {
  const id = location.hash.slice(1);
  const following = JSON.parse(recalled("following") ?? "[]");
  const ids = following[0] === id ? following : [id];
  return ids.map((each) => document.getElementById(each)).find(Boolean);
}

const isList = () => LISTS.includes(main().dataset.section);

function prepare() {
  remember();
  for (const link of document.querySelectorAll("a[data-back]"))
    link.href = recalled("list") ?? link.href;
  for (const link of document.querySelectorAll(".top nav a:not([aria-current])")) {
    link.href = recalled(link.pathname) ?? link.href;
  }
  for (const part of document.querySelectorAll("[data-include]")) {
    read(part.dataset.include).then(
      (html) => html && part.replaceChildren(html.querySelector("[role=alert]") ?? html),
    );
  }
  dispatchEvent(new Event("cellschanged"));
}

// Keeps the row in use in the address, for Back, and a list's address for the links that lead to it.
export function remember(row) {
  if (row) history.replaceState(null, "", `#${row.id}`);
  if (!isList()) return;
  if (row) {
    const ids = all(ROWS).map((each) => each.id);
    sessionStorage.setItem(keyFor("following"), JSON.stringify(ids.slice(ids.indexOf(row.id))));
  }
  for (const name of ["list", location.pathname])
    sessionStorage.setItem(keyFor(name), location.href);
}

// A new start of the server has a new address, at which the old ones are refused.
const keyFor = (name) => `${document.body.dataset.root} ${name}`;
const recalled = (name) => sessionStorage.getItem(keyFor(name));

addEventListener("popstate", async () => {
  if (pageOf(location.href) === shownAddress) return;
  if (!(await turnTo(location.href, { back: true }))) history.pushState(null, "", shownAddress);
});

// A page that the browser kept in memory may show values that have changed since.
addEventListener("pageshow", (event) => event.persisted && refresh(() => true));
