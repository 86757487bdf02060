"""The table of descriptors. The extractor, writer, reader, validator and exporter all read it.

A *kind* is one series or value in a description, such as `harmonic_ratio`. A *family* is what
`describe -d` names, such as `harmonicity`, and is computed by the module of that name in
`mpeg7audio.descriptors`.
"""

# ruff: noqa: E501 - the table reads best with one line for each descriptor.

import re
from dataclasses import dataclass, replace
from math import inf
from typing import Literal

POSITIVE = (0.0, inf)
UNIT_RANGE = (0.0, 1.0)


@dataclass(frozen=True)
class Kind:
    """One descriptor: its name in Python, its type in XML, and what its numbers mean."""

    name: str
    family: str
    xml_type: str
    # "scalar" and "vector" are what one frame holds; "matrix" is a basis, bands by functions.
    shape: Literal["scalar", "vector", "matrix", "histogram"] = "scalar"
    unit: str = ""
    limits: tuple[float, float] = (-inf, inf)
    # "envelope" bands have one more column under loEdge and one over hiEdge; "flatness" do not.
    bands: Literal["envelope", "flatness"] | None = None
    # The element that holds this kind inside a container. Without one it is an AudioDescriptor.
    element: str | None = None
    # The schema gives that element an abstract type, so it must borrow `xml_type` to be valid.
    borrowed: bool = False
    edition: int = 2001
    extension: bool = False


@dataclass(frozen=True)
class Container:
    """An element that groups kinds, in this order. It is written when `required` are present."""

    xml_type: str
    parts: tuple[str, ...]
    required: tuple[str, ...]
    tag: str = "AudioDescriptionScheme"
    # XML attributes of the container. In Python they are attributes of its parts.
    attributes: tuple[str, ...] = ("channels",)


def _part(
    name: str,
    family: str,
    unit: str = "",
    limits: tuple[float, float] = (-inf, inf),
) -> Kind:
    """A kind whose element and type both spell its name."""
    element = name.title().replace("_", "")
    kind = Kind(name, family, f"{element}Type", unit=unit, limits=limits, element=element)
    return replace(kind, shape="vector", edition=2004) if family == "quality" else kind


def _borrowed(name: str, family: str, unit: str, limits: tuple[float, float]) -> Kind:
    element = name.title().replace("_", "")
    return Kind(
        name, family, "AudioPowerType", unit=unit, limits=limits, element=element, borrowed=True
    )


# fmt: off
_KINDS = (
    Kind("envelope", "envelope", "AudioSpectrumEnvelopeType", "vector", unit="power", limits=POSITIVE, bands="envelope"),
    Kind("basis", "basis", "AudioSpectrumBasisType", "matrix", bands="envelope"),
    Kind("projection", "projection", "AudioSpectrumProjectionType", "vector"),
    Kind("signature", "signature", "AudioSpectrumFlatnessType", "vector", limits=UNIT_RANGE, bands="flatness", element="Flatness"),
    Kind("waveform", "waveform", "AudioWaveformType", unit="full scale"),
    Kind("power", "power", "AudioPowerType", unit="power", limits=POSITIVE),
    Kind("centroid", "centroid", "AudioSpectrumCentroidType", unit="octaves from 1 kHz"),
    Kind("spread", "spread", "AudioSpectrumSpreadType", unit="octaves", limits=POSITIVE),
    Kind("flatness", "flatness", "AudioSpectrumFlatnessType", "vector", limits=UNIT_RANGE, bands="flatness"),
    Kind("fundamental", "fundamental", "AudioFundamentalFrequencyType", unit="Hz", limits=POSITIVE),
    _borrowed("harmonic_ratio", "harmonicity", "", UNIT_RANGE),
    _borrowed("upper_limit_of_harmonicity", "harmonicity", "octaves from 1 kHz", (-inf, inf)),
    _part("log_attack_time", "timbre", "log10 s"),
    _part("harmonic_spectral_centroid", "timbre", "Hz", POSITIVE),
    _part("harmonic_spectral_deviation", "timbre"),
    _part("harmonic_spectral_spread", "timbre", "", POSITIVE),
    _part("harmonic_spectral_variation", "timbre", "", UNIT_RANGE),
    _part("spectral_centroid", "timbre", "Hz", POSITIVE),
    _part("temporal_centroid", "timbre", "s", POSITIVE),
    _part("background_noise_level", "quality", "dB"),
    _part("relative_delay", "quality", "ms"),
    _part("balance", "quality", "dB"),
    _part("dc_offset", "quality", "", (-1.0, 1.0)),
    _part("cross_channel_correlation", "quality", "", (-1.0, 1.0)),
    _part("bandwidth", "quality", "Hz", POSITIVE),
    Kind("tempo", "tempo", "AudioBPMType", unit="BPM", limits=POSITIVE, element="BPM", edition=2004),
    Kind("mfcc", "mfcc", "MfccType", "vector", extension=True),
    Kind("nmfcc", "nmfcc", "NmfccType", "vector", extension=True),
    Kind("autocorrelation", "autocorrelation", "AutocorrelationType", "vector", limits=(-1.0, 1.0), extension=True),
    Kind("patch_weights", "model", "PatchWeightsType", "vector", limits=POSITIVE, extension=True),
    _borrowed("state_path", "model", "state", POSITIVE),
    Kind("state_histogram", "model", "SoundModelStateHistogramType", "histogram", limits=UNIT_RANGE),
)
# fmt: on

