// Ranking by dragging, by buttons or by keys. Any move unticks the confirmation.

// Returns a function that puts the rows in the order that the form holds.
export function setUpRanking(form) {
  const list = form.querySelector(".ranking");
  const { ranking: order, ranked: confirmation } = form.elements;
  const rows = () => [...list.children];

  function markEnds() {
    rows().forEach((row, index, all) => {
      row.querySelector('[data-move="-1"]').ariaDisabled = index === 0;
      row.querySelector('[data-move="1"]').ariaDisabled = index === all.length - 1;
    });
  }

  // The neighbour is what moves, so that the row keeps the focus and the pointer.
  function move(row, step) {
    const neighbour = step < 0 ? row.previousElementSibling : row.nextElementSibling;
    if (!neighbour) return;
    if (step < 0) row.after(neighbour);
    else row.before(neighbour);
    markEnds();
    document.getElementById("ranking-news").textContent =
      `Model ${row.dataset.position} is now number ${rows().indexOf(row) + 1} of ${rows().length}.`;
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

  markEnds();
  return () => {
    const place = (row) => order.value.split(",").indexOf(row.dataset.position);
    const sorted = rows().sort((one, other) => place(one) - place(other));
    if (sorted.some((row, index) => row !== list.children[index])) list.append(...sorted); // Moving a row takes its focus.
    markEnds();
  };
}
