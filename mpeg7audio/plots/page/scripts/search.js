// Finding words, whatever their case and accents.

function folded(text) {
  return text
    .normalize("NFKD")
    .replace(/\p{Mn}/gu, "")
    .toLowerCase()
    .replace(/[’‘]/g, "'")
    .replace(/ς/g, "σ");
}

class Query {
  constructor(text) {
    this.words = folded(text).split(/\s+/).filter(Boolean);
  }

  get isEmpty() {
    return this.words.length === 0;
  }

  /** Whether a folded text holds every word. */
  matches(text) {
    return this.words.every((word) => text.includes(word));
  }

  /** Which of these folded texts have a part in the whole phrase, when they are read as one. */
  phraseIn(texts) {
    const bare = (text) => text.replace(/[\p{P}\s]+/gu, " ").trim();
    const phrase = bare(this.words.join(" "));
    const found = new Set();
    if (!phrase.includes(" ")) return found;
    const pieces = texts.map(bare);
    const whole = pieces.join(" ");
    let [number, end] = [0, pieces[0]?.length];
    for (let at = whole.indexOf(phrase); at >= 0; at = whole.indexOf(phrase, at + phrase.length)) {
      while (end <= at) end += 1 + pieces[++number].length;
      found.add(number);
      while (end < at + phrase.length) {
        end += 1 + pieces[++number].length;
        found.add(number);
      }
    }
    return found;
  }

  /** A text as strings and `mark` elements. */
  marked(text) {
    if (this.isEmpty) return [text];
    // Folding changes a text's length, so each folded letter must remember where it came from.
    const letters = [...text];
    const foldedLetters = letters.map(folded);
    const owners = foldedLetters.flatMap((letter, at) => Array(letter.length).fill(at));
    const whole = foldedLetters.join("");
    const isHit = letters.map(() => false);
    for (const word of this.words) {
      for (let at = whole.indexOf(word); at >= 0; at = whole.indexOf(word, at + word.length)) {
        isHit.fill(true, owners[at], owners[at + word.length] ?? letters.length);
      }
    }
    const parts = [];
    for (let first = 0, stop = 1; stop <= letters.length; stop++) {
      if (isHit[stop] === isHit[first]) continue;
      const part = letters.slice(first, stop).join("");
      parts.push(isHit[first] ? element("mark", {}, part) : part);
      first = stop;
    }
    return parts;
  }
}
