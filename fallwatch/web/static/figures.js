// Stick figures on the plan. Height is drawn up the page, so someone who stands looks it.

const UPRIGHT = 0.75;
const HEAD_CM = 11;

export function shape(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

function figure({ cm, down }, bones) {
  const points = cm.map(([x, y, z]) => [x, -y - UPRIGHT * z]);
  const kind = down ? "person down" : "person";
  if (points.length === 2) return shape("path", { class: `${kind} shape`, d: `M${points.join(" ")}` });
  const d = bones.map(([from, to]) => `M${points[from]} ${points[to]}`).join("");
  const [cx, cy] = points[0];
  return shape("g", { class: kind }, shape("path", { d }), shape("circle", { cx, cy, r: HEAD_CM }));
}

export function drawPeople(people) {
  const bones = JSON.parse(document.getElementById("plan").dataset.bones);
  document.getElementById("marks").replaceChildren(...people.map((person) => figure(person, bones)));
}
