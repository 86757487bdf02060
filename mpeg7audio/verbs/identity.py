"""Whether the description at an output belongs to the recording that is about to replace it."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from mpeg7audio.description.time_range import TIME_RANGE
from mpeg7audio.document.seal import head_of
from mpeg7audio.errors import EmptyTrackError, InputError
from mpeg7audio.files import STANDARD_OUTPUT
from mpeg7audio.verbs.stamps import Stamp, checksum_in, settings_in, track_in

if TYPE_CHECKING:
    from mpeg7audio.description.description import Description

# These follow the samples closely, and round alike on every machine.
_PLAIN_MEASURES = ("envelope", "power", "waveform")
_TOLERANCE = 1e-4


def checksum_of(path: str) -> str:
    """A file's SHA-256, spelt as `Media.checksum` is."""
    with open(path, "rb") as file:
        return checksum_of_blocks(iter(partial(file.read, 1 << 18), b""))


def checksum_of_blocks(blocks: Iterable[bytes]) -> str:
    """The same for a file's content."""
    digest = hashlib.sha256()
    for block in blocks:
        digest.update(block)
    return f"sha256:{digest.hexdigest()}"


def has_sound(recording: str, track: int | None, sound: str) -> bool:
    """Whether a recording's tracks, from `track` on, have the digests in a stamp's `sound`."""
    from mpeg7audio.audio.decoder import open_file

    number = track or 1
    while sound:
        with suppress(EmptyTrackError), open_file(recording, number, None) as stream:
            for _ in stream.blocks:
                pass
            digest = str(stream.sound_digest)
            if not sound.startswith(digest) or (sound != digest and number == stream.tracks):
                return False
            sound = sound.removeprefix(digest)
        number += 1
    return True


@dataclass(frozen=True)
class Earlier:
    """Whatever has the output's name already."""

    path: str
    head: bytes
    stamp: Stamp | None
    checksum: str | None

    @classmethod
    def at(cls, path: str) -> "Earlier":
        """Read the start of the file, if there is one."""
        is_file = path != STANDARD_OUTPUT and os.path.isfile(path)
        head = head_of(path) if is_file else b""
        return cls(path, head, Stamp.in_head(head), checksum_in(head))

    def check_checksum(self, recording: str, checksum: str | None) -> None:
        """Raise if the recording no longer has the checksum that is recorded here."""
        if self.checksum and checksum != self.checksum:
            raise self._refusal(recording, "no longer has the checksum that is recorded in")

    def check_sound(self, recording: str, content: str) -> None:
        """Raise if this describes another sound, as far as its stamp tells."""
        if not self.stamp or self.stamp.content == content:
            return
        if self.is_ranged:
            is_same = self._range_agrees(recording)
        else:
            is_same = has_sound(recording, track_in(self.head), self.stamp.sound)
        if not is_same:
            raise self._refusal(recording, "is another sound than the one described in")

    @property
    def is_ranged(self) -> bool:
        """Whether it is of a time range. Its stamp then has no digest of the sound."""
        return TIME_RANGE in settings_in(self.head)

    def _range_agrees(self, recording: str) -> bool:
        from mpeg7audio.verbs.read import read_document
        from mpeg7audio.verbs.verifying import first_misfit

        try:
            earlier = read_document(self.path)
        except InputError:
            # A torn file is nobody's description.
            return True
        return first_misfit(earlier, recording, 1) is None

    def check_measures(self, recording: str, fresh: "Description") -> None:
        """The same for a stamp that does not know the sound: the numbers must tell."""
        if not self.stamp or self.stamp.sound or self.is_ranged:
            return
        from mpeg7audio.audio.fingerprint import fingerprint

        agrees = self._measures_agree(fresh)
        if agrees is None:
            agrees = fingerprint(recording) == self.stamp.content
        if not agrees:
            raise self._refusal(recording, "does not match the sound described in")

    def _measures_agree(self, fresh: "Description") -> bool | None:
        """None if the two descriptions measure nothing alike."""
        import numpy as np

        from mpeg7audio.description.arrays import blocks
        from mpeg7audio.document.reading.reader import read

        try:
            earlier = read(self.path)
        except InputError:
            return None
        reading = ("analysisRate", "channels", "track", TIME_RANGE)
        if any(earlier.settings.get(name) != fresh.settings.get(name) for name in reading):
            return None
        for name in _PLAIN_MEASURES:
            old, new = earlier.descriptors.get(name), fresh.descriptors.get(name)
            if not old or not new or old.fields.keys() != new.fields.keys():
                continue
            if (old.hop, old.step, old.bands) == (new.hop, new.step, new.bands):
                return old.values.shape == new.values.shape and all(
                    np.allclose(theirs, ours, _TOLERANCE, _TOLERANCE**2 * abs(ours).max())
                    for theirs, ours in zip(blocks(old.values), blocks(new.values), strict=True)
                )
        return None

    def _refusal(self, recording: str, fault: str) -> InputError:
        cause = f"{fault} {self.path}, which stays as it is; --replace-changed accepts this file"
        return InputError(recording, cause)
