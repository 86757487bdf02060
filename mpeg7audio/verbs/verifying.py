"""`validate --media`: a description beside its recording. Each fault is a rule and a message."""

import hashlib
import os
from collections.abc import Iterator

from mpeg7audio import __version__
from mpeg7audio.audio.fingerprint import fingerprint
from mpeg7audio.audio.flac_signature import signature_holds
from mpeg7audio.batch.contents import content_digest
from mpeg7audio.batch.inputs import Input
from mpeg7audio.description.description import Description
from mpeg7audio.description.media import Media
from mpeg7audio.description.time_range import TIME_RANGE
from mpeg7audio.description.tracks import track_numbers, track_of
from mpeg7audio.document.names import TOOL
from mpeg7audio.errors import InputError, NotMediaError
from mpeg7audio.verbs.read import read_document
from mpeg7audio.verbs.remeasuring import Remeasured
from mpeg7audio.verbs.stamps import Stamp
from mpeg7audio.verification.locating import Shelf

Faults = Iterator[tuple[str, str]]

# In seconds. Other producers round a duration, and count a codec's padding or not.
OWN_SLACK, OTHERS_SLACK = 0.001, 0.15
# These findings do not speak against a recording's being the one that was described.
_HARMLESS = ("media-tags", "media-not-checked", "media-outdated")


def media_faults(source: Input, shelf: Shelf, jobs: int) -> Faults:
    """Everything that speaks against a description's belonging to its recording on the shelf."""
    try:
        description = source.held or read_document(source.path)
    except InputError as error:
        yield "media-not-checked", f"it cannot be compared with a recording: {error.cause}"
        return
    uri = description.media.uri if description.media else None
    found = shelf.recordings_of(source.path, uri)
    if len(found) == 1:
        yield from faults_against(description, found[0], jobs)
    elif found:
        yield "media-missing", f"the recording could be {' or '.join(found[:2])}"
    elif uri or not description.models:
        yield "media-missing", f"the folder has no {uri or 'recording with the name of this file'}"


def faults_against(description: Description, recording: str, jobs: int) -> Faults:
    """The same for one recording."""
    try:
        yield from _Comparison(description, recording, jobs).faults()
    except InputError as error:
        yield "media-unreadable", str(error)
    except OSError as error:
        yield "media-unreadable", f"{recording}: {error.strerror}"


def first_misfit(description: Description, recording: str, jobs: int) -> str | None:
    """Why a recording is not the one that was described, if it is not."""
    faults = faults_against(description, recording, jobs)
    return next((text for rule, text in faults if rule not in _HARMLESS), None)


class _Comparison:
    def __init__(self, description: Description, recording: str, jobs: int) -> None:
        self.description, self.recording, self.jobs = description, recording, jobs
        self.media = description.media or Media()
        self.ours = (description.tool or "").startswith(TOOL)
        self.stamp = Stamp.of(description.stamp)
        # How many things about the sound itself have been compared.
        self.compared = 0

    def faults(self) -> Faults:
        is_same_file = self._is_same_file()
        of_sound, digest = self._of_tracks()
        if self.stamp and self.stamp.sound and digest:
            self.compared += 1
            if Stamp.sounds_differ(self.stamp.sound, digest) and not is_same_file:
                of_sound.insert(0, ("media-sound", "holds another sound than was described"))
            elif of_sound and is_same_file and self.description.tool != f"{TOOL} {__version__}":
                # An earlier release may have read the very same file otherwise.
                of_sound = [
                    ("media-outdated", f"{text}; describe it again") for _, text in of_sound
                ]
        if signature_holds(self.recording) is False:
            of_sound.append(("media-signature", "does not decode to the MD5 that it carries"))
        is_same_sound = bool(self.compared) and not of_sound
        for rule, text in (*self._of_bytes(is_same_file, is_same_sound), *of_sound):
            yield rule, f"{self.recording} {text}"

    def _is_same_file(self) -> bool | None:
        if self.stamp is None:
            return None
        is_first_release = not self.stamp.sound and TIME_RANGE not in self.description.settings
        digest = fingerprint if is_first_release else content_digest
        return digest(self.recording) == self.stamp.content

    def _of_bytes(self, is_same_file: bool | None, is_same_sound: bool) -> Faults:
        """Faults of the file as a whole. Where the sound is the same, only the tags can differ."""
        only_tags = "; its sound is the same, so only its tags or its container have changed"
        if TIME_RANGE in self.description.settings:
            only_tags = "; its sound is the same in the time range, and the rest is not compared"
        holds = self._checksum_holds()
        size = os.path.getsize(self.recording)
        sizes = f"has {size:,} bytes, not the stated {self.media.file_size or 0:,}"
        is_other_size = self.media.file_size not in (None, size)
        if holds is False:
            yield (
                "media-checksum",
                "no longer has the recorded checksum" + only_tags * is_same_sound,
            )
        if is_same_sound and (is_other_size or is_same_file is False or holds is False):
            yield "media-tags", (sizes if is_other_size else "has other bytes") + only_tags
        elif is_other_size:
            yield "media-size", sizes
        elif is_same_file is False and not self.compared:
            yield "media-sound", "is not the file that was described"
        if not self.compared and holds is None and is_same_file is None:
            yield (
                "media-not-checked",
                "is there, but no checksum or series says whether it is the one",
            )

    def _checksum_holds(self) -> bool | None:
        algorithm, _, stated = (self.media.checksum or "").lower().partition(":")
        algorithm = algorithm.replace("-", "")
        if algorithm not in ("md5", "sha1", "sha256", "sha512"):
            return None
        with open(self.recording, "rb") as file:
            return hashlib.file_digest(file, algorithm).hexdigest() == stated

    def _of_tracks(self) -> tuple[list[tuple[str, str]], str]:
        """The faults in the sound, and the digests of the tracks in a row."""
        faults, digest = [], ""
        numbers = track_numbers(self.description)
        for number in numbers:
            track = track_of(self.description, number)
            try:
                again = Remeasured(track, self.recording, self.jobs, ours=self.ours)
            except NotMediaError:
                # A picture has no sound to compare.
                if track.descriptors or self.media.sample_rate or self.media.channels:
                    raise
                break
            prefix = f"in track {number} " if len(numbers) > 1 else ""
            found = (*self._of_facts(track, again.description), *again.faults())
            faults += [(rule, prefix + text) for rule, text in found]
            self.compared += again.compared
            digest += again.sound
        return faults, digest

    def _of_facts(self, stored: Description, fresh: Description) -> Faults:
        stated, found = stored.media or Media(), fresh.media or Media()
        if stated.sample_rate and stated.sample_rate != found.sample_rate:
            yield (
                "media-format",
                f"has {found.sample_rate} Hz, not the stated {stated.sample_rate:g}",
            )
        if stated.channels and stated.channels != found.channels:
            yield "media-format", f"has {found.channels} channels, not the stated {stated.channels}"
        if not stored.duration or fresh.duration is None:
            return
        slack = OWN_SLACK if self.ours else max(OTHERS_SLACK, stored.duration.denominator == 1)
        longer = stored.duration - fresh.duration
        # Another producer gives a film's length, and its sound may end before that.
        if abs(longer) >= slack and (self.ours or longer < 0 or not found.has_video):
            lengths = f"{float(fresh.duration):.3f} s, not the stated {float(stored.duration):.3f}"
            where = " of the time range" if TIME_RANGE in stored.settings else ""
            yield "media-duration", f"lasts {lengths}{where}"
