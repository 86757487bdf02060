// The faults of one kind, or the segments of one division, as boxes on the time axis.

const NARROWEST_BOX = 2;
const NARROWEST_NAMED_BOX = 28;
// How far beside a narrow box a click or a finger may land, in pixels.
const REACH = 10;
const HATCH_SPACING = 7;

class LaneStrip extends Strip {
  constructor(view, lane) {
    super(view, lane.isFaults ? "lane faults" : "lane");
    this.lane = lane;
    // The rarest are painted last, so that nothing covers them.
    this.entries = lane.entries.filter((entry) => entry.start !== null);
    this.entries.sort((a, b) => b.namesakes - a.namesakes);
    this.rows = this.entries.reduce((rows, entry) => Math.max(rows, entry.row + 1), 1);
    this.figure.style.setProperty("--rows", this.rows);
    this.figure.prepend(element("div", { className: "caption" }, ...this.#caption()));
  }

  #caption() {
    const { name, entries, unlisted } = this.lane;
    let count = countText(entries.length);
    if (unlisted) {
      count += `, and about ${countText(unlisted.number)} not listed after ${clock(unlisted.since, 0)}`;
    }
    return [element("bdi", { className: "title" }, name), element("span", {}, count)];
  }

  paint(context) {
    if (this.lane.unlisted) this.#hatchFrom(context, this.x(this.lane.unlisted.since));
    const height = this.height / this.rows;
    // Of thousands of narrow boxes, many would paint the same pixels again.
    const painted = new Map();
    context.textBaseline = "middle";
    for (const entry of this.entries) {
      if (entry.last < this.view.start || entry.start > this.view.end) continue;
      const [left, right] = this.#sides(entry);
      const place = Math.round(left) * this.rows + entry.row;
      if (right - left <= NARROWEST_BOX + 1 && painted.get(place) === entry.colour) continue;
      painted.set(place, entry.colour);
      const top = entry.row * height;
      const gap = right - left > 6 ? 1 : 0;
      context.fillStyle = entry.colour;
      context.fillRect(left, top, right - left - gap, height - (this.rows > 1 ? 1 : 0));
      if (!this.lane.isFaults && right - left > NARROWEST_NAMED_BOX) {
        paintName(context, entry.name, left + 3, top, right - left - 7, height);
      }
    }
  }

  #sides(entry) {
    const left = clamp(this.x(entry.start), 0, this.width - NARROWEST_BOX);
    return [left, clamp(this.x(entry.last), left + NARROWEST_BOX, this.width)];
  }

  #hatchFrom(context, left) {
    context.save();
    context.rect(Math.max(left, 0), 0, this.width, this.height);
    context.clip();
    context.beginPath();
    for (let x = -this.height; x < this.width; x += HATCH_SPACING) {
      context.moveTo(x, this.height);
      context.lineTo(x + this.height, 0);
    }
    context.strokeStyle = this.entries[0].colour;
    context.stroke();
    context.restore();
  }

  /** The entry under the pointer, or else the nearest within reach. The one on top wins. */
  entryAt(time, down) {
    const row = clamp(Math.floor(down * this.rows), 0, this.rows - 1);
    let nearest = null;
    let least = (REACH * this.view.length) / this.width;
    for (const entry of this.entries) {
      const distance = Math.max(entry.start - time, time - entry.last, 0);
      if (entry.row === row && distance <= least) [nearest, least] = [entry, distance];
    }
    return nearest;
  }

  readingAt(time, down) {
    const entry = this.entryAt(time, down);
    if (entry) return [entry.name, entry.details.slice(0, 100)].filter(Boolean).join(", ");
    return time >= this.lane.unlisted?.since ? "not listed from here on" : "";
  }
}

// Text whose first letter is of a script that runs from right to left.
const RIGHT_TO_LEFT = /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;

/** As much of a name as its box holds, from its beginning. */
function paintName(context, name, left, top, width, height) {
  const isRightToLeft = RIGHT_TO_LEFT.test(name);
  context.save();
  context.beginPath();
  context.rect(left, top, width, height);
  context.clip();
  context.fillStyle = "black";
  context.direction = isRightToLeft ? "rtl" : "ltr";
  context.fillText(name.slice(0, 300), isRightToLeft ? left + width : left, top + height / 2);
  context.restore();
}
