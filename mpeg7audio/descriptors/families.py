"""Which module computes each family, and each step that several families share."""

from importlib import import_module

from mpeg7audio.analysis.extractor import Extractor

# Each defines EXTRACTOR. They load on demand, so a run pays only for what it measures.
_MODULES = {
    "envelope": "spectrum.envelope",
    "basis": "spectrum.basis",
    "projection": "spectrum.projection",
    "signature": "spectrum.signature",
    "flatness": "spectrum.flatness",
    "centroid": "spectrum.centroid",
    "spread": "spectrum.spread",
    "moments": "spectrum.moments",
    "waveform": "level.waveform",
    "power": "level.power",
    "loudness": "level.loudness",
    "silence": "level.silence",
    "fundamental": "pitch.fundamental",
    "harmonicity": "pitch.harmonicity",
    "autocorrelation": "pitch.autocorrelation",
    "periods": "pitch.periods",
    "timbre": "timbre.instrument",
    "attack": "timbre.attack",
    "harmonics": "timbre.harmonics",
    "tempo": "rhythm.tempo",
    "quality": "quality.signal_quality",
    "channel_pairs": "quality.channel_pairs",
    "encoder_noise": "quality.encoder_noise",
    "survey": "quality.survey",
    "faults": "quality.faults",
    "mfcc": "cepstra.mfcc",
    "nmfcc": "cepstra.nmfcc",
}


def extractor_of(name: str) -> type[Extractor]:
    """The extractor of a family, or of a step that an extractor `needs`."""
    extractor: type[Extractor] = import_module(f"{__package__}.{_MODULES[name]}").EXTRACTOR
    return extractor
