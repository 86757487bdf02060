// Says why there is no sound, and wherever the sound may differ from what the plots show.

// The files in which `tracks.js` can choose a track.
const FILM_NAME = /\.(m4[abv]|mk[av]|mov|mp4|webm)$/i;

/** File names may be in any script, so each is set apart from the sentence around it. */
function isolated(name) {
  return `\u2068${name}\u2069`;
}

function* cautionsOf(source) {
  const { file, state, sound } = source;
  if (state === "none") {
    const { name } = sound.described;
    const missing = name
      ? `${isolated(name)} was not found.`
      : "The description names no audio file.";
    yield `${missing} Choose the file to hear it.`;
  } else if (state === "failed") {
    yield failureOf(source);
  } else if (state === "stalled") {
    const name = isolated(file.name);
    yield `The browser could not play on. ${name} may be damaged here; try another place.`;
  } else if (source.isFetching) {
    yield `Loading all of ${isolated(file.name)}, so that the right sound plays…`;
  } else if (state === "ready") {
    yield* otherFileCautions(source);
    yield* playingCautions(source);
    yield* sound.notes;
  }
}

function failureOf({ file, link }) {
  const name = isolated(file.name);
  if (file.isPicked) return `This browser cannot play ${name}. Choose a copy in another format.`;
  const folder = link.slice(0, link.lastIndexOf("/") + 1);
  const place = folder ? `in ${isolated(readable(folder))}` : "beside this page";
  return `${name} is no longer ${place}, or this browser cannot play its format.`;
}

/** A name that is not in UTF-8 keeps its percent signs. */
function readable(link) {
  try {
    return decodeURIComponent(link);
  } catch {
    return link;
  }
}

function* otherFileCautions(source) {
  const { file, audio, sound } = source;
  const { described } = sound;
  const name = isolated(file.name);
  const excess = described.end === null ? 0 : audio.duration + source.offset - described.end;
  const isLonger = excess > LENGTH_TOLERANCE && Number.isFinite(excess) && !described.mayBeLonger;
  const isOtherSize = described.size !== null && file.size !== described.size;
  const isOtherName = described.name !== "" && file.name.normalize() !== described.name.normalize();
  // A browser can only guess the length of an MP3 that it seeks roughly in.
  const isLengthSure = !source.seeksRoughly || isOtherSize || described.size === null;
  if ((isLonger || excess < -LENGTH_TOLERANCE) && isLengthSure) {
    const lengths = `${clock(audio.duration)}, but the description lasts ${clock(described.end)}`;
    yield `${name} lasts ${lengths}. It may be another recording.`;
  } else if (isOtherName) {
    yield `The player plays ${name}, but the description is of ${isolated(described.name)}.`;
  } else if (isOtherSize) {
    yield `${name} differs in size from the file that was described. Its sound may have changed.`;
  }
}

function* playingCautions(source) {
  const { file, track } = source;
  const name = isolated(file.name);
  const choosing = file.bytes ? "" : " Choose the same file here to put that right.";
  // A file of another size may be a copy of that track alone, and has had its caution.
  if (source.playsOtherTrack && file.size === (source.sound.described.size ?? file.size)) {
    const advice = (FILM_NAME.test(file.name) && choosing) || " Choose a file that holds it alone.";
    yield `The browser plays the file's main audio track, and not track ${track}.${advice}`;
  }
  if (!source.canSeek) {
    yield `The browser cannot jump in ${name}. If a server sends it, that must accept range requests.`;
  } else if (source.seeksRoughly) {
    yield `Jumps in ${name} can land seconds off, if its bit rate varies.${choosing}`;
  }
}

/** Keep the cautions on the page true. The way to choose a file stands with them, if there are any. */
function showCautions(source) {
  const update = () => {
    const texts = [...cautionsOf(source)];
    if (texts.join("") === byId("cautions").textContent) return;
    byId("cautions").replaceChildren(...texts.map((text) => element("p", {}, text)));
    byId("cautions").classList.toggle("caution", texts.length > 0);
    const home = texts.length ? byId("notices") : byId("extras");
    if (byId("choose").parentNode !== home) home.append(byId("choose"));
  };
  source.watch(update);
  // Firefox may learn only now that it can jump.
  for (const kind of ["loadeddata", "canplay"]) source.audio.addEventListener(kind, update);
  update();
  byId("pick").addEventListener("change", ({ target }) => {
    if (target.files.length) source.pick(target.files[0]);
  });
}
