// The things that can be listed and chosen: segments and faults, and the rows of the page's tables.

// Seconds that are played before an entry, and after a fault.
const LEAD_IN = 0.5;
const LEAD_OUT = 0.5;

class Entry {
  /** `start` and `end` are null where the description does not give them. */
  constructor(lane, start, end, name, details) {
    Object.assign(this, { lane, start, end, name, details });
  }

  /** The end, or the start if it is only a moment. */
  get last() {
    return this.end ?? this.start;
  }

  get length() {
    return this.last - this.start;
  }

  /** Where playing it starts and stops. After a mere marker, it plays on. */
  get playingTimes() {
    const start = Math.max(this.start - LEAD_IN, 0);
    if (this.lane.isFaults) return [start, this.last + LEAD_OUT];
    return [start, this.length > 0 ? this.end : null];
  }
}

/** The lanes that `entries.py` wrote. Each entry learns how many in its lane have its name. */
function lanesOf({ lanes, texts, textColours, colours }) {
  return lanes.map(({ entries, ...lane }) => {
    const counts = new Map();
    for (const [, , name] of entries) counts.set(name, (counts.get(name) ?? 0) + 1);
    lane.entries = entries.map(([start, end, name, details, row, track]) => {
      const entry = new Entry(lane, start, end, texts[name], texts[details]);
      return Object.assign(entry, {
        row,
        track,
        colour: colours[textColours[name]],
        namesakes: counts.get(name),
      });
    });
    return lane;
  });
}

/** The rows of the tables under the plots, so that a search finds the catalogue's words too. */
function tableEntries() {
  return [...document.querySelectorAll("#facts tbody tr")].map((row) => {
    const lane = { name: row.closest("section").querySelector("h2").textContent };
    const texts = [...row.cells].map((cell) => cell.textContent).filter(Boolean);
    const entry = new Entry(lane, null, null, texts.pop() ?? "", [lane.name, ...texts].join(": "));
    return Object.assign(entry, { tableRow: row, namesakes: 1 });
  });
}
