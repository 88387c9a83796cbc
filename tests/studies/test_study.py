import inspect
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from support import RATE, codes, make_corpus, phrase, read_json, read_rows, renamed, save, write_rows

import hearwhy
from hearwhy.audio.decode import read_audio
from hearwhy.audio.resample import resample
from hearwhy.audio.simulate import Voice, vowel
from hearwhy.experiment.options import StudyOptions
from hearwhy.experiment.study_recipes import study_recipes


def test_a_study_writes_what_the_interface_promises(trained):
    results = read_json(trained.folder / "results.json")
    assert results["format"] == 1 and results["metrics"]["uar"]["value"] > 0.95
    names = "accuracy uar precision recall f1 mcc auc pr_auc sensitivity specificity ppv npv prevalence".split()
    for scores in (results["metrics"], results["speaker_metrics"]):
        assert set(scores) == set(names) and all(m["low"] <= m["value"] <= m["high"] for m in scores.values())
    rows = read_rows(trained.folder / "predictions.csv")
    assert len(rows) == 48 and len({(row["speaker"], row["fold"]) for row in rows}) == 24
    assert np.mean([row["prediction"] == row["label"] for row in rows]) == pytest.approx(
        trained.metrics["accuracy"].value, abs=1e-4
    )
    assert "UAR" in trained._repr_html_()


def test_the_same_seed_gives_the_same_files(trained, corpus, tmp_path):
    hearwhy.study(corpus, tmp_path, stress=12)
    again, first = (read_json(folder / "results.json") for folder in (tmp_path, trained.folder))
    again["call"]["date"] = first["call"]["date"]  # midnight may lie between them
    assert again == first
    for name in ("predictions.csv", "report.html", "model/weights.safetensors"):
        assert (tmp_path / name).read_bytes() == (trained.folder / name).read_bytes(), name


@pytest.mark.usefixtures("one_example")
def test_embeddings_are_cached_by_content_for_their_owner_alone(trained, corpus, cache, tmp_path):
    rows = read_rows(corpus / "manifest.csv")
    moved = [row | {"file": shutil.copy(row["file"], tmp_path / f"{n}.wav")} for n, row in enumerate(rows)]
    before = set(cache.rglob("*"))
    again = hearwhy.study(write_rows(tmp_path / "manifest.csv", moved), tmp_path / "run", audit=False, reasons=False)
    assert set(cache.rglob("*")) == before and again.metrics == trained.metrics
    private = [*before, again.folder / "private", *(again.folder / "private").iterdir()]
    assert os.name == "nt" or not any(path.stat().st_mode & 0o077 for path in private)


@pytest.mark.usefixtures("one_example")
def test_bad_rows_are_listed_and_the_rest_is_used(run, corpus, tmp_path):
    rows = read_rows(corpus / "manifest.csv")
    (tmp_path / "corrupt.wav").write_bytes(b"junk" * 99)
    (tmp_path / "empty.wav").touch()
    save(tmp_path / "silent.wav", phrase().with_samples(np.zeros(RATE)))
    rows[1]["file"] = str(save(tmp_path / "narrow.wav", resample(phrase(1), 8000)))
    rows += [rows[0] | {"file": f"{name}.wav"} for name in ("corrupt", "empty", "missing", "silent")]
    rows[2]["label"] = ""
    status, _, errors = run(
        "study", write_rows(tmp_path / "m.csv", rows), "--out", tmp_path / "run", "--no-audit", "--no-reasons"
    )
    results = read_json(tmp_path / "run" / "results.json")
    assert (status, results["recordings"], len(read_rows(tmp_path / "run" / "skipped.csv"))) == (0, 47, 5)
    assert {"unreadable", "unlabelled", "no-speech", "mixed-rates"} <= {each["code"] for each in results["warnings"]}
    report = (tmp_path / "run" / "report.html").read_text("utf-8")
    assert "corrupt.wav" in errors and "corrupt" not in report and "missing, empty or damaged" in report


