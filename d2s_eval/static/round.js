// The rating page: the author's deck, the ranking, and the check that a round is complete.

import { form, saveAsItGoes } from "./drafts.js";
import { setUpDeck } from "./deck.js";
import { setUpRanking } from "./ranking.js";

const deck = document.getElementById("deck");
if (deck) setUpDeck(deck);
document.getElementById("show-abstract")?.addEventListener("click", () => document.getElementById("abstract").showModal());
const showRanking = form.elements.ranking && setUpRanking(form);

const problem = document.getElementById("problem");

function clearReminders() {
  for (const part of form.querySelectorAll(".missing:has(:checked)")) part.classList.remove("missing");
  if (!form.querySelector(".missing")) problem.textContent = "";
}
form.addEventListener("input", clearReminders);

saveAsItGoes({
  partOf: { ranked: "ranking" },
  redraw() {
    showRanking?.();
    clearReminders();
  },
});

// This listener captures, so that it runs before the form is sent.
form.addEventListener(
  "submit",
  (event) => {
    const missing = [...form.querySelectorAll(".likert, .confirm")].filter((part) => !part.querySelector(":checked"));
    if (!missing.length) return;
    event.preventDefault();
    for (const part of missing) part.classList.add("missing");
    problem.textContent = "This round is not complete. What is missing is marked above.";
    missing[0].scrollIntoView({ block: "center" });
    missing[0].querySelector("input").focus({ preventScroll: true });
  },
  { capture: true },
);
