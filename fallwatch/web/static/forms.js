// Forms are sent from here, so that a refusal shows beside the button and nothing typed is lost.

function say(form, text, kind) {
  form.querySelector("[data-said]")?.remove();
  if (!text) return;
  const line = Object.assign(document.createElement("p"), { className: kind, role: "alert", textContent: text });
  line.dataset.said = "";
  form.append(line);
  line.scrollIntoView({ block: "nearest" });
}

async function send(form, button) {
  const fields = new FormData(form, button);
  const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
  const address = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const response = await fetch(address, { method: "POST", body });
  if (response.status === 401) location.assign("/sign-in");
  else if (response.redirected) location.assign(response.url);
  else say(form, await response.text(), "error");
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  say(form, form.dataset.busy, "hint");
  try {
    await send(form, event.submitter);
  } catch {
    say(form, "The hub did not answer, so this may not have been done. Try again.", "error");
  }
  form.ariaBusy = null;
});

// A link or a QR code can fill a form in from after its #, which no server or log ever sees.
for (const [name, value] of new URLSearchParams(location.hash.slice(1))) {
  const field = ["code", "name", "password"].includes(name) && document.querySelector(`input[name=${name}]`);
  if (field) field.value = value;
}
if (document.getElementById("onward")) document.getElementById("onward").hash = location.hash;
if (location.hash) history.replaceState(null, "", location.pathname + location.search);

for (const time of document.querySelectorAll("time")) {
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
}
