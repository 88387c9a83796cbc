"""Given splits, leaving out speakers or sites, and repeats."""

import numpy as np
import pytest
from support import codes, read_json, read_rows, write_rows

import hearwhy
from hearwhy.core.outcome import Outcome
from hearwhy.data.corpus import read_corpus
from hearwhy.data.subsets.split import split_column
from hearwhy.evaluation.protocol.repeats import Repeats
from hearwhy.evaluation.scores import score, score_repeated
from hearwhy.model.model import Decisions
from hearwhy.training.calibration import calibrate
from hearwhy.training.metrics import resample_speakers
from hearwhy.training.nuisance import Nuisance, damped_kernel

OTHER_FADES = 0.01  # which three recordings are faded to silence depends on the whole corpus


def with_column(corpus, path, name, cell_of):
    """`cell_of` is given the speaker's number. Each has their first recording only."""
    rows = read_rows(corpus / "manifest.csv")[::2]
    return write_rows(path, [row | {name: cell_of(int(row["speaker"][-3:]))} for row in rows])


def part_of(speaker):
    return "Train" if speaker < 12 else "devel" if speaker < 18 else "TEST"


def chances(predictions):
    return [each.probabilities["hoarse"] for each in predictions]


def test_the_test_rows_never_reach_a_model_and_the_dev_rows_are_scored_from_train(corpus, tmp_path, lean):
    manifest = with_column(corpus, tmp_path / "all.csv", "Split", part_of)
    result = hearwhy.study(manifest, tmp_path / "run", folds=2, **lean)
    assert (result.speakers, result.dev.speakers, result.test.speakers) == (18, 6, 6)
    rows = read_rows(manifest)
    assert [each.trained_on for each in hearwhy.predict(result, manifest)] == [True] * 18 + [False] * 6
    # Without test rows, the dev rows are held out, so this model is that of the train rows.
    two = hearwhy.study(write_rows(tmp_path / "two.csv", rows[:18]), tmp_path / "two", folds=2, **lean)
    assert (two.speakers, two.dev, two.test.speakers) == (12, None, 6)
    from_train = [float(row["p_hoarse"]) for row in read_rows(tmp_path / "run" / "dev_predictions.csv")]
    assert from_train == pytest.approx(chances(two.test_predictions), abs=OTHER_FADES)


@pytest.mark.parametrize(
    ("name", "cell_of", "options", "cause"),
    [
        ("split", lambda speaker: "tset" if speaker > 20 else "train", {}, "holds tset"),
        ("split", lambda _: "test", {}, "no row for training"),
        ("split", part_of, {"split": "splt"}, "Did you mean 'split'"),
        ("site", lambda speaker: speaker % 2, {"folds_by": "site"}, "Without the site '0'.* 'healthy' has 0"),
        ("site", lambda _: "a", {"folds_by": "site"}, "same 'site'"),
        ("site", str, {"folds_by": "site", "folds": 3}, "--folds does not apply"),
        ("site", str, {"folds_by": "speaker"}, "--folds loso"),
        ("site", str, {"folds": "loso", "repeats": 3}, "Drop --repeats"),
        ("site", str, {"folds": "site"}, "--folds-by takes a column"),
    ],
)
def test_a_protocol_that_cannot_be_followed_stops_the_study(corpus, tmp_path, name, cell_of, options, cause):
    with pytest.raises(hearwhy.InputError, match=cause):
        hearwhy.study(with_column(corpus, tmp_path / "m.csv", name, cell_of), tmp_path / "run", **options)


