// One recording's row in the table of a collection.

/** Levels have one decimal, so that they line up. Other measures have what they need. */
function measureText(value, unit) {
  if (value === null) return "";
  if (!Number.isFinite(value)) return value > 0 ? "∞" : "−∞";
  if (unit === "s") return clock(value, value < 10 ? 1 : 0);
  if (/^(dB|LU)/.test(unit)) return decibelText(value);
  return Number.isInteger(value) || Math.abs(value) >= 1000
    ? countText(Math.round(value))
    : numberText(value, 3);
}

/** Without a page to lead to, it is plain text. */
function linkTo(page, ending, text) {
  return page ? element("a", { href: page + ending }, text) : text;
}

function flagElement({ name, reasons, hasMore }, page) {
  const flag = element("div", {}, element("span", { className: "flag" }, name));
  for (const [detail, times] of reasons) {
    if (detail) flag.append(flag.children.length > 1 ? "; " : " ", element("small", {}, detail));
    for (const [start, end] of times)
      flag.append(" ", linkTo(page, `#t=${start},${end}`, clock(start, 1)));
  }
  if (hasMore) flag.append(" and more");
  return flag;
}

function rowElement({ file, link, error, flags, measures }) {
  // A long path may break after any folder.
  const steps = file
    .split("/")
    .flatMap((step) => ["/", element("wbr"), element("bdi", {}, step)])
    .slice(2);
  const name = element("th", { scope: "row" }, linkTo(link, "", element("span", {}, ...steps)));
  const found = element(
    "td",
    { className: "flags" },
    ...flags.map((flag) => flagElement(flag, link)),
  );
  if (error)
    found.prepend(
      element("div", {}, element("span", { className: "flag failed" }, "failed"), " ", error),
    );
  const cells = measures.map((value, at) => {
    const { name, unit } = data.columns[at];
    const cell = element("td", { className: "measure" }, measureText(value, unit));
    Object.assign(cell.dataset, { name, unit: unit === "s" ? "" : unit });
    return cell;
  });
  return element("tr", {}, name, found, ...cells);
}
