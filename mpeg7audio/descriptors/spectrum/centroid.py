"""AudioSpectrumCentroid: each frame's centre of gravity, in octaves from 1 kHz.

With u = log2(f / 1000) and P the power spectrum, it is sum(u P) / sum(P).
"""

from mpeg7audio.descriptors.spectrum.moments import OfSoundingFrames


class Centroid(OfSoundingFrames):
    """The first moment."""

    name = "centroid"


EXTRACTOR = Centroid
