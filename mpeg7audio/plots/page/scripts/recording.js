// Puts a recording's page together.

const PAN_STEP = 0.2;

const source = new Source(byId("player"), data.sound);
const player = new Player(source, remembered.time ?? data.time?.[0] ?? 0);
const list = new EntryList(lanesOf(data));
const timeline = data.time && new Timeline(player, list);

function playEntry(entry) {
  timeline.show(entry);
  // Chapters and words belong to the whole recording, and are heard on any track.
  if (entry.lane.isFaults || entry.track) source.useTrack(entry.track || data.sound?.tracks[0]);
  player.playBetween(...entry.playingTimes);
}

function showTableRow(row) {
  document.querySelector("tr.chosen")?.classList.remove("chosen");
  row.classList.add("chosen");
  row.closest("details")?.setAttribute("open", "");
  row.scrollIntoView({ block: "center" });
}

/** A link may end in `#t=START` or `#t=START,END`, in seconds. */
function showLinkedTime() {
  const match = location.hash.match(/^#t=(\d+\.?\d*)(?:,(\d+\.?\d*))?$/);
  if (!match) return;
  const [start, end] = [Number(match[1]), Number(match[2] ?? match[1])];
  const isThere = (entry) =>
    entry.start !== null && Math.abs(entry.start - start) + Math.abs(entry.last - end) < 0.001;
  const listed = list.lanes.flatMap((lane) => lane.entries).find(isThere);
  list.choose(listed ?? new Entry({ isFaults: true }, start, Math.max(start, end), "", ""));
}

const listActions = {
  next: () => list.step(1, timeline && player.time),
  previous: () => list.step(-1, timeline && player.time),
  again: () => list.chosen && list.choose(list.chosen),
  search: () => {
    byId("search").focus();
    byId("search").select();
  },
};

const timelineActions = {
  play: () => player.toggle(),
  "zoom-in": () => timeline.zoom(ZOOM_STEP),
  "zoom-out": () => timeline.zoom(1 / ZOOM_STEP),
  "zoom-all": () => timeline.showAll(),
  "pan-left": () => timeline.view.pan(-PAN_STEP),
  "pan-right": () => timeline.view.pan(PAN_STEP),
  "nudge-left": () => timeline.nudge(-1),
  "nudge-right": () => timeline.nudge(1),
  help: () => byId("keys").togglePopover(),
};

const actions = { ...listActions, ...(timeline && timelineActions) };
connectKeys(actions);

list.watch(() => {
  const entry = list.chosen;
  if (entry.tableRow) showTableRow(entry.tableRow);
  else if (entry.start !== null && timeline) playEntry(entry);
});
player.watch(() => remember({ time: player.time }));
source.audio.addEventListener("timeupdate", () => {
  if (player.isPlaying && !player.hasStop) list.follow(player.time);
});

if (data.sound) showCautions(source);
else byId("choose").hidden = true;

if (timeline) {
  connectTransport(actions, player, list);
  byId("play").hidden = !data.sound;
  byId("facts").addEventListener("click", ({ target }) => {
    if (!target.dataset.time) return;
    timeline.goTo(Number(target.dataset.time));
    timeline.reveal();
  });
  addEventListener("hashchange", showLinkedTime);
  if (!remembered.view) showLinkedTime();
} else {
  // With no time axis, the browser's own controls serve best.
  byId("player").controls = Boolean(data.sound);
  byId("console").hidden = true;
}
byId("workspace").classList.toggle("no-list", list.lanes.length === 0);
byId("workspace").classList.toggle("no-time", !timeline);
