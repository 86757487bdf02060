// All that lies on the time axis, and how it follows the play head and the list.

// Further lanes are in the list only.
const MOST_LANES = 30;
// An entry is shown with this much on each side of what is played, as a share of that.
const VIEW_MARGIN = 0.1;
// The deepest zoom shows no more than this many of the shortest frames.
const FEWEST_FRAMES = 4;
// Pixels under a plot, for its markers.
const PLOT_CLEARANCE = 12;

class Timeline {
  constructor(player, list) {
    Object.assign(this, { player, list });
    const frames = data.plots.map((plot) => FEWEST_FRAMES * plot.frame);
    const view = (this.view = new View(...data.time, Math.min(NARROWEST_VIEW, ...frames)));
    if (remembered.view) view.show(...remembered.view);
    view.watch(() => remember({ view: [view.start, view.length] }));

    const hasPlace = (entry) =>
      entry.start !== null && (entry.lane.isFaults || entry.last > view.first);
    const lanes = list.lanes.filter((lane) => lane.entries.some(hasPlace));
    const ruler = new Ruler(view);
    this.plots = data.plots.map(
      (plot) => new (plot.kind === "image" ? ImagePlot : CurvePlot)(view, plot),
    );
    const strips = [
      ...lanes.slice(0, MOST_LANES).map((lane) => new LaneStrip(view, lane)),
      ...this.plots,
    ];
    byId("rulers").append(new Overview(view).figure, ruler.figure);
    byId("timeline").append(...strips.map((strip) => strip.figure));
    if (lanes.length > MOST_LANES) {
      const more = `${countText(lanes.length - MOST_LANES)} more lanes are in the list only.`;
      strips[MOST_LANES - 1].figure.after(element("p", {}, more));
    }
    for (const strip of [ruler, ...strips]) {
      new Gestures(strip.area, view, (time, down) => this.#click(strip, time, down));
    }
    new Markers([ruler, ...strips], view, player, list);
    new Readout(strips, view, player);
    this.#followPlayhead();
  }

  #click(strip, time, down) {
    const entry = strip.entryAt?.(time, down);
    if (entry) this.list.choose(entry);
    else this.goTo(time);
  }

  /** Someone who has panned away from the play head is left to look. */
  #followPlayhead() {
    let last = this.player.time;
    this.player.watch(() => {
      const { time, isPlaying } = this.player;
      const hasLeft = isPlaying && this.view.holds(last) && time > this.view.end;
      // So is someone who has zoomed into the entry that is playing.
      if (hasLeft && !this.player.hasStop) this.view.show(time, this.view.length);
      last = time;
    });
  }

  goTo(time) {
    this.list.forget();
    this.player.seek(clamp(time, this.view.first, this.view.last));
    if (!this.view.holds(this.player.time)) this.view.centreOn(this.player.time);
  }

  /** Move the play head by a hundredth of the view, or by a frame if that is more. */
  nudge(direction) {
    const frame = Math.min(
      ...data.plots.map((plot) => plot.frame),
      this.view.length / FEWEST_FRAMES,
    );
    this.goTo(this.player.time + direction * Math.max(this.view.length / 100, frame));
  }

  /** Zoom about the chosen entry or the play head if one is in view, and else about the middle. */
  zoom(factor) {
    const anchors = [this.list.chosen?.start, this.player.time];
    const anchor = anchors.find((time) => time != null && this.view.holds(time));
    this.view.zoom(factor, anchor === undefined ? 0.5 : this.view.shareOf(anchor));
  }

  showAll() {
    this.view.show(this.view.first, Infinity);
  }

  /** Fill the view with what is played of an entry, and bring the plots on screen. */
  show(entry) {
    const [start, stop] = entry.playingTimes;
    if (stop === null) {
      this.view.centreOn(entry.start);
    } else {
      this.view.centreOn((start + stop) / 2, (stop - start) * (1 + 2 * VIEW_MARGIN));
    }
    this.reveal();
  }

  /** Scroll only if no plot can be seen between the console and a docked list. */
  reveal() {
    const top = byId("console").offsetHeight;
    const isDocked = getComputedStyle(byId("finder")).position === "fixed";
    const bottom = isDocked ? byId("finder").getBoundingClientRect().top : innerHeight;
    const areas = this.plots.length ? this.plots.map((plot) => plot.area) : [byId("timeline")];
    const boxes = areas.map((area) => area.getBoundingClientRect());
    if (boxes.some((box) => box.top >= top - 1 && box.bottom <= bottom)) return;
    // The lanes come first, as far as they leave room for the first plot.
    const toLanes = byId("timeline").getBoundingClientRect().top - top;
    const toPlot = this.plots.length ? boxes[0].bottom + PLOT_CLEARANCE - bottom : -Infinity;
    scrollBy(0, Math.max(toLanes, toPlot));
  }
}
