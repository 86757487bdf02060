// What every page's script begins with: its data, and ways to find and make elements.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

function byId(id) {
  return document.getElementById(id);
}

/** A new element. Strings among `children` become text, and never markup. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A button that stays pressed, with a name and a count. It tells `changed` whether it is. */
function chip(name, count, isPressed, changed) {
  const button = element("button", {}, element("bdi", {}, name), " ", element("b", {}, count));
  button.setAttribute("aria-pressed", isPressed);
  button.addEventListener("click", () => {
    isPressed = !isPressed;
    button.setAttribute("aria-pressed", isPressed);
    changed(isPressed);
  });
  return button;
}

function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}

/** Something that others can watch. */
class Watched {
  #watchers = [];

  watch(watcher) {
    this.#watchers.push(watcher);
  }

  changed() {
    for (const watcher of this.#watchers) watcher();
  }
}
