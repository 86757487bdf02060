// Round numbers for the axes that change with the view. A tick is a pair of a place and a text.

const CLOCK_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200];
const MOST_DECIMALS = 6;

/** The first of 1, 2, 5, 10, 20 and so on, or of their fractions, that is at least `least`. */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
}

function multiples(step, low, high) {
  const first = Math.ceil(low / step);
  const count = Math.floor(high / step) - first + 1;
  return Array.from({ length: count }, (_, index) => (first + index) * step);
}

function numberTicks(low, high, most) {
  return multiples(roundStep((high - low) / most), low, high).map((at) => [at, numberText(at)]);
}

/** As many as fit. `mostOf` tells how many labels like a given one do. */
function timeTicks(start, end, mostOf) {
  for (let decimals = 0; ; decimals++) {
    const least = (end - start) / mostOf(clock(end, decimals));
    const clockStep = least > 1 ? CLOCK_STEPS.find((step) => step >= least) : undefined;
    const step = clockStep ?? roundStep(least);
    const needed = clamp(Math.ceil(-Math.log10(step) - 1e-9), 0, MOST_DECIMALS);
    if (needed <= decimals) return multiples(step, start, end).map((at) => [at, clock(at, needed)]);
  }
}
