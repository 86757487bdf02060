"""`segment`"""

import numpy as np

from mpeg7audio.description.description import Description
from mpeg7audio.errors import UsageError
from mpeg7audio.files import StrPath
from mpeg7audio.recognition.model import Model, as_model
from mpeg7audio.recognition.timeline import timeline
from mpeg7audio.verbs.describe import Source, as_description

SILENCE_LEVEL = -80.0


def segment(
    model: Model | StrPath,
    source: Source,
    sample_rate: float | None = None,
    *,
    switch_cost: float = 1.0,
    silence: float = SILENCE_LEVEL,
    jobs: int | None = None,
) -> Description:
    """Label a recording over time. The result's `segments` cover it without gaps.

    `switch_cost` multiplies the model's own cost of changing class: more gives fewer segments.
    Stretches of 0.3 s or more under `silence` dB are marked as silent, and have no label.

    >>> for part in mpeg7audio.segment("model.xml", "samples/scene.wav").segments:
    ...     print(float(part.start), float(part.end), part.label)
    """
    if not 0 <= switch_cost < np.inf:
        raise UsageError(f"switch-cost must be a number from 0 up, not {switch_cost}")
    if not silence < 0:
        raise UsageError(f"silence is in dB of full scale, so it is negative, not {silence}")
    model = as_model(model)
    needs = dict(model.requirements())
    needs["descriptors"] = f"{needs['descriptors']},envelope"
    description = as_description(source, sample_rate, jobs=jobs, **needs)
    return timeline(model, description, switch_cost, silence)
