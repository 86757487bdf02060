"""Everything that shapes a description, checked before any audio is read."""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypedDict, Unpack
from urllib.parse import quote

import mpeg7audio
from mpeg7audio.analysis.settings import Settings, as_families, split_names
from mpeg7audio.description.kinds import KINDS, STANDARD_FAMILIES
from mpeg7audio.description.scale import Scale
from mpeg7audio.description.times import Seconds
from mpeg7audio.document.names import EDITIONS
from mpeg7audio.errors import UsageError

if TYPE_CHECKING:
    from mpeg7audio.description.description import Description

_NEWER_FAMILIES = {kind.family for kind in KINDS.values() if kind.edition > EDITIONS[0]}


class Annotator(Protocol):
    """A sound model, as far as `describe` needs to know it."""

    @property
    def digest(self) -> str:
        """Text that differs between any two models, and is the same in memory and on disk."""

    def requirements(self) -> Mapping[str, Any]:
        """The options of `describe` that give a description which this model can score."""

    def annotate(self, description: "Description") -> "Description":
        """The description with its class, state path and state histogram."""


class Options(TypedDict, total=False):
    """The keyword options of `describe` and `convert`, named like flags. None is the default."""

    descriptors: str | Iterable[str] | None
    hop: Seconds | None
    resolution: Fraction | float | str | None
    lo_edge: float | None
    hi_edge: float | None
    basis: str | None
    dimensions: int | None
    channels: str | int | Iterable[int] | None
    filters: int | None
    corners: str | Iterable[float] | None
    signature_run: int | None
    signature_hi_edge: float | None
    track: int | None
    resample: int | None
    scale: int | Seconds | None
    fields: str | Iterable[str] | None
    model: Annotator | str | os.PathLike[str] | None
    schema_version: int | str | None
    checksum: bool | None
    base_uri: str | None


@dataclass(frozen=True)
class Request:
    """Checked options. `Request.checked` makes one."""

    settings: Settings = field(default_factory=Settings)
    track: int | None = None
    resample: int | None = None
    scale: Scale | None = None
    model: Annotator | None = field(default=None, repr=False)
    model_file: str | None = field(default=None, repr=False)
    schema_version: int = EDITIONS[0]
    checksum: bool = False
    base_uri: str = ""

    @classmethod
    def checked(cls, **options: Unpack[Options]) -> "Request":
        """Raises UsageError for anything that is illegal whatever the recording."""
        given: dict[str, Any] = {
            name: value for name, value in options.items() if value is not None
        }
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"describe has no option {', '.join(sorted(unknown))}")
        model = given.pop("model", None)
        model_file = os.fspath(model) if isinstance(model, str | os.PathLike) else None
        if model_file is not None:
            model = mpeg7audio.load_model(model_file)
        if str(given.get("schema_version")) == str(EDITIONS[0]) and "descriptors" in given:
            given["descriptors"] = _in_first_edition(given["descriptors"])
        if model is not None:
            given = _for_model(given, model.requirements())
        scale, fields = given.pop("scale", None), given.pop("fields", None)
        if scale is None and fields is not None:
            raise UsageError("fields chooses what a scaled series keeps, so it needs scale")
        request = cls(
            track=given.pop("track", None),
            resample=given.pop("resample", None),
            scale=None if scale is None else Scale.checked(scale, fields),
            model=model,
            model_file=model_file,
            checksum=given.pop("checksum", False),
            base_uri=_as_base_uri(given.pop("base_uri", "")),
        )
        if request.track is not None and request.track < 1:
            raise UsageError(f"tracks are counted from 1, so there is no track {request.track}")
        if request.resample is not None and not 1000 <= request.resample <= 768_000:
            raise UsageError(f"resample must be between 1000 and 768000 Hz, not {request.resample}")
        version = given.pop("schema_version", None)
        settings = Settings.checked(**given)
        return replace(request, settings=settings, schema_version=_edition(settings, version))

    @cached_property
    def digest(self) -> str:
        """Changes whenever the same recording would get a different description."""
        model = self.model and self.model.digest
        return hashlib.sha256(f"{mpeg7audio.__version__} {self!r} {model}".encode()).hexdigest()[
            :16
        ]

    def locator(self, relative: str) -> str:
        """The MediaUri for a path inside the archive."""
        return self.base_uri + quote(os.fsencode(relative.replace(os.sep, "/")))


def _for_model(given: dict[str, Any], required: Mapping[str, Any]) -> dict[str, Any]:
    """The user's options with the model's. Descriptors add up; nothing else may differ."""
    for name in given.keys() & required.keys() - {"descriptors"}:
        ours, theirs = (
            Request.checked(**{**required, name: value}) for value in (required[name], given[name])
        )
        if ours != theirs:
            flag = name.replace("_", "-")
            raise UsageError(f"the model needs {flag} {required[name]}, not {given[name]}")
    wanted = as_families(given.get("descriptors", "default"))
    return {**given, **required, "descriptors": wanted + as_families(required["descriptors"])}


def _in_first_edition(descriptors: str | Iterable[str]) -> list[str]:
    """The names, with `all` standing for every standard family that the first edition has."""
    older = [family for family in STANDARD_FAMILIES if family not in _NEWER_FAMILIES]
    return [
        each for name in split_names(descriptors) for each in (older if name == "all" else [name])
    ]


def _edition(settings: Settings, version: int | str | None) -> int:
    newer = sorted(_NEWER_FAMILIES & {*settings.families})
    if version is None:
        return EDITIONS[bool(newer)]
    if str(version) not in map(str, EDITIONS):
        raise UsageError(f"schema-version must be 2001 or 2004, not {version}")
    if int(version) == EDITIONS[0] and newer:
        raise UsageError(f"the 2001 schema has no {' or '.join(newer)}; use schema-version 2004")
    return int(version)


def _as_base_uri(base: str) -> str:
    """A prefix for locators. Characters that a URI cannot hold are escaped."""
    base = quote(
        re.sub("%(?![0-9A-Fa-f]{2})", "%25", base), safe="%/:@!$&'()*+,;=?", errors="replace"
    )
    return base if not base or base.endswith(("/", ":", "=")) else f"{base}/"
