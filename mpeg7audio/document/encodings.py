"""A document's bytes as UTF-8, and what is wrong with the encoding that it declares."""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

# How a document starts in each encoding that its first bytes give away. UTF-32 must come first.
_SIGNATURES = (
    ((codecs.BOM_UTF32_LE, b"<\0\0\0"), "UTF-32LE"),
    ((codecs.BOM_UTF32_BE, b"\0\0\0<"), "UTF-32BE"),
    ((codecs.BOM_UTF16_LE, b"<\0"), "UTF-16LE"),
    ((codecs.BOM_UTF16_BE, b"\0<"), "UTF-16BE"),
    ((codecs.BOM_UTF8,), "UTF-8"),
)
_EBCDIC_START = "<?xm".encode("cp037")
_LABEL = re.compile(r"""\ufeff?<\?xml\s[^>]*?encoding\s*=\s*["']([^"'>]{1,60})["']""")
# Names that XML uses and Python does not.
_ALIASES = {"ucs-2": "utf-16", "iso-10646-ucs-2": "utf-16", "unicode": "utf-16"}
_ALIASES |= {"ucs-4": "utf-32", "iso-10646-ucs-4": "utf-32", "windows-874": "cp874"}
# Python's codecs that are no character encoding.
_NOT_ENCODINGS = ("idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined")


class EncodingError(Exception):
    """The bytes do not fit the encoding. The message says how."""

    def __init__(self, problem: str, line: int = 1) -> None:
        super().__init__(problem)
        self.line = line


class Decoding:
    """One pass over a document's blocks, which gives them as UTF-8. Raises EncodingError."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks = blocks
        self.label: str | None = None
        self._contradiction: str | None = None
        # None until a byte over 127 has come. Then, whether all so far would be UTF-8 too.
        self._could_be_utf8: bool | None = None

    @property
    def doubt(self) -> str | None:
        """Why the label seems wrong, though the document could be read."""
        if self._contradiction:
            return (
                f'the document declares the encoding "{self.label}", but its first bytes are '
                f"{self._contradiction}, as which it was read"
            )
        if self._could_be_utf8:
            return (
                f'the document declares the encoding "{self.label}", but its bytes look like '
                "UTF-8; read as declared, letters outside ASCII are garbled"
            )
        return None

    @property
    def not_utf8(self) -> str:
        """The message for bytes that the parser finds not to be UTF-8."""
        source = "it declares" if self.label else "applies when none is declared"
        return (
            f"its bytes do not fit the encoding UTF-8, which {source}; declare the one that it "
            'was saved in, such as encoding="windows-1252"'
        )

    def __iter__(self) -> Iterator[bytes]:
        rest = iter(self._blocks)
        head = next(rest, b"")
        codec = self._codec(head)
        blocks = chain([head], rest)
        return blocks if codec == "utf-8" else self._converted(blocks, codec)

    def _codec(self, head: bytes) -> str:
        shown = next((name for starts, name in _SIGNATURES if head.startswith(starts)), None)
        readable = shown or ("cp037" if head.startswith(_EBCDIC_START) else "latin-1")
        match = _LABEL.match(head[:1000].decode(readable, "replace"))
        self.label = match[1] if match else None
        declared = _known_codec(self.label) if self.label else None
        if shown:
            codec = codecs.lookup(shown).name
            if self.label and not (declared and codec.startswith(declared)):
                self._contradiction = shown
            return codec
        if self.label is None:
            return "utf-8"
        if declared is None:
            raise EncodingError(f'it declares the encoding "{self.label}", which is not known')
        if head[:5].decode(declared, "replace") != "<?xml":
            raise EncodingError(
                f'it declares the encoding "{self.label}", but its bytes are in another, probably '
                "UTF-8; correct the declaration, or save the file in that encoding"
            )
        return declared

    def _converted(self, blocks: Iterable[bytes], codec: str) -> Iterator[bytes]:
        decoder = codecs.getincrementaldecoder(codec)()
        as_utf8 = codecs.getincrementaldecoder("utf-8")()
        line = 1
        for block in blocks:
            if self._could_be_utf8 is not False and not block.isascii():
                self._could_be_utf8 = not codec.startswith("utf") and _decodes(as_utf8, block)
            try:
                text = decoder.decode(block).encode()
            except UnicodeError as error:
                before = block[: getattr(error, "start", 0)].count(b"\n")
                hint = "; they look like UTF-8" if self._could_be_utf8 else ""
                problem = f'its bytes do not fit the encoding "{self.label or codec}"{hint}'
                raise EncodingError(problem, line + before) from error
            line += text.count(b"\n")
            yield text


def _known_codec(label: str) -> str | None:
    with suppress(LookupError, ValueError):
        name = codecs.lookup(_ALIASES.get(label.lower(), label)).name
        if name not in _NOT_ENCODINGS:
            # This refuses the codecs that turn bytes into bytes.
            b"<".decode(name, "replace")
            return name
    return None


def _decodes(decoder: codecs.IncrementalDecoder, block: bytes) -> bool:
    try:
        decoder.decode(block)
    except UnicodeError:
        return False
    return True
