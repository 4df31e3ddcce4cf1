// Every form works without this file. It checks while the editor types, and guards unsaved text.

const PAUSE_MS = 400;
const RELOAD_MS = 4000;
const GONE = {
  problems: ["The review page does not answer. Copy your text, then run glossline ui again."],
  warnings: [],
};

const editors = [...document.querySelectorAll("form[data-check]")];
let leavingWith = null;

function isUnsaved(form) {
  const box = form.elements.value;
  return "unsaved" in form.dataset || box.value !== box.defaultValue;
}

function show(form, { problems, warnings }) {
  const list = form.querySelector(".verdict");
  const remarks = [...problems, ...warnings.map((line) => `You can save this, but check: ${line}`)];
  const lines = remarks.length ? remarks : ["This passes the checks."];
  list.classList.toggle("passed", !remarks.length);
  list.classList.toggle("warned", warnings.length > 0);
  list.replaceChildren(
    ...lines.map((line) => Object.assign(document.createElement("li"), { textContent: line })),
  );
  form.elements.value.setAttribute("aria-invalid", problems.length > 0);
}

// Null when the server has stopped, or has been started again at another address.
async function verdictOf(form) {
  // As a form would send it, so that the check and the save see the same text.
  const fields = [...new FormData(form)].map(([name, text]) => [name, text.replace(/\n/g, "\r\n")]);
  try {
    const reply = await fetch(form.dataset.check, { method: "POST", body: new URLSearchParams(fields) });
    return await reply.json();
  } catch {
    return null;
  }
}

for (const form of editors) {
  const panel = form.closest("details");
  let timer;
  let latest = 0;

  form.addEventListener("input", () => {
    const turn = ++latest;
    clearTimeout(timer);
    timer = setTimeout(async () => {
      const verdict = await verdictOf(form);
      if (turn === latest) show(form, verdict ?? GONE);
    }, PAUSE_MS);
  });

  // Posting to a server that is gone would put the browser's error page in place of the text.
  form.addEventListener("submit", async (event) => {
    if (leavingWith === form) return;
    event.preventDefault();
    if ((await verdictOf(form)) === null) return show(form, GONE);
    leavingWith = form;
    form.requestSubmit(event.submitter);
  });

  form.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
    if (event.key === "Escape") {
      panel.open = false;
      panel.querySelector("summary").focus();
    }
  });

  panel.addEventListener("toggle", () => panel.open && form.elements.value.focus());
}

addEventListener("beforeunload", (event) => {
  if (editors.some((form) => form !== leavingWith && isUnsaved(form))) event.preventDefault();
  leavingWith = null;
});

const reload = document.querySelector("a[data-reload]");
if (reload) {
  const timer = setInterval(() => {
    const inUse = document.querySelector("details[open], #unsaved") || editors.some(isUnsaved);
    if (inUse || document.hidden) return;
    clearInterval(timer);
    // The answer to a form must not be posted again.
    if (location.pathname === reload.pathname) location.reload();
    else location.replace(reload.href);
  }, RELOAD_MS);
}
