// The wizard's live parts: pictures, advice, and a step that is under way.

import { shape } from "./figures.js";
import { ask, repeat, write } from "./polling.js";

// Each picture is asked for only when the last has come, so a slow phone just sees fewer.
for (const view of document.querySelectorAll("[data-live]")) {
  repeat(Number(view.dataset.every ?? 200), async () => {
    if (document.hidden) return true;
    const response = await fetch(view.dataset.live).catch(() => undefined);
    if (response?.status === 403) {
      view.replaceWith(view.tagName === "IMG" ? "The live views have ended. Load the page again for more." : "");
      return false;
    }
    const key = view.tagName === "IMG" ? "src" : "href";
    const old = view.getAttribute(key);
    if (response?.ok) view.setAttribute(key, URL.createObjectURL(await response.blob()));
    else view.removeAttribute(key);
    URL.revokeObjectURL(old);
    return true;
  });
}

const advised = document.querySelectorAll("[data-advice]");
if (advised.length) {
  repeat(1000, async () => {
    const advice = await ask("/setup/advice");
    for (const line of advised) {
      const [isGood, text] = advice?.[line.dataset.advice] ?? [false, "The hub does not answer."];
      line.className = isGood ? "good" : "error";
      write(line, text);
    }
  });
}

if (document.getElementById("job")) {
  repeat(400, async () => {
    const job = await ask("/setup/job");
    if (job === undefined) return true;
    if (!job?.running) {
      location.reload();
      return false;
    }
    write(document.getElementById("job-text"), job.text);
    document.querySelector("progress").value = job.share;
    const d = job.dots.map((dot) => `M${dot}h0`).join("");
    document.getElementById("marks")?.replaceChildren(shape("path", { class: "dots", d }));
    return true;
  });
}

for (const field of document.querySelectorAll("[data-zone]")) {
  field.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}

for (const { dataset } of document.querySelectorAll("[data-reload-on]")) {
  repeat(500, async () => {
    const now = await ask(dataset.reloadOn);
    if (now === undefined || JSON.stringify(now) === JSON.stringify(JSON.parse(dataset.was))) return true;
    location.reload();
    return false;
  });
}
