"""The Grad-CAM family against its equations and captum; every method on a planted cue; and the contest."""

import gc
import tracemalloc

import literal_cams
import numpy as np
import pytest
import torch
from captum.attr import GuidedBackprop, LayerGradCam
from support import edited_recipe, make_corpus, phrase, read_json, save, with_tone

import hearwhy
from hearwhy.attribution.methods import METHODS, Method, attribute
from hearwhy.attribution.probe import probing
from hearwhy.attribution.randomisation import randomised, rank_correlation
from hearwhy.attribution.regions import find_regions, smoothed
from hearwhy.attribution.target import Target, target_for
from hearwhy.audio.simulate import Voice, vowel
from hearwhy.core.attribution import Map
from hearwhy.core.errors import InputError
from hearwhy.core.recording import Utterance
from hearwhy.core.stft import FLOOR_DB
from hearwhy.evaluation.method_benchmark import decide_contest
from hearwhy.model.batching import collate
from hearwhy.model.frontend import FrontEnd
from hearwhy.model.storage import load_model
from hearwhy.networks.attention_cnn import CnnSpec
from hearwhy.networks.base import FeatureMap, Network, Steps, build_network
from hearwhy.networks.patches import PatchSpec

CAMS = [name for name, method in METHODS.items() if method.needs == "feature_maps"]
OTHERS = [name for name, method in METHODS.items() if method.needs == "explained_view"]
TARGET = Target("b", lambda outputs: outputs[:, 1] - outputs[:, 0])
WINDOWS = [list(FrontEnd(view="mel").windows(phrase(n).crop(0.1, 0.6 + 0.13 * n))) for n in range(3)]
CUED = with_tone(phrase(777), 0.5)


@pytest.fixture(params=["attention-cnn", "multi-attention-cnn"])
def network(request):
    return (
        build_network(CnnSpec(kind=request.param, widths=(4, 8, 8), dropout=0.3, outputs=2))
        .eval()
        .requires_grad_(False)
    )


@pytest.fixture(scope="module")
def cued(tmp_path_factory):
    """A CNN whose class "hoarse" is a tone at any time."""
    folder = tmp_path_factory.mktemp("cued")
    random = np.random.default_rng(0)
    make_corpus(
        folder,
        30,
        3,
        change=lambda audio, speaker: with_tone(audio, random.uniform(0.1, 0.7)) if speaker % 2 else audio,
    )
    recipe = edited_recipe(
        folder / "recipes", "attention-cnn", epochs=12, batch=16, widths=[8, 16, 16], mixed_precision="off"
    )
    return hearwhy.study(
        folder, folder / "run", recipe=recipe, folds=2, audit=False, augment="time-shift", contest=6, reasons=False
    )


def explained(network, method, recordings=WINDOWS, target=TARGET):
    with probing(network) as probe:
        return [each for (each,) in attribute(probe, recordings, [target] * len(recordings), [method])]


def assert_close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, atol=2e-3 * np.abs(theirs).max())


@pytest.mark.parametrize("method", ["grad-cam", "ed-gcam", "eh-fcam", "mscw-gcam"])
def test_a_padded_batch_matches_the_literal_equations(network, method):
    for found, (views,) in zip(explained(network, method), WINDOWS, strict=True):
        more = (views["mel"].rows.centres, views["mel"].absent) if method == "mscw-gcam" else ()
        assert_close(
            found.values, getattr(literal_cams, method.replace("-", "_"))(network, views["mel"].values, TARGET, *more)
        )


def test_sgd_gcam_matches_its_equations_and_wakes_only_dropout(network):
    before = {name: value.clone() for name, value in network.state_dict().items()}
    (found,) = explained(network, "sgd-gcam", WINDOWS[:1])
    values, variance = literal_cams.sgd_gcam(network, WINDOWS[0][0]["mel"].values, TARGET)
    assert_close(found.values, values)
    assert_close(found.variance, variance)
    assert variance.max() > 0 and all(map(torch.equal, before.values(), network.state_dict().values(), strict=False))


