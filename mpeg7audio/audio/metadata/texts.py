"""The bytes of a tag as text that XML can hold."""

import re

# Pictures and whole documents also travel as tags. Lyrics and cue sheets fit in this.
LONGEST_TAG = 100_000
# The formats say Latin-1, and Windows programs write this superset of it.
USUAL_ENCODING = "cp1252"

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufeff\ufffe\uffff]")


def decoded(raw: bytes, encoding: str | None) -> str:
    """UTF-8, which writers use whatever the format says, or else the code page `encoding`."""
    try:
        return raw.decode()
    except UnicodeDecodeError as error:
        # A field of fixed width may end in the middle of a character.
        whole = raw[: error.start]
        if error.reason == "unexpected end of data" and not whole.isascii():
            return whole.decode()
    return raw.decode(encoding or USUAL_ENCODING, "replace")


def terminated(raw: bytes, encoding: str | None) -> str:
    """The text before the first zero. Some recorders leave old memory after it."""
    return decoded(raw.partition(b"\0")[0], encoding)


def clean(text: str) -> str:
    """A tag without the control characters that XML forbids."""
    lines = text[:LONGEST_TAG].replace("\r\n", "\n").replace("\r", "\n")
    return _CONTROL.sub("", lines).strip()
