"""The examples in the docstrings run, beside the samples and what the README's tour makes."""

import doctest
import shutil
from importlib import import_module
from pathlib import Path

import pytest

import mpeg7audio

ROOT = Path(__file__).parent.parent
MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "mpeg7audio").rglob("*.py"))
    if "    >>> " in path.read_text() or "\n>>> " in path.read_text()
]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory, samples):
    folder = tmp_path_factory.mktemp("docstrings")
    shutil.copytree(samples, folder / "samples")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        mpeg7audio.convert("samples/bell.wav")
        mpeg7audio.train("samples/classes", output="model.xml")
        mpeg7audio.index("samples/classes", "sounds.index")
    return folder


@pytest.mark.parametrize("name", MODULES)
def test_examples_give_what_they_show(name, prepared, tmp_path, monkeypatch):
    shutil.copytree(prepared, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    result = doctest.testmod(import_module(name), globs={"mpeg7audio": mpeg7audio})
    assert result.attempted
    assert not result.failed


def test_every_verb_has_an_example():
    verbs = [getattr(mpeg7audio, name) for name in mpeg7audio.__all__ if name.islower()]
    assert [verb.__name__ for verb in verbs if ">>> " not in verb.__doc__] == []
