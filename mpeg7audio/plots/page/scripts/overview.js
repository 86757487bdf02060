// The whole recording as a bar, with the part in view marked on it. A drag moves that part.

class Overview {
  constructor(view) {
    this.view = view;
    this.thumb = element("div", { className: "thumb" });
    this.area = element("div", { className: "area" }, this.thumb);
    this.figure = element("div", { className: "strip overview" }, this.area);
    this.area.addEventListener("pointerdown", (event) => {
      this.area.setPointerCapture(event.pointerId);
      this.#moveTo(event);
    });
    this.area.addEventListener("pointermove", (event) => {
      if (this.area.hasPointerCapture(event.pointerId)) this.#moveTo(event);
    });
    view.watch(() => this.#update());
    this.#update();
  }

  #moveTo(event) {
    const { first, last } = this.view;
    this.view.centreOn(first + shareAcross(this.area, event.clientX) * (last - first));
  }

  #update() {
    const { first, last, start, end, length } = this.view;
    this.thumb.style.left = `${(100 * (start - first)) / (last - first)}%`;
    this.thumb.style.width = `${(100 * length) / (last - first)}%`;
    this.area.title = `Showing ${clock(start)} to ${clock(end)}`;
  }
}
