"""The classifier of Jarrett's thesis: a cascade of radial support vector machines over whole clips.

The first machine tells the first class from the others. What it rejects goes to the second, and
so on, and what all reject is of the last class. It is for `evaluate` only, and is never stored.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from mpeg7audio.description.arrays import Array
from mpeg7audio.errors import InputError, UsageError
from mpeg7audio.numerics import ignoring_warnings
from mpeg7audio.recognition.corpus import Corpus, Describer
from mpeg7audio.recognition.evaluation.classifiers import Learned
from mpeg7audio.recognition.examples import Example
from mpeg7audio.recognition.features.base import Features, features_named, name_of, sounding
from mpeg7audio.recognition.recipes import Recipe
from mpeg7audio.recognition.training import fit_features

# The options that shape its features. The others are for hidden Markov models.
OPTIONS = ("features", "dimensions", "filters", "frequency_scale", "hop", "hi_edge", "seed")


def _described(
    examples: Sequence[Example], recipe: Recipe, describer: Describer
) -> tuple[Corpus, Recipe]:
    """The examples with their autocorrelation. Lags are in samples, so all get one sample rate."""
    kind = features_named(recipe.features)
    options = kind.options(recipe)
    options["descriptors"] += ",autocorrelation"
    corpus = Corpus(examples, kind, options, describer, recipe.unlabelled)
    rates = set()
    for each in corpus.descriptions:
        if "autocorrelation" not in each.descriptors:
            raise InputError(name_of(each), "has no autocorrelation, which svm-cascade needs")
        rates.add(int(each["autocorrelation"].attributes["sampleRate"]))
    if len(rates) == 1:
        return corpus, recipe
    if recipe.resample:
        raise InputError(name_of(each), "is among descriptions of different sample rates")
    return _described(examples, replace(recipe, resample=min(rates)), describer)


def _vectors(corpus: Corpus, features: Features, indices: Array) -> Array:
    """For each clip: its autocorrelation, and its features' mean and deviation over the frames."""
    vectors = []
    for index, description in zip(indices, corpus.suited(features, indices), strict=True):
        rows = features.rows(description)
        frames = features.observe(rows[sounding(rows)] if rows.any() else rows)
        lags = corpus.descriptions[index]["autocorrelation"].values
        vectors.append(np.r_[lags, frames.mean(axis=0), frames.std(axis=0)])
    return np.array(vectors)


class Cascade:
    """A Classifier. Its features are nmfcc unless the options say otherwise."""

    def prepare(
        self, examples: Sequence[Example], options: Mapping[str, Any], describer: Describer
    ) -> tuple[Corpus, Recipe]:
        recipe = Recipe.of({"features": "nmfcc", **options})
        if unused := sorted(options.keys() - OPTIONS):
            raise UsageError(f"{unused[0]} is for hidden Markov models, not for svm-cascade")
        if stretch := next((example for example in examples if example.span), None):
            raise InputError(stretch.name, "is labelled in stretches, but svm-cascade needs clips")
        return _described(examples, recipe, describer)

    @ignoring_warnings(category=ConvergenceWarning)
    def learn(self, corpus: Corpus, indices: Array, recipe: Recipe) -> Learned:
        labels, classes, features = fit_features(corpus, indices, recipe)
        scaler = StandardScaler()
        points = scaler.fit_transform(_vectors(corpus, features, indices))
        # The thesis tunes nothing: a cost of 1, and a kernel as wide as there are features.
        machines = [
            SVC(gamma="auto").fit(points[classes >= each], classes[classes >= each] == each)
            for each in range(len(labels) - 1)
        ]

        @ignoring_warnings(category=ConvergenceWarning)
        def predict(tested: Array) -> list[str]:
            queries = scaler.transform(_vectors(corpus, features, tested))
            accepted = [*(machine.predict(queries) for machine in machines), np.ones(len(queries))]
            return [labels[each] for each in np.argmax(accepted, axis=0)]

        return Learned(predict)

    def settings(self, recipe: Recipe) -> Mapping[str, Any]:
        used = {name: value for name, value in recipe.settings.items() if name in OPTIONS}
        return {"classifier": "svm-cascade", **used}


CLASSIFIER = Cascade()
