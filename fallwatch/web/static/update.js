import { repeat, write } from "./polling.js";

const $ = (id) => document.getElementById(id);

function end(refusal) {
  $("send").disabled = false;
  $("sent").hidden = true;
  $("refusal").hidden = !refusal;
  write($("refusal"), refusal);
}

// Only XMLHttpRequest tells how an upload is getting on.
$("send").addEventListener("click", () => {
  const [file] = $("bundle").files;
  if (!file) return end("Choose the file first.");
  const request = new XMLHttpRequest();
  request.upload.onprogress = ({ loaded, total }) => ($("sent").value = loaded / total);
  request.onload = () => end(request.responseText);
  request.onerror = () => end("The hub did not take the file. If there is no alarm, send it again.");
  request.open("POST", "/settings/update");
  request.send(file);
  end("");
  $("send").disabled = true;
  $("sent").hidden = false;
});

repeat(2000, async () => {
  const response = await fetch("/settings/update/news").catch(() => undefined);
  if (response?.ok) write($("news"), $("send").disabled ? "" : await response.text());
});
