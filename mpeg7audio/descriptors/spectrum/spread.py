"""AudioSpectrumSpread: how far each frame's power lies from its centroid C, in octaves.

With u = log2(f / 1000) and P the power spectrum, it is sqrt(sum((u - C)^2 P) / sum(P)).
"""

from mpeg7audio.descriptors.spectrum.moments import OfSoundingFrames


class Spread(OfSoundingFrames):
    """The root of the second central moment."""

    name = "spread"


EXTRACTOR = Spread
