"""A minute of sound whose faults and words lie at known times."""

import numpy as np
from scipy.signal import lfilter

RATE = 16000
SECONDS = 60
HUM = 1100
CLICKS = [round(2.0006 + 0.35 * number, 4) for number in range(120)]
DROP_OUT = 50.25, 50.27
TRANSCRIPT = (
    (1, 0.3, "We met at the Café du Nord,"),
    (45, 0.3, "long before the"),
    (45.3, 0.3, "ferry sailed."),
    (55, 2, "שלום, עולם!"),
)


def spoilt_sound():
    """Dull noise, in which no two stretches are alike, under a tone of HUM hertz."""
    noise = lfilter([0.004], [1, -0.95], np.random.default_rng(0).normal(size=SECONDS * RATE))
    sound = noise + 0.1 * np.sin(2 * np.pi * HUM / RATE * np.arange(len(noise)))
    sound[np.round(np.array(CLICKS) * RATE).astype(int)] = 0.9
    sound[round(DROP_OUT[0] * RATE) : round(DROP_OUT[1] * RATE)] = 0
    return np.round(sound * 32767).astype(np.int16)
