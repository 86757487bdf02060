// One number over time: a line, inside the range of each column.

const LINE_COLOUR = "#2b80c6";
const GRID_COLOUR = "#8883";
// A waveform is never magnified further than to fill the plot with this amplitude.
const LEAST_AMPLITUDE = 1e-4;

class CurvePlot extends Plot {
  paintColumns(context, columns) {
    const { scale, hasLine, isDiscrete } = this.plot;
    const axis = this.plot.y.isAmplitude ? this.#fittedAxis(columns) : this.plot.y;
    const yOf = (value) => (this.height * (axis.high - value)) / (axis.high - axis.low);
    const y = (value) => yOf(onScale(scale, value));
    context.fillStyle = GRID_COLOUR;
    for (const [at] of axis.ticks) context.fillRect(0, Math.round(yOf(at)), this.width, 1);

    const [line, low, high] = columns.rows;
    context.fillStyle = LINE_COLOUR;
    if (!isDiscrete) {
      context.globalAlpha = hasLine ? 0.3 : 1;
      this.#eachColumn(columns, (at, left, width) => {
        const top = y(high[at]);
        context.fillRect(left, top - 0.5, width, y(low[at]) - top + 1);
      });
    }
    if (!hasLine) return;
    context.globalAlpha = 1;
    // Small rectangles paint many times faster than one long jagged path.
    const thickness = 1.25;
    this.#eachColumn(columns, (at, left, width) => {
      const level = y(line[at]);
      const rise = at ? y(line[at - 1]) - level : 0;
      context.fillRect(left, level - thickness / 2, width, thickness);
      if (rise) context.fillRect(left, level, Math.min(width, 1), rise);
    });
  }

  /** Columns start and end on whole pixels of the screen, so that no seam shows between them. */
  #eachColumn({ edges, count }, paint) {
    const pixel = this.width / this.canvas.width;
    const snapped = (time) => pixel * Math.round(clamp(this.x(time), -2, this.width + 2) / pixel);
    for (let at = 0; at < count; at++) {
      const left = snapped(edges[at]);
      paint(at, left, Math.max(snapped(edges[at + 1]) - left, pixel));
    }
  }

  /** A waveform fills its plot, so that a gap in a quiet passage shows. */
  #fittedAxis({ rows: [, low, high], count }) {
    const peak = Math.max(-MERGE.least(low, 0, count), MERGE.most(high, 0, count)) || 0;
    const limit = 1.1 * Math.max(peak, LEAST_AMPLITUDE);
    const axis = { low: -limit, high: limit, ticks: numberTicks(-limit, limit, 5) };
    this.showTicks(axis);
    return axis;
  }

  valueText({ rows }, at) {
    const { scale, hasLine, isDiscrete } = this.plot;
    if (Number.isNaN(rows[0][at])) return "no value";
    const [line, low, high] = rows.map((row) => this.#exact(onScale(scale, row[at])));
    if (isDiscrete) return `${scale.name} ${Math.round(line)}`;
    const range = `${scaleText(scale, low)} to ${scaleText(scale, high)}`;
    if (!hasLine) return `${scale.name} ${range}`;
    return `${scale.name} ${scaleText(scale, line)}${low < high ? `, from ${range}` : ""}`;
  }

  /** Zero falls between two levels, and a drop-out should read as zero all the same. */
  #exact(value) {
    const { low, high } = this.plot.scale;
    return Math.abs(value) <= (high - low) / 131000 ? 0 : value;
  }
}
