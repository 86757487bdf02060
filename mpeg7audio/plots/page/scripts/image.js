// Several numbers over time, such as a spectrum, as colours.

// The last of the 256 colours is transparent, and stands for no value.
const NO_LEVEL = 255;

class ImagePlot extends Plot {
  constructor(view, plot) {
    super(view, plot);
    this.colours = new Uint32Array(Uint8Array.from(plot.colours).buffer);
    this.cells = element("canvas");
    const { label, low, high } = plot.scale;
    const ends = [low, high].map((value) => numberText(value, 2));
    this.key.replaceChildren(`${label} ${ends[0]}`, this.#colourBar(), ends[1]);
    this.figure.querySelector(".title").after(element("span", {}, plot.y.label));
  }

  #colourBar() {
    const bar = element("canvas", { width: NO_LEVEL, height: 1 });
    const pixels = new Uint8ClampedArray(this.colours.buffer, 0, 4 * NO_LEVEL);
    bar.getContext("2d").putImageData(new ImageData(pixels, NO_LEVEL), 0, 0);
    return bar;
  }

  /** Paint one pixel for each row, and stretch that to the plot's height. */
  paintColumns(context, { edges, rows, count }) {
    const width = this.canvas.width;
    const image = new ImageData(width, rows.length);
    const pixels = new Uint32Array(image.data.buffer);
    const xs = edges.map((time) => Math.round(clamp(this.view.shareOf(time), 0, 1) * width));
    rows.forEach((row, number) => {
      const line = (rows.length - 1 - number) * width;
      for (let at = 0; at < count; at++) {
        const colour = this.colours[this.#levelOf(row[at])];
        for (let x = xs[at]; x < xs[at + 1]; x++) pixels[line + x] = colour;
      }
    });
    Object.assign(this.cells, { width, height: rows.length });
    this.cells.getContext("2d").putImageData(image, 0, 0);
    context.imageSmoothingEnabled = rows.length > this.canvas.height;
    context.drawImage(this.cells, 0, 0, this.width, this.height);
  }

  #levelOf(value) {
    const { scale } = this.plot;
    const share = (onScale(scale, value) - scale.low) / (scale.high - scale.low);
    return Number.isNaN(share) ? NO_LEVEL : Math.round(clamp(share, 0, 1) * (NO_LEVEL - 1));
  }

  valueText({ rows }, at, down) {
    const { scale, standards } = this.plot;
    const row = clamp(Math.floor((1 - down) * rows.length), 0, rows.length - 1);
    const name = this.plot.rows[row];
    const value = onScale(scale, rows[row][at]);
    if (Number.isNaN(value)) return `${name}: no value`;
    if (!standards) {
      // An image has 255 levels, which is too few for more digits.
      const rounded = scale.unit === "dB" ? value : Number(value.toPrecision(2));
      return `${name}: ${scale.name} ${scaleText(scale, rounded)}`;
    }
    const [means, deviations] = standards;
    const bound = { [scale.low]: "≤ ", [scale.high]: "≥ " }[value] ?? "";
    const own = numberText(means[row] + value * deviations[row], 2);
    return `${name}: ${bound}${own}, z-score ${numberText(value, 2)}`;
  }
}
