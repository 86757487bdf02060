// Gets the sound into the audio element: the right track, and with exact jumps, if that can be done.
//
// Both need the file's bytes. A page has those of a file that the user picks, and can fetch them from
// its server. A page that was opened from a disk may play the files beside it, but not read them.

// A larger file is not loaded whole.
const MOST_BYTES = 1e9;
// Codecs pad or trim their ends by up to this much, in seconds.
const LENGTH_TOLERANCE = 0.25;

class Source extends Watched {
  /** One of "none", "loading", "ready", "failed", and "stalled" for a failure in mid-play. */
  state = "none";
  /** Its name and size, whether the user picked it, and its bytes if the page has them. */
  file = null;
  isFetching = false;
  #isWrapped = false;
  #isTrackAlone = false;
  /** Only the latest of several preparations may finish. */
  #preparations = 0;

  constructor(audio, sound) {
    super();
    this.audio = audio;
    this.sound = sound;
    this.track = sound?.tracks[0];
    this.link = audio.getAttribute("src");
    audio.addEventListener("loadedmetadata", () => this.#loaded());
    audio.addEventListener("error", () =>
      this.#enter(this.state === "ready" ? "stalled" : "failed"),
    );
    if (!this.link) return;
    this.file = { ...sound.linked, isPicked: false, bytes: null };
    this.state = "loading";
    // The element may have got this far before the script ran.
    if (audio.error) this.state = "failed";
    else if (audio.readyState) this.#loaded();
  }

  get canSeek() {
    const { seekable } = this.audio;
    return seekable.length > 0 && seekable.end(seekable.length - 1) > 0;
  }

  /** Whether a jump may land at another time than the browser says. */
  get seeksRoughly() {
    const { size, isSteadyMp3 } = this.sound.described;
    const isKnownSteady = isSteadyMp3 && this.file.size === size;
    return /\.mp3$/i.test(this.file.name) && !isKnownSteady && !this.#isWrapped;
  }

  get playsOtherTrack() {
    return this.track > 1 && !this.#isTrackAlone;
  }

  /** The description's time at the start of the file. It is not 0 if that counts by a time code. */
  get offset() {
    const { start, end } = this.sound.described;
    const isJustAsLong = Math.abs(this.audio.duration - (end - start)) <= LENGTH_TOLERANCE;
    return start > LENGTH_TOLERANCE && isJustAsLong ? start : 0;
  }

  pick(file) {
    this.file = { name: file.name, size: file.size, isPicked: true, bytes: file };
    this.#prepare();
  }

  /** After an error, the element plays nothing more until it has loaded the file again. */
  recover() {
    if (this.state !== "stalled") return;
    this.#enter("loading");
    this.audio.load();
  }

  useTrack(number) {
    if (number === this.track) return;
    this.track = number;
    if (this.file?.bytes) this.#prepare();
    else if (this.state === "ready") this.#loaded();
    else this.changed();
  }

  #loaded() {
    const { file } = this;
    const mayFetch =
      this.audio.src.startsWith("http") && !file.wasFetched && file.size <= MOST_BYTES;
    const needsBytes = !this.canSeek || this.seeksRoughly || this.playsOtherTrack;
    if (mayFetch && needsBytes && !file.isPicked) this.#fetch(file);
    else this.#enter("ready");
  }

  async #fetch(file) {
    file.wasFetched = this.isFetching = true;
    this.#enter("loading");
    const bytes = await fetch(this.link)
      .then((response) => (response.ok ? response.blob() : null))
      .catch(() => null);
    this.isFetching = false;
    // The user may have picked another file meanwhile.
    if (this.file !== file) return this.changed();
    if (!bytes) return this.#enter("ready");
    Object.assign(file, { bytes, size: bytes.size });
    return this.#prepare();
  }

  async #prepare() {
    const preparation = ++this.#preparations;
    const { bytes } = this.file;
    this.#isWrapped = this.#isTrackAlone = false;
    this.#enter("loading");
    const mayWrap = this.seeksRoughly && bytes.size <= MOST_BYTES;
    const hasChoice = this.track > 1 || this.sound.tracks.length > 1;
    // If the bytes cannot be read, the element will say so.
    const wrapped = mayWrap ? await wrappedMp3(bytes).catch(() => null) : null;
    const alone = hasChoice ? await withOnlyTrack(bytes, this.track).catch(() => null) : null;
    if (preparation !== this.#preparations) return;
    this.#isWrapped = wrapped !== null;
    this.#isTrackAlone = alone !== null;
    URL.revokeObjectURL(this.audio.src);
    this.audio.src = URL.createObjectURL(wrapped ?? alone ?? bytes);
  }

  #enter(state) {
    this.state = state;
    this.changed();
  }
}
