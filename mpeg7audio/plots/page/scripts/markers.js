// The play head and the chosen entry. They are marked above and below each plot, and cover nothing.

class Markers {
  constructor(strips, view, player, list) {
    Object.assign(this, { view, player, list });
    const addTo = (strip, className) => strip.area.appendChild(element("div", { className }));
    this.choices = new Map(strips.map((strip) => [strip, addTo(strip, "choice")]));
    this.playheads = strips.map((strip) => addTo(strip, "playhead"));
    for (const watched of [view, player, list]) watched.watch(() => this.#update());
    this.#update();
  }

  #update() {
    const { view, player } = this;
    for (const playhead of this.playheads) {
      playhead.hidden = !view.holds(player.time);
      playhead.style.left = `${100 * view.shareOf(player.time)}%`;
      playhead.classList.toggle("moving", player.isPlaying);
    }
    const entry = this.list.chosen;
    const isInView = entry?.start != null && entry.start <= view.end && entry.last >= view.start;
    for (const [{ lane }, choice] of this.choices) {
      choice.hidden = !isInView || (lane !== undefined && lane !== entry.lane);
      if (choice.hidden) continue;
      const [left, right] = [entry.start, entry.last].map((time) =>
        clamp(view.shareOf(time), 0, 1),
      );
      choice.style.left = `${100 * left}%`;
      choice.style.width = `${100 * (right - left)}%`;
    }
  }
}
