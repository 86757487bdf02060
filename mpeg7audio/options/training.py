"""The options that shape a model. A recipe changes their defaults."""

from dataclasses import replace

from mpeg7audio.options import describing, parsers
from mpeg7audio.options.option import Option
from mpeg7audio.options.parsers import Choice, Whole


def one_of(name: str, meaning: str, *values: str) -> Option:
    """An option with a few values, of which the first is the default."""
    choice = Choice(*values)
    return Option(name, choice, meaning, str(choice), values[0])


RECIPE = one_of("recipe", "The defaults of the options below.", "standard", "paper", "best")
FEATURES = one_of(
    "features",
    "Spectrum projections; cepstra on the mel scale or on a fitted one; or parts of spectrogram "
    "patches.",
    *("asp", "mfcc", "nmfcc", "nmf-patches"),
)
DIMENSIONS = replace(
    describing.DIMENSIONS,
    help="Basis functions that differ between states, cepstral coefficients, or parts.",
    default_note="all for svd and pca, 95 parts, or else 13",
)
_VALIDATED = "whichever does best on held-out clips"
STATES = Option("states", Whole(1, 64), "States in each class's model.", "N", None, _VALIDATED)
COVARIANCE = one_of("covariance", "Each state's covariance.", "full", "diag")
TOPOLOGY = replace(
    one_of("topology", "Which states may follow.", "ergodic", "left-right"),
    usual=None,
    default_note=_VALIDATED,
)
ITERATIONS = Option("iterations", Whole(0, 1000), "Rounds of Baum-Welch.", "N", 4)
REFINE = Option(
    "refine", parsers.switch, "Then train the classes against each other.", "", True, "refine"
)
AUGMENT = Option(
    "augment",
    parsers.switch,
    "Also learn the sounds at other gains, in rooms, in noise and through a telephone band.",
    "",
    True,
    "augment",
)
UNLABELLED = one_of(
    "unlabelled",
    "The time between labelled stretches is the class `background`, or is ignored. auto learns it "
    "unless it seems to hold the classes too.",
    *("auto", "background", "ignore"),
)
HIGH_EDGE = replace(
    describing.HIGH_EDGE,
    help="Highest band edge. Queries need a sample rate of twice this.",
    default_note="16000, or what the lowest sample rate allows",
)
FREQUENCY_SCALE = one_of(
    "frequency_scale",
    "Put the filters of nmfcc where the sounds are strong, or where they differ.",
    *("prevalence", "variability"),
)
SEED = Option("seed", Whole(0, 2**32 - 1), "Seed of the random numbers.", "N", 0)

TRAINING = (
    *(RECIPE, FEATURES, describing.BASIS, DIMENSIONS, STATES, COVARIANCE, TOPOLOGY, ITERATIONS),
    *(REFINE, AUGMENT, UNLABELLED, describing.HOP, describing.RESOLUTION, HIGH_EDGE),
    *(describing.FILTERS, FREQUENCY_SCALE, SEED),
)
