// Flipping through the author's deck, in the page or enlarged.

const ROLES = { current: "the one to compare with", part: "part of this round's slide", "": "not this round's slide" };

function setUpDeck(deck) {
  const viewer = deck.querySelector(".viewer");
  const dialog = deck.querySelector("dialog");
  const enlarge = deck.querySelector("[data-enlarge]");
  const slides = [...deck.querySelectorAll("[data-slide]")];
  const current = slides.findIndex((slide) => slide.dataset.slide === "current");
  const noun = slides[0].matches("img") ? "Page" : "Slide";
  let shown = current;

  function show(index) {
    shown = Math.max(0, Math.min(slides.length - 1, index));
    slides.forEach((slide, each) => (slide.hidden = each !== shown));
    if (slides.length === 1) return;
    for (const image of slides.slice(Math.max(shown - 1, 0), shown + 2)) image.loading = "eager";
    const which = ROLES[slides[shown].dataset.slide];
    viewer.querySelector("[aria-live]").textContent = `${noun} ${shown + 1} of ${slides.length}: ${which}`;
    // Setting `disabled` would take the keyboard's focus from the button.
    viewer.querySelector('[data-turn="-1"]').ariaDisabled = shown === 0;
    viewer.querySelector('[data-turn="1"]').ariaDisabled = shown === slides.length - 1;
  }

  for (const button of viewer.querySelectorAll("[data-turn]")) {
    const step = Number(button.dataset.turn);
    button.addEventListener("click", () => show(step ? shown + step : current));
  }

  let opener;
  function open({ currentTarget }) {
    if (dialog.open) return dialog.close();
    opener = currentTarget;
    deck.style.minHeight = `${deck.offsetHeight}px`; // The page behind must not jump.
    dialog.append(viewer);
    enlarge.textContent = "Close";
    dialog.showModal();
  }
  enlarge.addEventListener("click", open);
  document.getElementById("compare").addEventListener("click", (event) => {
    show(current);
    open(event);
  });
  dialog.addEventListener("close", () => {
    dialog.before(viewer);
    enlarge.textContent = "Enlarge";
    opener.focus({ preventScroll: true });
  });
  show(current);
}

setUpDeck(document.getElementById("deck"));
