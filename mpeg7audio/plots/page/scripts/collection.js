// Puts a collection's page together: its filters, its orders and its pages.

const FAILED = "failed";
const CLEAN = "no flags";
// Take 2 comes before take 10.
const collator = new Intl.Collator(undefined, { numeric: true });

const rows = data.rows;
for (const row of rows) {
  row.measures = row.measures.map((value) => (value === null ? null : Number(value)));
  row.kinds = row.flags.map((flag) => flag.name);
  if (row.error) row.kinds.push(FAILED);
  if (!row.kinds.length) row.kinds.push(CLEAN);
}

/** Each has the value that a row is sorted by. The first click on Flags puts the worst on top. */
const columns = [
  { name: "File", valueOf: (row) => row.file },
  {
    name: "Flags",
    valueOf: (row) => (row.error ? Infinity : row.flags.length),
    firstDirection: -1,
  },
  ...data.columns.map((column, at) => ({
    ...column,
    valueOf: (row) => row.measures[at],
    isMeasure: true,
  })),
];

const wanted = new Set(remembered.kinds ?? []);
let order = remembered.order ?? null;

const pager = new Pager(byId("pager"), (shown) => {
  byId("recordings").replaceChildren(...shown.map(rowElement));
  remember({ page: pager.page });
});

/** What could not be measured comes last, in either direction. */
function compare(a, b, direction) {
  if (a === b) return 0;
  if (a === null || b === null) return a === null ? 1 : -1;
  return direction * (typeof a === "string" ? collator.compare(a, b) : a - b);
}

function refresh(page = 0) {
  const query = new Query(byId("search").value);
  const isWanted = (row) => wanted.size === 0 || row.kinds.some((kind) => wanted.has(kind));
  const isFound = (row) => query.isEmpty || query.matches((row.foldedFile ??= folded(row.file)));
  const shown = rows.filter((row) => isWanted(row) && isFound(row));
  const sorted = columns[order?.column];
  if (sorted) shown.sort((a, b) => compare(sorted.valueOf(a), sorted.valueOf(b), order.direction));
  for (const column of columns) {
    const direction = order?.direction > 0 ? "ascending" : "descending";
    column.heading.setAttribute("aria-sort", column === sorted ? direction : "none");
  }
  remember({ search: byId("search").value, kinds: [...wanted], order });
  pager.show(shown, page);
}

function addHeading(column, number) {
  const sort = () => {
    const direction = order?.column === number ? -order.direction : (column.firstDirection ?? 1);
    order = { column: number, direction };
    refresh();
  };
  const unit = column.unit && column.unit !== "s" ? [" ", element("small", {}, column.unit)] : [];
  const button = element("button", { onclick: sort }, column.name, ...unit);
  column.heading = element(
    "th",
    { scope: "col", className: column.isMeasure ? "measure" : "" },
    button,
  );
  byId("columns").append(column.heading);
}

/** A chip for each flag, the rarest first, and the totals that they come to. */
function addChips() {
  const counts = new Map();
  for (const kind of rows.flatMap((row) => row.kinds))
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
  const rank = (kind) => (kind === CLEAN ? Infinity : counts.get(kind));
  for (const kind of [...counts.keys()].sort((a, b) => rank(a) - rank(b))) {
    const button = chip(kind, countText(counts.get(kind)), wanted.has(kind), (isPressed) => {
      if (isPressed) wanted.add(kind);
      else wanted.delete(kind);
      refresh();
    });
    byId("kinds").append(button);
  }
  // What was remembered may be of an earlier report under the same name.
  for (const kind of wanted) if (!counts.has(kind)) wanted.delete(kind);
  const [failed, clean] = [FAILED, CLEAN].map((kind) => counts.get(kind) ?? 0);
  const total = `${countText(rows.length)} ${rows.length === 1 ? "recording" : "recordings"}`;
  const flagged = countText(rows.length - failed - clean);
  byId("totals").textContent =
    `${total}: ${flagged} flagged, ${countText(failed)} failed, ${countText(clean)} with no flags.`;
}

columns.forEach(addHeading);
addChips();
byId("search").value = remembered.search ?? "";
byId("search").addEventListener("input", () => refresh());
byId("pager").addEventListener("click", ({ target }) => target.matches("button") && scrollTo(0, 0));
refresh(remembered.page);
