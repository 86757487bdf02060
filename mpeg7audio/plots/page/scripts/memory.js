// What a page was showing, kept in the browser's history so that Back and Reload return to it.

// Browsers refuse to have their history changed many times a second.
const REMEMBER_AFTER_MS = 350;

const remembered = { ...history.state };
let rememberTimer = null;

function remember(values) {
  Object.assign(remembered, values);
  rememberTimer ??= setTimeout(rememberNow, REMEMBER_AFTER_MS);
}

function rememberNow() {
  clearTimeout(rememberTimer);
  rememberTimer = null;
  history.replaceState(remembered, "");
}

// A link may be followed before the timer has run.
document.addEventListener("click", (event) => {
  if (event.target.closest("a")) rememberNow();
});
