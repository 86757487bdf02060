"""Options are declared once, and Python, the commands and the estimator all follow."""

import inspect
import math
import random
import shutil
from fractions import Fraction
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import mpeg7audio
from mpeg7audio import Mpeg7AudioError, UsageError
from mpeg7audio.cli.app import COMMANDS
from mpeg7audio.options import archiving, recognizing, searching, verbs
from mpeg7audio.options.training import TRAINING
from tests.recordings import noise, tone, write_wave

# The inputs of each verb, and what keeps it quick.
QUICK = {"states": 1, "refine": False, "iterations": 1}
CALLS = {
    "describe": (["a.wav"], {}),
    "convert": (["a.wav"], {"output": "out/"}),
    "annotate": (["a.xml"], {"metadata": "a.csv"}),
    "qc": (["a.wav"], {}),
    "read": (["a.xml"], {}),
    "read_parts": (["a.xml"], {}),
    "rescale": (["a.xml"], {"scale": 2}),
    "validate": (["a.xml"], {}),
    "repair": (["a.xml"], {"output": "out/"}),
    "train": ([["a.xml", "b.xml"], "ab"], QUICK),
    "evaluate": ([["a.xml", "b.xml"] * 2, "abab"], {"folds": 2, **QUICK}),
    "classify": (["model.xml", "a.xml"], {}),
    "segment": (["model.xml", "a.xml"], {}),
    "index": (["a.xml"], {"output": "out.index"}),
    "search": (["a.index", "a.xml"], {}),
    "vectors": (["a.xml"], {}),
    "export": (["a.xml"], {"output": "out.npz"}),
    "show": (["a.xml"], {}),
}
ODD_VALUES = [
    *(0, 1, 2, 3, -1, 64, 8000, 10**9, 10**30, 0.5, 2.0, -0.0, 1e-300, 1e300, math.nan, math.inf),
    *(True, False, np.int64(4), np.float32(0.02), np.bool_(True), Fraction(1, 3), 1j),
    *("", " ", "0", "2", "-1", "nan", "1e999", "10ms", "1/0", "1,2", "²", "٣", "9" * 5000, "all"),
    *("a\0b", "\ud800", "%", "[", "a.xml", "a.wav", "model.xml", ".", "x" * 300, "-", b"x"),
    *([], [1], [0.5], ["power"], [None], [[1]], (1, 2, 3, 4), {}, {"a": 1}, object(), print),
    *(np.zeros(3), np.zeros((2, 2)), Path("nowhere/a.xml")),
]


def options_of(verb):
    tables = vars(verbs) | vars(archiving) | vars(recognizing) | vars(searching)
    return tables[verb.upper()]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("options")
    for name, samples in (("a", noise(0.3, 8000)), ("b", tone(0.3, 8000))):
        mpeg7audio.convert(
            write_wave(folder / f"{name}.wav", samples, 8000), folder / f"{name}.xml"
        )
    (folder / "a.csv").write_text("file,title\na.wav,A")
    sounds = [folder / "a.xml", folder / "b.xml"]
    mpeg7audio.train(sounds, "ab", output=folder / "model.xml", **QUICK)
    mpeg7audio.index(sounds, folder / "a.index")
    return folder


@pytest.fixture
def here(prepared, tmp_path, monkeypatch):
    shutil.copytree(prepared, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("verb", CALLS)
def test_a_signature_and_its_help_show_every_option(verb):
    function = getattr(mpeg7audio, verb)
    parameters = inspect.signature(function).parameters.values()
    assert not [each for each in parameters if each.kind in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    names = {option.name for option in options_of(verb)}
    assert {each.name for each in parameters if each.kind == each.KEYWORD_ONLY} <= names
    text = " ".join(function.__doc__.split())
    assert all(" ".join(option.explanation.split()) in text for option in options_of(verb))


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_has_a_flag_for_each_option(command):
    flags = {each.name for each in import_module(f"mpeg7audio.cli.{command}").command.params}
    options = options_of("convert" if command == "describe" else command)
    assert flags >= {option.name for option in options if not option.python_only}


def test_the_estimator_takes_and_explains_every_training_option():
    names = {option.name for option in TRAINING}
    assert mpeg7audio.SoundClassifier().get_params().keys() == names | {"sample_rate", "jobs"}
    assert "Rounds of Baum-Welch.  [default: 4]" in mpeg7audio.SoundClassifier.__doc__


def attempt(verb, arguments, options):
    try:
        if verb == "read_parts":
            next(mpeg7audio.read_parts(*arguments, **options))
        else:
            getattr(mpeg7audio, verb)(*arguments, **{"jobs": 1, **options})
    except Mpeg7AudioError as error:
        assert "unexpectedly" not in str(error), (arguments, options)  # noqa: PT017


@pytest.mark.usefixtures("here")
@pytest.mark.parametrize("verb", CALLS)
def test_odd_options_raise_only_our_own_errors(verb, capfd):
    arguments, usual = CALLS[verb]
    # A scheduler's address would be connected to, and a comparison takes long.
    names = [each.name for each in options_of(verb) if each.name not in ("scheduler", "compare")]
    chance = random.Random(0)
    for name in names:
        for value in ODD_VALUES:
            attempt(verb, arguments, {**usual, name: value})
    for _ in range(100):
        odd = {name: chance.choice(ODD_VALUES) for name in chance.sample(names, 2)}
        attempt(verb, arguments, usual | odd)
    assert "Traceback" not in capfd.readouterr().err


@pytest.mark.usefixtures("here")
@pytest.mark.parametrize("verb", CALLS)
def test_odd_inputs_raise_only_our_own_errors(verb):
    arguments, usual = CALLS[verb]
    for place in range(len(arguments)):
        for value in [None, *ODD_VALUES]:
            attempt(verb, [*arguments[:place], value, *arguments[place + 1 :]], usual)


@pytest.mark.parametrize("force", ["no", "False", [False]])
def test_only_a_plain_truth_forces(samples, tmp_path, force):
    with pytest.raises(UsageError, match="force must be True or False"):
        mpeg7audio.convert(samples / "bell.wav", tmp_path, force=force)


@pytest.mark.parametrize(
    ("base", "uri"),
    [
        ("http://[2001:db8::1]:8080/my tapes", "http://[2001:db8::1]:8080/my%20tapes/bell.wav"),
        ("https://[::1]", "https://[::1]/bell.wav"),
        ("https://example.org/[1]", "https://example.org/%5B1%5D/bell.wav"),
    ],
)
def test_a_base_uri_may_have_an_ipv6_host(samples, tmp_path, base, uri):
    (record,) = mpeg7audio.convert(samples / "bell.wav", tmp_path, base_uri=base)
    assert mpeg7audio.read(record.output).media.uri == uri
