"""The seven timbre descriptors: one number each for a whole sound, meant for a single note.

`attack` gives the two temporal ones and `harmonics` the four harmonic ones. SpectralCentroid is
the centre of gravity of the mean power spectrum, in Hz.
"""

import numpy as np

from mpeg7audio.analysis.extractor import Analysis, Extracted, Extractor, Measured, Tracks
from mpeg7audio.analysis.stretch import Stretch
from mpeg7audio.description.kinds import members
from mpeg7audio.description.series import Series
from mpeg7audio.descriptors.timbre.attack import envelope_framing, measure_envelope, temporal_timbre
from mpeg7audio.descriptors.timbre.harmonics import Harmonics, harmonic_timbre


class Timbre(Extractor):
    """The writer puts the values in each instrument timbre scheme that they complete."""

    needs = ("moments", "fundamental")
    follows_time, sums_up = False, True

    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.framing = envelope_framing(analysis.rate)

    def measure(self, stretch: Stretch) -> Tracks:
        return measure_envelope(stretch, self.framing)

    def finish(self, measured: Measured) -> Extracted:
        values, notes = temporal_timbre(measured.tracks, self.framing)
        power, moment = measured.tracks["power and its moment in Hz"].sum(axis=0)
        if not power and not values:
            return Extracted(notes=("no timbre: the recording is digital silence",))
        if power:
            values["spectral_centroid"] = moment / power
        else:
            notes.append("no spectral centroid: every complete frame is digital silence")
        fundamental, harmonic = measured.series.get("fundamental"), {}
        if fundamental is not None:
            tracks = measured.again(Harmonics(self.analysis, fundamental.values))
            harmonic = harmonic_timbre(tracks["harmonic frames"])
        if not harmonic:
            cause = "has no pitch" if fundamental is None else "is too short for its pitch"
            notes.append(f"no harmonic timbre: the sound {cause}")
        values |= harmonic
        series = (
            Series(name, {"raw": np.array(values[name], np.float32)})
            for name in members("timbre")
            if name in values
        )
        return Extracted(tuple(series), notes=tuple(notes))


EXTRACTOR = Timbre
