"""A finished study used again: scored on another corpus, run again, and as embeddings."""

import datetime
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pandas
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from support import RATE, codes, make_corpus, phrase, read_json, read_rows, write_rows

import hearwhy
from hearwhy.core.pretrained import REVISIONS
from hearwhy.data.folders import manifest_in
from hearwhy.inference.saved_model import open_model


@pytest.fixture(scope="module")
def others(tmp_path_factory):
    return make_corpus(tmp_path_factory.mktemp("others"), speakers=12, takes=1, first=50)


def test_a_saved_model_is_scored_as_it_predicts(run, trained, others, tmp_path):
    names = {"healthy": ("control", "control"), "hoarse": ("nodules", "palsy")}
    rows = [row | {"label": names[row["label"]][at % 4 // 2], "status": "new"} for at, row in enumerate(others)]
    manifest = write_rows(tmp_path / "m.csv", [*rows, rows[0] | {"file": "missing.wav"}])
    status, _, errors = run("score", trained.model, manifest, "--out", tmp_path / "out")
    assert status == 2 and "--merge NAME=CLASS" in errors
    merge = ("--merge", "hoarse=nodules,palsy", "--merge", "healthy=control")
    status, printed, _ = run("score", trained.model, manifest, "--out", tmp_path / "out", *merge)
    results, written = read_json(tmp_path / "out" / "results.json"), read_rows(tmp_path / "out" / "predictions.csv")
    assert status == 0 and "12 speakers it had not heard" in printed and len(results["skipped"]) == 1
    said = [each.probabilities["hoarse"] for each in hearwhy.predict(trained, manifest)[:12]]
    assert [float(row["p_hoarse"]) for row in written] == pytest.approx(said, abs=1e-3)
    right = np.mean([row["prediction"] == row["label"] for row in written])
    assert results["metrics"]["accuracy"]["value"] == pytest.approx(right, abs=1e-4)
    assert {"age", "sex"} <= {each["name"] for each in results["audit"]["shortcuts"]}
    assert (written[0]["age"], written[0]["manifest_status"]) == (str(others[0]["age"]), "new")
    assert "person0" not in (tmp_path / "out" / "report.html").read_text("utf-8")
    assert hearwhy.rerun(tmp_path / "out", tmp_path / "again").metrics["uar"].model_dump() == results["metrics"]["uar"]


def test_a_model_is_not_scored_on_whom_it_has_heard(trained, corpus, others, tmp_path):
    rows = read_rows(corpus / "manifest.csv")
    with pytest.raises(hearwhy.InputError, match=r"trained on speakers of this corpus.*: renamed\."):
        hearwhy.score(trained, pandas.DataFrame([*others, rows[0] | {"speaker": "renamed"}]), tmp_path / "out")
    alone = shutil.copytree(trained.model, tmp_path / "alone" / "model")
    result = hearwhy.score(alone, pandas.DataFrame(others), tmp_path / "out", keep="hoarse")
    assert {"unchecked-overlap", "no-audit"} <= codes(result) and "chance" not in codes(result)
    assert "who are all “hoarse”" in str(result) and "not heard" not in str(result)


def test_a_study_is_run_again_from_its_results_alone(run, others, tmp_path, lean):
    recipe = tmp_path / "mine.toml"
    recipe.write_text(hearwhy.recipes("default").replace("pairs = 500", "pairs = 0"))
    manifest = write_rows(tmp_path / "m.csv", others)
    first = hearwhy.study(manifest, tmp_path / "run", recipe=recipe, folds=2, seed=3, **lean)
    call = first.call
    assert call.revisions == {"openai/whisper-tiny": REVISIONS["openai/whisper-tiny"]}
    assert "--seed 3 --no-audit" in call.command_line and datetime.date.fromisoformat(call.date)
    recipe.unlink()
    moved = [row | {"file": shutil.copy(row["file"], tmp_path)} for row in others]
    again = ("rerun", tmp_path / "run" / "results.json", "--out", tmp_path / "again")
    assert run(*again, "--corpus", write_rows(tmp_path / "moved.csv", moved))[0] == 0
    weights = [(tmp_path / name / "model" / "weights.safetensors").read_bytes() for name in ("run", "again")]
    assert weights[0] == weights[1]
    for changed in ([moved[0] | {"age": 99}, *moved[1:]], [moved[0] | {"file": moved[2]["file"]}, *moved[1:]]):
        write_rows(manifest, changed)
        status, _, errors = run(*again, "--overwrite")
        assert status == 2 and "have changed: the corpus" in errors


def test_a_dataframe_goes_in_and_comes_out(others, tmp_path, lean):
    frame = pandas.DataFrame(others).assign(room="007")
    result = hearwhy.study(frame, tmp_path / "run", folds=2, **lean)
    table = result.predictions.to_frame()
    pandas.testing.assert_frame_equal(table[frame.columns], frame, check_dtype=False)
    assert table["age"].dtype.kind == "i" and hearwhy.rerun(result, tmp_path / "again").metrics == result.metrics
    assert hearwhy.predict(result, frame).to_frame()["age"].tolist() == frame["age"].tolist()
    assert hearwhy.predict(result, frame["file"]).to_frame()["file"].tolist() == frame["file"].tolist()
    assert hearwhy.measure(frame[:1], task="speech").to_frame()["label"].tolist() == ["healthy"]


def test_pandas_is_not_imported_for_those_who_do_not_use_it():
    script = "import sys, hearwhy; hearwhy.study, hearwhy.measure; print('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"


def test_the_embeddings_are_what_a_models_head_reads(run, trained, others, tmp_path):
    manifest = write_rows(tmp_path / "m.csv", [*others[:3], others[3] | {"file": "missing.wav"}])
    status, _, errors = run("embed", manifest, "--out", tmp_path / "e.csv", "--model", trained.model)
    table = pandas.read_csv(tmp_path / "e.csv")
    assert status == 0 and "missing.wav" in errors and table["status"].tolist() == ["ok", "ok", "ok", "refused"]
    values = table.filter(like="embedding_").to_numpy()
    assert np.isnan(values[3]).all() and table["age"].tolist() == [row["age"] for row in others[:4]]
    said = [each.probabilities["hoarse"] for each in hearwhy.predict(trained, manifest)[:3]]
    assert open_model(trained, "cpu").model.decide(values[:3]).scores[:, 1] == pytest.approx(said, abs=1e-3)
    assert hearwhy.embed(manifest).values[:3, : values.shape[1]] == pytest.approx(values[:3], abs=1e-3)
    assert manifest_in(tmp_path) == manifest  # the table has a file and a label too


def test_the_embedder_works_in_a_pipeline(others):
    frame = pandas.DataFrame(others)
    embedder = pickle.loads(pickle.dumps(hearwhy.Embedder(layers=1)))
    steps = make_pipeline(embedder, StandardScaler(), RidgeClassifier())
    assert cross_val_score(steps, frame["file"], frame["label"], cv=2).mean() > 0.8
    whole = embedder.transform(frame)
    assert np.array_equal(whole[::-1], embedder.transform(frame[["file"]].to_numpy()[::-1]))
    named = embedder.set_output(transform="pandas").transform(frame[2:4])
    assert (named.index.tolist(), named.columns[0], named.shape[1]) == ([2, 3], "embedding_0", whole.shape[1])
    rows = np.stack([phrase().samples[:8000], np.zeros(8000)])
    with pytest.raises(hearwhy.InputError, match="array 2 cannot be used"):
        hearwhy.Embedder(rate=RATE).transform(rows)
    assert np.isnan(hearwhy.Embedder(rate=RATE, unusable="nan").transform(rows)[:, 0]).tolist() == [False, True]


def test_the_embedder_passes_scikit_learns_checks():
    """Their few random numbers are no speech, so they give rows of NaN."""
    check_estimator(hearwhy.Embedder(layers=1, rate=RATE, unusable="nan"), on_skip=None)
