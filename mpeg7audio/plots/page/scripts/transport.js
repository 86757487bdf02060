// The buttons above the plots.

const ZOOM_STEP = 2;

/** `actions` has a function for each button's id. */
function connectTransport(actions, player, list) {
  for (const button of byId("console").querySelectorAll("button:not(#help)")) {
    button.addEventListener("click", () => actions[button.id]());
  }
  byId("previous").hidden = byId("next").hidden = list.lanes.length === 0;
  const { source } = player;
  const tracks = data.sound?.tracks ?? [];
  byId("track").append(...tracks.map((number) => new Option(`Track ${number}`, number)));
  byId("track").hidden = tracks.length < 2;
  byId("track").addEventListener("change", ({ target }) => source.useTrack(Number(target.value)));
  const update = () => {
    if (tracks.length > 1 && byId("track").value !== String(source.track))
      byId("track").value = source.track;
    const label = player.isPlaying ? "Pause" : "Play";
    if (byId("play").textContent !== label) byId("play").textContent = label;
    byId("play").disabled = ["none", "failed"].includes(source.state);
    byId("position").value = clock(player.time);
  };
  player.watch(update);
  update();
}
