// Keeps the first page up to date, and on every other page shows a banner during checking or an alarm.

import { drawPeople } from "./figures.js";
import { ask, repeat, write } from "./polling.js";

const LOST = {
  word: "trouble",
  title: "No contact",
  notes: ["This page cannot reach the hub, so it does not know how things are. Check the Wi-Fi, and the hub's power."],
  buttons: [],
  people: [],
  for_s: null,
};
const LOST_AFTER_MS = 3000;
const $ = (id) => document.getElementById(id);
const room = document.querySelector(".room").textContent;
let heardAt = Date.now();
let beganAt = 0;

// By this phone's clock, since the hub's may be wrong.
function since(forS) {
  if (forS === null) return "";
  const began = Date.now() - 1000 * forS;
  if (Math.abs(began - beganAt) > 2000) beganAt = began;
  const isToday = new Date(beganAt).toDateString() === new Date().toDateString();
  return `since ${new Date(beganAt).toLocaleString([], { dateStyle: isToday ? undefined : "medium", timeStyle: "short" })}`;
}

function showInFull(status) {
  $("state").className = `state ${status.word}`;
  document.title = `${status.title} · ${room}`;
  write($("title"), status.title);
  write($("since"), since(status.for_s));
  if ($("notes").textContent !== status.notes.join("")) {
    $("notes").replaceChildren(...status.notes.map((textContent) => Object.assign(document.createElement("p"), { textContent })));
  }
  for (const each of document.querySelectorAll("[data-button]")) each.hidden = !status.buttons.includes(each.dataset.button);
  drawPeople(status.people);
}

function showBanner(status) {
  $("banner").className = `state ${status.word}`;
  $("banner").hidden = !(status === LOST || ["alarm", "checking"].includes(status.word));
  write($("banner"), status.title);
  for (const each of document.querySelectorAll("[data-during]")) each.hidden = status.word !== each.dataset.during;
  for (const each of document.querySelectorAll("[data-unless]")) each.hidden = status.word === each.dataset.unless;
}

repeat($("state") ? 250 : 1000, async () => {
  const status = await ask("/status");
  if (status) heardAt = Date.now();
  if (status || Date.now() - heardAt > LOST_AFTER_MS) ($("state") ? showInFull : showBanner)(status ?? LOST);
});
