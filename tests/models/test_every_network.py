"""What a network must do. It gets these tests by being registered and having a built-in recipe."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from tiny_networks import CONFIGS, MEASURES, TRUTH, TWO, tiny_set

from hearwhy.attribution.methods import METHODS, attribute, map_methods
from hearwhy.attribution.probe import probing
from hearwhy.attribution.target import Target
from hearwhy.core.errors import InputError
from hearwhy.model.batching import collate, embed, pad
from hearwhy.model.card import Card, Limits
from hearwhy.model.familiarity import Familiarity
from hearwhy.model.feature_set import FeatureSet
from hearwhy.model.model import Model
from hearwhy.model.segmenter import SegmenterCard, load_segmenter
from hearwhy.model.storage import load_model, save_folder, save_model
from hearwhy.networks.base import seeded
from hearwhy.networks.registry import configs
from hearwhy.recognition.language_model import LanguageModel
from hearwhy.recognition.pronunciation import Pronunciations
from hearwhy.recognition.search import RecognitionSettings
from hearwhy.recognition.trained import RecogniserCard, load_recogniser
from hearwhy.training.label_task import embed_windows
from hearwhy.training.loop import train
from hearwhy.training.settings import TrainingSettings
from hearwhy.training.syllable_task import SyllableTask
from hearwhy.training.transcript_task import TranscribedExample, TranscriptTask

CPU = torch.device("cpu")
SETTINGS = TrainingSettings(epochs=30, patience=30, learning_rate=3e-3, batch=8, mixed_precision="off")
MEL = CONFIGS["clinic-mel"]
TUNED_RESNET = MEL.model_copy(update={"resnet": MEL.resnet.model_copy(update={"tuned_stages": 1})})
CASES = {**CONFIGS, "clinic-mel, tuned": TUNED_RESNET}


def every(study):
    return pytest.mark.parametrize("name", [name for name, config in CASES.items() if config.study == study])


@pytest.fixture(scope="module")
def checkpoints(tmp_path_factory):
    return tmp_path_factory.mktemp("checkpoints")


@pytest.fixture
def tiny(name, checkpoints, tmp_path, monkeypatch):
    monkeypatch.setenv("HEARWHY_CACHE", str(tmp_path / "cache"))
    return tiny_set(CASES[name], checkpoints)


def train_sparing_frozen_parts(network, task, settings=SETTINGS):
    before = {key: value.clone() for key, value in network.frozen.state_dict().items()}
    train(network, task, settings, seed=0)
    torch.testing.assert_close(dict(network.frozen.state_dict()), before, atol=0, rtol=0)
    network.eval().requires_grad_(False)


def test_every_registered_network_has_a_recipe():
    assert {config.kind for config in CONFIGS.values()} == set(configs())


def test_recipes_are_read_without_torch():
    script = (
        "import sys; from hearwhy.recipe.loading import load_recipe, recipes; "
        "print(*sorted({load_recipe(name)[1].network.study for name in recipes()}), 'torch' in sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.split() == ["labels", "syllables", "transcripts", "False"]


@pytest.mark.parametrize("name", CASES)
def test_its_config_says_what_it_can_do(name, tiny):
    config, network = CASES[name], tiny.network
    assert config.fits_head_only == network.fits_head_only
    assert config.reads_measures == network.reads_measures
    assert config.reads_sound == (network.view is not None)
    assert config.takes_encoder == (config.with_encoder("other") != config)


@every("labels")
def test_it_overfits_labels_and_neither_padding_nor_storage_changes_its_scores(name, tiny, tmp_path):
    network = tiny.network
    task = tiny.label_task(SETTINGS)
    if network.fits_head_only:
        embeddings = np.array(list(embed(network, tiny.views)))
        network.set_head(np.linalg.lstsq(embeddings, np.eye(2)[TRUTH])[0], np.zeros(2))
    elif all(name.startswith("head.") for name, each in network.named_parameters() if each.requires_grad):
        # A head alone moves too little at the rate that suits a whole network.
        train_sparing_frozen_parts(network, task, SETTINGS.model_copy(update={"learning_rate": 0.05}))
    else:
        train_sparing_frozen_parts(network, task)
    alone = np.array([next(embed(network, [each])) for each in tiny.views])
    assert network.head(torch.tensor(alone)).argmax(dim=1).tolist() == TRUTH.tolist()
    np.testing.assert_allclose(list(embed(network, tiny.views)), alone, atol=1e-3, rtol=1e-3)
    if not network.fits_head_only:
        np.testing.assert_allclose(embed_windows(network, task.validation_windows, 8), alone, atol=1e-3, rtol=1e-3)

    limits = Limits(plausible_from=(0.5, 0.5), unfamiliar_above=1)
    source = CASES[name].feature_source
    features = FeatureSet(source=source, names=MEASURES) if source else None
    card = Card(outcome=TWO, front_end=tiny.front_end, network=network.spec, limits=limits, features=features)
    save_model(Model(card, network, Familiarity(np.zeros(1), np.ones(1), np.zeros((1, 1)))), tmp_path / "model")
    loaded = load_model(tmp_path / "model", CPU).network
    inputs = collate(tiny.views[0], CPU)
    assert loaded.spec == network.spec and torch.equal(loaded(inputs), network.requires_grad_(False)(inputs))


@every("syllables")
def test_it_overfits_frames_and_scores_equally_after_saving(tiny, tmp_path):
    network = tiny.network
    examples = []
    for (views,) in tiny.views:
        values = views["spectrogram"].values
        level = values.max(axis=0)
        examples.append({"spectrogram": values, "inside": (level > level.max() - 20).astype(np.float32)})
    train_sparing_frozen_parts(network, SyllableTask("key", examples, examples[:1], 2, CPU))
    inputs = pad(examples[:1], CPU)
    assert ((network(inputs)[..., 0] > 0) == inputs["inside"]).float().mean() > 0.9

    save_folder(SegmenterCard(front_end=tiny.front_end, network=network.spec), network.state_dict(), tmp_path / "model")
    assert torch.equal(load_segmenter(tmp_path / "model").network(inputs), network(inputs))
    with pytest.raises(InputError, match="finds syllables"):
        load_model(tmp_path / "model", CPU)


@every("transcripts")
def test_it_overfits_texts_and_scores_equally_after_saving(tiny, tmp_path):
    with seeded(0):
        network = tiny.network.with_alphabet("ab").eval()
    tiny.network = network
    examples = [
        TranscribedExample(windows, network.spec.tokens("ab"[label]))
        for windows, label in zip(tiny.windows(), TRUTH, strict=True)
    ]
    settings = SETTINGS.model_copy(update={"epochs": 80, "patience": 80, "learning_rate": 1e-3})
    task = TranscriptTask("key", settings, examples, examples, CPU, lambda each, _: each)
    train_sparing_frozen_parts(network, task, settings)

    def first_letter(recogniser, windows):
        memory = recogniser.decoder.remember(*recogniser.encode(collate(windows, CPU)))
        return recogniser.decoder.following(memory, [0], [[]])[0]

    assert [[first_letter(network, each).argmax()] for each in tiny.views] == [each.tokens for each in examples]

    card = RecogniserCard(
        front_end=tiny.front_end,
        network=network.spec,
        recognition=RecognitionSettings(),
        language_model=LanguageModel.learned([("one", ["a"]), ("one", ["b"])], 2, fewest_speakers=1),
        pronunciations=Pronunciations.learned([], fewest_speakers=1),
    )
    save_folder(card, network.state_dict(), tmp_path / "model")
    loaded = load_recogniser(tmp_path / "model", CPU).network
    assert torch.equal(first_letter(loaded, tiny.views[0]), first_letter(network, tiny.views[0]))
    with pytest.raises(InputError, match="recognises words"):
        load_model(tmp_path / "model", CPU)


@every("labels")
def test_every_cam_works_where_there_are_feature_maps(tiny):
    network = tiny.network.requires_grad_(False)
    cams = [name for name, method in METHODS.items() if method.needs == "feature_maps"]
    if not network.offers("feature_maps"):
        assert not set(cams) & set(map_methods(network))
        return
    network.head.weight.normal_(generator=torch.Generator().manual_seed(0))
    with probing(network) as probe:
        maps = attribute(probe, tiny.views[:2], [Target("a", lambda outputs: outputs[:, 0])] * 2, cams)[1]
    for each in maps:
        assert each.values.shape == probe.view(tiny.views[1][0]).values.shape and np.isfinite(each.values).all()
    assert maps[cams.index("sgd-gcam")].variance.max() > 0
