// The keyboard. `recording.html` lists these keys for the user.

const KEYS = {
  " ": "play",
  n: "next",
  p: "previous",
  r: "again",
  "+": "zoom-in",
  "=": "zoom-in",
  "-": "zoom-out",
  0: "zoom-all",
  arrowleft: "pan-left",
  arrowright: "pan-right",
  "shift arrowleft": "nudge-left",
  "shift arrowright": "nudge-right",
  "/": "search",
  "?": "help",
};

function connectKeys(actions) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    const handled =
      event.target === byId("search") ? keyInSearch(event) : keyOnPage(event, actions);
    if (handled) event.preventDefault();
  });
}

/** Enter chooses the first that was found, and the down arrow only goes to it. */
function keyInSearch({ key, isComposing }) {
  const first = byId("entries").querySelector("button");
  if (!first || isComposing || !["Enter", "ArrowDown"].includes(key)) return false;
  first.focus();
  if (key === "Enter") first.click();
  return true;
}

function keyOnPage({ key, shiftKey, target }, actions) {
  if (target.matches("select, audio")) return false;
  const row = target.closest("#entries li");
  if (row && ["ArrowUp", "ArrowDown"].includes(key)) {
    const neighbour = key === "ArrowUp" ? row.previousElementSibling : row.nextElementSibling;
    neighbour?.firstChild.focus();
    return true;
  }
  // The space bar presses a control that the keyboard has led to. A row takes Enter instead.
  const isControl = !row && target.matches("button, input") && target !== lastClicked;
  if (key === " " && isControl) return false;
  const name = key.toLowerCase();
  const action = actions[(shiftKey && KEYS[`shift ${name}`]) || KEYS[name]];
  action?.();
  return action !== undefined;
}

// A click leaves the focus on its button. The space bar should then play, and not click again.
let lastClicked = null;
document.addEventListener("pointerdown", ({ target }) => (lastClicked = target.closest("button")));
document.addEventListener(
  "focusout",
  ({ target }) => target === lastClicked && (lastClicked = null),
);
