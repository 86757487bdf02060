// Times and numbers as text.

/** Such as 0:01.500, or 1:02:03.000. */
function clock(seconds, decimals = 3) {
  const rounded = Number(Math.abs(seconds).toFixed(decimals));
  const minutes = Math.floor(rounded / 60);
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  const sign = seconds < 0 && rounded ? "−" : "";
  if (minutes < 60) return `${sign}${minutes}:${rest}`;
  return `${sign}${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${rest}`;
}

function numberText(value, digits = 4) {
  return String(Number(value.toPrecision(digits))).replace("-", "−");
}

function decibelText(value) {
  return value.toFixed(1).replace("-0.0", "0.0").replace("-", "−");
}

function countText(count) {
  return count.toLocaleString("en");
}

/** Such as 20 ms, 1.5 s or 2:30. */
function lengthText(seconds) {
  if (seconds < 0.001) return `${numberText(1000 * seconds, 1)} ms`;
  if (seconds < 1) return `${numberText(1000 * seconds, 3)} ms`;
  return seconds < 100 ? `${numberText(seconds, 3)} s` : clock(seconds, 0);
}
