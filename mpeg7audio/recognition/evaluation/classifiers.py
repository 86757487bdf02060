"""What `evaluate` needs of a classifier, and the hidden Markov models as one."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple, Protocol

from mpeg7audio.description.arrays import Array
from mpeg7audio.recognition.corpus import Corpus, Describer
from mpeg7audio.recognition.examples import Example
from mpeg7audio.recognition.recipes import Recipe
from mpeg7audio.recognition.recognizer import Recognizer
from mpeg7audio.recognition.training import describe_examples, fit

# The module of this package that defines each as CLASSIFIER.
_MODULES = {"hmm": "classifiers", "svm-cascade": "cascade"}


class Learned(NamedTuple):
    """What gives the labels of some clips of a corpus, and its model if that makes timelines."""

    predict: Callable[[Array], list[str]]
    model: Recognizer | None = None


class Classifier(Protocol):
    """A way to learn the classes of a corpus."""

    def prepare(
        self, examples: Sequence[Example], options: Mapping[str, Any], describer: Describer
    ) -> tuple[Corpus, Recipe]:
        """The examples, described as it needs them, and its recipe for these options."""

    def learn(self, corpus: Corpus, indices: Array, recipe: Recipe) -> Learned:
        """Train on some clips of the corpus."""

    def settings(self, recipe: Recipe) -> Mapping[str, Any]:
        """What an evaluation states about it."""


def classifier_named(name: str) -> Classifier:
    """One of the values of the option `classifier`."""
    classifier: Classifier = import_module(f"{__package__}.{_MODULES[name]}").CLASSIFIER
    return classifier


class MarkovModels:
    """The models that `train` makes."""

    def prepare(
        self, examples: Sequence[Example], options: Mapping[str, Any], describer: Describer
    ) -> tuple[Corpus, Recipe]:
        recipe = Recipe.of(options)
        return describe_examples(examples, recipe, describer), recipe

    def learn(self, corpus: Corpus, indices: Array, recipe: Recipe) -> Learned:
        has_timelines = any(example.span for example in corpus.examples)
        model = Recognizer(fit(corpus, indices, recipe, calibrated=has_timelines))

        def predict(tested: Array) -> list[str]:
            return [model.recognize(each).label for each in corpus.suited(model.features, tested)]

        return Learned(predict, model)

    def settings(self, recipe: Recipe) -> Mapping[str, Any]:
        return recipe.settings


CLASSIFIER = MarkovModels()
