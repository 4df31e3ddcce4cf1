// Files for a reviewer with no AWS account.

import { main, turnTo } from "./navigation.js";
import { GONE, parsed, post, say } from "./shared.js";

export async function download(button) {
  say("Writing the file…");
  const reply = await fetch(button.dataset.address, { method: "POST" }).catch(() => null);
  if (!reply?.ok)
    return say((await reply?.json().catch(() => null))?.problem ?? GONE, { bad: true });
  const href = URL.createObjectURL(await reply.blob());
  Object.assign(document.createElement("a"), { href, download: button.dataset.name }).click();
  const leftOut = Number(reply.headers.get("Left-Out"));
  const onlyFirst = reply.headers.get("Only-First");
  if (onlyFirst)
    say(`The file holds only the first ${onlyFirst} values. For the rest, narrow the queue.`, {
      bad: true,
    });
  else if (leftOut)
    say(`The file lacks ${leftOut} of the values, which this format cannot hold.`, { bad: true });
  else say("The file holds this whole queue, not only this page.");
}

export async function upload(form, button) {
  // A second click would apply the file again, and report that nothing had changed.
  if (form.ariaBusy) return;
  form.ariaBusy = true;
  say("Reading the file…");
  const { report, problem } = await post(form.action, new FormData(form, button));
  form.ariaBusy = null;
  if (!report) return say(problem, { bad: true });
  say("");
  form.closest("details").open = false;
  if (button.name !== "dry_run") {
    form.reset();
    await turnTo(location.href);
  }
  main().querySelector(".report")?.remove();
  main().prepend(parsed(report));
  main().querySelector(".report").focus();
}
