// A plot's numbers: rows of values in columns of any width. `packing.py` writes them.

// Each coarser copy has this many times fewer columns.
const COARSENING = 4;

/** The index of the last of the ascending `numbers` that is not over `value`, or -1. */
function indexBefore(numbers, value) {
  let [low, high] = [-1, numbers.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (numbers[middle] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

async function inflated(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}

/** Rows of `count` levels, from their differences. An image's are one byte, a curve's two. */
function levelRows(bytes, count, isWide) {
  const total = isWide ? bytes.length / 2 : bytes.length;
  const rows = [];
  for (let first = 0; first < total; first += count) {
    const row = isWide ? new Uint16Array(count) : new Uint8Array(count);
    let level = 0;
    for (let at = 0; at < count; at++) {
      level += bytes[first + at] + (isWide ? 256 * bytes[total + first + at] : 0);
      row[at] = level;
      level = row[at];
    }
    rows.push(row);
  }
  return rows;
}

/** What each level stands for. Decibels become power again, since that is what a mean is of. */
function levelValues(scale, count) {
  const values = new Float32Array(count).fill(NaN);
  for (let level = 0; level < count - 1; level++) {
    const value = scale.low + ((scale.high - scale.low) * level) / (count - 2);
    values[level] = scale.isPower ? 10 ** ((value - scale.high) / 10) : value;
  }
  return values;
}

/** A value of `levelValues`, or a mean of some, in the unit of its scale. */
function onScale(scale, value) {
  return scale.isPower ? scale.high + 10 * Math.log10(value) : value;
}

// Ways to make one value of the columns `first` to `stop` of a row. They pass over NaN.
const MERGE = {
  mean(row, first, stop, edges) {
    let total = 0;
    let seconds = 0;
    for (let at = first; at < stop; at++) {
      if (Number.isNaN(row[at])) continue;
      total += row[at] * (edges[at + 1] - edges[at]);
      seconds += edges[at + 1] - edges[at];
    }
    return total / seconds;
  },
  least(row, first, stop) {
    let least = NaN;
    for (let at = first; at < stop; at++)
      if (row[at] < least || Number.isNaN(least)) least = row[at];
    return least;
  },
  most(row, first, stop) {
    let most = NaN;
    for (let at = first; at < stop; at++) if (row[at] > most || Number.isNaN(most)) most = row[at];
    return most;
  },
  first: (row, first) => row[first],
};

class Columns {
  #coarser = null;

  /** `edges` are seconds, and `step` is the least width. `merges` has a MERGE for each row. */
  constructor(edges, step, rows, merges) {
    Object.assign(this, { edges, step, rows, merges });
  }

  /** A curve's rows are its line, and the low and the high side of its shade. */
  static async of(plot) {
    const widths = new Float32Array(await inflated(plot.widths));
    const edges = new Float64Array(widths.length + 1).fill(plot.start);
    for (let at = 0, frames = 0; at < widths.length; at++) {
      frames += widths[at];
      edges[at + 1] += frames * plot.frame;
    }
    const isCurve = plot.kind === "curve";
    const levels = levelRows(new Uint8Array(await inflated(plot.levels)), widths.length, isCurve);
    if (isCurve) {
      for (const side of levels.slice(1)) levels[0].forEach((level, at) => (side[at] += level));
    }
    const values = levelValues(plot.scale, isCurve ? 65536 : 256);
    const rows = levels.map((row) => lookedUp(row, values));
    if (!isCurve)
      return new Columns(
        edges,
        plot.frame,
        rows,
        rows.map(() => MERGE.mean),
      );
    const [line, low = line, high = line] = rows;
    const merges = [plot.isDiscrete ? MERGE.first : MERGE.mean, MERGE.least, MERGE.most];
    return new Columns(edges, plot.frame, [line, low, high], merges);
  }

  get count() {
    return this.edges.length - 1;
  }

  /** The column that holds a time, or -1. */
  indexAt(time) {
    const index = indexBefore(this.edges, time);
    return index < this.count ? index : -1;
  }

  /** The columns that a view shows across so many pixels: about one for each, or fewer. */
  inView(view, pixels) {
    const pixel = view.length / pixels;
    let source = this;
    while (source.#coarserStep <= pixel && source.count > 1) source = source.#coarserCopy();
    const first = clamp(indexBefore(source.edges, view.start), 0, source.count);
    const stop = clamp(indexBefore(source.edges, view.end) + 1, first, source.count);
    return source.#merged(Math.max(pixel, source.step), first, stop);
  }

  get #coarserStep() {
    return (COARSENING * (this.edges[this.count] - this.edges[0])) / this.count;
  }

  #coarserCopy() {
    this.#coarser ??= this.#merged(this.#coarserStep, 0, this.count);
    return this.#coarser;
  }

  /** Columns `first` to `stop`, with those made one that begin within one `step` of time. */
  #merged(step, first, stop) {
    const { edges } = this;
    const stepOf = (at) => Math.floor((edges[at] - edges[0]) / step + 1e-6);
    const bounds = [first];
    for (let at = first + 1; at <= stop; at++) {
      if (at === stop || stepOf(at) !== stepOf(at - 1)) bounds.push(at);
    }
    const rows = this.rows.map((row, number) => {
      const merge = this.merges[number];
      const merged = new Float32Array(bounds.length - 1);
      for (let at = 0; at < merged.length; at++) {
        merged[at] = merge(row, bounds[at], bounds[at + 1], edges);
      }
      return merged;
    });
    return new Columns(
      Float64Array.from(bounds, (at) => edges[at]),
      step,
      rows,
      this.merges,
    );
  }
}

function lookedUp(levels, values) {
  const row = new Float32Array(levels.length);
  for (let at = 0; at < levels.length; at++) row[at] = values[levels[at]];
  return row;
}
