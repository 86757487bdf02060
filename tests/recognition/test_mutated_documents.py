"""A damaged model or description raises only our own errors, and never gives a NaN score.

Each round is 26 mutants. MPEG7AUDIO_ROUNDS asks for more than the usual 10.
"""

import os
import re
from contextlib import suppress
from random import Random

import numpy as np
import pytest

import mpeg7audio
from mpeg7audio import InputError, Mpeg7AudioError
from mpeg7audio.retrieval.clip_statistics import clip_statistics
from mpeg7audio.retrieval.format_1.trace import excerpt_of
from mpeg7audio.retrieval.identifying.stored import stored_print_of
from mpeg7audio.retrieval.passages import passages_of
from mpeg7audio.retrieval.quarter_octaves import UnsuitableError
from tests.mutations import Mutator

ROUNDS = int(os.environ.get("MPEG7AUDIO_ROUNDS", "10"))
RATE = 8000
SOUND = np.random.default_rng(0).normal(0, 0.1, RATE // 4)
KINDS = {
    "asp": {"resolution": 1},
    "mfcc": {"features": "mfcc", "dimensions": 4, "filters": 12},
    "nmfcc": {"features": "nmfcc", "dimensions": 4, "filters": 12},
    "nmf-patches": {"features": "nmf-patches", "resolution": 2, "dimensions": 4},
    "best": {"recipe": "best", "resolution": 1},
    "paper": {"recipe": "paper", "resolution": 1, "dimensions": 4},
}

# An overflow that NumPy only warns of is a NaN in the making, and is noise on a user's screen.
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """The path of a small model of each kind."""
    folder = tmp_path_factory.mktemp("models")
    sounds = {"hiss": [SOUND], "rumble": [np.convolve(SOUND, np.ones(9) / 9)]}
    for kind, options in KINDS.items():
        model = mpeg7audio.train(sounds, sample_rate=RATE, states=2, refine=False, **options)
        model.write(folder / f"{kind}.xml")
    return {kind: folder / f"{kind}.xml" for kind in KINDS}


def mutants(original, folder, count):
    """Each mutant's path, with a note of what was changed."""
    mutator, random = Mutator(original), Random(original.name)
    for number in range(count):
        path = folder / f"mutant-{number % 100}.xml"
        yield path, mutator.write(random, path)


def attempt(change, use, *arguments):
    try:
        with suppress(Mpeg7AudioError):
            use(*arguments)
    except Exception as error:
        error.add_note(f"after changing {change}")
        raise


def classify(model, *query):
    result = model.classify(*query)
    assert np.isfinite([*result.scores.values(), result.confidence or 0]).all()


def segment(model, *query):
    parts = mpeg7audio.segment(model, *query).segments
    assert np.isfinite([note.confidence or 0 for part in parts for note in part.annotations]).all()


def use_model(path, change):
    try:
        model = mpeg7audio.load_model(path)
    except InputError as error:
        assert error.path == str(path)  # noqa: PT017 - most mutants raise nothing
        return
    try:
        model.describe(SOUND, RATE)
    except InputError:
        return
    except Mpeg7AudioError as error:
        raise AssertionError("a model that loads must need legal options") from error
    attempt(change, classify, model, SOUND, RATE)
    attempt(change, segment, model, SOUND, RATE)
    attempt(change, lambda: mpeg7audio.describe(SOUND, RATE, model=model))


def write_out(path, suffix):
    output = path.with_suffix(f".{suffix}")
    output.unlink(missing_ok=True)
    if suffix == "html":
        mpeg7audio.show(mpeg7audio.read(path), output)
    else:
        mpeg7audio.export(path, output, wide=suffix.startswith("wide"))


def measure_for_search(path):
    found = mpeg7audio.read(path).descriptors
    if "envelope" in found:
        with suppress(UnsuitableError):
            statistics = clip_statistics(found["envelope"])
            assert statistics is None or np.isfinite(statistics[:4]).all()
            stored_print_of(found["envelope"])
            passages_of(found["envelope"])
            excerpt_of(found.get("signature"), found["envelope"])


@pytest.mark.parametrize("kind", KINDS)
def test_mutated_models(models, kind, tmp_path):
    outputs = ("html", "npz", "json")
    for number, (path, change) in enumerate(mutants(models[kind], tmp_path, 4 * ROUNDS)):
        attempt(change, use_model, path, change)
        attempt(change, write_out, path, outputs[number % len(outputs)])


@pytest.mark.parametrize("scaling", [{}, {"scale": 4, "fields": "min,max,variance"}], ids=str)
def test_mutated_descriptions(models, scaling, tmp_path):
    asp, mfcc = (mpeg7audio.load_model(models[kind]) for kind in ("asp", "mfcc"))
    sound = np.concatenate(
        [SOUND, np.zeros(RATE // 2), np.sin(np.arange(RATE // 4) / 5).clip(-1, 0.9)]
    )
    options = {"descriptors": "all,mfcc", "dimensions": 4, "filters": 12, **scaling}
    mpeg7audio.describe(sound, RATE, **options).write(tmp_path / "sound.xml")
    outputs = ("html", "npz", "html", "json", "html", "csv", "wide.csv", "parquet", "wide.parquet")
    for number, (path, change) in enumerate(mutants(tmp_path / "sound.xml", tmp_path, ROUNDS)):
        attempt(change, classify, (asp, mfcc)[number % 2], path)
        attempt(change, segment, (mfcc, asp)[number % 2], path)
        attempt(change, measure_for_search, path)
        attempt(change, write_out, path, outputs[number % len(outputs)])


@pytest.mark.parametrize(
    ("kind", "name", "value", "cause"),
    [
        ("mfcc", "loEdge", "62,5", "loEdge is '62,5'"),
        ("mfcc", "loEdge", "9000", "no loEdge with a hiEdge above"),
        ("mfcc", "numOfBands", "", "numOfBands is ''"),
        ("mfcc", "numOfBands", "3", "at most 2 dimensions"),
        ("mfcc", "hopSize", "PT20S", "hop must be between"),
        ("asp", '"bandwidth" value', "NaN", "bandwidth is 'NaN'"),
        ("asp", '"calibration" value', "1e308", "calibration is '1e308'"),
        ("paper", '"analysisRate" value', "5", "resample must be between"),
        ("paper", '"analysisRate" value', "22050.5", "not a whole number"),
    ],
)
def test_a_bad_setting_is_named_when_the_model_is_loaded(
    models, tmp_path, kind, name, value, cause
):
    path = tmp_path / "edited.xml"
    path.write_text(re.sub(f'{name}="[^"]*"', f'{name}="{value}"', models[kind].read_text()))
    with pytest.raises(InputError, match=f"edited.xml: .*{cause}"):
        mpeg7audio.load_model(path)


@pytest.mark.parametrize("value", ["16 kHz", "NaN", "-1"])
def test_a_bad_setting_of_a_query_is_named(models, tmp_path, value):
    path = tmp_path / "query.xml"
    mpeg7audio.describe(SOUND, RATE).write(path)
    path.write_text(path.read_text().replace('Rate" value="8000"', f'Rate" value="{value}"'))
    with pytest.raises(InputError, match=f"query.xml: its analysisRate is '{value}'"):
        mpeg7audio.load_model(models["asp"]).classify(path)
