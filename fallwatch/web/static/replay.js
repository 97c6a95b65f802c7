import { drawPeople } from "./figures.js";

const holder = document.getElementById("replay");
const steps = JSON.parse(holder.dataset.steps);
const slider = holder.querySelector("input");
const button = document.getElementById("play");
let timer = null;

function show(index) {
  const { t, people } = steps[index];
  slider.value = index;
  slider.ariaValueText = Math.abs(t) < 0.1 ? "The moment" : `${Math.abs(t).toFixed(1)} seconds ${t < 0 ? "before" : "after"}`;
  document.getElementById("moment").textContent = slider.ariaValueText;
  drawPeople(people);
}

function stop() {
  clearTimeout(timer);
  timer = null;
  button.textContent = "Play";
}

function play(index) {
  show(index);
  button.textContent = "Stop";
  if (index + 1 < steps.length) timer = setTimeout(play, 1000 * (steps[index + 1].t - steps[index].t), index + 1);
  else stop();
}

button.addEventListener("click", () => (timer ? stop() : play(0)));
slider.addEventListener("input", () => {
  stop();
  show(Number(slider.value));
});
show(Math.max(0, steps.findIndex((step) => step.t >= 0)));
