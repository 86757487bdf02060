// The time, band and value under the pointer, or at the play head of the plot that has the focus.

class Readout {
  /** The strip that is being read, and where: `share` across and `down` from its top. */
  #place = null;

  constructor(strips, view, player) {
    Object.assign(this, { view, player });
    for (const strip of strips) this.#listenTo(strip);
    // The strips are painted anew in the next frame, and their readings change with that.
    view.watch(() => requestAnimationFrame(() => this.#update()));
    player.watch(() => this.#update());
    addEventListener("scroll", () => this.#update());
    addEventListener("pointerdown", () => this.#read(null), { capture: true });
  }

  #listenTo(strip) {
    const { area } = strip;
    const point = (event) => {
      this.#read({
        strip,
        share: shareAcross(area, event.clientX),
        down: shareDown(area, event.clientY),
      });
    };
    area.addEventListener("pointermove", point);
    area.addEventListener("pointerdown", point);
    // A finger leaves as it lifts, which is just when the reading can be seen.
    area.addEventListener(
      "pointerleave",
      (event) => event.pointerType === "touch" || this.#read(null),
    );
    area.addEventListener("pointercancel", () => this.#read(null));
    area.addEventListener("blur", () => this.#place?.strip === strip && this.#read(null));
    area.addEventListener("focus", async () => {
      if (!area.matches(":focus-visible")) return;
      await strip.load();
      const middle = Math.floor(strip.bands / 2);
      requestAnimationFrame(() => this.#readBand(strip, middle));
    });
    area.addEventListener("keydown", (event) => this.#changeBand(strip, event));
  }

  #changeBand(strip, event) {
    const direction = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!direction || !(strip.bands > 1)) return;
    event.preventDefault();
    this.#readBand(strip, Math.floor((this.#place?.down ?? 0.5) * strip.bands) + direction);
  }

  /** At the play head. Bands count from the top. */
  #readBand(strip, band) {
    this.#read({ strip, share: null, down: (clamp(band, 0, strip.bands - 1) + 0.5) / strip.bands });
  }

  #read(place) {
    this.#place = place;
    this.#update();
  }

  #update() {
    const output = byId("readout");
    output.hidden = this.#place === null;
    if (output.hidden) return;
    const { strip, share, down } = this.#place;
    const time = share === null ? this.player.time : this.view.timeAt(share);
    const reading = strip.readingAt(time, down);
    output.replaceChildren(element("b", {}, clock(time)), " ", element("bdi", {}, reading));
    // It stands over the plot's title, where it hides no data.
    const box = strip.area.getBoundingClientRect();
    const x = box.left + clamp(this.view.shareOf(time), 0, 1) * box.width;
    const room = document.documentElement.clientWidth - output.offsetWidth;
    output.style.left = `${clamp(x - output.offsetWidth / 2, 0, room)}px`;
    output.style.top = `${Math.max(box.top - output.offsetHeight - 6, 0)}px`;
  }
}
