// Flipping through the author's deck, in the page or enlarged.

import { gettext } from "./drafts.js";

const ROLES = {
  current: gettext("the one to compare with"),
  part: gettext("part of this round's slide"),
  "": gettext("not this round's slide"),
};

function setUpDeck(deck) {
  const viewer = deck.querySelector(".viewer");
  const dialog = deck.querySelector("dialog");
  const enlarge = deck.querySelector("[data-enlarge]");
  const turns = deck.querySelectorAll("[data-turn]");
  const slides = [...deck.querySelectorAll("[data-slide]")];
  const current = slides.findIndex((slide) => slide.dataset.slide === "current");
  const noun = slides[0].matches("img") ? gettext("Page") : gettext("Slide");
  let shown = current;

  function show(index) {
    shown = Math.max(0, Math.min(slides.length - 1, index));
    slides.forEach((slide, each) => (slide.hidden = each !== shown));
    if (slides.length === 1) return;
    for (const image of slides.slice(Math.max(shown - 1, 0), shown + 2)) image.loading = "eager";
    const place = { noun, number: shown + 1, total: slides.length, which: ROLES[slides[shown].dataset.slide] };
    viewer.querySelector("[aria-live]").textContent = gettext("{noun} {number} of {total}: {which}", place);
    // Setting `disabled` would take the keyboard's focus from the button.
    turns[0].ariaDisabled = shown === 0;
    turns[2].ariaDisabled = shown === slides.length - 1;
  }

  for (const button of turns) {
    const step = Number(button.dataset.turn);
    button.addEventListener("click", () => show(step ? shown + step : current));
  }

  let opener;
  function open({ currentTarget }) {
    if (dialog.open) return dialog.close();
    opener = currentTarget;
    deck.style.minHeight = `${deck.offsetHeight}px`; // The page behind must not jump.
    dialog.append(viewer);
    enlarge.textContent = gettext("Close");
    dialog.showModal();
  }
  enlarge.addEventListener("click", open);
  document.getElementById("compare").addEventListener("click", (event) => {
    show(current);
    open(event);
  });
  dialog.addEventListener("close", () => {
    dialog.before(viewer);
    enlarge.textContent = gettext("Enlarge");
    opener.focus({ preventScroll: true });
  });
  show(current);
}

setUpDeck(document.getElementById("deck"));
