"use strict";

const [player, pick, status, position, zoom, pan] =
  ["player", "pick", "status", "position", "zoom", "pan"].map((id) => document.getElementById(id));
const start = Number(document.body.dataset.start);
const end = Number(document.body.dataset.end);
const playheads = [...document.querySelectorAll(".timed .plot")].map((plot) => {
  const playhead = document.createElement("div");
  playhead.className = "playhead";
  playhead.hidden = true;
  return plot.appendChild(playhead);
});

// The chosen time is kept apart from the player's, so that it survives until audio is picked.
let now = start;

function layOut() {
  const factor = Number(zoom.value);
  document.body.classList.toggle("zoomed", factor > 1);
  document.body.style.setProperty("--zoom", factor);
  document.body.style.setProperty("--pan", pan.value);
  for (const ruler of document.querySelectorAll("[data-zoom]")) {
    ruler.hidden = ruler.dataset.zoom !== zoom.value;
  }
}

function centre() {
  const factor = Number(zoom.value);
  if (factor > 1) pan.value = (((now - start) / (end - start)) * factor - 0.5) / (factor - 1);
  layOut();
}

function inView(time) {
  const factor = Number(zoom.value);
  const place = ((time - start) / (end - start)) * factor - pan.value * (factor - 1);
  return place >= 0 && place <= 1;
}

function moveTo(time) {
  now = time;
  const hundredths = Math.round(Math.max(time, 0) * 100);
  const seconds = ((hundredths % 6000) / 100).toFixed(2).padStart(5, "0");
  const minutes = Math.floor(hundredths / 6000);
  const hours = `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}`;
  position.value = `${minutes < 60 ? minutes : hours}:${seconds}`;
  for (const playhead of playheads) {
    playhead.hidden = false;
    playhead.style.left = `${(100 * (time - start)) / (end - start)}%`;
  }
}

function follow() {
  // Someone who has panned away from the playhead is left to look.
  const watched = inView(now);
  moveTo(player.currentTime);
  if (watched && !inView(now)) centre();
}

function animate() {
  if (player.paused) return;
  follow();
  requestAnimationFrame(animate);
}

document.addEventListener("click", (event) => {
  const marked = event.target.closest("[data-time]");
  const box = event.target.closest(".timed .plot")?.getBoundingClientRect();
  if (!marked && !box) return;
  const clicked = box && start + ((event.clientX - box.left) / box.width) * (end - start);
  moveTo(marked ? Number(marked.dataset.time) : clicked);
  if (!inView(now)) centre();
  if (player.readyState) player.currentTime = now;
});

function loaded() {
  [player.hidden, status.hidden] = [false, true];
  if (now > 0) player.currentTime = now;
}

function failed() {
  [player.hidden, status.hidden] = [true, false];
  status.textContent = "The audio has moved, or this browser cannot play its format.";
}

player.addEventListener("loadedmetadata", loaded);
player.addEventListener("error", failed);
player.addEventListener("play", animate);
player.addEventListener("seeking", follow);
pick.addEventListener("change", () => {
  if (!pick.files.length) return;
  URL.revokeObjectURL(player.src);
  player.src = URL.createObjectURL(pick.files[0]);
});
zoom.addEventListener("change", centre);
pan.addEventListener("input", layOut);

// The player may have got this far before the script ran.
if (player.error) failed();
layOut();
