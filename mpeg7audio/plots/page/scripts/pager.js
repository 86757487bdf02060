// A long list, a page at a time. Browsers slow down with thousands of rows at once.

const PAGE_LENGTH = 100;

class Pager {
  items = [];
  page = 0;

  /** Its buttons go in `place`. It calls `draw` with the items of each page that it turns to. */
  constructor(place, draw) {
    this.draw = draw;
    this.status = element("output");
    this.earlier = element("button", { onclick: () => this.turnTo(this.page - 1) }, "Earlier");
    this.later = element("button", { onclick: () => this.turnTo(this.page + 1) }, "Later");
    place.append(this.status, this.earlier, this.later);
  }

  show(items, page = 0) {
    this.items = items;
    this.turnTo(page);
  }

  /** Turn to the page of the item with this index, unless it is open. */
  reveal(index) {
    const page = Math.floor(index / PAGE_LENGTH);
    if (page !== this.page) this.turnTo(page);
  }

  turnTo(page) {
    const total = this.items.length;
    const pages = Math.ceil(total / PAGE_LENGTH);
    this.page = clamp(page, 0, pages - 1);
    const first = this.page * PAGE_LENGTH;
    const shown = this.items.slice(first, first + PAGE_LENGTH);
    const part = pages > 1 ? `${countText(first + 1)}–${countText(first + shown.length)} of ` : "";
    this.status.value = total ? `${part}${countText(total)} listed` : "Nothing found";
    this.earlier.hidden = this.later.hidden = pages < 2;
    // A button that is disabled outright would drop the keyboard's focus.
    this.earlier.setAttribute("aria-disabled", this.page === 0);
    this.later.setAttribute("aria-disabled", this.page >= pages - 1);
    this.draw(shown);
  }
}
