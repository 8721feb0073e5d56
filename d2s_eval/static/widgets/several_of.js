// Any number of options, or else "None of these".

import { form } from "../keys.js";

for (const none of document.querySelectorAll(".several [data-alone]")) {
  const question = none.closest(".question");
  const boxes = [...question.querySelectorAll("input")];
  const reminder = question.querySelector(".reminder").textContent;
  const check = () => none.setCustomValidity(boxes.some((box) => box.checked) ? "" : reminder);

  question.addEventListener("input", ({ target }) => {
    for (const box of boxes) if ((box === none) !== (target === none)) box.checked = false;
    check();
  });
  form.addEventListener("redraw", check);
  check();
}
