// The time axis of all plots.

const LABEL_GAP = 16;
const TICK_LENGTH = 5;

class Ruler extends Strip {
  constructor(view) {
    super(view, "ruler");
  }

  paint(context) {
    const mostOf = (label) =>
      Math.max(this.width / (context.measureText(label).width + LABEL_GAP), 1);
    context.textBaseline = "top";
    for (const [time, text] of timeTicks(this.view.start, this.view.end, mostOf)) {
      const x = this.x(time);
      const width = context.measureText(text).width;
      context.fillRect(
        clamp(x - 0.5, 0, this.width - 1),
        this.height - TICK_LENGTH,
        1,
        TICK_LENGTH,
      );
      // A label may move a little to stay whole, but not as far as to touch its neighbour.
      const left = clamp(x - width / 2, 0, this.width - width);
      if (Math.abs(left + width / 2 - x) < LABEL_GAP - 6) context.fillText(text, left, 2);
    }
  }
}
