// A slider, and a box for its number. Only the box is sent, so the answer is unset until the rater gives one.

import { gettext } from "../drafts.js";
import { form } from "../keys.js";

function setUpSlider(question) {
  const [slider, box] = question.querySelectorAll("input");
  const [min, max] = [Number(slider.min), Number(slider.max)];

  function draw() {
    const isSet = box.validity.valid;
    question.classList.toggle("unset", !isSet);
    slider.value = isSet ? box.value : (min + max) / 2;
    slider.ariaValueText = isSet ? null : gettext("Not set");
  }

  function enter(value) {
    box.value = value;
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  slider.addEventListener("input", () => enter(slider.value));
  // A click on the hidden thumb moves nothing, and nor does a tap on the track in Safari.
  slider.addEventListener("pointerup", ({ offsetX, button }) => {
    if (box.validity.valid || button) return;
    const share = offsetX / slider.offsetWidth;
    slider.value = min + (max - min) * (document.dir === "rtl" ? 1 - share : share);
    enter(slider.value);
  });
  question.addEventListener("number", (event) => {
    event.preventDefault();
    box.focus();
    document.execCommand("insertText", false, event.detail); // A number's `value` cannot be set to a lone minus sign.
  });
  box.addEventListener("focus", () => box.select());
  box.addEventListener("wheel", () => box.blur(), { passive: true }); // Or scrolling the page would change the number.
  box.addEventListener("input", draw);
  form.addEventListener("redraw", draw);
  draw();
}

document.querySelectorAll(".slider").forEach(setUpSlider);
