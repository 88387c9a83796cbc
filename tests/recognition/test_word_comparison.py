"""The GTSO paper's own system, and its comparison with word classifiers."""

import numpy as np
import pandas
import pytest
from support import RATE, edited_recipe, read_rows

import hearwhy
from hearwhy.core.audio import Audio
from hearwhy.views.descriptors import band_descriptors


@pytest.fixture
def words(corpus):
    frame = pandas.read_csv(corpus / "manifest.csv")[:32:2]
    return frame.assign(transcript=frame["label"].map({"healthy": "Clear.", "hoarse": "rough"})).drop(columns="label")


def test_each_sub_band_has_its_own_centroid():
    time = np.arange(RATE) / RATE
    tones = 0.1 * (np.sin(2 * np.pi * 600 * time) + np.sin(2 * np.pi * 4000 * time))
    centroids = band_descriptors(Audio(tones.astype(np.float32), RATE)).values[1:9, 50]
    assert centroids[[1, 6]] == pytest.approx([(600 - 400) / 400, (4000 - 3600) / 1600], abs=0.01)


def test_a_classifier_is_set_against_the_papers_recogniser_in_the_same_folds(words, tmp_path):
    paper = edited_recipe(tmp_path, "speech-transformer-paper", epochs=1, width=16, layers=1)
    result = hearwhy.study(words, tmp_path / "run", recipe=["default", paper], folds=2)
    classifier, recogniser = result.recipes
    rows = read_rows(tmp_path / "run" / "predictions.csv")
    right = np.mean([row["prediction_default"] == row["label"].lower().strip(".") for row in rows])
    assert classifier.metrics["words_right"].value == pytest.approx(right, abs=1e-4) and right > 0.8
    assert recogniser.difference["words_right"].value == pytest.approx(
        recogniser.metrics["words_right"].value - right, abs=2e-4
    )
    own = read_rows(tmp_path / "run" / "speech-transformer-paper" / "predictions.csv")
    assert [row["fold"] for row in own] == [row["fold"] for row in rows]
    assert hearwhy.predict(tmp_path / "run" / "default", words[:1])[0].prediction == "clear"
    assert len(hearwhy.transcribe(words["file"].iloc[0], model=tmp_path / "run" / "speech-transformer-paper")) == 1
    assert hearwhy.export(result, tmp_path / "paper").figures == ["comparison"]


def test_a_classifier_needs_each_transcript_from_several_speakers(words, tmp_path):
    words.loc[0, "transcript"] = "once"
    with pytest.raises(hearwhy.InputError, match="'once' has"):
        hearwhy.study(words, tmp_path, recipe=["word-dense", "speech-transformer-scratch"], folds=2)
