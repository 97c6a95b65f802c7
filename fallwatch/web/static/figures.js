// Stick figures on the plan. Height is drawn up the page, so someone who stands looks it.

const UPRIGHT = 0.75;
const HEAD_CM = 11;

export function shape(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

// The colour camera gives no joints, so a stock figure is laid between the feet and the head.
const STOCK_JOINTS = [[1, 0], [0.8, 0], [0.45, 0], [0.5, -0.17], [0.5, 0.17], [0, -0.12], [0, 0.12]];
const STOCK_BONES = [[0, 2], [1, 3], [1, 4], [2, 5], [2, 6]];

function figure({ cm, down }, bones) {
  let points = cm.map(([x, y, z]) => [x, -y - UPRIGHT * z]);
  const kind = down ? "person down" : "person";
  if (points.length === 2) {
    const [[x, y], [dx, dy]] = [points[0], points[1].map((value, axis) => value - points[0][axis])];
    points = STOCK_JOINTS.map(([along, aside]) => [x + along * dx - aside * dy, y + along * dy + aside * dx]);
    bones = STOCK_BONES;
  }
  const d = bones.map(([from, to]) => `M${points[from]} ${points[to]}`).join("");
  const [cx, cy] = points[0];
  return shape("g", { class: kind }, shape("path", { d }), shape("circle", { cx, cy, r: HEAD_CM }));
}

export function drawPeople(people) {
  const bones = JSON.parse(document.getElementById("plan").dataset.bones);
  document.getElementById("marks").replaceChildren(...people.map((person) => figure(person, bones)));
}
