"""Which features suit some sounds: many recipes on the same folds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from mpeg7audio.errors import InputError, UsageError
from mpeg7audio.recognition.corpus import Corpus, Describer
from mpeg7audio.recognition.evaluation.classifiers import MarkovModels
from mpeg7audio.recognition.evaluation.results import Evaluation
from mpeg7audio.recognition.evaluation.trials import (
    run_trials,
)
from mpeg7audio.recognition.examples import Example
from mpeg7audio.recognition.features.base import features_named
from mpeg7audio.recognition.recipes import Recipe
from mpeg7audio.recognition.training import describe_examples
from mpeg7audio.threads import Progress

Options = dict[str, Any]

# Those of Table 2 in Kim, Burred and Sikora.
DIMENSIONS = (7, 13, 23)
VARIED = ("recipe", "features", "basis", "dimensions", "frequency_scale")

_NEEDS_AUDIO = "is a description, but a comparison analyses each sound in many ways; give it audio"

_UNSPHERED = "PCA-ASP, not sphered"
_CEPSTRA: dict[str, Options] = {
    "MFCC": {"features": "mfcc"},
    "NMFCC, prevalence": {"features": "nmfcc", "frequency_scale": "prevalence"},
    "NMFCC, variability": {"features": "nmfcc", "frequency_scale": "variability"},
}
_PAPER: dict[str, Options] = {
    "PCA-ASP": {"basis": "pca"},
    _UNSPHERED: {"basis": "pca"},
    "ICA-ASP": {"basis": "ica"},
    "NMF-ASP": {"basis": "nmf"},
    **_CEPSTRA,
}
# Each of these has its own number of dimensions.
_SINGLE: tuple[tuple[str, Options], ...] = (
    ("NMF patches", {"recipe": "paper", "features": "nmf-patches"}),
    *_CEPSTRA.items(),
    ("ASP", {}),
    ("ASP and textures", {"recipe": "best"}),
)


@dataclass(frozen=True)
class Compared:
    """One recipe's result. `name` says what its features are."""

    name: str
    recipe: Recipe
    evaluation: Evaluation

    def as_json(self) -> dict[str, Any]:
        """A line of `evaluate --compare --format json`."""
        result = self.evaluation
        return {
            "name": self.name,
            **result.as_json(),
            "training_seconds": result.training_seconds,
            "scoring_seconds": result.scoring_seconds,
        }


def _recipes(shared: Mapping[str, Any]) -> Iterator[tuple[str, Recipe]]:
    """Every recipe to compare, in the order of the table."""
    table = (
        (name, {"recipe": "paper", "dimensions": dimensions, **options})
        for (name, options), dimensions in product(_PAPER.items(), DIMENSIONS)
    )
    rows: list[tuple[str, Any]] = [*table, *_SINGLE]
    for name, options in rows:
        filters = shared.get("filters") if name in _CEPSTRA else None
        if filters is None or options.get("dimensions", 0) < filters:
            recipe = Recipe.of({**shared, **options, "filters": filters})
            yield name, replace(recipe, sphered=False) if name == _UNSPHERED else recipe


def compare(
    examples: Sequence[Example],
    options: Mapping[str, Any],
    describer: Describer,
    folds: int | None,
    jobs: int | None,
    progress: Progress | None,
) -> list[Compared]:
    """Evaluate each kind of features under the paper's recipe, and then the other recipes.

    Options such as `hi_edge` apply to every recipe.
    """
    if fixed := [name for name in VARIED if name in options]:
        raise UsageError(f"a comparison varies {fixed[0].replace('_', '-')} itself; leave it out")
    recipes = list(_recipes(options))
    for example in examples:
        if not example.is_audio:
            raise InputError(example.name, _NEEDS_AUDIO)
    # Recipes that need the same descriptions share them. Fewer cepstra are the first of more.
    groups: dict[str, list[int]] = {}
    for number, (_, recipe) in enumerate(recipes):
        needs = features_named(recipe.features).options(recipe) | {"dimensions": None}
        groups.setdefault(repr(needs), []).append(number)
    results: dict[int, Compared] = {}
    for numbers in groups.values():
        corpus: Corpus | None = None
        for number in sorted(numbers, key=lambda each: -(recipes[each][1].dimensions or 0)):
            if progress:
                progress(len(results), len(recipes))
            name, recipe = recipes[number]
            corpus = corpus or describe_examples(examples, recipe, describer)
            result = run_trials(MarkovModels(), corpus, recipe, folds, jobs)
            results[number] = Compared(name, recipe, result)
    return [results[number] for number in range(len(recipes))]
