"""ID3, Vorbis, MP4 and ASF tags, through tinytag, which keeps every value of each."""

from collections.abc import Iterator
from typing import BinaryIO, cast

from mpeg7audio.audio.metadata.texts import decoded
from mpeg7audio.audio.splices import Splice
from mpeg7audio.description.media import Tag

# Cover art is skipped unread where the format allows. No real file's tags need more reads.
MOST_READS, LONGEST_READ = 200_000, 64 << 20

_ID3_UNSYNCHRONISED = 0x80
# ID3 frames that hold a role and then a name, any number of times.
_CREDIT_LISTS = ("tipl", "tmcl", "ipls", "ipl")


class _Rationed:
    """A file that ends early for a parser which a damaged tag has sent astray."""

    def __init__(self, content: Splice) -> None:
        self._content, self._reads = content.part(0), 0
        self.seek, self.tell = self._content.seek, self._content.tell

    def read(self, count: int = -1) -> bytes:
        self._reads += 1
        return (
            self._content.read(count) if self._reads < MOST_READS and count < LONGEST_READ else b""
        )


def library_tags(source: str, content: Splice, encoding: str | None) -> Iterator[tuple[Tag, str]]:
    """Each tag, with its text as it reads if the format's own encoding is trusted."""
    head = content.at(0, 6).ljust(6, b"\0")
    if head.startswith(b"ID3") and head[5] & _ID3_UNSYNCHRONISED:
        # tinytag misreads these, and FFmpeg does not.
        return
    values = _read(content, "latin-1")
    # ID3 calls any code page Latin-1. Those texts are the ones that change with the encoding.
    has_others = source == "ID3" and not all(text.isascii() for _, text in values)
    unicode = set(_read(content, "ascii") if has_others else values)
    for name, stated in values:
        text = stated
        if (name, stated) not in unicode and max(stated) <= "\xff":
            text = decoded(stated.encode("latin-1"), encoding)
        texts = text.split("\0")
        if name in _CREDIT_LISTS:
            for role, person in zip(texts[::2], texts[1::2], strict=False):
                yield Tag(source, "performer", f"{person} ({role})"), stated
        elif name == "ufid":
            yield Tag(source, f"ufid {texts[0]}", texts[-1]), stated
        else:
            yield from ((Tag(source, name.removeprefix("_"), each), stated) for each in texts)


def _read(content: Splice, encoding: str) -> list[tuple[str, str]]:
    from tinytag import TinyTag, TinyTagException

    file = cast(BinaryIO, _Rationed(content))
    try:
        fields = TinyTag.get(file_obj=file, duration=False, encoding=encoding).as_dict()
    except TinyTagException as error:
        if isinstance(error.__cause__, OSError):
            raise error.__cause__ from None
        return []
    lists = ((name, texts) for name, texts in fields.items() if isinstance(texts, list))
    return [(name, text) for name, texts in lists for text in texts]
