"""Which features suit some sounds: many recipes on the same folds."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Unpack

from mpeg7audio.description.description import Description
from mpeg7audio.document.names import is_document
from mpeg7audio.errors import InputError, UsageError
from mpeg7audio.recognition.corpus import Corpus, Progress
from mpeg7audio.recognition.evaluation.trials import (
    Evaluation,
    check_folds,
    plan_trials,
    run_trials,
)
from mpeg7audio.recognition.examples import Data, read_examples
from mpeg7audio.recognition.features.base import features_named, name_of
from mpeg7audio.recognition.recipes import Options, Recipe
from mpeg7audio.recognition.training import describe_examples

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


def _recipes(shared: Any) -> Iterator[tuple[str, Recipe]]:
    """Every recipe to compare, in the order of the table."""
    table = (
        (name, {"recipe": "paper", "dimensions": dimensions, **options})
        for (name, options), dimensions in product(_PAPER.items(), DIMENSIONS)
    )
    rows: list[tuple[str, Any]] = [*table, *_SINGLE]
    for name, options in rows:
        filters = shared.get("filters") if name in _CEPSTRA else None
        if filters is None or options.get("dimensions", 0) < filters:
            recipe = Recipe.checked(**shared | options | {"filters": filters})
            yield name, replace(recipe, sphered=False) if name == _UNSPHERED else recipe


def compare(
    data: Data,
    labels: Iterable[object] | None = None,
    *,
    folds: int | None = None,
    sample_rate: float | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> list[Compared]:
    """Evaluate each kind of features under the paper's recipe, and then the other recipes.

    The arguments are those of `evaluate`, and options such as `hi_edge` apply to every recipe.
    The sounds must be audio. `progress` is called with the recipes done and their number.

    >>> results = mpeg7audio.evaluate("samples/classes", compare=True, folds=2)
    >>> max(results, key=lambda each: each.evaluation.accuracy).name
    """
    if fixed := [name for name in VARIED if options.get(name) is not None]:
        raise UsageError(f"a comparison varies {fixed[0].replace('_', '-')} itself; leave it out")
    check_folds(folds)
    recipes, examples = list(_recipes(options)), read_examples(data, labels)
    for source in (example.source for example in examples):
        if isinstance(source, Description):
            raise InputError(name_of(source), _NEEDS_AUDIO)
        if isinstance(source, str | os.PathLike) and is_document(os.fspath(source)):
            raise InputError(source, _NEEDS_AUDIO)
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
            corpus = corpus or describe_examples(examples, recipe, sample_rate, jobs, None)
            result = run_trials(corpus, *plan_trials(corpus, folds, recipe.seed), recipe, jobs)
            results[number] = Compared(name, recipe, result)
    return [results[number] for number in range(len(recipes))]