@pytest.mark.parametrize(
    ("column", "cells", "options"),
    [("split", ("train", "test"), {}), ("split", ("train", "dev", "test"), {}), ("site", "ab", {"folds_by": "site"})],
)
def test_no_speaker_may_lie_on_two_sides(corpus, tmp_path, column, cells, options):
    rows = read_rows(corpus / "manifest.csv")
    rows = [row | {column: cells[at * len(cells) // len(rows)]} for at, row in enumerate(rows)]
    rows[0][column] = cells[1]
    with pytest.raises(hearwhy.InputError, match=r"These speakers.*: person000\."):
        hearwhy.study(write_rows(tmp_path / "m.csv", rows), tmp_path / "run", **options)


@pytest.mark.parametrize(
    ("name", "cell_of", "named", "honoured"),
    [
        ("partition", part_of, None, "partition"),
        ("set", lambda speaker: "test" if speaker else "words", None, None),
        ("phase", part_of, None, None),
        ("phase", part_of, "Phase", "phase"),
        ("split", part_of, "none", None),
    ],
)
def test_which_column_is_a_split(corpus, tmp_path, name, cell_of, named, honoured):
    assert split_column(read_corpus(with_column(corpus, tmp_path / "m.csv", name, cell_of)), named) == honoured


def test_class_folders_may_lie_within_train_and_test(tmp_path):
    for name in ("train/sick/a.wav", "train/well/b.wav", "test/sick/c.wav"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    found = read_corpus(tmp_path, one_speaker_per_file=True)
    assert (found.column("split"), found.column("label")) == (["test", "train", "train"], ["sick", "sick", "well"])


def test_a_split_column_of_something_else_is_pointed_out(corpus, tmp_path, lean):
    manifest = with_column(corpus, tmp_path / "m.csv", "split", lambda speaker: speaker % 3)
    assert "split-unused" in codes(hearwhy.study(manifest, tmp_path / "run", folds=2, **lean))


def test_leaving_out_each_speaker_equals_a_study_without_that_speaker(corpus, tmp_path, lean):
    rows = read_rows(corpus / "manifest.csv")[:20]
    result = hearwhy.study(write_rows(tmp_path / "m.csv", rows), tmp_path / "run", folds="LOSO", **lean)
    assert [row["fold"] for row in result.predictions.rows] == [1 + at // 2 for at in range(20)]
    assert "one speaker at a time (10 folds)" in (tmp_path / "run" / "report.html").read_text("utf-8")
    rest, one = write_rows(tmp_path / "rest.csv", rows[:-2]), write_rows(tmp_path / "one.csv", rows[-2:])
    literal = hearwhy.study(rest, tmp_path / "literal", test=one, folds=2, **lean)
    assert chances(result.predictions[-2:]) == pytest.approx(chances(literal.test_predictions), abs=OTHER_FADES)


def test_each_site_is_left_out_in_turn(corpus, tmp_path, lean):
    manifest = with_column(corpus, tmp_path / "m.csv", "site", lambda speaker: ("10", "9", "")[speaker // 11])
    result = hearwhy.study(manifest, tmp_path / "run", folds_by="Site", **lean)
    assert [row["fold"] for row in result.predictions.rows] == [2] * 11 + [1] * 11 and "no-fold" in codes(result)
    assert [(each.name, each.speakers) for each in result.by_fold] == [("9", 11), ("10", 11)]
    right = np.mean([row["label"] == row["prediction"] for row in result.predictions.rows[:11]])
    assert result.by_fold[1].metrics["accuracy"].value == pytest.approx(right, abs=1e-4)
    assert "By the site that was left out" in (tmp_path / "run" / "report.html").read_text("utf-8")


def test_a_small_study_is_repeated_as_a_loop_over_seeds_would(corpus, tmp_path, lean, monkeypatch):
    monkeypatch.setattr("hearwhy.experiment.study_folds.USUAL_REPEATS", 2)
    manifest = with_column(corpus, tmp_path / "m.csv", "note", lambda _: "")
    result = hearwhy.study(manifest, tmp_path / "run", folds=2, seed=7, **lean)
    loop = [
        hearwhy.study(manifest, tmp_path / str(seed), folds=2, seed=seed, repeats=1, **lean)
        for seed in result.repeats.seeds
    ]
    assert result.repeats.metrics["auc"].values == [each.metrics["auc"].value for each in loop]
    singles = [chances(each.predictions) for each in loop]
    assert singles[0] != singles[1] and chances(result.predictions) == pytest.approx(np.mean(singles, 0), abs=2e-6)
    written = [float(row["p_hoarse"]) for row in read_rows(tmp_path / "run" / "repeat_predictions.csv")]
    assert written == [*singles[0], *singles[1]]
    assert read_json(tmp_path / "run" / "results.json")["protocol"]["repeats"] == 2


@pytest.mark.parametrize(("averages_decisions", "value"), [(False, 0.7), (True, 0.9)])
def test_the_interval_includes_the_spread_between_repeats(averages_decisions, value):
    outcome, speakers = Outcome("label", "classes", ("a", "b"), "b"), np.arange(200)
    truth, resamples = speakers % 2, resample_speakers(speakers, 0)

    def decided(wrong, sureness):
        scores = np.where(np.eye(2)[truth ^ (speakers < wrong)], sureness, 1 - sureness)
        return Decisions(scores, scores > 0.5, np.zeros(200, dtype=bool), np.full((200, 2), np.nan))

    singles = [decided(20, 0.9), decided(100, 0.6)]
    good, bad = (score(outcome, truth, each, speakers, resamples).headline for each in singles)
    both = score_repeated(outcome, truth, Repeats(singles, averages_decisions), speakers, resamples).headline
    assert both.value == value and bad.low < both.low < bad.value and good.value < both.high <= good.high


def test_damping_the_products_equals_damping_the_features():
    random = np.random.default_rng(0)
    features, changes = random.normal(size=(12, 40)), 0.1 * random.normal(size=(8, 40))
    both = np.vstack([features, changes])
    kernel, taken = damped_kernel(both @ both.T, len(features))
    nuisance = Nuisance.of(changes)
    damped = nuisance.damped(features)
    assert kernel == pytest.approx(damped @ damped.T, abs=1e-4)
    assert features - taken.T @ changes == pytest.approx(nuisance.damped(damped), abs=1e-5)


def test_few_held_out_speakers_leave_the_threshold_alone():
    held_out = np.array([[0.0, 3.0], [0.0, 4.0], [0.0, 6.0], [0.0, 7.0]])
    truth = np.array([0, 0, 1, 1])
    for centred, decided in ((True, [0, 0, 1, 1]), (False, [1, 1, 1, 1])):
        matrix, bias = calibrate(held_out, truth, np.ones(4), ordered=False, centred=centred)
        assert (held_out @ matrix + bias).argmax(axis=1).tolist() == decided
