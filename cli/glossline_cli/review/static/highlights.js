// Marks in the texts: the words that were searched for, and the evidence of the focused value.

import { address, all, post, storedIn } from "./shared.js";

const TEXTS = ".value .text, .source div.text:not(.json), .others .text, .preview, [data-record]";
const RICH_TEXT_TAG = /^<\/?[gx]\d+\/?>$/;

const pathsOf = (element) => JSON.parse(element.dataset.paths);

// Marks the evidence of a row, or of the part of its value that `target` is in. Returns the first mark.
export function showEvidence(row, target) {
  const paths = pathsOf(storedIn(row));
  const part = target.closest("[data-path]")?.dataset.path;
  const wanted = paths.includes(part) ? [part] : paths;
  for (const mark of all(".source .current")) mark.classList.remove("current");
  const marks = [...(row.closest(".beside")?.querySelectorAll(".source [data-paths]") ?? [])];
  const own = marks.filter((mark) => pathsOf(mark).some((path) => wanted.includes(path)));
  for (const mark of own) mark.classList.add("current");
  if (own.length) scrollBoxTo(own[0].closest(".source > div"), own[0]);
  return own[0];
}

// `place` is an element or a range. The page itself does not move.
function scrollBoxTo(box, place) {
  const below = place.getBoundingClientRect().top - box.getBoundingClientRect().top;
  box.scrollBy(0, below - box.clientHeight / 3);
}

// The server finds the words, since it alone knows how a search folds letters.
// With `reveal`, each text's first hit is brought into view.
export async function highlightSearch({ reveal = false } = {}) {
  const search = new URLSearchParams(location.search).get("search");
  if (!search) return CSS.highlights.delete("found");
  const startedAt = scrollY;
  const elements = all(TEXTS);
  const nodes = elements.map(textNodesOf);
  const texts = nodes.map((some) => some.map((node) => node.data).join(""));
  const { hits = [] } = await post(address("hits"), JSON.stringify({ search, texts }));
  const ranges = hits.map((found, index) => rangesAt(found, nodes[index]));
  CSS.highlights.set("found", new Highlight(...ranges.flat()));
  if (!reveal) return;
  const firstHits = ranges.filter((some) => some.length).map(([first]) => first);
  // The page moves only while the editor has not chosen a place of their own.
  revealHits(firstHits, !location.hash && scrollY === startedAt);
}

function textNodesOf(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes.filter((node) => !RICH_TEXT_TAG.test(node.data));
}

// The server counts code points, and a range counts UTF-16 units.
function rangesAt(hits, nodes) {
  if (!hits.length) return [];
  const characters = [];
  for (const node of nodes) {
    let offset = 0;
    for (const character of node.data) {
      characters.push({ node, start: offset, end: offset + character.length });
      offset += character.length;
    }
  }
  return hits.map(([start, end]) => {
    const [first, last] = [characters[start], characters[end - 1]];
    const range = new Range();
    range.setStart(first.node, first.start);
    range.setEnd(last.node, last.end);
    return range;
  });
}

function revealHits(hits, mayMovePage) {
  const holder = (hit) => hit.startContainer.parentElement;
  const shown = hits.filter((hit) => hit.startContainer.isConnected);
  for (const hit of shown) holder(hit).closest(".pair")?.classList.add("has-hit");
  // Last to first, so that a box with several hits stops at its first.
  for (const hit of shown.toReversed()) {
    const box = holder(hit).closest(".source > div, .text");
    for (const each of [box, box?.closest(".source > div")]) if (each) scrollBoxTo(each, hit);
  }
  if (!shown.length || !mayMovePage) return;
  const { top, bottom } = shown[0].getBoundingClientRect();
  if (top < innerHeight * 0.1 || bottom > innerHeight * 0.9) scrollBy(0, top - innerHeight / 2);
}
