// One deck, poster or paper: turning its pages, zooming and full screen. Its element fires "pageshown" at each change.

import { isLoaded, load } from "./loading.js";
import { Zoom } from "./zoom.js";

const dialog = document.getElementById("enlarged");

// The page's template gives the words, in which {name} stands for a value.
export const say = (name, values = {}) => dialog.dataset[name].replace(/\{(\w+)\}/g, (_, key) => values[key]);

export class Pages {
  index = 0;

  constructor(element) {
    this.element = element;
    this.frame = element.querySelector(".frame");
    this.images = [...this.frame.children];
    this.thumbnails = [...element.querySelectorAll(".thumbnails button")];
    this.larger = this.images.map((image) => this.addLarger(image));
    this.zoom = new Zoom(this.frame, { changed: () => this.draw(), swiped: (by) => this.askToTurn(by) });

    const ratio = (image) => `${image.getAttribute("width")} / ${image.getAttribute("height")}`;
    element.style.setProperty("--shape", ratio(this.images[0]));
    this.images.forEach((image, index) => {
      for (const each of [image, this.larger[index]].filter(Boolean)) {
        each.alt = this.name(index);
        each.style.setProperty("--ratio", ratio(image));
        each.addEventListener("load", () => index === this.index && this.draw());
      }
    });
    this.thumbnails.forEach((button, index) => {
      button.ariaLabel = this.name(index);
      button.addEventListener("click", () => this.show(index));
    });
    element.querySelector(".tools").addEventListener("click", ({ target: { dataset } }) => {
      if (dataset.turn) this.askToTurn(Number(dataset.turn));
      else if (dataset.zoom) this.zoom.step(Number(dataset.zoom));
      else if ("enlarge" in dataset) this.enlarge();
      else if ("close" in dataset) dialog.close();
    });
  }

  // A poster has a larger picture, which stands in for the usual one where that would blur.
  addLarger(image) {
    if (!image.dataset.large) return null;
    const larger = Object.assign(new Image(), { hidden: true, draggable: false });
    larger.dataset.src = image.dataset.large;
    return this.frame.appendChild(larger);
  }

  name(index) {
    return say("page", { page: index + 1, pages: this.images.length });
  }

  get isEnlarged() {
    return dialog.contains(this.element);
  }

  // Whether the current page has come, and at least half of it, or of the screen, shows it.
  get isOnScreen() {
    const cover = document.querySelector("dialog[open]");
    if (document.hidden || (cover && !cover.contains(this.element)) || !isLoaded(this.images[this.index])) return false;
    const { top, bottom, height } = this.frame.getBoundingClientRect();
    return height > 0 && Math.min(bottom, innerHeight) - Math.max(top, 0) >= Math.min(height, innerHeight) / 2;
  }

  // The round may cancel this, and turn all its decks instead.
  askToTurn(by) {
    const asking = new CustomEvent("turning", { detail: by, bubbles: true, cancelable: true });
    if (this.element.dispatchEvent(asking)) this.show(this.index + by);
  }

  show(index) {
    if (!this.images[index]) return;
    if (index !== this.index) this.frame.scrollTo(0, 0);
    this.index = index;
    load(this.images[index]);
    this.draw();
    const thumbnail = this.thumbnails[index];
    const strip = thumbnail?.parentElement;
    strip?.scrollTo({ left: thumbnail.offsetLeft - (strip.clientWidth - thumbnail.offsetWidth) / 2 });
  }

  draw() {
    const { element, frame, index, zoom } = this;
    const larger = (zoom.level > 1 || this.isEnlarged) && this.larger[index];
    if (larger) load(larger);
    const shown = larger && isLoaded(larger) ? larger : this.images[index];
    for (const image of frame.children) image.hidden = image !== shown;
    if (isLoaded(shown)) delete frame.dataset.waiting;
    else frame.dataset.waiting = say("loading");

    this.thumbnails.forEach((button, each) => Object.assign(button, { ariaCurrent: each === index, tabIndex: each === index ? 0 : -1 }));
    const place = element.querySelector(".place");
    const text = `${index + 1} / ${this.images.length}`;
    if (place && place.textContent !== text) place.textContent = text;
    // A button that is really disabled would drop the focus.
    for (const button of element.querySelectorAll("[data-turn]")) button.ariaDisabled = !this.images[index + Number(button.dataset.turn)];
    element.querySelector('[data-zoom="-1"]').ariaDisabled = zoom.level === 1;
    element.querySelector('[data-zoom="1"]').ariaDisabled = zoom.isMost;
    element.dispatchEvent(new Event("pageshown"));
  }

  // The dialog fills the window, which is all that an iPhone allows. Other browsers also hide their own bars.
  enlarge() {
    const { element } = this;
    const opener = document.activeElement;
    const gap = document.createElement("div");
    gap.style.height = `${element.offsetHeight}px`;
    element.replaceWith(gap);
    dialog.append(element);
    const open = () => {
      dialog.showModal();
      this.zoom.set(1);
      this.show(this.index);
      this.frame.focus();
    };
    dialog.addEventListener("close", () => {
      if (document.fullscreenElement) document.exitFullscreen();
      gap.replaceWith(element);
      this.zoom.set(1);
      this.show(this.index);
      opener.focus({ preventScroll: true });
    }, { once: true });
    // Whatever goes on top last stays on top, so the dialog is opened after the request has settled.
    Promise.resolve(document.documentElement.requestFullscreen?.()).then(open, open);
  }

  // Returns whether the key meant something. In a page that is zoomed, the arrows move about instead.
  press(key) {
    const arrows = this.zoom.level > 1 && document.activeElement === this.frame ? {} : { ArrowLeft: -1, ArrowRight: 1 };
    const by = { ...arrows, PageUp: -1, PageDown: 1 }[key];
    const wasOnThumbnail = this.thumbnails.includes(document.activeElement);
    if (by && this.images.length > 1) this.askToTurn(by);
    else if (key === "Home" || key === "End") this.show(key === "Home" ? 0 : this.images.length - 1);
    else if (key === "+" || key === "=" || key === "-") this.zoom.step(key === "-" ? -1 : 1);
    else if (key === "f" || key === "F") this.isEnlarged ? dialog.close() : this.enlarge();
    else return false;
    if (wasOnThumbnail) this.thumbnails[this.index].focus({ preventScroll: true });
    return true;
  }
}

document.addEventListener("fullscreenchange", () => document.fullscreenElement || dialog.close());
