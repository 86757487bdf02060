"""Everything that shapes a description, checked before any audio is read."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol
from urllib.parse import quote

from mpeg7audio import __version__
from mpeg7audio.analysis.settings import Settings
from mpeg7audio.audio.sidecars import cue_sheet_bytes
from mpeg7audio.description.kinds import KINDS, STANDARD_FAMILIES
from mpeg7audio.description.scale import Scale
from mpeg7audio.description.time_range import TimeRange
from mpeg7audio.document.names import EDITIONS
from mpeg7audio.errors import UsageError
from mpeg7audio.options.describing import (
    CHANNELS,
    DESCRIBING,
    DESCRIPTORS,
    RESAMPLE,
    TRACK,
    as_families,
)
from mpeg7audio.options.option import chosen

if TYPE_CHECKING:
    from mpeg7audio.description.description import Description

_NEWER_FAMILIES = {kind.family for kind in KINDS.values() if kind.edition > EDITIONS[0]}


class Annotator(Protocol):
    """A sound model, as far as `describe` needs to know it."""

    source: str | None

    @property
    def digest(self) -> str:
        """Text that differs between any two models, and is the same in memory and on disk."""

    def requirements(self) -> Mapping[str, Any]:
        """The options of `describe` that give a description which this model can score."""

    def annotate(self, description: "Description") -> "Description":
        """The description with its class, state path and state histogram."""


@dataclass(frozen=True)
class Request:
    """Checked options. `Request.of` makes one."""

    settings: Settings
    schema_version: int
    scale: Scale | None = None
    track: int | None = None
    time_range: TimeRange | None = None
    resample: int | None = None
    base_uri: str = ""
    tag_encoding: str | None = None
    # The families that are measured only for `-d catalogue`, and so are kept coarse.
    coarse: tuple[str, ...] = ()
    # Those that are measured only for the model, and are left out of a description to publish.
    withheld: tuple[str, ...] = ()
    # These three are left out of the digest's text. A checksum, once recorded, is always kept.
    model: Annotator | None = field(default=None, repr=False)
    checksum: bool = field(default=False, repr=False)
    strict: bool = field(default=False, repr=False)

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Request":
        """From those of the options that are `describe`'s. A model must be loaded already.

        Raises UsageError for anything that is illegal whatever the recording.
        """
        given = chosen(DESCRIBING, options)
        names = given.pop("descriptors", DESCRIPTORS.default)
        version = given.pop("schema_version", None)
        if version == EDITIONS[0] and "all" in names:
            older = [family for family in STANDARD_FAMILIES if family not in _NEWER_FAMILIES]
            names = (*older, *(name for name in names if name != "all"))
        is_catalogue = bool({"catalogue", "catalog"} & set(names))
        asked = as_families(names)
        if is_catalogue:
            in_full = as_families(["none", *(n for n in names if not n.startswith("catalog"))])
            given["coarse"] = tuple(family for family in asked if family not in in_full)
            if version == EDITIONS[0]:
                older = [family for family in given["coarse"] if family not in _NEWER_FAMILIES]
                names = (*older, *in_full)
        if "model" in given:
            required = chosen(DESCRIBING, given["model"].requirements())
            names += required.pop("descriptors")
            _check_agreement(given, required)
            given |= required
            if is_catalogue or "none" in names:
                given["withheld"] = tuple(each for each in as_families(names) if each not in asked)
        span, fields = given.pop("scale", None), given.pop("fields", None)
        if span is None and fields is not None:
            raise UsageError("fields chooses what a scaled series keeps, so it needs scale")
        own = {name: given.pop(name) for name in cls.__dataclass_fields__ if name in given}
        settings = Settings(as_families(names), **given)
        scale = None if span is None else Scale(span, fields)
        return cls(settings, _edition(settings, version), scale, **own)

    @cached_property
    def digest(self) -> str:
        """Changes whenever the same recording would get different numbers."""
        text = f"{__version__} {self!r} {self.model and self.model.digest}"
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def digest_for(self, recording: str) -> str:
        """The same, and it changes with the cue sheet beside the recording too."""
        sheet = cue_sheet_bytes(recording)
        return (
            hashlib.sha256(self.digest.encode() + sheet).hexdigest()[:16] if sheet else self.digest
        )

    def locator(self, relative: str) -> str:
        """The MediaUri for a path inside the archive."""
        return self.base_uri + quote(os.fsencode(relative.replace(os.sep, "/")))


def reading_options(description: "Description") -> dict[str, Any]:
    """The options with which a description's recording was read, where they were not the usual."""
    settings, options = description.settings, {}
    for option, setting in ((TRACK, "track"), (RESAMPLE, "analysisRate"), (CHANNELS, "channels")):
        text = settings.get(setting, "")
        with suppress(UsageError):
            is_number = text.isdecimal() and option is not CHANNELS
            options[option.name] = option.parse(int(text) if is_number else text)
    if time_range := TimeRange.stated_in(settings):
        options["time_range"] = time_range
    media = description.media
    if media and media.sample_rate and options.get("resample") == media.sample_rate:
        del options["resample"]
    return options


def _check_agreement(given: Mapping[str, Any], required: Mapping[str, Any]) -> None:
    for name in sorted(given.keys() & required.keys()):
        needed, asked = required[name], given[name]
        if asked != needed:
            raise UsageError(f"the model needs {name.replace('_', '-')} {needed}, not {asked}")


def _edition(settings: Settings, version: int | None) -> int:
    newer = sorted(_NEWER_FAMILIES & {*settings.families})
    if version is None:
        return EDITIONS[1] if newer else EDITIONS[0]
    if version == EDITIONS[0] and newer:
        raise UsageError(f"the 2001 schema has no {' or '.join(newer)}; use schema-version 2004")
    return version
