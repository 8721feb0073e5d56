// Counts the time that each page of an output is on screen, in a field that goes with the round's draft and answers.
// The field is a stamp, so a change to it waits for the next save, and turning a page sends nothing.

import { say } from "./pages.js";

const TICK_MS = 250;
const LONGEST_TICK_MS = 2000; // After a longer gap, the device was asleep.
const LEAST = 0.1; // Seconds, as the field has them. A page that was shown at all has this many.
const MOST = 99999;

export class Seen {
  constructor(box, pages, changed) {
    Object.assign(this, { box, pages, changed, field: box.querySelector("[data-stamp]") });
    this.seconds = pages.images.map(() => 0);
    this.merge(this.field.defaultValue);
    this.merge(this.field.value);
    this.draw();

    pages.element.addEventListener("pageshown", () => this.count());
    addEventListener("scroll", () => this.count(), { passive: true });
    setInterval(() => this.count(), TICK_MS);
    for (const type of ["submit", "pagehide", "visibilitychange"]) addEventListener(type, () => this.keep(), true);
  }

  get unseen() {
    return this.seconds.filter((each) => !each).length;
  }

  // The draft may have brought what was seen before a reload, or on another device. Returns whether any page is new.
  merge(text) {
    const [before, others] = [this.unseen, text.split(",").map(Number)];
    if (others.length === this.seconds.length) {
      this.seconds = this.seconds.map((own, index) => (others[index] > Number(own.toFixed(1)) ? others[index] : own));
    }
    return this.unseen < before;
  }

  count() {
    const now = performance.now();
    if (this.since) {
      const elapsed = Math.min(now - this.since.time, LONGEST_TICK_MS) / 1000;
      this.seconds[this.since.index] = Math.min(MOST, this.seconds[this.since.index] + elapsed);
    }
    const { index, isOnScreen } = this.pages;
    const isNew = isOnScreen && !this.seconds[index];
    this.since = isOnScreen && { index, time: now };
    if (isNew) this.seconds[index] = LEAST;
    const hasMerged = this.merge(this.field.value);
    this.field.value = this.seconds.map((each) => Number(each.toFixed(1))).join();
    if (!isNew && !hasMerged) return;
    this.draw();
    this.changed();
    this.field.dispatchEvent(new Event("input", { bubbles: true }));
  }

  keep() {
    this.count();
    this.field.dispatchEvent(new Event("input", { bubbles: true }));
  }

  draw() {
    const { box, pages, seconds, unseen } = this;
    pages.thumbnails.forEach((button, index) => {
      button.classList.toggle("was-seen", seconds[index] > 0);
      button.ariaLabel = seconds[index] ? pages.name(index) : say("unseen", { name: pages.name(index) });
    });
    const progress = say(unseen ? "someSeen" : "allSeen", { seen: seconds.length - unseen, pages: seconds.length });
    box.querySelector(".seen").textContent = seconds.length > 1 ? progress : unseen ? say("offScreen") : "";
    this.field.setCustomValidity(unseen ? say("reminder", { page: seconds.indexOf(0) + 1 }) : "");
    box.classList.toggle("question", unseen > 0);
    if (!unseen) box.classList.remove("missing");
  }
}
