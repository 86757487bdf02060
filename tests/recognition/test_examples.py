import shutil
from dataclasses import replace

import pytest

from mpeg7audio import InputError, train
from mpeg7audio.verbs.examples import read_examples

CLEAN = "file,label\nsounds/a.wav,café\nsounds/b.wav,dog\n"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "sounds").mkdir()
    for name in "ab":
        (tmp_path / f"sounds/{name}.wav").touch()

    def read(text, encoding="utf-8"):
        (tmp_path / "labels.csv").write_bytes(text.encode(encoding))
        examples = read_examples(tmp_path / "labels.csv").examples
        return [replace(each, source=each.source.path) for each in examples]

    return read


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace(",", ";"), "cp1252"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace("/", "\\"), "utf-8"),
        (CLEAN.replace("é", "e\u0301"), "utf-8"),
        ("sep=;\n" + CLEAN.replace(",", ";"), "utf-8"),
        ("My sounds, 2026,\n,,\n" + CLEAN.replace("\n", ",\n,,\n"), "utf-8"),
        ('Notes, Label ,File Name\n"x, y", "café", sounds/a.wav\n,dog ,sounds/b.wav', "utf-8"),
    ],
)
def test_tables_from_spreadsheets_read_like_a_clean_one(table, tmp_path, text, encoding):
    assert [(each.source, each.label) for each in table(text, encoding)] == [
        (str(tmp_path / "sounds/a.wav"), "café"),
        (str(tmp_path / "sounds/b.wav"), "dog"),
    ]


@pytest.mark.parametrize("label", ["a€", "ÅÄÖ", "犬", "كلب"])
def test_utf8_is_never_taken_for_a_code_page(table, label):
    assert table(CLEAN.replace("café", label))[0].label == label


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        (CLEAN.replace("café", "собака"), "cp1251", "save it as UTF-8"),
        (CLEAN.replace("label", "kind"), "utf-8", "columns `file` and `label`"),
        (CLEAN.replace("dog", ""), "utf-8", "line 3: the label is empty"),
        (CLEAN.replace("dog", "dog, barking"), "utf-8", "line 3: has more cells"),
        (CLEAN.replace("b.wav", "c.wav"), "utf-8", "line 3: there is no file sounds/c.wav"),
        ("file,label,split\nsounds/a.wav,dog,spare", "utf-8", "line 2: the split must be"),
        ("file,label\n", "utf-8", "has no labelled sounds"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(table, text, encoding, cause):
    with pytest.raises(InputError, match=cause):
        table(text, encoding)


def test_a_folder_counts_each_sound_once_and_ignores_the_rest(tmp_path):
    names = "dog/a.wav dog/a.wav.xml dog/deep/b.xml dog/cover.jpg cat/c.mp3 .trash/d.wav model.xml"
    for name in names.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = [(each.label, each.name[-5:]) for each in read_examples(tmp_path).examples]
    assert found == [("cat", "c.mp3"), ("dog", "a.wav"), ("dog", "b.xml")]
    shutil.rmtree(tmp_path / "dog")
    with pytest.raises(InputError, match="a subfolder of sounds for each class"):
        read_examples(tmp_path / "cat")


def test_spellings_of_a_number_are_one_fold(samples, tmp_path):
    folds = ["1", "01", "1.00", "1,0", "\uff11", "10"]
    rows = [f"{samples / 'bell.wav'};bell;{fold}" for fold in folds]
    (tmp_path / "labels.csv").write_text("\n".join(["file;label;fold", *rows]), "utf-8")
    assert [each.fold for each in read_examples(tmp_path / "labels.csv").examples] == [
        *"11111",
        "10",
    ]


@pytest.mark.parametrize(
    ("other", "named"), [("Bell", True), ("bell.", True), ("\uff42ell", True), ("bell#", False)]
)
def test_labels_that_look_like_one_class_are_named(clips, other, named):
    notes = train({"bell": clips["bell"][:1], other: clips["bird"][:1]}).stored.notes
    assert any("differ only in" in note and other in note for note in notes) == named
