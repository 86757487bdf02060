from collections import Counter

import numpy as np
import pytest

import mpeg7audio

QUICK = {"states": 2, "iterations": 1, "refine": False, "jobs": 1}


def write_table(path, clips, column, value, label=lambda label, number: label):
    rows = [
        f"{clip.source},{label(name, number)},{value(number)}"
        for name, own in clips.items()
        for number, clip in enumerate(own)
    ]
    path.write_text("\n".join([f"file,label,{column}", *rows]))
    return path


def test_cross_validation_tests_each_clip_once_in_stratified_folds(clips):
    result = mpeg7audio.evaluate(clips, folds=3, **QUICK)
    assert len({each.file for each in result.predictions}) == 18
    assert set(Counter((each.fold, each.label) for each in result.predictions).values()) == {2}
    assert np.array_equal(result.confusion, 6 * np.eye(3))


def test_given_folds_are_followed_and_never_trained_on(clips, tmp_path):
    # The folds disagree on which sound is which, so only a leak could get bell or bird right.
    swapped = {"bell": "bird", "bird": "bell", "rain": "rain"}
    table = write_table(
        tmp_path / "labels.csv",
        clips,
        "fold",
        lambda number: number % 2,
        lambda label, number: swapped[label] if number % 2 else label,
    )
    result = mpeg7audio.evaluate(table, **QUICK)
    assert result.protocol == "given folds"
    assert result.confusion.tolist() == [[0, 6, 0], [6, 0, 0], [0, 0, 6]]
    assert result.recall == {"bell": 0, "bird": 0, "rain": 1}
    assert result.accuracy == pytest.approx(1 / 3)


def test_a_given_split_is_followed_by_evaluate_and_train(clips, tmp_path):
    table = write_table(tmp_path / "labels.csv", clips, "split", lambda n: ["Train", "test"][n > 3])
    result = mpeg7audio.evaluate(table, **QUICK)
    assert {each.file[-5:] for each in result.predictions} == {"5.wav", "6.wav"}
    expected = mpeg7audio.train({label: own[:4] for label, own in clips.items()}, **QUICK)
    assert mpeg7audio.train(table, **QUICK).stored.classes == expected.stored.classes


def test_a_class_of_one_clip_counts_as_wrong_and_is_named(clips):
    result = mpeg7audio.evaluate({**clips, "bird": clips["bird"][:1]}, folds=2, **QUICK)
    assert result.recall == {"bell": 1, "bird": 0, "rain": 1}
    assert result.notes == ("tested with no clip to train on, and so wrong: bird",)


def test_one_fold_is_refused(clips, tmp_path):
    table = write_table(tmp_path / "labels.csv", clips, "fold", lambda number: 1)
    with pytest.raises(mpeg7audio.Mpeg7AudioError, match="no clips are left to train on"):
        mpeg7audio.evaluate(table, **QUICK)


def test_the_classifier_works_in_scikit_learn(clips):
    from sklearn.model_selection import cross_val_score

    sounds = [clip for own in clips.values() for clip in own]
    # As text, 10 sorts before 9.
    labels = np.repeat([10, 9, 2], 6)
    classifier = mpeg7audio.SoundClassifier(**QUICK)
    assert cross_val_score(classifier, sounds, labels, cv=2).tolist() == [1, 1]
    chances = classifier.fit(sounds, labels).predict_proba([sound.source for sound in sounds[::6]])
    assert classifier.classes_[chances.argmax(axis=1)].tolist() == [10, 9, 2]
    assert np.allclose(chances.sum(axis=1), 1)


@pytest.mark.parametrize("column", ["group", "Speaker"])
def test_a_group_stays_within_one_fold(clips, tmp_path, column):
    table = write_table(tmp_path / "labels.csv", clips, column, lambda number: number // 2)
    result = mpeg7audio.evaluate(table, **QUICK)
    assert result.protocol == "cross-validation by group"
    pairs = {((int(each.file[-5]) - 1) // 2, each.fold) for each in result.predictions}
    assert len(pairs) == len(result.fold_accuracy) == 3