@pytest.mark.usefixtures("one_example")
def test_spans_of_one_long_file_equal_separate_files(trained, corpus, tmp_path):
    rows = read_rows(corpus / "manifest.csv")
    parts = [read_audio(corpus / row["file"]) for row in rows]
    edges = np.cumsum([0, *(part.duration for part in parts)])
    save(tmp_path / "long.wav", parts[0].with_samples(np.concatenate([part.samples for part in parts])))
    spans = [row | {"file": "long.wav", "start": edges[n], "end": edges[n + 1]} for n, row in enumerate(rows)]
    result = hearwhy.study(write_rows(tmp_path / "manifest.csv", spans), tmp_path / "run", audit=False, reasons=False)
    assert [p.probabilities for p in result.predictions] == [p.probabilities for p in trained.predictions]


@pytest.mark.usefixtures("one_example")
def test_a_test_corpus_is_scored_by_the_saved_model(corpus, tmp_path):
    make_corpus(tmp_path / "test", speakers=10, takes=1, first=50)
    result = hearwhy.study(
        corpus, tmp_path / "run", test=tmp_path / "test", positive="Healthy", audit=False, reasons=False
    )
    assert (result.test.speakers, result.outcome.positive) == (10, "healthy")
    assert result.test.metrics["uar"].value > 0.85
    written = [float(row["p_hoarse"]) for row in read_rows(tmp_path / "run" / "test_predictions.csv")]
    again = hearwhy.predict(result, tmp_path / "test" / "manifest.csv")
    assert written == pytest.approx([each.probabilities["hoarse"] for each in again], abs=1e-3)


@pytest.mark.parametrize(
    ("speaker", "cause"), [("Person001", "speakers are in both"), ("new", "same audio is in both")]
)
def test_a_test_corpus_may_share_nothing_with_training(run, corpus, tmp_path, speaker, cause):
    test = write_rows(tmp_path / "test.csv", [read_rows(corpus / "manifest.csv")[0] | {"speaker": speaker}])
    status, _, errors = run("study", corpus, "--test", test, "--out", tmp_path / "run")
    assert status == 2 and cause in errors and not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--label", "lable"], "Did you mean 'label'"),
        (["--folds", "13"], "Use --folds 12"),
        (["--folds", "1"], "--folds: Input should be at least 2"),
        (["--seed", "4294967296"], "--seed: Input should be at most 4294967295"),
        (["--measures", "--task", "vowl"], "Did you mean 'vowel'"),
        (["--recipe", "default", "--recipe", "ddk-segmenter"], "Run it alone"),
        (["--positive", "horse"], "Did you mean 'hoarse'"),
        (["--recipe", "defualt"], "Did you mean 'default'"),
        (["--recipe", "default", "--recipe", "default"], "same name"),
        (["--balance", "agee"], "Did you mean 'age'"),
        (["--regression"], "needs numbers"),
        (["--device", "cuda:99"], "not available"),
        (["--encoder", "no/such/encoder"], "cannot be downloaded"),
    ],
)
def test_a_wrong_call_stops_with_cause_and_cure(run, corpus, tmp_path, options, cause):
    status, _, errors = run("study", corpus, "--out", tmp_path / "run", *options)
    assert status == 2 and cause in errors and not (tmp_path / "run").exists()


LABELS_ONLY = (
    *(
        "--positive hoarse",
        "--controls healthy",
        "--regression",
        "--classes",
        "--balance age",
        "--restates age",
        "--stress 5",
    ),
    *("--measures", "--task vowel", "--intelligibility rater", "--contest 5", "--init model", "--tuned-blocks 1"),
)
INAPPLICABLE = {
    "speech-transformer": LABELS_ONLY,
    "ddk-segmenter": (*LABELS_ONLY, "--label label", "--language en", "--encoder other", "--augment time-shift"),
    "default": ("--task vowel", "--intelligibility rater", "--init model", "--epochs 2", "--tuned-blocks 1"),
    "measures": ("--contest 5", "--init model", "--epochs 2", "--encoder other", "--augment spec-augment"),
    "clinic-measures": ("--contest 5", "--encoder other"),
    "clinic-mel": ("--encoder other",),
    "attention-cnn": ("--encoder other", "--tuned-blocks 1"),
    "ast-frozen": ("--tuned-blocks 1",),
}