KINDS = {kind.name: kind for kind in _KINDS}
# Families whose series are stored as users' own measures are, so their names stay free for those.
MEASURES = {"loudness": ("loudness", "loudness_range", "true_peak", "short_term_loudness")}


def members(family: str) -> tuple[str, ...]:
    """The names of a family's kinds, in the order of the table."""
    return MEASURES.get(family) or tuple(kind.name for kind in _KINDS if kind.family == family)


_TIMBRE = members("timbre")
_PERCUSSIVE = ("log_attack_time", "spectral_centroid", "temporal_centroid")
_HARMONICITY = members("harmonicity")
_QUALITY = members("quality")
QUALITY_ATTRIBUTES = ("IsOriginalMono", "BroadcastReady")

CONTAINERS = (
    Container("AudioHarmonicityType", _HARMONICITY, _HARMONICITY, "AudioDescriptor"),
    Container("AudioSignatureType", ("signature",), ("signature",)),
    Container("InstrumentTimbreType", _TIMBRE, ()),
    Container("HarmonicInstrumentTimbreType", _TIMBRE[:5], _TIMBRE[:5]),
    Container("PercussiveInstrumentTimbreType", _PERCUSSIVE, _PERCUSSIVE),
    Container("AudioSignalQualityType", _QUALITY, _QUALITY, attributes=QUALITY_ATTRIBUTES),
    Container("AudioTempoType", ("tempo",), ("tempo",)),
    Container("SoundModelStatePathType", ("state_path",), ("state_path",)),
)

# Silence is a family of segments, with no series. A model, not an extractor, makes "model" kinds.
_TABLED = (*dict.fromkeys(kind.family for kind in _KINDS if kind.family != "model"), "silence")
FAMILIES = (*_TABLED, *MEASURES)
STANDARD_FAMILIES = tuple(
    family for family in _TABLED if not any(KINDS[name].extension for name in members(family))
)
DEFAULT_FAMILIES = ("envelope", "basis", "projection", "signature")
CATALOGUE_FAMILIES = ("waveform", "power", "centroid", "quality", "silence", "loudness")

# The extension types that hold a user's own measure, whose name is one of their attributes.
SCALAR_MEASURE, VECTOR_MEASURE = "ScalarMeasureType", "VectorMeasureType"

_MEASURE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
# Exports have columns and groups of rows with these names, and `-d` gives some a meaning.
_RESERVED = {
    *_TABLED,
    *("all", "default", "model", "file", "time", "duration", "label", "segment", "error_event"),
    *("media", "creation", "identifier", "rights", "setting", "description"),
}


def is_measure_name(name: str) -> bool:
    """Whether a user's own measure may have this name."""
    return bool(_MEASURE_NAME.fullmatch(name)) and name not in KINDS and name not in _RESERVED


def measure_kind(name: str, unit: str, *, vector: bool) -> Kind:
    """The row that a user's own measure would have in the table."""
    if vector:
        return Kind(name, name, VECTOR_MEASURE, "vector", unit=unit, extension=True)
    return Kind(name, name, SCALAR_MEASURE, "scalar", unit=unit, extension=True)
