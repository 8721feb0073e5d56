// Any number of options, or else "None of these".

import { forgetDigits, form, typed } from "../keys.js";

for (const none of document.querySelectorAll(".several [data-alone]")) {
  const question = none.closest(".question");
  const boxes = [...question.querySelectorAll("input")];
  const reminder = question.querySelector(".reminder").textContent;
  const check = () => none.setCustomValidity(boxes.some((box) => box.checked) ? "" : reminder);

  question.addEventListener("input", ({ target }) => {
    for (const box of boxes) if ((box === none) !== (target === none)) box.checked = false;
    check();
  });
  // A number that starts a longer one, such as 1 beside 12, waits for Enter.
  question.addEventListener("keydown", (event) => {
    const waiting = event.key === "Enter" && question.querySelector(`[data-key="${typed}"] input`);
    if (!waiting) return;
    event.preventDefault();
    forgetDigits();
    waiting.click();
  });
  form.addEventListener("redraw", check);
  check();
}
