// Answering a round by keys. They act on the question that has the focus, or else on the first open one.
// A question gets a "number" event for each digit. A widget cancels it, or else it picks one of the `.options`.

export const form = document.getElementById("round");
export const questions = [...form.querySelectorAll(".question")];
export const isOpen = (question) => question.matches(":invalid");

const SWITCHED_OFF = "keys-off";
const useKeys = document.getElementById("use-keys"); // WCAG 2.1.4 asks for a way to turn single keys off.
const sendButton = document.getElementById("send");
export let typed = ""; // The start of a longer number, such as the 1 of 10.

export const forgetDigits = () => (typed = "");
const current = () => document.activeElement.closest(".question") ?? questions.find(isOpen);

function markCurrent() {
  const marked = useKeys.checked && current();
  for (const question of questions) question.classList.toggle("current", question === marked);
}

// The question itself takes the focus, since on a radio button the keys that scroll would change the answer.
export function goTo(question) {
  question.tabIndex = -1;
  (question.querySelector("[data-typed]") ?? question).focus({ preventScroll: true });
  const { top, bottom } = question.getBoundingClientRect();
  if (question.closest(".docked") && top > 0 && bottom < innerHeight) return;
  const panel = question.closest(".panel");
  if (panel?.offsetHeight < innerHeight) panel.scrollIntoView({ block: "nearest" });
  question.scrollIntoView({ block: "nearest" });
}

export function moveOn(question) {
  const next = questions.slice(questions.indexOf(question) + 1).find(isOpen) ?? questions.find(isOpen);
  if (next) goTo(next);
  else sendButton.focus();
}

// An option's key is the number that its label starts with, if each has its own, and otherwise its position.
function numberOptions(options) {
  const labels = [...options.children];
  const own = labels.map((label) => label.textContent.trim().replace(/^[−–]/, "-").match(/^\+?(-?\d+(\.\d+)?)/)?.[1]);
  const areNumbered = !own.includes(undefined) && new Set(own).size === own.length;
  options.classList.toggle("numbered", areNumbered);
  labels.forEach((label, index) => (label.dataset.key ??= areNumbered ? own[index] : index + 1));
}

// Returns the input that was picked, unless more digits may follow.
export function pick(options, key) {
  const matching = (start) => [...options.children].filter((label) => label.dataset.key.startsWith(start));
  typed = matching(typed + key).length ? typed + key : key;
  const labels = matching(typed);
  const input = labels.find((label) => label.dataset.key === typed)?.control;
  if (labels.length > 1 && input?.type === "checkbox") return; // Enter ticks it.
  input?.click();
  if (!input || labels.length > 1) return;
  typed = "";
  return input;
}

function number(question, key) {
  if (!question.dispatchEvent(new CustomEvent("number", { detail: key, cancelable: true }))) return;
  if (!question.contains(document.activeElement)) goTo(question); // It stays the current one, even once answered.
  const options = question.querySelector(".options");
  const input = options && pick(options, key);
  if (input?.matches(":checked:is([type=radio], [data-alone])")) moveOn(question);
}

function enter(question) {
  if (!questions.some(isOpen)) sendButton.focus(); // Keys that are typed ahead must not change what is being sent.
  else if (!question.contains(document.activeElement)) return goTo(question);
  else if (!isOpen(question)) return moveOn(question);
  form.requestSubmit();
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.defaultPrevented || event.altKey || event.isComposing || target.closest("dialog")) return;
  const question = current();
  const isChord = event.ctrlKey || event.metaKey;
  let action;
  if (key === "Enter") {
    if (isChord || !target.matches("a, button, summary, textarea")) action = () => enter(question);
  } else if (!useKeys.checked || isChord || target.matches("textarea, [type=number]")) return;
  else if (key === "Backspace") {
    const before = questions.slice(0, target.closest(".question") ? questions.indexOf(question) : undefined);
    const last = before.findLast((each) => !isOpen(each) && !each.matches(".optional"));
    action = () => last && goTo(last);
  } else if (question && /^[-.\d]$/.test(key)) action = () => number(question, key);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action(); // A key held down must not answer a whole round.
});

useKeys.checked = true;
try {
  useKeys.checked = !localStorage.getItem(SWITCHED_OFF);
  useKeys.onchange = () => (useKeys.checked ? localStorage.removeItem(SWITCHED_OFF) : localStorage.setItem(SWITCHED_OFF, 1));
} catch {
  // The browser blocks storage, so the switch lasts for one round.
}
form.querySelectorAll(".options").forEach(numberOptions);
addEventListener("focusin", forgetDigits);
for (const type of ["focusin", "focusout", "input", "redraw", "load"]) addEventListener(type, () => setTimeout(markCurrent), true);
