// Zooming into a page and moving about in it, by mouse, wheel or fingers. A sideways drag on a whole page is a swipe.

const MOST = 8;
const SWIPE_PX = 40;

export class Zoom {
  level = 1;

  constructor(frame, { changed, swiped }) {
    Object.assign(this, { frame, changed, swiped });
    frame.addEventListener("dblclick", (event) => this.set(this.level > 1 ? 1 : 3, event.clientX, event.clientY));
    frame.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return; // A pinch on a touchpad arrives as a wheel with Ctrl.
      event.preventDefault();
      this.set(this.level * Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 100), event.clientX, event.clientY);
    }, { passive: false });
    this.followDrags();
    this.followPinches();
  }

  get isMost() {
    return this.level === MOST;
  }

  step(direction) {
    this.set(this.level * 1.5 ** direction);
  }

  // Keeps the spot at (x, y) on the screen where it is. The default is the frame's centre.
  set(level, x, y) {
    const { frame } = this;
    const box = frame.getBoundingClientRect();
    x ??= box.left + box.width / 2;
    y ??= box.top + box.height / 2;
    const page = () => (frame.querySelector("img:not([hidden])") ?? frame).getBoundingClientRect();
    const before = page();
    this.level = level < 1.02 ? 1 : Math.min(MOST, level);
    frame.style.setProperty("--zoom", this.level);
    frame.classList.toggle("zoomed", this.level > 1);
    this.changed();
    const after = page();
    const scale = after.width / before.width;
    frame.scrollBy(after.left + (x - before.left) * scale - x, after.top + (y - before.top) * scale - y);
  }

  followDrags() {
    const { frame } = this;
    let start;
    frame.addEventListener("pointerdown", (event) => {
      const isOnScrollBar = event.target === frame && this.level > 1;
      start = event.isPrimary && !event.button && !isOnScrollBar && { x: event.clientX, y: event.clientY, left: frame.scrollLeft, top: frame.scrollTop };
      if (start && event.pointerType === "mouse") frame.setPointerCapture(event.pointerId);
    });
    frame.addEventListener("pointermove", (event) => {
      if (start && event.pointerType === "mouse") frame.scrollTo(start.left + start.x - event.clientX, start.top + start.y - event.clientY);
    });
    frame.addEventListener("pointerup", (event) => {
      if (start && this.level === 1) {
        const [across, down] = [event.clientX - start.x, event.clientY - start.y];
        if (Math.abs(across) > Math.max(SWIPE_PX, Math.abs(down))) this.swiped(across < 0 ? 1 : -1);
      }
      start = null;
    });
    frame.addEventListener("pointercancel", () => (start = null));
  }

  followPinches() {
    const gap = ([a, b]) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    let levelPerPixel;
    this.frame.addEventListener("touchstart", ({ touches }) => {
      if (touches.length === 2) levelPerPixel = this.level / gap(touches);
    }, { passive: true });
    this.frame.addEventListener("touchmove", (event) => {
      if (event.touches.length !== 2 || !levelPerPixel) return;
      if (event.cancelable) event.preventDefault();
      const [a, b] = event.touches;
      this.set(levelPerPixel * gap(event.touches), (a.clientX + b.clientX) / 2, (a.clientY + b.clientY) / 2);
    }, { passive: false });
  }
}
