"""A sheet of speakers, and the rows and classes that a user picks."""

import numpy as np
import pandas
import pytest
from support import write_rows

import hearwhy
from hearwhy.core.arguments import names_in
from hearwhy.experiment.corpora import read_corpora
from hearwhy.experiment.options import StudyOptions
from hearwhy.recipe.loading import load_recipe

GROUPS = ("healthy", "ALS", "palsy, left", "other")


def read(corpus, **options):
    return read_corpora(StudyOptions.checked({"corpus": corpus, "out": "out", "folds": 2, **options}), RECIPE)


RECIPE = load_recipe("default")[1]


@pytest.fixture
def manifest(tmp_path):
    rows = [
        {"file": f"{n}-{task}.wav", "speaker": f"{n:03d}", "label": GROUPS[n % 4], "task": task, "grade": n % 4}
        for n in range(16)
        for task in ("/pa/", "vowel")
    ]
    return write_rows(tmp_path / "manifest.csv", rows)


@pytest.mark.parametrize(
    ("options", "classes", "rows"),
    [
        ({"keep": "Healthy, als"}, ("ALS", "healthy"), 16),
        ({"drop": ["palsy, left", "other"]}, ("ALS", "healthy"), 16),
        ({"merge": "ill=als,other", "drop": "palsy, left"}, ("healthy", "ill"), 24),
        ({"merge": {"ill": ["ALS", "other"]}, "keep": "ill,healthy"}, ("healthy", "ill"), 24),
        ({"merge": "Other=als"}, ("healthy", "Other", "palsy, left"), 32),
        ({"label": "grade", "merge": {"low": [0, 1], "high": [2.0, 3]}}, ("high", "low"), 32),
        ({"label": "grade", "drop": 3, "where": {"task": "pa"}}, ("0", "1", "2"), 12),
        ({"where": ["label!=other,als", "Speaker ID != 000"]}, ("healthy", "palsy, left"), 14),
    ],
)
def test_classes_are_kept_dropped_and_merged(manifest, options, classes, rows):
    found = read(manifest, **options)
    assert (found.outcome.classes, len(found.training), found.training.skipped) == (classes, rows, ())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"keep": "helthy,als"}, "Did you mean 'healthy'"),
        ({"keep": "als"}, "one class only"),
        ({"merge": "als,other"}, "Write it as"),
        ({"merge": ["a=als", "b=als,other"]}, "into two classes"),
        ({"where": "task"}, "no condition"),
        ({"where": "task=vowl"}, "Did you mean 'vowel'"),
        ({"where": ["task=pa", "task=vowel"]}, "No row meets"),
    ],
)
def test_a_wrong_choice_is_an_error(manifest, options, cause):
    with pytest.raises(hearwhy.InputError, match=cause):
        read(manifest, **options)


def test_a_sheet_is_joined_as_a_spreadsheet_saves_it(manifest, tmp_path):
    lines = ["Our cohort;;;", "Code;Gender;Age;Label", *(f"{n};Female;6{n % 10},5;{GROUPS[n % 4]}" for n in range(14))]
    (tmp_path / "people.csv").write_text("\n".join([*lines, "14;M;70;ALS"]))
    found = read(manifest, speakers=tmp_path / "people.csv", where="age!=70")
    second = found.training.recordings[2]
    assert (second.speaker, second.sex, second.age, len(found.training)) == ("001", "f", 61.5, 30)
    assert [(each.code, each.files) for each in found.notices] == [
        ("not-in-sheet", ("015",)),
        ("sheet-differs", ("014",)),
    ]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([{"id": "anna", "age": 60}], "names a speaker of the corpus, such as 000"),
        ([{"speaker": "001", "age": 60}, {"speaker": "001", "age": 61}], "several rows that differ for 001"),
    ],
)
def test_a_sheet_that_does_not_fit_is_an_error(manifest, rows, cause):
    with pytest.raises(hearwhy.InputError, match=cause):
        read(manifest, speakers=pandas.DataFrame(rows))


def test_a_dataframe_is_read_as_its_csv_is(manifest, monkeypatch):
    monkeypatch.chdir(manifest.parent)
    frame = pandas.read_csv(manifest, dtype={"speaker": str})
    frame["age"] = [None, *range(41, 72)]  # floats, because of the gap
    frame["start"] = pandas.to_timedelta(1.5, unit="s")
    frame["Date"] = pandas.Timestamp("2026-03-31")
    frame.to_csv(manifest, index=False, float_format="%g")
    assert read(frame.set_index(["file", "start"])).training == read(manifest).training


@pytest.mark.parametrize(("where", "rows"), [("grade>=2", 16), ("grade <= 2", 24), ("grade>0", 24), ("grade!=0", 24)])
def test_a_condition_may_be_a_bound(manifest, where, rows):
    assert len(read(manifest, where=where).training) == rows


def test_a_slip_in_a_column_of_parts_is_no_reason_to_pool_them(manifest):
    frame = pandas.read_csv(manifest).assign(partition=["train"] * 24 + ["test"] * 7 + ["tset"])
    with pytest.raises(hearwhy.InputError, match="tset"):
        read(frame)


def test_features_that_are_left_out_or_give_the_label_away_are_named():
    frame = pandas.DataFrame({"file": [f"{n}.wav" for n in range(40)], "speaker": range(40), "label": [*range(4)] * 10})
    features = frame[["file"]].assign(age=30, dx=frame["label"], jitter=["--undefined--", 0.5] * 20)
    found = read(frame.assign(age=30), features=features, merge={"ill": [1, 2, 3], "healthy": [0]})
    messages = {each.code: each.message for each in found.notices}
    assert found.features == ("dx", "jitter")
    assert "age" in messages["features-left-out"] and "dx" in messages["feature-is-label"]


@pytest.mark.parametrize("form", [list, iter, np.array, pandas.Index, pandas.Series])
def test_several_names_may_come_in_any_collection(form):
    assert names_in(form(["pa", "ta,ka"])) == ["pa", "ta", "ka"]
