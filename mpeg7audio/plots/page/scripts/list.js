// The list beside the plots: to filter by kind, to search, to sort, and to choose from.

function byTime(a, b) {
  // Entries without a time come first, in their own order.
  return (a.start ?? -Number.MAX_VALUE) - (b.start ?? -Number.MAX_VALUE);
}

const ORDERS = {
  time: byTime,
  rarity: (a, b) => a.namesakes - b.namesakes || byTime(a, b),
  length: (a, b) => b.length - a.length || byTime(a, b),
};

// A choice lapses when the sound has played on for this many seconds past it.
const LEFT_BEHIND = 2;
// After someone has used the list, it does not follow the sound for this long.
const READING_MS = 4000;

class EntryList extends Watched {
  /** The entry that was chosen last. Watchers hear of each choice. */
  chosen = null;
  #buttons = new Map();
  #heard;
  #lastTouched = -Infinity;

  constructor(lanes) {
    super();
    this.lanes = lanes;
    this.tableEntries = tableEntries();
    this.wanted = new Set(remembered.lanes?.filter((number) => number < lanes.length));
    this.pager = new Pager(byId("pager"), (entries) => this.#draw(entries));
    byId("search").value = remembered.search ?? "";
    byId("order").value = remembered.order ?? "time";
    byId("order").hidden = lanes.length === 0;
    byId("kinds").append(...lanes.map((lane, number) => this.#chipFor(lane, number)));
    byId("search").addEventListener("input", () => this.#refresh());
    byId("order").addEventListener("change", () => this.#refresh());
    byId("fold").addEventListener("click", () => this.unfold(!this.#isUnfolded));
    for (const kind of ["pointermove", "wheel", "keydown"]) {
      byId("finder").addEventListener(kind, () => (this.#lastTouched = performance.now()), {
        passive: true,
      });
    }
    this.#refresh();
  }

  get #isUnfolded() {
    return byId("fold").getAttribute("aria-expanded") === "true";
  }

  /** On a narrow screen, the list can make way for the plots. */
  unfold(isUnfolded) {
    byId("fold").setAttribute("aria-expanded", isUnfolded);
  }

  #chipFor(lane, number) {
    const count = countText(lane.entries.length) + (lane.unlisted ? "+" : "");
    const button = chip(lane.name, count, this.wanted.has(number), (isPressed) => {
      if (isPressed) this.wanted.add(number);
      else this.wanted.delete(number);
      this.#refresh();
    });
    if (lane.isFaults) button.style.borderInlineStart = `6px solid ${lane.entries[0].colour}`;
    return button;
  }

  #refresh() {
    const [search, order] = [byId("search").value, byId("order").value];
    remember({ search, order, lanes: [...this.wanted] });
    this.query = new Query(search);
    const isWanted = (_, number) => this.wanted.size === 0 || this.wanted.has(number);
    const groups = this.lanes.filter(isWanted).map((lane) => lane.entries);
    if (!this.query.isEmpty) {
      groups.push(this.tableEntries);
      this.unfold(true);
    }
    byId("listing").hidden = groups.length === 0;
    this.pager.show(groups.flatMap((entries) => this.#found(entries)).sort(ORDERS[order]));
  }

  /** Those that hold all the words, and those that share the phrase with their neighbours. */
  #found(entries) {
    if (this.query.isEmpty) return entries;
    for (const entry of entries) {
      entry.foldedName ??= folded(entry.name);
      entry.foldedText ??= `${entry.foldedName} ${folded(entry.details)}`;
    }
    const inPhrase = this.query.phraseIn(entries.map((entry) => entry.foldedName));
    return entries.filter((entry, at) => inPhrase.has(at) || this.query.matches(entry.foldedText));
  }

  #draw(entries) {
    this.#buttons = new Map(entries.map((entry) => [entry, this.#buttonFor(entry)]));
    const items = [...this.#buttons.values()].map((button) => element("li", {}, button));
    byId("entries").replaceChildren(...items);
    byId("entries").scrollTop = 0;
    this.#markChosen();
  }

  #buttonFor(entry) {
    const text = (className, words) =>
      element("span", { className, dir: "auto" }, ...this.query.marked(words));
    const button = element("button", { onclick: () => this.choose(entry) });
    if (entry.start !== null) {
      const length = entry.length > 0 ? lengthText(entry.length) : "";
      button.append(
        element(
          "span",
          { className: "when" },
          clock(entry.start),
          " ",
          element("small", {}, length),
        ),
      );
    }
    button.append(text("what", entry.name || entry.lane.name));
    if (entry.details) button.append(text("details", entry.details));
    button.style.borderColor = entry.colour ?? "";
    return button;
  }

  /** The Tab key stops at one row only: the chosen one, or else the first. */
  #markChosen() {
    const stop = this.#buttons.get(this.chosen) ?? this.#buttons.values().next().value;
    for (const [entry, button] of this.#buttons) {
      button.tabIndex = button === stop ? 0 : -1;
      button.setAttribute("aria-current", entry === this.chosen);
    }
  }

  choose(entry) {
    const hadFocus = byId("entries").contains(document.activeElement);
    const index = this.pager.items.indexOf(entry);
    this.chosen = entry;
    if (index >= 0) this.pager.reveal(index);
    this.#markChosen();
    const button = this.#buttons.get(entry);
    if (button) scrollWithin(byId("entries"), button);
    if (hadFocus) button?.focus({ preventScroll: true });
    this.changed();
  }

  /** Choose the next entry (1) or the one before (-1): from the chosen one, or else from `time`. */
  step(direction, time) {
    const { items } = this.pager;
    const index = items.indexOf(this.chosen);
    let next = items[index + direction];
    if (index < 0 && byId("order").value === "time" && time !== null) {
      if (direction > 0) next = items.find((entry) => entry.start !== null && entry.start >= time);
      else next = items.findLast((entry) => entry.start !== null && entry.start < time);
    }
    if (next) this.choose(next);
  }

  /** While the sound plays on, mark the segments that are being heard, and keep one in sight. */
  follow(time) {
    if (this.chosen && time > this.chosen.last + LEFT_BEHIND) this.forget();
    const { items } = this.pager;
    const isHeard = (entry) => !entry.lane.isFaults && entry.start <= time && time < entry.last;
    const index = items.findLastIndex(isHeard);
    const isNew = index >= 0 && items[index] !== this.#heard;
    this.#heard = items[index];
    if (isNew && performance.now() - this.#lastTouched > READING_MS) {
      this.pager.reveal(index);
      scrollWithin(byId("entries"), this.#buttons.get(this.#heard));
    }
    for (const [entry, button] of this.#buttons) button.classList.toggle("heard", isHeard(entry));
  }

  /** The play head was moved by hand, so the next step starts from there. */
  forget() {
    this.chosen = null;
    this.#markChosen();
  }
}

/** Unlike `scrollIntoView`, this leaves the page itself where it is. */
function scrollWithin(container, child) {
  const [outer, inner] = [container, child].map((each) => each.getBoundingClientRect());
  const bottom = Math.min(outer.bottom, innerHeight);
  if (inner.top < outer.top || inner.height > bottom - outer.top) {
    container.scrollTop += inner.top - outer.top;
  } else if (inner.bottom > bottom) {
    container.scrollTop += inner.bottom - bottom;
  }
}