@pytest.mark.parametrize(("recipe", "option"), [(name, each) for name, own in INAPPLICABLE.items() for each in own])
def test_an_option_that_does_not_apply_stops_the_study_before_the_corpus_is_read(run, tmp_path, recipe, option):
    status, _, errors = run("study", tmp_path / "none", "--out", tmp_path / "run", "--recipe", recipe, *option.split())
    assert status == 2 and option.split()[0] in errors and f"'{recipe}'" in errors


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"recipe": ["default", "measures"], "epochs": 2}, "--epochs does not apply to any .* 'default', 'measures'"),
        ({"label": "transcript", "positive": "yes", "stress": 3}, "--positive does not .* --stress does not"),
        ({"restates": "age", "audit": False}, "--restates does not apply with --no-audit"),
    ],
)
def test_options_that_do_not_apply_are_all_named(tmp_path, options, cause):
    with pytest.raises(hearwhy.InputError, match=cause):
        hearwhy.study(tmp_path / "none", tmp_path / "run", **options)


@pytest.mark.parametrize("name", hearwhy.recipes())
def test_any_recipe_accepts_options_that_ask_for_nothing(name):
    options = StudyOptions(
        corpus="in", out="out", recipe=name, audit=False, stress=0, contest=0, tuned_blocks=0, augment="none"
    )
    assert study_recipes(options)[name].contest.recordings == 0


@pytest.mark.parametrize(
    ("recipes", "options"),
    [
        (
            ["default", "clinic-measures"],
            {"epochs": 2, "task": "pa", "contest": 2, "init": "a", "intelligibility": "b"},
        ),
        (["measures", "ast-finetuned"], {"encoder": "other", "tuned_blocks": 1}),
        (
            ["default"],
            {"measures": True, "task": "vowel", "stress": 5, "audit": False, "encoder": "openai/whisper-base"},
        ),
        (["speech-transformer-scratch"], {"label": "words", "language": "de", "encoder": "other", "epochs": 2}),
        (["attention-cnn"], {"encoder": "none"}),
    ],
)
def test_an_option_applies_if_any_recipe_uses_it(recipes, options):
    assert list(study_recipes(StudyOptions(corpus="in", out="out", recipe=recipes, **options))) == recipes


def test_each_parameter_of_study_is_a_documented_option_with_the_same_default():
    parameters = inspect.signature(hearwhy.study).parameters
    assert set(parameters) == set(StudyOptions.model_fields)
    assert all(f"{name}: " in hearwhy.study.__doc__ for name in parameters)
    defaults = {name: each.default for name, each in parameters.items() if each.default is not each.empty}
    assert StudyOptions(corpus="in", out="out", **defaults) == StudyOptions(corpus="in", out="out")


def test_options_take_the_forms_that_python_callers_give(trained, tmp_path):
    options = StudyOptions(
        corpus="in", out="out", recipe=tmp_path, positive=1, seed=np.int64(3), balance=["age,sex", "site"], init=trained
    )
    assert (options.recipe, options.positive, options.seed) == ((str(tmp_path),), "1", 3)
    assert (options.balance, options.init) == (("age", "sex", "site"), str(trained.model))
    assert StudyOptions.model_validate_json(options.model_dump_json()) == options


