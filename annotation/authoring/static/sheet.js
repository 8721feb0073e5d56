// A writer's sheet. Its links lead away in mid-draft, so leaving sends what was typed since the last save.

import { form } from "./drafts.js";

const state = document.getElementById("saved");

addEventListener("pagehide", () => {
  const isUnsaved = state.textContent && state.textContent !== "Saved";
  if (isUnsaved) navigator.sendBeacon(form.dataset.draft, new URLSearchParams(new FormData(form)));
});
