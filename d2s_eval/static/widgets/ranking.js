// Ranking by dragging, by buttons, by arrow keys, or by typing the outputs' numbers. Any move unticks the confirmation.

import { gettext } from "../drafts.js";
import { form, goTo, moveOn } from "../keys.js";

function setUpRanking(list) {
  const question = list.closest(".question");
  const [order, confirmation] = question.querySelectorAll("input");
  const rows = () => [...list.children];
  let placed = []; // The rows whose numbers have been typed, best first.

  function markEnds() {
    rows().forEach((row, index, all) => {
      const [up, down] = row.querySelectorAll("button");
      up.ariaDisabled = index === 0;
      down.ariaDisabled = index === all.length - 1;
    });
  }

  // The neighbour is what moves, so that the row keeps the focus and the pointer.
  function move(row, step) {
    const neighbour = step < 0 ? row.previousElementSibling : row.nextElementSibling;
    if (!neighbour) return;
    if (step < 0) row.after(neighbour);
    else row.before(neighbour);
    markEnds();
    const place = { model: row.dataset.position, rank: rows().indexOf(row) + 1, total: rows().length };
    question.querySelector("[aria-live]").textContent = gettext("Model {model} is now number {rank} of {total}.", place);
    order.value = rows().map((each) => each.dataset.position);
    confirmation.checked = false;
    order.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function drag(row, pointerId) {
    const done = new AbortController();
    const follow = ({ clientY }) => {
      while (clientY < row.previousElementSibling?.getBoundingClientRect().bottom) move(row, -1);
      while (clientY > row.nextElementSibling?.getBoundingClientRect().top) move(row, 1);
    };
    const drop = () => {
      row.classList.remove("dragged");
      done.abort();
    };
    row.setPointerCapture(pointerId);
    row.classList.add("dragged");
    row.addEventListener("pointermove", follow, { signal: done.signal });
    row.addEventListener("lostpointercapture", drop, { signal: done.signal });
  }

  list.addEventListener("click", ({ target }) => {
    if (target.dataset.move) move(target.closest("li"), Number(target.dataset.move));
  });
  list.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    move(event.target.closest("li"), step);
  });
  list.addEventListener("pointerdown", ({ target, pointerId, pointerType, button }) => {
    // A finger drags by the grip alone, so that it can still scroll the page.
    const isHandle = pointerType === "touch" ? target.closest(".grip") : !target.closest("button");
    if (isHandle && button === 0 && target.closest("li")) drag(target.closest("li"), pointerId);
  });

  function keepPlaced(kept) {
    placed = kept;
    for (const row of rows()) row.classList.toggle("placed", placed.includes(row));
  }
  question.addEventListener("number", (event) => {
    event.preventDefault();
    const row = rows().find((each) => String(each.dataset.position % 10) === event.detail);
    if (!row || placed.includes(row)) return;
    goTo(question);
    while (rows().indexOf(row) > placed.length) move(row, -1);
    keepPlaced([...placed, row]);
    if (placed.length < rows().length) return;
    if (!confirmation.checked) confirmation.click();
    keepPlaced([]);
    moveOn(question);
  });
  // Any other key, such as Backspace, starts the typed order again.
  question.addEventListener("keydown", (event) => {
    if (event.key === "Backspace" && placed.length) event.preventDefault();
    if (!/^(\d|Shift)$/.test(event.key)) keepPlaced([]);
  });
  addEventListener("pointerdown", () => keepPlaced([]));

  function draw() {
    const place = (row) => order.value.split(",").indexOf(row.dataset.position);
    const sorted = rows().sort((one, other) => place(one) - place(other));
    if (sorted.some((row, index) => row !== list.children[index])) {
      list.append(...sorted); // Moving a row takes its focus.
      keepPlaced([]);
    }
    markEnds();
  }
  form.addEventListener("redraw", draw);
  draw();
}

document.querySelectorAll(".ranking").forEach(setUpRanking);
