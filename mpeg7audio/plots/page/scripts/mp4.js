// An MP3 file wrapped as MP4, in memory. Its sound is untouched.
//
// A browser guesses where a time lies in an MP3, and misses by seconds if the bit rate varies.
// An MP4 has a table of all frames, so every jump is exact. The boxes are those of ISO/IEC 14496-12.

const UNIT_MATRIX = [0x10000, 0, 0, 0, 0x10000, 0, 0, 0, 0x40000000];

/** Numbers of 32 bits, as big-endian bytes. */
function words(numbers) {
  const view = new DataView(new ArrayBuffer(4 * numbers.length));
  numbers.forEach((number, at) => view.setUint32(4 * at, number));
  return view.buffer;
}

function box(type, ...parts) {
  const content = new Blob(parts);
  return new Blob([words([8 + content.size]), type, content]);
}

/** The box that names the codec, with descriptors that each have a tag and a length. */
function sampleEntry({ channels, rate, isMpeg1 }) {
  const codec = isMpeg1 ? 0x6b : 0x69;
  const audioStream = 0x15;
  const decoder = [4, 13, codec, audioStream, ...Array(11).fill(0)];
  const stream = Uint8Array.from([3, 21, 0, 1, 0, ...decoder, 6, 1, 2]);
  const format = words([0, 1, 0, 0, (channels << 16) | 16, 0, rate * 0x10000]);
  return box("mp4a", format, box("esds", words([0]), stream));
}

/** How long and how large each frame is, and where it lies, when the MP3 begins at `offset`. */
function sampleTable(frames, offset) {
  return box(
    "stbl",
    box("stsd", words([0, 1]), sampleEntry(frames[0])),
    box("stts", words([0, 1, frames.length, frames[0].samples])),
    box("stsc", words([0, 1, 1, 1, 1])),
    box("stsz", words([0, 0, frames.length]), words(frames.map((frame) => frame.size))),
    box("stco", words([0, frames.length]), words(frames.map((frame) => offset + frame.place))),
  );
}

function movie({ frames, skip }, offset) {
  const { rate, samples } = frames[0];
  const length = frames.length * samples;
  const heard = length - skip;
  const information = box(
    "minf",
    box("smhd", words([0, 0])),
    box("dinf", box("dref", words([0, 1]), box("url ", words([1])))),
    sampleTable(frames, offset),
  );
  const media = box(
    "mdia",
    box("mdhd", words([0, 0, 0, rate, length, 0x55c40000])),
    box("hdlr", words([0, 0]), "soun", words([0, 0, 0, 0])),
    information,
  );
  const track = box(
    "trak",
    box("tkhd", words([3, 0, 0, 1, 0, heard, 0, 0, 0, 0x01000000, ...UNIT_MATRIX, 0, 0])),
    box("edts", box("elst", words([0, 1, heard, skip, 0x10000]))),
    media,
  );
  const header = [0, 0, 0, rate, heard, 0x10000, 0x01000000, 0, 0, ...UNIT_MATRIX];
  return box("moov", box("mvhd", words([...header, 0, 0, 0, 0, 0, 0, 2])), track);
}

/** The file as an MP4, or null if it is not a plain MP3. */
async function wrappedMp3(file) {
  const sound = mp3Sound(new Uint8Array(await file.arrayBuffer()));
  if (!sound) return null;
  const head = box("ftyp", "isom", words([0]), "isom");
  return new Blob([head, box("mdat", file), movie(sound, head.size + 8)], { type: "audio/mp4" });
}
