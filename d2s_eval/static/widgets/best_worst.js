// One output cannot be both the best and the worst, so picking it as one takes it from the other.

for (const picks of document.querySelectorAll(".picks")) {
  picks.addEventListener("input", ({ target }) => {
    for (const other of picks.querySelectorAll(":checked")) {
      if (other !== target && other.value === target.value) other.checked = false;
    }
  });
}
