// Wheel, drag, pinch and click on a strip.

// A pointer that moves fewer pixels than this has clicked.
const CLICK_SLACK = 5;
// This many pixels of the wheel zoom by a factor of 2. A touchpad's pinch gives far fewer.
const WHEEL_PIXELS = 200;
const PINCH_PIXELS = 50;
const LINE_PIXELS = 33;
// Turns of the wheel that are closer together than this belong to one movement.
const WHEEL_PAUSE_MS = 400;

function shareAcross(area, x) {
  const box = area.getBoundingClientRect();
  return clamp((x - box.left) / box.width, 0, 1);
}

function shareDown(area, y) {
  const box = area.getBoundingClientRect();
  return clamp((y - box.top) / box.height, 0, 1);
}

// A movement of the wheel that began by scrolling the page goes on scrolling as plots pass by.
const lastWheel = { time: -Infinity, didZoom: false };
addEventListener(
  "wheel",
  (event) => {
    Object.assign(lastWheel, { time: event.timeStamp, didZoom: event.defaultPrevented });
  },
  { passive: true },
);

function turnWheel(area, view, event) {
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS;
  if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    event.preventDefault();
    view.pan((unit * (event.deltaX || event.deltaY)) / area.clientWidth);
    return;
  }
  const continues = event.timeStamp - lastWheel.time < WHEEL_PAUSE_MS;
  const scrolls = continues ? !lastWheel.didZoom : view.isWhole && event.deltaY > 0;
  if (scrolls && !event.ctrlKey) return;
  event.preventDefault();
  const isPinch = event.ctrlKey && Math.abs(unit * event.deltaY) < PINCH_PIXELS;
  const doublings = (-unit * event.deltaY) / (isPinch ? PINCH_PIXELS : WHEEL_PIXELS);
  view.zoom(2 ** doublings, shareAcross(area, event.clientX));
}

class Gestures {
  /** Where each finger or button that is down is, across the screen. */
  #xs = new Map();
  /** What they took hold of: the time between them, their spread, and the view's length. */
  #hold = null;
  #isClick = false;

  /** It calls `clicked` with a time, and a share of the height from the top. */
  constructor(area, view, clicked) {
    Object.assign(this, { area, view });
    area.addEventListener("wheel", (event) => turnWheel(area, view, event), { passive: false });
    area.addEventListener("pointerdown", (event) => this.#press(event));
    area.addEventListener("pointermove", (event) => this.#move(event));
    area.addEventListener("pointercancel", (event) => this.#lift(event));
    area.addEventListener("pointerup", (event) => {
      const hasClicked = this.#isClick && this.#xs.has(event.pointerId);
      this.#lift(event);
      if (hasClicked) clicked(this.#timeAt(event.clientX), shareDown(area, event.clientY));
    });
  }

  #press(event) {
    if (event.button !== 0) return;
    this.#isClick = this.#xs.size === 0;
    this.#xs.set(event.pointerId, event.clientX);
    this.area.setPointerCapture(event.pointerId);
    this.#takeHold();
  }

  #lift(event) {
    this.#xs.delete(event.pointerId);
    if (this.#xs.size) this.#takeHold();
  }

  #takeHold() {
    const grip = this.#grip();
    this.#hold = { ...grip, time: this.#timeAt(grip.middle), length: this.view.length };
  }

  /** The time that they hold stays between the fingers, and their spread sets the zoom. */
  #move(event) {
    if (!this.#xs.has(event.pointerId)) return;
    this.#xs.set(event.pointerId, event.clientX);
    const { middle, spread } = this.#grip();
    const hold = this.#hold;
    this.#isClick &&= Math.abs(middle - hold.middle) < CLICK_SLACK;
    if (this.#isClick) return;
    const box = this.area.getBoundingClientRect();
    const length = Math.max((hold.length * hold.spread) / spread, this.view.narrowest);
    this.view.show(hold.time - ((middle - box.left) / box.width) * length, length);
  }

  #grip() {
    const [left, right] = [Math.min(...this.#xs.values()), Math.max(...this.#xs.values())];
    return { middle: (left + right) / 2, spread: Math.max(right - left, 4 * CLICK_SLACK) };
  }

  #timeAt(x) {
    return this.view.timeAt(shareAcross(this.area, x));
  }
}
