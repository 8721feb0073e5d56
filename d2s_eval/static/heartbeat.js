// Tells the server that someone is reading, so that they keep their place and their time counts.
// Only a person's own input sends it, so a page that is left open sends nothing.

const INTERVAL_MS = 50000;
const url = document.querySelector("script[data-heartbeat]").dataset.heartbeat;

let sentAt = performance.now(); // Loading the page has just counted.

function beat() {
  if (document.hidden || performance.now() - sentAt < INTERVAL_MS) return;
  sentAt = performance.now();
  navigator.sendBeacon(url);
}

for (const type of ["keydown", "pointerdown", "pointermove", "scroll", "wheel"]) {
  addEventListener(type, beat, { capture: true, passive: true });
}
