// Gets the sound into the audio element, in a form in which jumps are exact if that can be done.

// A larger file is not loaded whole.
const MOST_BYTES = 1e9;

class Source extends Watched {
  /** One of "none", "loading", "ready" and "failed". */
  state = "none";
  /** The name and size of the file, and whether the user picked it. */
  file = null;
  /** It is being fetched or indexed, and will soon be replaced with a better form. */
  isImproving = false;
  isWrapped = false;
  isTrackChosen = false;

  constructor(audio, sound) {
    super();
    this.audio = audio;
    this.sound = sound;
    this.link = audio.getAttribute("src");
    audio.addEventListener("loadedmetadata", () => this.#loaded());
    audio.addEventListener("error", () => this.#enter("failed"));
    if (!this.link) return;
    this.file = { ...sound.linked, isPicked: false };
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
    return /\.mp3$/i.test(this.file.name) && !isKnownSteady && !this.isWrapped;
  }

  pick(file) {
    this.file = { name: file.name, size: file.size, isPicked: true };
    this.isWrapped = false;
    this.audio.pause();
    this.#replaceWith(async () => file);
  }

  #loaded() {
    this.#chooseTrack();
    // A page that was opened from a disk may play the files beside it, but not read them.
    const mayFetch = this.audio.src.startsWith("http") && this.file.size <= MOST_BYTES;
    if (mayFetch && !this.file.isPicked && (!this.canSeek || this.seeksRoughly)) {
      this.#replaceWith(() => this.#fetched());
    } else {
      this.#enter("ready");
    }
  }

  /** Only some browsers offer a choice. */
  #chooseTrack() {
    const tracks = Array.from(this.audio.audioTracks ?? []);
    this.isTrackChosen = tracks.length >= this.sound.track;
    if (!this.isTrackChosen) return;
    tracks.forEach((track, at) => (track.enabled = at + 1 === this.sound.track));
  }

  async #fetched() {
    const response = await fetch(this.link);
    if (!response.ok) throw new Error(response.statusText);
    return response.blob();
  }

  async #replaceWith(getBytes) {
    const { file } = this;
    this.isImproving = true;
    this.#enter("loading");
    try {
      const bytes = await getBytes();
      const mayWrap = this.seeksRoughly && bytes.size <= MOST_BYTES;
      const wrapped = mayWrap ? await wrappedMp3(bytes) : null;
      // The user may have picked another file meanwhile.
      if (this.file !== file) return;
      file.size = bytes.size;
      this.isWrapped = wrapped !== null;
      this.isImproving = false;
      URL.revokeObjectURL(this.audio.src);
      this.audio.src = URL.createObjectURL(wrapped ?? bytes);
    } catch {
      if (this.file !== file) return;
      this.isImproving = false;
      this.#enter(file.isPicked ? "failed" : "ready");
    }
  }

  #enter(state) {
    this.state = state;
    this.changed();
  }
}
