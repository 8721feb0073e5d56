// Labelling a batch: one line at a time, one key an answer. Every line is in the page, so there is no wait.

import { form, gettext, saveAsItGoes } from "./drafts.js";

const KEYS = { d: "derivable", n: "not derivable", u: "unsure" };

const cards = [...form.querySelectorAll("[data-line]")];
const last = document.getElementById("last");
const answers = [...form.querySelectorAll("[data-answer]")];
const paper = document.getElementById("paper");
const sentences = [...paper.querySelectorAll("[data-place]")];
const search = document.getElementById("search");
const markFound = document.getElementById("mark-found");
const useKeys = document.getElementById("use-keys");

const field = (kind, index = shown) => form.elements[`${kind}-${index + 1}`];
const firstOpen = () => [...cards, last].findIndex((card, index) => card === last || !field("label", index).value);
let shown = firstOpen();
let found = null; // The highlighted sentence of the paper, which S marks as the support.

function show(index) {
  shown = Math.max(0, index);
  [...cards, last].forEach((card, each) => (card.hidden = each !== shown));
  const isLast = shown === cards.length;
  for (const button of answers) button.hidden = isLast;
  const place = gettext("Line {number} of {total}", { number: shown + 1, total: cards.length });
  document.getElementById("place").textContent = isLast ? gettext("All labelled") : place;
  document.querySelector(".status progress").value = shown;
  if (!isLast) point(sentences[cards[shown].querySelector("[data-open]")?.dataset.open]);
  focusTask();
}

function focusTask() {
  (cards[shown]?.querySelector(".judged") ?? last.querySelector("button")).focus();
}

function change(kind, value) {
  field(kind).value = value;
  field(kind).dispatchEvent(new Event("input", { bubbles: true }));
}

function answer(label) {
  if (shown === cards.length) return;
  document.querySelector("main > details")?.removeAttribute("open"); // The guidelines have been read.
  change("label", label);
  show(shown + 1);
}

function toggleSupport(place) {
  if (shown === cards.length || place === undefined) return;
  change("support", field("support").value === place ? "" : place);
  showAnswer();
}

function showAnswer() {
  for (const button of answers) button.ariaPressed = field("label")?.value === button.dataset.answer;
  const place = field("support")?.value;
  for (const button of form.querySelectorAll("[data-support]")) button.ariaPressed = button.dataset.support === place;
  for (const sentence of sentences) sentence.classList.toggle("support", sentence.dataset.place === place);
  markFound.ariaPressed = found?.dataset.place === place;
}

function point(sentence) {
  found?.classList.remove("found");
  found = sentence;
  found?.classList.add("found");
  markFound.disabled = !found;
  if (found) paper.scrollTop = found.offsetTop - paper.clientHeight / 3;
  showAnswer();
}

function startSearch() {
  search.focus();
  search.select();
}

function findNext() {
  const words = search.value.trim().toLowerCase();
  const hits = sentences.filter((sentence) => words && sentence.textContent.toLowerCase().includes(words));
  const next = (hits.indexOf(found) + 1) % hits.length;
  const place = gettext("{number} of {total}", { number: next + 1, total: hits.length });
  document.getElementById("hits").textContent = !words ? "" : hits.length ? place : gettext("None");
  point(hits[next]);
}

form.addEventListener("click", ({ target }) => {
  const { answer: label, support, open, place } = target.closest("button, [data-place]")?.dataset ?? {};
  if (label) answer(label);
  if (support) toggleSupport(support);
  if (open || place) point(sentences[open ?? place]);
  if (open) paper.scrollIntoView({ block: "nearest" });
});
document.getElementById("back").addEventListener("click", () => show(shown - 1));
markFound.addEventListener("click", () => toggleSupport(found.dataset.place));

search.addEventListener("input", () => {
  point(null);
  findNext();
});

// The keys act wherever the focus is, so there is a switch to turn them off (WCAG 2.1.4).
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (!useKeys.checked && event.target !== search) return;
  const key = event.key.toLowerCase();
  const actions =
    event.target === search
      ? { enter: findNext, escape: focusTask }
      : { backspace: () => show(shown - 1), "/": startSearch, s: () => toggleSupport(found?.dataset.place) };
  if (event.target !== search) {
    if (key in KEYS) actions[key] = () => answer(KEYS[key]);
    const choice = cards[shown]?.querySelectorAll("[data-support]")[Number(key) - 1];
    if (choice) actions[key] = () => toggleSupport(choice.dataset.support);
  }
  if (!actions[key]) return;
  event.preventDefault();
  if (!event.repeat) actions[key](); // A key held down must not label a whole paper.
});

saveAsItGoes({
  // If the line in view was labelled elsewhere, the annotator carries on from the first that has no label.
  redraw: (questions) => (questions.has(`label-${shown + 1}`) ? show(firstOpen()) : showAnswer()),
});
show(shown);
