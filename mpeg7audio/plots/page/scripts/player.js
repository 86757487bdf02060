// The play head. It keeps its place, and what it was asked to play, until there is sound.

class Player extends Watched {
  /** Where playing is to stop, or null. */
  #stop = null;
  #isWanted = false;
  /** The audio element has yet to be sent to `time`. */
  #isJumpDue = false;
  #stopTimer;
  #frameRequest;

  constructor(source, time) {
    super();
    this.source = source;
    this.audio = source.audio;
    this.time = time;
    source.watch(() => this.#resume());
    this.audio.addEventListener("play", () => this.#animate());
    this.audio.addEventListener("pause", () => this.#follow());
    this.audio.addEventListener("seeked", () => this.#isJumpDue && this.#jump());
    // A tab in the background gets no animation frames.
    this.audio.addEventListener("timeupdate", () => this.#follow());
    this.#resume();
  }

  get isPlaying() {
    return this.#isReady && !this.audio.paused;
  }

  get hasStop() {
    return this.#stop !== null;
  }

  get #isReady() {
    return this.source.state === "ready";
  }

  get #isPastEnd() {
    return this.time >= this.audio.duration + this.source.offset;
  }

  /** The audio element's place, on the description's clock. */
  get #audioTime() {
    return this.audio.currentTime + this.source.offset;
  }

  set #audioTime(time) {
    this.audio.currentTime = time - this.source.offset;
  }

  /** Go to a time. If the sound is playing, it plays on from there. */
  seek(time) {
    this.time = time;
    this.#stop = null;
    if (this.#isReady) this.#jump();
    this.changed();
  }

  /** One jump at a time: Chromium may never finish one that overtakes another. */
  #jump() {
    this.#isJumpDue = this.audio.seeking;
    if (!this.#isJumpDue) this.#audioTime = this.time;
  }

  /** Play from `start` to `stop`, or on to the end if that is null. */
  playBetween(start, stop) {
    this.seek(start);
    this.#stop = stop;
    // Asked to play past the end of a file that is too short, a browser would start over.
    if (!(this.#isReady && this.#isPastEnd)) this.#play();
  }

  toggle() {
    if (this.isPlaying) this.audio.pause();
    else this.#play();
    this.#follow();
  }

  #play() {
    this.source.recover();
    this.#isWanted = this.source.state === "loading";
    // A play that the next choice interrupts is no error, and `source` reports the real ones.
    if (this.#isReady) this.audio.play().catch(() => {});
  }

  #resume() {
    if (this.#isReady) {
      const isElsewhere = !this.isPlaying && this.#audioTime !== this.time;
      if (isElsewhere || this.#isJumpDue) this.#jump();
      if (this.#isWanted) this.#play();
    } else if (this.source.state === "loading" && !this.audio.paused) {
      // The sound is being replaced, and goes on when that is done.
      this.audio.pause();
      this.#isWanted = true;
    }
    this.changed();
  }

  #animate() {
    cancelAnimationFrame(this.#frameRequest);
    this.#follow();
    if (this.isPlaying) this.#frameRequest = requestAnimationFrame(() => this.#animate());
  }

  #follow() {
    clearTimeout(this.#stopTimer);
    if (!this.#isReady) return;
    const hasMoved = !this.#isJumpDue && Math.abs(this.#audioTime - this.time) > 1e-4;
    // The play head may stand past the end of a file that is too short.
    if (hasMoved && (this.isPlaying || !this.#isPastEnd)) {
      this.time = this.#audioTime;
    }
    if (this.isPlaying && this.#stop !== null) {
      const remaining = this.#stop - this.time;
      if (remaining <= 0) {
        this.audio.pause();
        this.seek(this.#stop);
      } else {
        this.#stopTimer = setTimeout(() => this.#follow(), 1000 * Math.min(remaining, 1));
      }
    }
    this.changed();
  }
}