def test_grad_cam_and_guided_backpropagation_match_captum(network):
    windows = list(FrontEnd(view="mel").windows(phrase().cut(1600, 1600 + 63 * 160)))
    image = torch.tensor(windows[0]["mel"].values)[None].requires_grad_()
    layer = network.feature_maps[-1]

    class Scored(torch.nn.Module):
        def __init__(self, sign):
            super().__init__()
            self.network = network
            self.sign = sign

        def forward(self, values):
            return self.sign * TARGET.score(self.network({"mel": values, "frames": torch.tensor([64])}))

    peaks = []
    for sign in (1, -1):
        coarse = LayerGradCam(Scored(sign), network.get_submodule(layer.module)).attribute(
            image, relu_attributions=True
        )
        theirs = literal_cams.resize(coarse[0, 0].detach().numpy(), layer, (64, 64))
        target = Target("", lambda outputs, sign=sign: sign * TARGET.score(outputs))
        assert_close(explained(network, "grad-cam", [windows], target)[0].values, theirs)
        with pytest.warns(UserWarning, match="hooks"):
            guided = GuidedBackprop(Scored(sign)).attribute(image)[0].numpy()
        assert_close(explained(network, "guided-grad-cam", [windows], target)[0].values, theirs * guided)
        peaks.append(theirs.max())
    assert max(peaks) > 0


class ToneDetector(Network):
    """One channel is loud sound near 3 kHz, and speaks for the second class; the other is all sound, and is idle."""

    explained_view = "mel"
    takes_any_rows = True
    feature_maps = (FeatureMap("relu", Steps(4, 1.5), Steps(4, 1.5)),)

    def __init__(self):
        super().__init__()
        self.relu = torch.nn.ReLU()
        self.dropout = torch.nn.Dropout(0.2)
        self.head = torch.nn.Linear(2, 2)
        self.set_head(np.array([[0, 50], [0, 0]]), np.zeros(2))

    def from_features(self, features):
        image = torch.nn.functional.avg_pool2d(features["mel"][:, None], 4, ceil_mode=True)
        high = torch.linspace(0, 1, image.shape[2])[:, None] > 0.7
        return self.dropout(self.relu(torch.cat([(image + 25) * high, (image + 43) / 1000], dim=1)).mean(dim=(2, 3)))


