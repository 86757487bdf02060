// A canvas along the time axis. It is painted when its view or its size changes, if it is on screen.

// Finer screens than this cost time and show no more.
const MOST_PIXEL_RATIO = 2;

class Strip {
  #isOnScreen = false;
  #isStale = true;
  #isDue = false;

  /** `kind` is its class in the style sheet. What extends Strip has `paint(context)`. */
  constructor(view, kind) {
    this.view = view;
    this.canvas = element("canvas");
    this.area = element("div", { className: "area" }, this.canvas);
    this.figure = element("div", { className: `strip ${kind}` }, this.area);
    view.watch(() => this.repaint());
    new ResizeObserver(() => this.repaint()).observe(this.area);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.repaint());
    const observer = new IntersectionObserver(
      (sightings) => {
        this.#isOnScreen = sightings.at(-1).isIntersecting;
        this.#request();
      },
      { rootMargin: "100px" },
    );
    observer.observe(this.area);
    addEventListener("beforeprint", () => this.#paintNow());
  }

  /** Where a time lies, in CSS pixels from the left. */
  x(time) {
    return this.view.shareOf(time) * this.width;
  }

  /** What to say of a time, at a share of the height from the top. */
  readingAt(time, down) {
    return "";
  }

  repaint() {
    this.#isStale = true;
    this.#request();
  }

  #request() {
    if (this.#isDue || !this.#isStale || !this.#isOnScreen) return;
    this.#isDue = true;
    requestAnimationFrame(() => this.#paintNow());
  }

  #paintNow() {
    this.#isDue = this.#isStale = false;
    this.width = this.area.clientWidth;
    this.height = this.area.clientHeight;
    if (!this.width || !this.height) return;
    const ratio = Math.min(devicePixelRatio, MOST_PIXEL_RATIO);
    // Setting its size also clears a canvas.
    this.canvas.width = Math.round(this.width * ratio);
    this.canvas.height = Math.round(this.height * ratio);
    const context = this.canvas.getContext("2d");
    context.scale(this.canvas.width / this.width, this.canvas.height / this.height);
    context.font = "12px system-ui, sans-serif";
    context.fillStyle = context.strokeStyle = getComputedStyle(this.area).color;
    this.paint(context);
  }
}
