// The picker of a category: a search box, above a list of the categories that match it.

import { read } from "./shared.js";

const SEARCH_DELAY_MS = 150;

let searchTimer;

// Fills the list with what matches the box. After a search, the best match is chosen.
async function search(box) {
  const words = box.value;
  const content = await read(`${box.dataset.categories}&search=${encodeURIComponent(words)}`);
  if (!content || box.value !== words) return;
  const list = box.nextElementSibling;
  const kept = list.value;
  const matches = [...content.querySelectorAll("option")];
  const best = words.trim() && matches.find((option) => !option.disabled);
  const chosen = best ? [] : [...list.selectedOptions];
  list.replaceChildren(...chosen, ...matches.filter((option) => best || option.value !== kept));
  list.value = best ? best.value : kept;
  if (list.value !== kept) list.dispatchEvent(new Event("input", { bubbles: true }));
}

const isBox = (element) => element.matches("[data-categories]");

addEventListener("input", ({ target }) => {
  if (!isBox(target)) return;
  clearTimeout(searchTimer);
  searchTimer = setTimeout(search, SEARCH_DELAY_MS, target);
});

// The top level is listed as soon as the picker opens.
addEventListener("focusin", ({ target }) => isBox(target) && !target.value && search(target));

// Enter would save before the list has caught up with the box, so it goes to the list instead.
addEventListener(
  "keydown",
  (event) => {
    if (!isBox(event.target) || !["ArrowDown", "Enter"].includes(event.key)) return;
    if (event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    event.target.nextElementSibling.focus();
  },
  { capture: true },
);