def test_workers_are_given_the_audio_before_torch_is_imported(corpus, tmp_path):
    program = f"""
import sys
import hearwhy
from hearwhy.experiment import flow
flow.prepare_all = lambda *_, **__: sys.exit(f"torch is loaded: {{'torch' in sys.modules}}")
hearwhy.study({str(corpus)!r}, {str(tmp_path)!r})
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "torch is loaded: False" in done.stderr


def test_one_class_only(corpus, tmp_path):
    rows = [row | {"label": "same"} for row in read_rows(corpus / "manifest.csv")]
    with pytest.raises(hearwhy.InputError, match="one class only"):
        hearwhy.study(write_rows(tmp_path / "manifest.csv", rows), tmp_path / "run")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("layers =", "layer =", "Did you mean 'network.encoders.layers'"),
        ("[augmentation]", "[augment]", "Did you mean 'augmentation'"),
        ("changes = []", 'changes = ["nois"]', "Did you mean 'noise'"),
        ("layers = 3", "layers = 0", "layers: Input should be greater"),
        ("layers = 3", "layers = ", "not valid TOML"),
        ('"integrated-gradients"', '"grad-cam"', "integrated-gradients, occlusion"),
    ],
)
def test_a_wrong_recipe_is_an_error(corpus, tmp_path, old, new, cause):
    (tmp_path / "mine.toml").write_text(hearwhy.recipes("default").replace(old, new))
    with pytest.raises(hearwhy.InputError, match=cause):
        hearwhy.study(corpus, tmp_path / "run", recipe=tmp_path / "mine.toml")


@pytest.mark.usefixtures("one_example")
def test_recipes_share_folds_and_are_compared_in_pairs(run, corpus, tmp_path):
    (tmp_path / "noisy.toml").write_text(run("recipes", "default")[1].replace("changes = []", 'changes = ["noise"]'))
    result = hearwhy.study(
        corpus, tmp_path / "run", recipe=["default", tmp_path / "noisy.toml"], folds=3, stress=0, reasons=False
    )
    first, second = (
        [row["fold"] for row in read_rows(tmp_path / "run" / name / "predictions.csv")] for name in result.studies
    )
    gain = result.studies["noisy"].metrics["uar"].value - result.studies["default"].metrics["uar"].value
    assert first == second and result.recipes[1].difference["uar"].value == pytest.approx(gain, abs=2e-4)
    assert "./noisy/report.html" in (tmp_path / "run" / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("label", "kind", "metrics"), [("pitch", "number", {"mae", "ccc"}), ("grade", "ordered", {"uar"})]
)
@pytest.mark.usefixtures("one_example")
def test_numeric_labels_are_scored_audited_and_explained(tmp_path, label, kind, metrics):
    rows = []
    for n, f0 in enumerate(np.linspace(100, 250, 36)):
        save(tmp_path / f"{n}.wav", vowel(Voice(f0_hz=f0, jitter_pct=1), 0.6, seed=n).audio)
        rows.append({"file": f"{n}.wav", "speaker": n, "pitch": f0, "grade": n // 12, "height": 190 - n})
    result = hearwhy.study(
        write_rows(tmp_path / "manifest.csv", rows), tmp_path / "run", label=label, stress=5, reasons=False
    )
    assert result.outcome.kind == kind and metrics <= set(result.metrics)
    assert result.metrics["spearman"].value > 0.85 and "confound:height" in codes(result)
    (explained,) = hearwhy.explain(
        result, (vowel(Voice(f0_hz=235, jitter_pct=1), 0.6).audio.samples, RATE)
    ).explanations
    assert explained.regions and explained.target == ("higher" if kind == "number" else "2")
    assert explained.prediction == (pytest.approx(235, abs=25) if kind == "number" else "2")


@pytest.mark.parametrize("arguments", [["--help"], ["study", "--help"], ["recipes"]])
def test_help_imports_no_torch(arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "hearwhy", *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0 and done.stdout and "hearwhy" in done.stderr and " torch" not in done.stderr


@pytest.mark.parametrize(
    ("names", "cure"), [({"speaker": "patient"}, "rename it: patient"), ({"label": "group"}, "with --label: group")]
)
def test_a_column_under_another_name_is_pointed_out(corpus, tmp_path, names, cure):
    manifest = write_rows(tmp_path / "manifest.csv", renamed(read_rows(corpus / "manifest.csv"), **names))
    with pytest.raises(hearwhy.InputError, match=cure):
        hearwhy.study(manifest, tmp_path / "out")


def test_a_quick_study_scores_and_saves_and_says_that_nothing_was_audited(corpus, run, tmp_path):
    status, said, _ = run("study", corpus, "--out", tmp_path, "--quick", "--repeats", 1)
    results = read_json(tmp_path / "results.json")
    assert status == 0 and "No shortcut audit was run" in said and results["metrics"]["uar"]["value"] > 0.85
    assert not (results["audit"] or results["stress"] or results["reasons"] or (tmp_path / "examples.html").exists())
    assert results["provenance"]["depths"] == [1] and hearwhy.predict(tmp_path, phrase())[0].prediction
    with pytest.raises(hearwhy.InputError, match="--stress does not apply with --quick"):
        hearwhy.study(corpus, tmp_path / "other", quick=True, stress=5)
