// The zone editor. Whatever can be dragged can also be done with the buttons or the arrow keys.

import { shape } from "./figures.js";

const STEP_M = 0.1;
const LEAST_SIDE_M = 0.25;
// Length, width and height.
const USUAL_M = { bed: [2, 1.2, 0.5], sofa: [1.8, 0.8, 0.42], chair: [0.6, 0.6, 0.45], door: [1, 0.8, 0], ignored: [0.8, 0.8, 0] };

const $ = (id) => document.getElementById(id);
const plan = $("plan");
const zones = JSON.parse($("zones").value);
const nameOf = (kind) => $("kind").querySelector(`[value=${kind}]`).textContent;
const middleOf = ({ outline_m: points }) => [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
const onPage = ([x, y]) => [100 * x, -100 * y];
let chosen = null;
let drag = null;

function move(zone, dx, dy) {
  const box = plan.viewBox.baseVal;
  const [x, y] = onPage(middleOf(zone).map((value, axis) => value + [dx, dy][axis]));
  if (x < box.x || x > box.x + box.width || y < box.y || y > box.y + box.height) return;
  zone.outline_m = zone.outline_m.map(([x, y]) => [x + dx, y + dy]);
}

function reshape(zone, change) {
  const [mx, my] = middleOf(zone);
  zone.outline_m = zone.outline_m.map(([x, y]) => change(x - mx, y - my)).map(([x, y]) => [x + mx, y + my]);
}

// Along the longer of its first two sides, or the shorter.
function stretch(zone, isAlong, byM) {
  const [a, b, c] = zone.outline_m;
  const sides = [[b[0] - a[0], b[1] - a[1]], [c[0] - b[0], c[1] - b[1]]].sort((p, q) => Math.hypot(...q) - Math.hypot(...p));
  const [sx, sy] = sides[isAlong ? 0 : 1];
  const length = Math.hypot(sx, sy);
  if (!length || (byM < 0 && length + byM < LEAST_SIDE_M)) return;
  const gain = byM / length ** 3;
  reshape(zone, (x, y) => [x + gain * sx * (x * sx + y * sy), y + gain * sy * (x * sx + y * sy)]);
}

const [COS, SIN] = [Math.cos(Math.PI / 12), Math.sin(Math.PI / 12)];
const TOOLS = {
  left: (zone) => move(zone, -STEP_M, 0),
  right: (zone) => move(zone, STEP_M, 0),
  up: (zone) => move(zone, 0, STEP_M),
  down: (zone) => move(zone, 0, -STEP_M),
  longer: (zone) => stretch(zone, true, STEP_M),
  shorter: (zone) => stretch(zone, true, -STEP_M),
  wider: (zone) => stretch(zone, false, STEP_M),
  thinner: (zone) => stretch(zone, false, -STEP_M),
  turn: (zone) => reshape(zone, (x, y) => [COS * x + SIN * y, COS * y - SIN * x]),
  remove: (zone) => {
    zones.splice(zones.indexOf(zone), 1);
    chosen = null;
  },
};

function draw() {
  const hadFocus = plan.contains(document.activeElement);
  const groups = zones.map((zone, index) => {
    const [x, y] = onPage(middleOf(zone));
    const attributes = { class: `zone ${zone.kind}`, role: "button", tabindex: 0, "aria-pressed": zone === chosen, "data-zone": index };
    const outline = shape("path", { d: `M${zone.outline_m.map(onPage).join(" ")}Z` });
    return shape("g", attributes, outline, shape("text", { x, y }, nameOf(zone.kind)));
  });
  const corners = (chosen?.outline_m ?? []).map(onPage).map(([cx, cy], index) => shape("circle", { class: "corner", cx, cy, r: 10, "data-corner": index }));
  $("marks").replaceChildren(...groups, ...corners);
  if (hadFocus) groups[zones.indexOf(chosen)]?.focus({ preventScroll: true });
  $("tools").hidden = !chosen;
  if (chosen) $("kind").value = chosen.kind;
  for (const button of document.querySelectorAll("[data-add]")) button.disabled = zones.length >= $("zones").dataset.most;
  $("zones").value = JSON.stringify(zones, (_, value) => (typeof value === "number" ? Math.round(100 * value) / 100 : value));
}

function placeOf(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(plan.getScreenCTM().inverse());
  return [x / 100, -y / 100];
}

plan.addEventListener("pointerdown", (event) => {
  const { corner, zone } = event.target.closest("[data-zone], [data-corner]")?.dataset ?? {};
  if (corner === undefined) chosen = zones[zone] ?? null;
  drag = chosen && { corner, at: placeOf(event) };
  plan.setPointerCapture(event.pointerId);
  draw();
});
plan.addEventListener("pointermove", (event) => {
  if (!drag) return;
  const [dx, dy] = placeOf(event).map((value, axis) => value - drag.at[axis]);
  drag.at = placeOf(event);
  if (drag.corner === undefined) move(chosen, dx, dy);
  else chosen.outline_m[drag.corner] = chosen.outline_m[drag.corner].map((value, axis) => value + [dx, dy][axis]);
  draw();
});
plan.addEventListener("lostpointercapture", (event) => {
  if (event.target === plan) drag = null;
});
plan.addEventListener("keydown", (event) => {
  const tool = { ArrowLeft: "left", ArrowRight: "right", ArrowUp: "up", ArrowDown: "down", Delete: "remove" }[event.key];
  if (!event.target.dataset.zone || !(tool || ["Enter", " "].includes(event.key))) return;
  event.preventDefault();
  chosen = zones[event.target.dataset.zone];
  TOOLS[tool]?.(chosen);
  draw();
});

document.addEventListener("click", ({ target: { dataset } }) => {
  if (dataset.tool) TOOLS[dataset.tool](chosen);
  else if (dataset.add) {
    const [length, width, height_m] = USUAL_M[dataset.add];
    const box = plan.viewBox.baseVal;
    const [mx, my] = [(box.x + box.width / 2) / 100, -(box.y + box.height / 2) / 100];
    const outline_m = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([x, y]) => [mx + (x * length) / 2, my + (y * width) / 2]);
    zones.push((chosen = { kind: dataset.add, outline_m, height_m }));
    plan.scrollIntoView({ block: "nearest" });
  } else return;
  draw();
});
$("kind").addEventListener("change", ({ target: { value } }) => {
  chosen.kind = value;
  chosen.height_m = USUAL_M[value][2] && (chosen.height_m || USUAL_M[value][2]);
  draw();
});
draw();