@pytest.fixture(scope="module")
def tone_transformer():
    """A tiny AST that has learned to hear a tone at any time. Every method works on it."""
    spec = PatchSpec(
        kind="ast",
        name="tiny",
        view="mel",
        width=16,
        heads=2,
        hidden=16,
        depth=1,
        frozen_blocks=0,
        epsilon=1e-5,
        patch=8,
        stride=(8, 8),
        grid=(8, 13),
        special=2,
        centre=-20,
        spread=20,
        silence=FLOOR_DB,
        outputs=2,
    )
    network = build_network(spec).requires_grad_(True).eval()
    sounds = [phrase(number).crop(0, 0.8) for number in range(16)]
    sounds += [with_tone(sound, 0.05 + 0.035 * number) for number, sound in enumerate(sounds)]
    inputs = collate([next(FrontEnd(view="mel").windows(sound)) for sound in sounds], torch.device("cpu"))
    optimiser = torch.optim.Adam(network.parameters(), 1e-2)
    for _ in range(80):
        torch.nn.functional.cross_entropy(network(inputs), torch.arange(32) // 16).backward()
        optimiser.step()
        optimiser.zero_grad()
    return network.requires_grad_(False)


@pytest.mark.parametrize("method", [name for name in METHODS if name not in CAMS + OTHERS])
def test_every_method_for_transformers_finds_the_cue(tone_transformer, method):
    (found,) = explained(tone_transformer, method, [list(FrontEnd(view="mel").windows(CUED.crop(0, 0.8)))])
    top = find_regions(smoothed(found), found.axes, top_hz=8000)[0]
    assert top.start < 0.65 and top.end > 0.5 and top.end - top.start < 0.4 and 1500 < top.low_hz <= 3000 <= top.high_hz


@pytest.mark.parametrize("method", METHODS)
def test_every_method_leaves_the_model_untouched(tone_transformer, method):
    inputs = collate(WINDOWS[0], torch.device("cpu"))
    before = tone_transformer(inputs)
    with torch.no_grad():
        (found,) = explained(tone_transformer, method, WINDOWS[:1])
    assert found.values.shape == WINDOWS[0][0]["mel"].values.shape and np.isfinite(found.values).all()
    assert torch.equal(tone_transformer(inputs), before)
    assert not any(each.grad is not None or each.requires_grad for each in tone_transformer.parameters())
    assert not any(each._forward_hooks or each._backward_hooks or each.training for each in tone_transformer.modules())


@pytest.mark.parametrize("method", CAMS)
def test_every_cam_puts_a_cue_on_its_second_and_hertz(method):
    audio = vowel(Voice(), 1, name="u").audio
    for hertz in range(2600, 3600, 200):  # ED-GCAM's median would wipe out a single tone
        audio = with_tone(audio, 0.5, hertz)
    (found,) = explained(ToneDetector().requires_grad_(False), method, [list(FrontEnd(view="mel").windows(audio))])
    top = find_regions(smoothed(found), found.axes, top_hz=8000)[0]
    assert (top.start + top.end) / 2 == pytest.approx(0.575, abs=0.03) and 2000 < top.low_hz < 3000 < top.high_hz < 4200


def test_the_surest_window_holds_the_peak_though_its_own_map_is_faint(monkeypatch):
    def saturating(probe, cases):
        views = [probe.view(case.views) for case in cases]
        return [Map(np.full_like(view.values, 1e-3 if view.time.centres[0] > 1.9 else 1)) for view in views]

    monkeypatch.setitem(METHODS, "saturating", Method(saturating, fades_when_sure=True))
    windows = FrontEnd(view="mel", window_s=1).windows(with_tone(vowel(Voice(), 3, name="u").audio, 2.5))
    (found,) = explained(ToneDetector().requires_grad_(False), "saturating", [list(windows)])
    assert found.values[0, -1] > 1.1 * found.values[0, 0]


@pytest.mark.parametrize("method", ["grad-cam++", "ed-gcam", "eh-fcam", "sgd-gcam", "mscw-gcam"])
def test_a_cam_changes_with_random_weights(network, method):
    own, other = (explained(each, method)[0].values for each in (network, randomised(network)))
    assert rank_correlation(own.ravel(), other.ravel()) < 0.95


@pytest.mark.parametrize("method", OTHERS)
def test_every_other_method_finds_the_cue_in_a_trained_cnn(cued, method):
    with torch.no_grad():
        (explanation,) = hearwhy.explain(cued, CUED, method=method).explanations
    top = explanation.regions[0]
    assert (
        explanation.prediction == "hoarse" and top.start < 0.65 and top.end > 0.5 and top.low_hz <= 3000 <= top.high_hz
    )
    model = load_model(cued.model, torch.device("cpu"))
    windows = [list(next(model.windows([Utterance(CUED)])))]
    target = target_for(model.card, 1)
    own, other = (
        explained(each, method, windows, target)[0].values for each in (model.network, randomised(model.network))
    )
    assert np.abs(own / np.abs(own).max() - other / (np.abs(other).max() or 1)).max() > 0.2


def test_a_hundred_explanations_leave_nothing_behind(network):
    def scores():
        return network({"mel": torch.tensor(WINDOWS[0][0]["mel"].values)[None], "frames": torch.tensor([51])})

    def memory():
        gc.collect()
        return tracemalloc.get_traced_memory()[0], sum(type(each) is torch.Tensor for each in gc.get_objects())

    before = scores()
    marks = []
    tracemalloc.start()
    for number in range(105):
        with torch.inference_mode() if number % 2 else torch.no_grad():
            explained(network, CAMS[number % len(CAMS)], WINDOWS[:1])
        if number in (13, 104):
            marks.append(memory())
    tracemalloc.stop()
    assert marks[1][0] - marks[0][0] < 200_000 and marks[1][1] == marks[0][1] and torch.equal(before, scores())
    assert not any(each._forward_hooks or each._backward_hooks or each.training for each in network.modules())


def test_an_empty_map_is_reported_as_empty(cued, tmp_path, monkeypatch):
    monkeypatch.setattr("hearwhy.attribution.cam_equations.plain_cam", lambda layer: -layer.activation.sum(dim=1))
    result = hearwhy.explain(cued, save(tmp_path / "a.wav", CUED), tmp_path / "why", method=["grad-cam", "sgd-gcam"])
    empty, other = result.explanations
    assert empty.empty and not empty.regions and not empty.faithfulness and "The map is empty" in result.page
    assert not other.empty and np.load(tmp_path / "why" / other.map)["variance"].max() > 0
    assert 'class="side-by-side"' in result.page


def test_the_contest_picks_the_models_default(cued):
    contest = cued.contest
    assert {each.method for each in contest.entries} == {*CAMS, *OTHERS} and contest.speakers == 6
    assert contest.entries[0].scores["margin"].value > 0 and contest.baselines[0].scores["margin"].value == 0
    assert (
        read_json(cued.model / "card.json")["method"]
        == contest.winner
        == hearwhy.explain(cued, CUED).explanations[0].method
    )
    assert "sufficiency" in str(cued) and contest.winner in (cued.folder / "report.html").read_text(encoding="utf-8")


def test_a_map_that_ignores_the_weights_cannot_win():
    marks = {name: {"overall": 0} for name in ("random", "loudness")}
    marks |= {"edges": {"overall": 0.9, "likeness": 0.95}, "honest": {"overall": 0.4, "likeness": 0.1}}
    assert decide_contest([marks] * 5, np.arange(5), 0).winner == "honest"
    assert (
        rank_correlation(np.arange(9), np.arange(9) ** 2),
        rank_correlation(np.arange(9), np.ones(9)),
    ) == pytest.approx((1, 0))


def test_a_cam_is_refused_where_there_are_no_feature_maps(trained):
    with pytest.raises(InputError, match="Choose from: integrated-gradients, occlusion, lime"):
        hearwhy.explain(trained, CUED, method="grad-cam")


@pytest.mark.usefixtures("one_example")
def test_init_starts_from_a_model_of_other_speakers_and_classes(cued, tmp_path):
    rows = make_corpus(tmp_path / "new", 12, first=200)
    recipe = edited_recipe(tmp_path, "attention-cnn", epochs=1, learning_rate=1e-9, widths=[8, 16, 16])
    options = {"folds": 2, "audit": False, "augment": "none", "contest": 0, "init": cued.model}
    result = hearwhy.study(
        tmp_path / "new", tmp_path / "run", recipe=recipe, label="age", regression=True, reasons=False, **options
    )
    old, new = (load_model(each.model, torch.device("cpu")).network for each in (cued, result))
    assert len(rows) == result.recordings and new.head.out_features == 1
    torch.testing.assert_close(
        new.layers[1].convolution.convolution.weight, old.layers[1].convolution.convolution.weight
    )
    for corpus, other, cause in (
        (cued.folder.parent, recipe, "trained on speakers of this corpus"),
        (tmp_path / "new", "multi-attention-cnn", "another network"),
        (tmp_path / "new", "measures", "--init does not apply"),
    ):
        with pytest.raises(InputError, match=cause):
            hearwhy.study(corpus, tmp_path / "other", recipe=other, **options)
