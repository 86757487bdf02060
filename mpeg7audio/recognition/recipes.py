"""How to train: the table of recipes, and a user's changes to one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from mpeg7audio.analysis.settings import Settings
from mpeg7audio.errors import UsageError
from mpeg7audio.options import training
from mpeg7audio.options.describing import BASIS
from mpeg7audio.options.option import chosen

# Each names a module of the package `features` that defines FEATURES, a subclass of Features.
FEATURES = {
    "asp": "projections",
    "mfcc": "cepstra",
    "nmfcc": "fitted_cepstra",
    "nmf-patches": "patches",
}
# The parts of spectrogram patches that Kim, Burred and Sikora keep.
KEPT_PARTS = 95


@dataclass(frozen=True)
class Recipe:
    """Everything that shapes a model but its data. The defaults are the standard recipe's."""

    name: str = training.RECIPE.default
    features: str = training.FEATURES.default
    basis: str = BASIS.default
    # Basis functions that differ between states, or cepstral coefficients. None is the features'.
    dimensions: int | None = None
    # These two are chosen by validation if they are None.
    states: int | None = None
    topology: str | None = None
    covariance: str = training.COVARIANCE.default
    iterations: int = training.ITERATIONS.default
    # Whether Baum-Welch is followed by training that tells the classes apart.
    refine: bool = training.REFINE.default
    # Whether copies of the sounds in other channels are learned too.
    augment: bool = training.AUGMENT.default
    unlabelled: str = training.UNLABELLED.default
    # How audio is described. None takes what the training descriptions have, or the default.
    hop: Fraction | None = None
    resolution: Fraction | None = None
    hi_edge: float | None = None
    resample: int | None = None
    # The filters under cepstra, and what those of nmfcc are spaced by.
    filters: int | None = None
    frequency_scale: str | None = None
    seed: int = training.SEED.default
    # Keep only the leading functions of each basis, which makes class scores incomparable.
    truncated: bool = False
    # Scale PCA and ICA functions so that their projections have unit variance.
    sphered: bool = False
    # Every band is taken to carry noise of this variance, in dB squared.
    variance_floor: float = 8.0
    shrinkage: float = 0.6
    # The share of the covariance between clips of one class, pooled over all classes, that is
    # added to every state. A class's own few clips understate how the next one may differ.
    clip_variability: float = 0.3
    # Whether the last state of an ergodic model is the same broad Gaussian in every class.
    background: bool = True
    # Whether a model of whole clips adds its scores to those of the hidden Markov models.
    clip_model: bool = False
    # Whether timelines also listen to how each class flutters. A clip model does that already.
    rhythm: bool = True

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Recipe":
        """A recipe of the table, changed by training's own options. Raises UsageError."""
        given = chosen(training.TRAINING, options)
        # The bands must be legal before any audio is read.
        Settings(**{name: given[name] for name in given.keys() & {"resolution", "hi_edge"}})
        own = _FEATURE_DEFAULTS.get(given.get("features", cls.features), {})
        recipe = replace(RECIPES[given.pop("recipe", cls.name)], **own | given)
        if recipe.clip_model and recipe.features != "asp":
            raise UsageError(
                f"the {recipe.name} recipe has its own features, not {recipe.features}"
            )
        if recipe.filters and recipe.features not in ("mfcc", "nmfcc"):
            raise UsageError("filters is for the features mfcc and nmfcc")
        if recipe.frequency_scale and recipe.features != "nmfcc":
            raise UsageError("frequency-scale is for the features nmfcc")
        return recipe

    @property
    def settings(self) -> dict[str, str | int | bool | None]:
        """What a model or an evaluation states about its training, by the options' names."""
        analysis = ("recipe", "unlabelled", "hop", "resolution", "hi_edge")
        names = (option.name for option in training.TRAINING if option.name not in analysis)
        return {"recipe": self.name, **{name: getattr(self, name) for name in names}}


# Kim, Burred and Sikora, "How efficient is MPEG-7 for general sound recognition?"
_PAPER = Recipe(
    name="paper",
    basis="pca",
    dimensions=13,
    states=7,
    covariance="diag",
    topology="left-right",
    iterations=10,
    refine=False,
    augment=False,
    hop=Fraction(15, 1000),
    hi_edge=8000.0,
    resample=22050,
    truncated=True,
    sphered=True,
    variance_floor=0.01,
    shrinkage=0.0,
    clip_variability=0.0,
    background=False,
    rhythm=False,
)
_BEST = Recipe(name="best", clip_model=True, rhythm=False)

RECIPES = {recipe.name: recipe for recipe in (Recipe(), _PAPER, _BEST)}

_FEATURE_DEFAULTS: dict[str, dict[str, Any]] = {
    "nmfcc": {"frequency_scale": training.FREQUENCY_SCALE.default},
    "nmf-patches": {"dimensions": KEPT_PARTS},
}
