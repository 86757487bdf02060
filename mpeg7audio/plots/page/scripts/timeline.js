// All that lies on the time axis, and how it follows the play head and the list.

// Further lanes are in the list only.
const MOST_LANES = 30;
// An entry is shown with this much on each side of what is played, as a share of that.
const VIEW_MARGIN = 0.1;
// The deepest zoom shows no more than this many of the shortest frames.
const FEWEST_FRAMES = 4;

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

  /** Scroll only if no plot can be seen between the console and the list. */
  reveal() {
    const top = byId("console").getBoundingClientRect().bottom;
    const finder = byId("finder").getBoundingClientRect();
    const bottom = finder.top > top ? finder.top : innerHeight;
    const isSeen = ({ area }) => {
      const box = area.getBoundingClientRect();
      return box.top >= top && box.bottom <= bottom;
    };
    if (this.plots.some(isSeen)) return;
    const first = (this.plots[0]?.area ?? byId("timeline")).getBoundingClientRect();
    const lanesTop = byId("timeline").getBoundingClientRect().top;
    if (!this.plots.length && lanesTop >= top - 1 && lanesTop < bottom) return;
    const height = byId("console").offsetHeight;
    scrollBy(0, Math.max(lanesTop - height, first.bottom - bottom + 12));
  }
}
