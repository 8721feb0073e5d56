// Saves a form as it is filled in, and sends it, without losing anything to a dropped connection.
// Whatever the server has not confirmed is also kept in this browser, and is put back after a reload.

const PAUSE_MS = 400;
const RETRY_MS = 3000;
const TIMEOUT_MS = 20000;

export const form = document.querySelector("form[data-draft]");
const state = document.getElementById("saved");
const storageKey = `${form.dataset.draft}${form.elements.step.value}`;

let timer;
let isBusy = false;
let isSending = false;
let isUnsaved = false;

const entered = () => new URLSearchParams(new FormData(form)).toString();

function show(text, isProblem = false) {
  state.textContent = text;
  state.classList.toggle("unsaved", isProblem);
}

function withStorage(action) {
  try {
    return action(localStorage);
  } catch {
    return null; // The browser blocks storage. The server still gets every draft.
  }
}

function schedule(delay) {
  clearTimeout(timer);
  timer = setTimeout(flush, delay);
}

// One request at a time, so that an old draft can never overtake a newer one.
async function flush() {
  if (isBusy) return;
  isBusy = true;
  const body = entered();
  const isFinal = isSending;
  const response = await fetch(isFinal ? location.pathname : form.dataset.draft, {
    method: "POST",
    body: new URLSearchParams(body),
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => null);

  if (!response || response.status >= 500 || response.status === 429) {
    show("Not saved yet. Your answers are kept here, and we keep trying.", true);
    schedule(RETRY_MS);
  } else if (response.type === "opaqueredirect" || response.status === 409) {
    withStorage((storage) => storage.removeItem(storageKey));
    // 409 means that the study has moved on, as in another tab.
    return location.replace(location.pathname + (isFinal ? "" : "?sent"));
  } else if (isFinal || !response.ok) {
    return form.submit(); // The server objects. Let it say why.
  } else if (isSending || entered() !== body) {
    schedule(0);
  } else {
    withStorage((storage) => storage.removeItem(storageKey));
    isUnsaved = false;
    show("Saved");
  }
  isBusy = false;
}

function changed() {
  isUnsaved = true;
  withStorage((storage) => storage.setItem(storageKey, entered()));
  if (!state.classList.contains("unsaved")) show("Saving…");
  schedule(PAUSE_MS);
}

function restore(kept) {
  const values = new URLSearchParams(kept);
  for (const field of form.querySelectorAll("input, textarea")) {
    if (field.type === "radio" || field.type === "checkbox") field.checked = values.get(field.name) === field.value;
    else field.value = values.get(field.name) ?? "";
  }
  changed();
}

form.addEventListener("input", changed);
form.addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  event.preventDefault();
  isSending = true;
  show("Sending…");
  schedule(0);
});
// Leaving in the pause before a save: the browser delivers this after the page has gone.
addEventListener("pagehide", () => {
  if (isUnsaved && !isSending) navigator.sendBeacon(form.dataset.draft, new URLSearchParams(entered()));
});
addEventListener("online", () => state.classList.contains("unsaved") && schedule(0));

const kept = withStorage((storage) => storage.getItem(storageKey));
if (kept) restore(kept);
