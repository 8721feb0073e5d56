// A round with no author's deck: the source stays in reach, and the questions in view.

const MOST_OF_SCREEN = 0.45; // Questions that are taller than this would hide the outputs.

const material = document.getElementById("material");
const dialog = document.getElementById("recalled");
const outputs = document.querySelector(".outputs");
const status = document.querySelector(".status");

document.getElementById("recall")?.addEventListener("click", () => {
  const copy = dialog.firstElementChild;
  if (!copy.children.length) copy.append(...material.cloneNode(true).children);
  dialog.showModal();
});

// Short questions are docked at the foot of the screen. Where they are too tall, the outputs are pinned at its top.
function arrange() {
  // A scale that has no room for its labels in one row becomes a list.
  for (const options of outputs.querySelectorAll(".options:not(.brief, .chips)")) {
    if (options.lastElementChild.offsetTop > options.firstElementChild.offsetTop) options.classList.add("list");
  }

  const own = [...outputs.querySelectorAll(".asked")];
  const docks = own.length ? own : [...document.querySelectorAll(".stage > .asked")];
  const isBeside = outputs.matches(".beside");
  const fit = docks.every((dock) => dock.offsetHeight <= innerHeight * MOST_OF_SCREEN);
  const canDock = !outputs.matches(".pictured") && (!own.length || isBeside || innerWidth < 992);
  for (const dock of docks) dock.classList.toggle("docked", canDock && fit && !dock.querySelector(".spans"));
  outputs.classList.toggle("pinned", isBeside && !fit);
  document.body.style.setProperty("--top", `${status.offsetHeight}px`);

  // Whatever scrolls must be reachable by keyboard.
  for (const box of document.querySelectorAll("#material .card, .text-output")) {
    if (box.scrollHeight > box.clientHeight) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  }
}

addEventListener("resize", arrange);
addEventListener("load", arrange);
new ResizeObserver(arrange).observe(status);
