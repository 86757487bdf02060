// What the plots of series share: a title, a y axis, and columns that are unpacked when first seen.

class Plot extends Strip {
  #loading = null;
  columns = null;

  /** What extends Plot has `paintColumns(context, columns)` and `valueText(columns, at, down)`. */
  constructor(view, plot) {
    super(view, plot.kind);
    this.plot = plot;
    this.bands = plot.rows?.length ?? 1;
    this.ticks = element("div", { className: "y" });
    this.key = element("span", { className: "key" }, plot.y.label);
    this.coarseness = element("span", { className: "coarseness" });
    const title = element("span", { className: "title" }, plot.title);
    const caption = element("div", { className: "caption" }, title, this.coarseness, this.key);
    this.figure.prepend(caption, this.ticks);
    this.area.tabIndex = 0;
    this.area.setAttribute("role", "img");
    this.area.setAttribute("aria-label", plot.title);
    this.showTicks(plot.y);
  }

  showTicks({ low, high, ticks }) {
    const labels = ticks.map(([at, text]) => {
      const label = element("span", {}, text);
      label.style.bottom = `${(100 * (at - low)) / (high - low)}%`;
      return label;
    });
    this.ticks.replaceChildren(...labels);
  }

  load() {
    this.#loading ??= Columns.of(this.plot).then((columns) => {
      this.columns = columns;
      this.repaint();
    });
    return this.#loading;
  }

  paint(context) {
    if (!this.columns) {
      this.load();
      return;
    }
    this.shown = this.columns.inView(this.view, this.canvas.width);
    this.paintColumns(context, this.shown);
    this.#admitCoarseness();
  }

  /** Say so where the eye could take a mean of several frames for one frame. */
  #admitCoarseness() {
    const { edges, count, step } = this.shown;
    let widest = 0;
    // Merging makes a column up to a few steps wide, so only those beyond that count.
    if (step < 1.5 * this.plot.frame) {
      for (let at = 0; at < count; at++) widest = Math.max(widest, edges[at + 1] - edges[at]);
    }
    const isCoarse = widest > 1.5 * this.plot.frame && widest / this.view.length > 4 / this.width;
    this.coarseness.textContent = isCoarse ? `columns of up to ${lengthText(widest)}` : "";
  }

  /** The value of the column as it is drawn, and how long that is if it is not one frame. */
  readingAt(time, down) {
    const columns = this.shown;
    const at = columns ? columns.indexAt(time) : -1;
    if (at < 0) return "";
    const length = columns.edges[at + 1] - columns.edges[at];
    const over = length > 1.5 * this.plot.frame ? ` (over ${lengthText(length)})` : "";
    return this.valueText(columns, at, down) + over;
  }
}

/** A value on a scale, with its unit. The lowest power stands for all that is lower still. */
function scaleText(scale, value) {
  if (scale.isOctaves) return `${numberText(1000 * 2 ** value)} Hz`;
  if (scale.unit !== "dB") return `${numberText(value)} ${scale.unit}`.trim();
  const isFloor =
    scale.isPower && value < scale.low + 0.01 && (scale.high - scale.low > 79 || scale.low <= -200);
  return `${isFloor ? "≤ " : ""}${decibelText(value)} dB`;
}
