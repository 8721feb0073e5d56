// The rating page: saving, and the check that a round is complete.
// A `.question` is complete when its fields are valid. The form fires "redraw" when a draft has changed them.

import { gettext, saveAsItGoes } from "./drafts.js";
import { form, goTo, isOpen, questions } from "./keys.js";

const problem = document.getElementById("problem");
const reminder = '<p class="reminder">' + gettext("Choose an answer.") + "</p>";

function remind(question) {
  if (!question.querySelector(".reminder")) question.insertAdjacentHTML("beforeend", reminder);
  const field = question.querySelector("input:invalid");
  if (field?.validity.customError) question.querySelector(".reminder").textContent = field.validationMessage;
  question.classList.add("missing");
}

function clearReminders() {
  for (const question of questions) if (!isOpen(question)) question.classList.remove("missing");
  if (!form.querySelector(".missing")) problem.textContent = "";
}
form.addEventListener("input", clearReminders);

// This listener captures, so that it runs before the form is sent.
form.addEventListener(
  "submit",
  (event) => {
    const missing = questions.filter(isOpen);
    if (missing.length || !form.dataset.draft) event.preventDefault(); // A preview is never sent.
    if (!missing.length) return;
    missing.forEach(remind);
    problem.textContent = gettext("This round is not complete. What is missing is marked above.");
    goTo(missing[0]);
  },
  { capture: true },
);

function redraw() {
  form.dispatchEvent(new Event("redraw"));
  clearReminders();
}
if (form.dataset.draft) saveAsItGoes({ partOf: { ranked: "ranking" }, redraw });
