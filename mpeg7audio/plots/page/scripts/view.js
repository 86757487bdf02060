// The stretch of time that all plots show.

const NARROWEST_VIEW = 0.02;

class View extends Watched {
  /** It stays between `first` and `last`, in seconds. */
  constructor(first, last, narrowest = NARROWEST_VIEW) {
    super();
    this.first = this.start = first;
    this.last = this.end = last;
    this.narrowest = Math.min(narrowest, last - first);
  }

  get length() {
    return this.end - this.start;
  }

  get isWhole() {
    return this.start <= this.first && this.end >= this.last;
  }

  /** How far across the view a time lies, from 0 to 1. */
  shareOf(time) {
    return (time - this.start) / this.length;
  }

  timeAt(share) {
    return this.start + share * this.length;
  }

  holds(time) {
    return time >= this.start && time <= this.end;
  }

  show(start, length) {
    length = Math.max(length, this.narrowest);
    this.start = clamp(start, this.first, this.last - length);
    this.end = length < this.last - this.first ? this.start + length : this.last;
    this.changed();
  }

  centreOn(time, length = this.length) {
    this.show(time - length / 2, length);
  }

  /** A `factor` over 1 zooms in. The time at `share` stays where it is. */
  zoom(factor, share) {
    const length = Math.max(this.length / factor, this.narrowest);
    this.show(this.timeAt(share) - share * length, length);
  }

  /** Move by a share of the view's own length. */
  pan(share) {
    this.show(this.timeAt(share), this.length);
  }
}
