// A film with all audio tracks but one hidden, in memory. Most browsers offer no choice of track.

// The tracks of a Matroska file are declared within this many bytes of its start.
const MATROSKA_HEAD = 1 << 22;
const MATROSKA = {
  header: 0x1a45dfa3,
  segment: 0x18538067,
  tracks: 0x1654ae6b,
  entry: 0xae,
  type: 0x83,
};
const AUDIO_TYPE = 2;
const CONTROL_TYPE = 0x20;

async function bytesOf(file, start, end) {
  return new Uint8Array(await file.slice(start, end).arrayBuffer());
}

function bigEndian(bytes) {
  return bytes.reduce((number, byte) => 256 * number + byte, 0);
}

/** The file with only audio track `number`, counted from 1. Null if that cannot be done. */
async function withOnlyTrack(file, number) {
  const start = await bytesOf(file, 0, 4);
  return bigEndian(start) === MATROSKA.header
    ? matroskaWithOnly(file, number)
    : mp4WithOnly(file, number);
}

/** The type and the size of the MP4 box that these bytes begin with. */
function boxHeader(bytes) {
  const size = bigEndian(bytes.subarray(0, 4));
  return {
    type: lettersAt(bytes, 4, 4),
    size: size === 1 ? bigEndian(bytes.subarray(8, 16)) : size,
  };
}

/** The boxes of one type directly inside a box. They share its bytes. */
function boxesIn(parent, wanted) {
  const found = [];
  for (let place = 8; parent && place < parent.length;) {
    const { type, size } = boxHeader(parent.subarray(place));
    if (size < 8) break;
    if (type === wanted) found.push(parent.subarray(place, place + size));
    place += size;
  }
  return found;
}

async function mp4WithOnly(file, number) {
  let place = 0;
  let header = boxHeader(await bytesOf(file, 0, 16));
  while (header.type !== "moov") {
    if (header.size < 8) return null;
    place += header.size;
    header = boxHeader(await bytesOf(file, place, place + 16));
  }
  const movie = await bytesOf(file, place, place + header.size);
  const tracks = boxesIn(movie, "trak").filter((track) => {
    const [handler] = boxesIn(boxesIn(track, "mdia")[0], "hdlr");
    return handler && lettersAt(handler, 16, 4) === "soun";
  });
  // The fragments of a fragmented file would go on naming the hidden tracks.
  if (tracks.length < number || boxesIn(movie, "mvex").length) return null;
  const [kept] = tracks.splice(number - 1, 1);
  for (const track of tracks) track.set(new TextEncoder().encode("free"), 4);
  // The last bit of the header's flags enables the track.
  for (const trackHeader of boxesIn(kept, "tkhd")) trackHeader[11] |= 1;
  return new Blob([file.slice(0, place), movie, file.slice(place + header.size)]);
}

/** The contents of the Matroska elements with this id, directly inside these contents. */
function elementsIn(contents, wanted) {
  // The zeros that lead a number's first byte tell how many bytes follow.
  const lengthAt = (place) => Math.clz32(contents[place]) - 23;
  const found = [];
  for (let place = 0; contents && place < contents.length;) {
    const sizePlace = place + lengthAt(place);
    const start = sizePlace + lengthAt(sizePlace);
    const sizeBytes = contents.slice(sizePlace, start);
    sizeBytes[0] &= 0xff >> sizeBytes.length;
    const end = start + bigEndian(sizeBytes);
    if (bigEndian(contents.subarray(place, sizePlace)) === wanted)
      found.push(contents.subarray(start, end));
    place = end;
  }
  return found;
}

async function matroskaWithOnly(file, number) {
  const head = await bytesOf(file, 0, MATROSKA_HEAD);
  const [tracks] = elementsIn(elementsIn(head, MATROSKA.segment)[0], MATROSKA.tracks);
  const types = elementsIn(tracks, MATROSKA.entry)
    .flatMap((entry) => elementsIn(entry, MATROSKA.type))
    .filter((type) => bigEndian(type) === AUDIO_TYPE);
  if (types.length < number) return null;
  types.splice(number - 1, 1);
  for (const type of types) type[type.length - 1] = CONTROL_TYPE;
  return new Blob([head, file.slice(head.length)]);
}
