"""The MD5 of its own samples that a FLAC file carries."""

import hashlib

from mpeg7audio.audio.containers.loose_tags import after_tags
from mpeg7audio.audio.decoder import open_file
from mpeg7audio.audio.splices import Splice

# Samples of more bits do not survive as float32.
MOST_BITS = 24


def signature_holds(path: str) -> bool | None:
    """None if the file is not FLAC, or has no signature to check. Raises InputError or OSError."""
    with open(path, "rb") as file:
        content = Splice(file, range(file.seek(0, 2)))
        head = content.at(after_tags(content, 0), 42)
    # STREAMINFO ends with 5 bits for the depth less one, 36 for the count of samples, and the MD5.
    packed, signature = int.from_bytes(head[18:26], "big"), head[26:]
    bits, remaining = (packed >> 36 & 0b11111) + 1, packed & (1 << 36) - 1 or 1 << 62
    if not head.startswith(b"fLaC") or not any(signature) or bits > MOST_BITS:
        return None
    digest = hashlib.md5(usedforsecurity=False)
    with open_file(path, None, None) as stream:
        for block in stream.blocks:
            words = (block[:, :remaining].T * 2 ** (bits - 1)).astype("<i4", order="C")
            digest.update(words.view("u1").reshape(-1, 4)[:, : (bits + 7) // 8].tobytes())
            remaining -= len(words)
    return digest.digest() == signature
