"""Features from elsewhere, and a person's tasks side by side."""

import importlib.util
from pathlib import Path

import numpy as np
import pandas
import pytest
from support import codes, phrase, read_rows

import hearwhy
from hearwhy.core.recording import Recording
from hearwhy.data.joins.feature_table import FeatureTable
from hearwhy.data.table import frame_text

HAS_OPENSMILE = importlib.util.find_spec("opensmile") is not None


@pytest.fixture
def two_tasks(corpus):
    frame = pandas.read_csv(corpus / "manifest.csv")
    return frame.assign(task=["sentence", "story"] * 24)


def table_of(frame, values):
    return pandas.DataFrame({"file": frame["file"], "Value": values, "gap": None, "age": frame["age"]})


def joined(files, keys, **more):
    table = FeatureTable.read(frame_text(pandas.DataFrame({"file": keys, "x": range(len(keys)), **more})))
    recordings = [Recording(file, Path("/data", file), start=start) for file, start in files]
    return [each.features for each in table.joined(recordings)]


def test_a_tables_rows_find_their_recordings_however_the_path_is_written():
    files = [("sick/1.wav", None), ("well/1.wav", None), ("well/2.flac", None), ("well/3.wav", None)]
    assert joined(files, [r"C:\old\well\1.wav", "/data/sick/1.wav", "2.wav"]) == [(1,), (0,), (2,), ()]
    spans = [("a.wav", 0.0), ("a.wav", 1.5)]
    assert joined(spans, ["a.wav", "a.wav"], start=["0 days 00:00:01.5", "0"]) == [(1,), (0,)]
    for ambiguous, keys in ((files, ["1.wav"]), (spans, ["a.wav"])):
        with pytest.raises(hearwhy.InputError, match="does not tell which row"):
            joined(ambiguous, keys)


def test_a_code_with_an_underscore_is_no_feature():
    files = [("a.wav", None), ("b.wav", None)]
    assert joined(files, ["a.wav", "b.wav"], recording=["001_1", "002_1"]) == [(0,), (1,)]


def test_own_features_are_compared_in_the_same_folds_and_saved(corpus, tmp_path, lean):
    frame = pandas.read_csv(corpus / "manifest.csv")[::2]
    values = (frame["label"] == "hoarse") + np.random.default_rng(0).normal(0, 0.1, 24)
    table_of(frame, values)[1:].reset_index().to_csv(tmp_path / "f.csv", sep=";", decimal=",")
    result = hearwhy.study(frame, tmp_path / "run", features=tmp_path / "f.csv", recipe="default", folds=2, **lean)
    default, own = result.studies.values()
    assert own.metrics["uar"].value == 1 and own.recordings == default.recordings == 23 and "no-features" in codes(own)
    assert [each.name for each in own.input_effects] == ["value"]  # not the manifest's age, nor the rows' numbers
    assert set(result.to_frame()["recipe"]) == {"default", "features"} and "comparison" in result.tables()
    said = hearwhy.predict(own, frame[:3], features=table_of(frame, 1 - values)[1:])
    assert [each.prediction for each in said] == [None, "healthy", "hoarse"] and "no row" in said[0].reason
    with pytest.raises(hearwhy.InputError, match="with --features"):
        hearwhy.predict(own, frame)
    with pytest.raises(hearwhy.InputError, match="only `predict` and `score`"):
        hearwhy.explain(own, phrase())


def test_a_feature_that_is_the_label_is_pointed_out(corpus, tmp_path):
    frame = pandas.read_csv(corpus / "manifest.csv")[::2]
    table = pandas.DataFrame({"Speaker ID": frame["speaker"], "sick": (frame["label"] == "hoarse") * 2})
    assert "feature-is-label" in codes(hearwhy.study(frame, tmp_path, features=table, folds=2, audit=False))


@pytest.mark.skipif(HAS_OPENSMILE, reason="openSMILE is installed")
def test_egemaps_says_how_to_get_opensmile(corpus, tmp_path):
    with pytest.raises(hearwhy.InputError, match="pip install opensmile"):
        hearwhy.study(corpus, tmp_path, recipe="egemaps")


@pytest.mark.skipif(not HAS_OPENSMILE, reason="openSMILE is no dependency")
def test_egemaps_is_a_baseline_that_ignores_the_gain(corpus, tmp_path):
    result = hearwhy.study(corpus, tmp_path / "run", recipe="egemaps", folds=2, audit=False)
    assert result.metrics["uar"].value > 0.9 and result.provenance.features == 88
    audio = phrase(999, hoarse=True)
    loud, soft = hearwhy.predict(result, [audio, audio.with_samples(audio.samples / 8)])
    assert loud.prediction == "hoarse" and soft.probabilities == pytest.approx(loud.probabilities, abs=1e-3)


def test_tasks_side_by_side_show_what_pooling_them_hides(two_tasks, tmp_path):
    """Only the difference between a person's two values tells their label."""
    own_level = np.repeat(np.random.default_rng(0).normal(0, 1, 24), 2)
    sign = np.where(two_tasks["label"] == "hoarse", 1, -1) * np.tile([1, -1], 24)
    table = table_of(two_tasks, own_level + sign)
    options = {"features": table, "folds": 2}
    assert hearwhy.study(two_tasks, tmp_path / "pooled", audit=False, **options).metrics["uar"].value < 0.65
    result = hearwhy.study(two_tasks[1:], tmp_path / "run", combine_tasks=True, **options)
    assert result.metrics["uar"].value > 0.9 and result.recordings == 23 and "missing-task" in codes(result)
    assert {each.name for each in result.input_effects} == {"sentence: value", "story: value"}
    assert "age" in {each.name for each in result.audit.shortcuts}
    assert len({row["speaker"] for row in read_rows(tmp_path / "run" / "predictions.csv")}) == 23
    said = hearwhy.predict(result, two_tasks[1:6], features=table)
    assert [(each.prediction, each.trained_on) for each in said] == [(None, None), ("hoarse", True), ("healthy", True)]
    assert "task sentence" in said[0].reason and said.rows[1]["speaker"] == "person001"


@pytest.mark.parametrize(("recipe", "options"), [("default", {}), ("clinic-measures", {"epochs": 2})])
def test_a_saved_model_of_combined_tasks_decides_as_in_its_study(two_tasks, tmp_path, recipe, options):
    studied, others = two_tasks[:24], two_tasks[24:32]
    result = hearwhy.study(
        studied, tmp_path / "run", recipe=recipe, combine_tasks=True, test=others, folds=2, audit=False, **options
    )
    wanted = [each.probabilities["hoarse"] for each in result.test_predictions]
    again = hearwhy.score(result, others[::-1], tmp_path / "scored").predictions[::-1]
    assert len(wanted) == 4 and [each.probabilities["hoarse"] for each in again] == pytest.approx(wanted, abs=1e-4)
    assert recipe != "default" or result.test.metrics["auc"].value == 1
    assert all(fold.best_epoch == 2 for fold in result.learning)  # so few held-out speakers choose no epoch


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"recipe": "attention-cnn"}, "does not apply to 'attention-cnn'"),
        ({"stress": 5}, "about single recordings"),
        ({"where": "task=story"}, "names only 'story'"),
        ({"recipe": "features"}, "Name it with --features"),
    ],
)
def test_what_cannot_be_combined_is_an_error(two_tasks, tmp_path, options, cause):
    with pytest.raises(hearwhy.InputError, match=cause):
        hearwhy.study(two_tasks, tmp_path, combine_tasks=True, **options)
