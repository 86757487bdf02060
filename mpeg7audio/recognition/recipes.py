"""How to train: the table of recipes, and a user's changes to one."""

from dataclasses import dataclass, replace
from fractions import Fraction
from numbers import Integral
from typing import Any, TypedDict, Unpack

from mpeg7audio.analysis.settings import BASES, MAX_FILTERS, Settings
from mpeg7audio.description.times import Seconds
from mpeg7audio.errors import UsageError

# Each names a module of the package `features` that defines FEATURES, a subclass of Features.
FEATURES = {
    "asp": "projections",
    "mfcc": "cepstra",
    "nmfcc": "fitted_cepstra",
    "nmf-patches": "patches",
}
FREQUENCY_SCALES = ("prevalence", "variability")
# The parts of spectrogram patches that Kim, Burred and Sikora keep.
KEPT_PARTS = 95
COVARIANCES = ("full", "diag")
TOPOLOGIES = ("ergodic", "left-right")
MAX_STATES = 64


class Options(TypedDict, total=False):
    """The keyword options of `train` and `evaluate`, named like the flags. None is the recipe's."""

    recipe: str | None
    features: str | None
    basis: str | None
    dimensions: int | None
    states: int | None
    covariance: str | None
    topology: str | None
    iterations: int | None
    refine: bool | None
    hop: Seconds | None
    resolution: Fraction | float | str | None
    hi_edge: float | None
    filters: int | None
    frequency_scale: str | None
    seed: int | None


@dataclass(frozen=True)
class Recipe:
    """Everything that shapes a model but its data. The defaults are the standard recipe's."""

    name: str = "standard"
    features: str = "asp"
    basis: str = "svd"
    # Basis functions that differ between states, or cepstral coefficients. None is the features'.
    dimensions: int | None = None
    states: int = 12
    covariance: str = "full"
    topology: str = "ergodic"
    iterations: int = 4
    # Whether Baum-Welch is followed by training that tells the classes apart.
    refine: bool = True
    # How audio is described. None takes what the training descriptions have, or the default.
    hop: Fraction | None = None
    resolution: Fraction | None = None
    hi_edge: float | None = None
    resample: int | None = None
    # The filters under cepstra, and what those of nmfcc are spaced by.
    filters: int | None = None
    frequency_scale: str | None = None
    seed: int = 0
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

    @classmethod
    def checked(cls, **options: Unpack[Options]) -> "Recipe":
        """A recipe of the table with the options' changes. Raises UsageError."""
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"training has no option {', '.join(sorted(unknown))}")
        given: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
        for name, choices in _CHOICES.items():
            if name in given:
                given[name] = str(given[name]).lower()
                if given[name] not in choices:
                    legal = ", ".join(choices)
                    raise UsageError(f"{name} must be one of {legal}, not {given[name]}")
        for name, (least, most) in _RANGES.items():
            if not isinstance(given.get(name, least), Integral):
                raise UsageError(f"{name} must be a whole number, not {given[name]!r}")
            if not least <= given.get(name, least) <= most:
                raise UsageError(f"{name} must be between {least} and {most}, not {given[name]}")
        analysis = {name: given[name] for name in given.keys() & {"hop", "resolution", "hi_edge"}}
        settings = Settings.checked(**analysis)
        given |= {name: getattr(settings, name) for name in analysis}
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
        analysis = ("recipe", "hop", "resolution", "hi_edge")
        names = (name for name in Options.__annotations__ if name not in analysis)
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
    hop=Fraction(15, 1000),
    hi_edge=8000.0,
    resample=22050,
    truncated=True,
    sphered=True,
    variance_floor=0.01,
    shrinkage=0.0,
    clip_variability=0.0,
    background=False,
)
_BEST = Recipe(name="best", clip_model=True)

RECIPES = {recipe.name: recipe for recipe in (Recipe(), _PAPER, _BEST)}

_FEATURE_DEFAULTS: dict[str, dict[str, Any]] = {
    "nmfcc": {"frequency_scale": FREQUENCY_SCALES[0]},
    "nmf-patches": {"dimensions": KEPT_PARTS},
}

_CHOICES = {
    "recipe": tuple(RECIPES),
    "features": tuple(FEATURES),
    "frequency_scale": FREQUENCY_SCALES,
    "basis": BASES,
    "covariance": COVARIANCES,
    "topology": TOPOLOGIES,
}
_RANGES = {
    "dimensions": (1, 1000),
    "filters": (2, MAX_FILTERS),
    "states": (1, MAX_STATES),
    "iterations": (0, 1000),
    "seed": (0, 2**32 - 1),
}
