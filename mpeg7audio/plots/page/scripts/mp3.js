// The frames of an MP3 file. Only counting them tells when each one sounds.

const MP3_KILOBITS = {
  mpeg1: [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0],
  mpeg2: [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0],
};
// By the header's two bits of version: MPEG-2.5, none, MPEG-2 and MPEG-1.
const MP3_SAMPLE_RATES = [[11025, 12000, 8000], [], [22050, 24000, 16000], [44100, 48000, 32000]];
// Samples by which every decoder's output lags.
const DECODER_DELAY = 529;

/** What the header of a Layer III frame says, or null if there is none at this place. */
function frameAt(bytes, place) {
  if (bytes[place] !== 0xff || (bytes[place + 1] & 0b11100110) !== 0b11100010) return null;
  const version = (bytes[place + 1] >> 3) & 3;
  const isMpeg1 = version === 3;
  const kilobits = MP3_KILOBITS[isMpeg1 ? "mpeg1" : "mpeg2"][bytes[place + 2] >> 4];
  const rate = MP3_SAMPLE_RATES[version][(bytes[place + 2] >> 2) & 3];
  if (!kilobits || !rate) return null;
  const samples = isMpeg1 ? 1152 : 576;
  const padding = (bytes[place + 2] >> 1) & 1;
  const size = Math.floor((samples * 125 * kilobits) / rate) + padding;
  const channels = bytes[place + 3] >> 6 === 3 ? 1 : 2;
  return place + size <= bytes.length ? { place, size, samples, rate, channels, isMpeg1 } : null;
}

function lettersAt(bytes, place, count) {
  return String.fromCharCode(...bytes.subarray(place, place + count));
}

/** The length of the ID3 tag at this place, or 0. A cover picture may look like frames. */
function tagLength(bytes, place) {
  if (bytes[place] !== 0x49 || lettersAt(bytes, place, 3) !== "ID3") return 0;
  return (
    10 + bytes.subarray(place + 6, place + 10).reduce((size, byte) => 128 * size + (byte & 127), 0)
  );
}

/** Every frame. After bytes that are no frame, a header counts only if another follows its frame. */
function mp3Frames(bytes) {
  const frames = [];
  let isInStep = false;
  for (let place = 0; place < bytes.length;) {
    const frame = frameAt(bytes, place);
    isInStep =
      frame !== null && (isInStep || frameAt(bytes, place + frame.size)?.rate === frame.rate);
    if (isInStep) frames.push(frame);
    place += isInStep ? frame.size : tagLength(bytes, place) || 1;
  }
  return frames;
}

/** If this frame is an encoder's header and no sound, the samples to skip after it. Else null. */
function samplesToSkip(bytes, { place, isMpeg1, channels }) {
  if (lettersAt(bytes, place + 36, 4) === "VBRI") return 0;
  const sideInformation = (isMpeg1 ? [17, 32] : [9, 17])[channels - 1];
  const xing = place + 4 + sideInformation;
  if (!["Xing", "Info"].includes(lettersAt(bytes, xing, 4))) return null;
  // Four flags tell which fields follow: frames, bytes, a table of contents and a quality.
  const fields = [4, 4, 100, 4].filter((_, bit) => bytes[xing + 7] & (1 << bit));
  const lame = fields.reduce((total, size) => total + size, xing + 8);
  if (!["LAME", "Lavf", "Lavc"].includes(lettersAt(bytes, lame, 4))) return 0;
  return ((bytes[lame + 21] << 4) | (bytes[lame + 22] >> 4)) + DECODER_DELAY;
}

/** The frames that sound, and the samples to skip in them. Null unless they are of one format. */
function mp3Sound(bytes) {
  const frames = mp3Frames(bytes);
  const covered = frames.reduce((total, frame) => total + frame.size, tagLength(bytes, 0));
  if (frames.length < 2 || covered < bytes.length / 2) return null;
  if (frames.some((frame) => frame.rate !== frames[0].rate)) return null;
  const skip = samplesToSkip(bytes, frames[0]);
  return { frames: skip === null ? frames : frames.slice(1), skip: skip ?? 0 };
}
