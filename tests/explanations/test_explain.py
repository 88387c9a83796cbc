"""The default model's explanations, and the `explain` command. What every method must do is in test_cams.py."""

import copy

import numpy as np
import pytest
import torch
from captum.attr import IntegratedGradients
from praatio import textgrid
from support import RATE, make_corpus, phrase, read_json, save, with_tone, write_rows

import hearwhy
from hearwhy.attribution.faithfulness import FaithfulnessTest
from hearwhy.attribution.listening import split_sound
from hearwhy.attribution.methods import attribute
from hearwhy.attribution.probe import probing
from hearwhy.attribution.regions import smoothed
from hearwhy.attribution.target import target_for
from hearwhy.audio.resample import resample
from hearwhy.core.attribution import Attribution
from hearwhy.model.batching import collate
from hearwhy.model.storage import load_model
from hearwhy.narrative.explanation import tell_faithfulness

CUED = with_tone(phrase(900), 0.4)
usual_methods = pytest.mark.parametrize("method", ["integrated-gradients", "occlusion", "smooth-mask"])


@pytest.fixture(scope="module")
def cue_study(tmp_path_factory):
    """Its class `hoarse` is nothing but a 3 kHz tone at some time."""
    folder = tmp_path_factory.mktemp("cue")
    random = np.random.default_rng(0)
    make_corpus(folder, 60, 1, change=lambda audio, n: with_tone(audio, random.uniform(0.1, 0.7)) if n % 2 else audio)
    return hearwhy.study(folder, folder / "run", folds=2, audit=False, augment="none")


@pytest.fixture(scope="module")
def model(cue_study):
    return load_model(cue_study.model, torch.device("cpu"))


def map_of(model, method, network=None):
    with probing(network or model.network) as probe:
        return attribute(probe, [list(model.card.front_end.windows(CUED))], [target_for(model.card, 1)], [method])[0][0]


@usual_methods
def test_the_planted_cue_is_found_in_the_files_own_seconds(cue_study, tmp_path, method):
    save(tmp_path / "late.wav", resample(CUED.with_samples(np.pad(CUED.samples, (7 * RATE, RATE))), 44_100))
    manifest = write_rows(tmp_path / "spans.csv", [{"file": "late.wav", "start": 5}])
    (found,) = hearwhy.explain(cue_study, manifest, method=method).explanations
    top = found.regions[0]
    assert 7.25 < top.start < 7.475 < top.end < 7.7 and 2200 < top.low_hz < 3000 < top.high_hz < 3800
    assert found.faithfulness.beats_random and found.faithfulness.beats_loudness


@usual_methods
def test_the_map_changes_when_weights_are_randomised(model, method):
    scrambled = copy.deepcopy(model.network)
    scrambled.head.weight.normal_(std=0.01, generator=torch.Generator().manual_seed(0))
    maps = [map_of(model, method, network).values.ravel() for network in (model.network, scrambled)]
    assert abs(np.corrcoef(maps)[0, 1]) < 0.6


def test_integrated_gradients_match_captum_and_sum_to_the_score(model):
    ours = map_of(model, "integrated-gradients")
    target = target_for(model.card, 1)
    views = next(model.card.front_end.windows(CUED))
    inputs = collate([views], torch.device("cpu"))

    def score(values):
        return target.score(model.network({"spectrogram": values, "frames": inputs["frames"].expand(len(values))}))

    given = inputs["spectrogram"]
    absent = torch.full_like(inputs["spectrogram"], views["spectrogram"].absent.item())
    theirs = IntegratedGradients(score).attribute(given, absent, n_steps=int(ours.settings["steps"]))[0].numpy()
    np.testing.assert_allclose(ours.values, theirs, atol=1e-3 * np.abs(theirs).max())
    assert ours.values.sum() == pytest.approx((score(given) - score(absent)).item(), rel=0.05)


def test_a_useless_map_is_called_useless(model):
    true = map_of(model, "integrated-gradients")
    with probing(model.network) as probe:
        trial = FaithfulnessTest(probe, list(model.card.front_end.windows(CUED)), target_for(model.card, 1))
        verdict = trial.judge(Attribution(-true.values, true.axes, true.view, true.target, "upside down"))
    assert "no better than a random map" in tell_faithfulness(verdict, "it")


def test_the_two_sounds_add_up_and_the_tone_is_in_what_mattered(model):
    mattered, rest = split_sound(CUED, smoothed(map_of(model, "integrated-gradients")))
    tone = CUED.samples - phrase(900).samples
    np.testing.assert_allclose(mattered.samples + rest.samples, CUED.samples, atol=1e-6)
    assert mattered.samples @ tone > 0.7 * tone @ tone


def test_bands_above_nyquist_get_no_relevance(run, cue_study, tmp_path):
    path = save(tmp_path / "narrow.wav", resample(CUED, 8000))
    options = ["--method", "occlusion", "--method", "integrated-gradients", "--target", "Hoarse"]
    status, _, _ = run("explain", cue_study.model, path, tmp_path / "gone.wav", "--out", tmp_path / "out", *options)
    written = read_json(tmp_path / "out" / "explanations.json")
    assert (status, written["format"], len(written["explanations"]), len(written["refused"])) == (0, 1, 2, 1)
    for each in written["explanations"]:
        assert (each["file"], each["target"]) == (str(path), "hoarse")
        assert set(each["regions"][0]) == {"start", "end", "low_hz", "high_hz", "share", "label"}
        with np.load(tmp_path / "out" / each["map"]) as saved:
            assert saved["relevance"].any() and not saved["relevance"][saved["hertz"] > 4000].any()
        grid = textgrid.openTextgrid(str(tmp_path / "out" / each["textgrid"]), includeEmptyIntervals=False)
        assert grid.getTier("region 1").entries[0].start == each["regions"][0]["start"]


def test_a_cue_is_found_late_in_a_long_recording_whose_progress_is_shown(cue_study, monkeypatch, capsys):
    monkeypatch.setattr("hearwhy.results.progress_bar.QUIET_FOR_S", 0)
    monkeypatch.setattr("hearwhy.results.progress_bar.LONG_WINDOWS", 2)
    parts = [*(phrase(n).samples for n in range(901, 922)), CUED.samples]
    (found,) = hearwhy.explain(cue_study, np.concatenate(parts), rate=RATE, target="hoarse").explanations
    assert found.regions[0].start < sum(map(len, parts[:-1])) / RATE + 0.475 < found.regions[0].end
    errors = capsys.readouterr().err
    assert "Mapping" in errors and "Testing a map" in errors


def test_an_unsupported_method_lists_those_that_are(run, cue_study, tmp_path):
    path = save(tmp_path / "cued.wav", CUED)
    status, _, errors = run("explain", cue_study.model, path, "--out", tmp_path / "out", "--method", "lrp")
    assert status == 2 and "integrated-gradients, occlusion" in errors and not (tmp_path / "out").exists()
