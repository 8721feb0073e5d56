// The rating page: the author's deck, the ranking, and the check that a round is complete.

import { form } from "./drafts.js";
import { setUpDeck } from "./deck.js";
import { setUpRanking } from "./ranking.js";

const deck = document.getElementById("deck");
if (deck) setUpDeck(deck);
document.getElementById("show-abstract")?.addEventListener("click", () => document.getElementById("abstract").showModal());
if (form.elements.ranking) setUpRanking(form);

const problem = document.getElementById("problem");

form.addEventListener("input", ({ target }) => {
  if (target.checked) target.closest(".missing")?.classList.remove("missing");
  if (!form.querySelector(".missing")) problem.textContent = "";
});

// Capturing, so that this runs before the form is sent.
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
