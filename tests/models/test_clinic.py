"""The recipes of measures, CLINIC, intelligibility and the segmenter, from the corpus to their use."""

import json
import shutil

import numpy as np
import pytest
from support import edited_recipe, make_ddk_corpus, read_json, read_rows, renamed, write_rows
from tiny_networks import with_stand_ins

import hearwhy
from hearwhy.core.errors import InputError
from hearwhy.inference.vote import vote

QUICK = {"folds": 2, "audit": False, "reasons": False}


def manifest(folder, rows, **names):
    return write_rows(folder / "manifest.csv", renamed(rows, **{"rating": None, "marks": None} | names))


@pytest.fixture(scope="module")
def others(tmp_path_factory):
    return make_ddk_corpus(tmp_path_factory.mktemp("others"), 18, first=100, tasks=("pa",))


@pytest.fixture(scope="module")
def rater(ddk_rows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rater")
    recipe = edited_recipe(folder, "intelligibility", epochs=8, batch=8)
    corpus = manifest(folder, ddk_rows, rating="intelligibility")
    return hearwhy.study(corpus, folder / "run", recipe=recipe, contest=0, **QUICK)


def test_measures_need_no_download_and_say_what_decided(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.hf_hub_download", None)
    result = hearwhy.study(corpus, tmp_path, recipe="measures", stress=4)
    assert result.metrics["uar"].value > 0.9 and "sex" not in result.provenance.measures
    strongest = {each.name: each for each in result.measure_relevance.measures[:5]}
    assert strongest["hnr_db"].low > 0 > strongest["hnr_db"].high
    (explanation,) = hearwhy.explain(result, corpus / "person001_0.wav", tmp_path / "why").explanations
    evidence = explanation.evidence
    assert sum(each.shapley for each in evidence.measures) == pytest.approx(
        evidence.score - evidence.baseline, abs=1e-4
    )
    assert 1 / (1 + np.exp(-evidence.score)) == pytest.approx(explanation.probabilities["hoarse"], abs=1e-4)
    with pytest.raises(InputError, match="Choose from: shapley"):
        hearwhy.explain(result, corpus / "person001_0.wav", method="occlusion")


@pytest.mark.usefixtures("one_example")
def test_clinic_fuses_votes_and_copes_without_sex(ddk_rows, others, tmp_path):
    corpus, recipe = (
        manifest(tmp_path, ddk_rows[:24]),
        edited_recipe(tmp_path, "clinic", layers=1, epochs=12, batch=4),
    )
    text = recipe.read_text(encoding="utf-8")
    for real in ("microsoft/resnet-50", "facebook/wav2vec2-base-960h"):
        text = text.replace(f'"{real}"', json.dumps(with_stand_ins({"checkpoint": real}, tmp_path)["checkpoint"]))
    recipe.write_text(text, encoding="utf-8")
    result = hearwhy.study(corpus, tmp_path / "run", recipe=recipe, contest=0, augment="none", **QUICK)
    assert result.vote.people == 12 and len(result.learning) == 2 and result.provenance.tasks == ["pa", "pataka"]
    assert {"sex", "ddk_rate_per_s"} < set(
        result.provenance.measures
    ) and "intelligibility" not in result.provenance.measures
    assert sum(result.measure_relevance.branches.values()) == pytest.approx(1, abs=1e-3)
    rows = hearwhy.predict(result, manifest(tmp_path / "new", ddk_rows[24:28])).rows
    assert rows[0]["vote"] == rows[1]["vote"] and "sex" not in rows[0]["reason"]
    assert "no sex was given" in hearwhy.predict(result, others[0]["file"])[0].reason
    by_measures, by_map = hearwhy.explain(
        result, others[0]["file"], sex="F", method=["shapley", "grad-cam"], reasons=False
    ).explanations
    assert set(by_measures.evidence.branches) == {"measures", "mel", "wav2vec"} and by_map.faithfulness
    assert all(set(each.per_class) == {"0", "1", "2"} for each in by_measures.evidence.measures)


def test_a_tie_goes_to_the_higher_mean_probability():
    tied = vote("ab", np.array([[0.9, 0.1], [0.9, 0.1], [0.4, 0.6], [0.4, 0.6]]))
    assert (tied.prediction, str(tied)) == ("a", "a: 2; b: 2; tie")
    assert vote("ab", np.array([[1, 0], [0.49, 0.51], [0.49, 0.51]])).prediction == "b"


@pytest.mark.usefixtures("one_example")
def test_the_label_is_never_an_input(ddk_rows, tmp_path):
    corpus = manifest(tmp_path, ddk_rows[::2], rating="intelligibility")
    for label, other in (("sex", "intelligibility"), ("intelligibility", "sex")):
        inputs = hearwhy.study(
            corpus, tmp_path / label, recipe="clinic-measures", epochs=1, label=label, **QUICK
        ).provenance.measures
        assert label not in inputs and other in inputs


@pytest.mark.usefixtures("one_example")
def test_a_number_is_learned_and_explained(ddk_rows, tmp_path):
    recipes = ["measures", edited_recipe(tmp_path, "clinic-measures", learning_rate=0.003, batch=8)]
    corpus = manifest(tmp_path, [row | {"label": 100 + 20 * row["label"]} for row in ddk_rows])
    for study in hearwhy.study(corpus, tmp_path / "run", recipe=recipes, regression=True, **QUICK).studies.values():
        assert study.metrics["mae"].value < 12 and study.measure_relevance.about == "higher"


def test_a_rater_feeds_measure_and_clinic(rater, others, tmp_path):
    assert rater.outcome.kind == "ordered" and rater.metrics["spearman"].value > 0.5
    rated = hearwhy.measure([row["file"] for row in others], task="pa", intelligibility=rater.model)
    pairs = [
        (row.values["intelligibility"], given["rating"])
        for row, given in zip(rated, others, strict=True)
        if "intelligibility" in row.values
    ]
    assert np.corrcoef(np.transpose(pairs))[0, 1] > 0.5 and rated.warnings[0].code == "simulated"
    copy = shutil.copytree(rater.folder, tmp_path / "rater")
    result = hearwhy.study(
        manifest(tmp_path, others), tmp_path / "run", recipe="clinic-measures", intelligibility=copy, **QUICK
    )
    shutil.rmtree(copy)
    (explanation,) = hearwhy.explain(result, others[1]["file"], sex="f").explanations
    value = next(each.value for each in explanation.evidence.measures if each.name == "intelligibility")
    assert value == pytest.approx(rated[1].values["intelligibility"], abs=0.3)


def test_a_rater_that_heard_the_speakers_is_refused(rater, ddk_rows, trained, tmp_path):
    for model, cause in ((rater.model, "trained on speakers of this corpus"), (trained.model, "no numeric rating")):
        with pytest.raises(InputError, match=cause):
            hearwhy.study(
                manifest(tmp_path, ddk_rows), tmp_path / "run", recipe="clinic-measures", intelligibility=model
            )


def test_the_segmenter_learns_from_textgrids(ddk_rows, others, trained, tmp_path):
    recipe = edited_recipe(tmp_path, "ddk-segmenter", layers=2, epochs=10, batch=4)
    with pytest.raises(InputError, match="tier named `syllables`"):
        hearwhy.study(manifest(tmp_path, ddk_rows), tmp_path / "run", recipe=recipe)
    corpus, test = (
        manifest(tmp_path / name, rows, marks="textgrid", label=None) for name, rows in (("a", ddk_rows), ("b", others))
    )
    result = hearwhy.study(corpus, tmp_path / "run", recipe=recipe, folds=2, test=test)
    assert min(each["syllable_f1"].value for each in (result.metrics, result.signal, result.test.metrics)) > 0.95
    assert (
        len(read_rows(result.folder / "predictions.csv")) == 48
        and read_json(result.folder / "results.json")["simulated"]
    )
    (row,) = hearwhy.measure(others[0]["file"], task="pa", segmenter=result.folder)
    assert (row.values["ddk_syllables"], row.segmenter) == (12, "lstm")
    with pytest.raises(InputError, match="measure --segmenter"):
        hearwhy.predict(result.folder, others[0]["file"])
    with pytest.raises(InputError, match="finds no syllables"):
        hearwhy.measure(others[0]["file"], task="pa", segmenter=trained.model)


def test_a_damaged_textgrid_costs_only_its_own_row(ddk_rows, tmp_path):
    (broken := tmp_path / "broken.TextGrid").write_text("not a TextGrid")
    unmarked = [row | {"marks": ""} for row in ddk_rows[3:]]
    corpus = manifest(tmp_path, [ddk_rows[0] | {"marks": broken}, *ddk_rows[1:3], *unmarked], marks="textgrid")
    result = hearwhy.study(corpus, tmp_path / "run", recipe="measures", **QUICK)
    assert [each.code for each in result.skipped] == ["textgrid"]
    first, *others = hearwhy.predict(result, corpus)
    assert first.status == "refused" and "damaged" in first.reason and all(each.prediction for each in others)
