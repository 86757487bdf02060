// The buttons above the plots.

const ZOOM_STEP = 2;

/** `actions` has a function for each button's id. */
function connectTransport(actions, player, list) {
  for (const button of byId("console").querySelectorAll("button:not(#help)")) {
    button.addEventListener("click", () => actions[button.id]());
  }
  byId("previous").hidden = byId("next").hidden = list.lanes.length === 0;
  const update = () => {
    const label = player.isPlaying ? "Pause" : "Play";
    if (byId("play").textContent !== label) byId("play").textContent = label;
    byId("play").disabled = ["none", "failed"].includes(player.source.state);
    byId("position").value = clock(player.time);
  };
  player.watch(update);
  update();
}
