"""The pretrained encoders, Whisper against transformers' own, and a model's folder."""

import json

import numpy as np
import pytest
import torch
import transformers
from support import RATE, phrase, read_json, read_rows, write_rows

import hearwhy
from hearwhy.core.errors import InputError
from hearwhy.core.pretrained import TEXT_EMBEDDER
from hearwhy.core.recording import Utterance
from hearwhy.model.batching import collate, embed
from hearwhy.model.frontend import FrontEnd
from hearwhy.model.storage import load_model, save_model
from hearwhy.model.text_embedding import TextEmbedder
from hearwhy.networks.parts.decoder import write_greedily
from hearwhy.networks.parts.dense import Dense
from hearwhy.networks.parts.encoders import load_encoder
from hearwhy.networks.parts.wav2vec import waveform
from hearwhy.networks.pooled import PooledSpec
from hearwhy.networks.pooled.network import PooledEncoder
from hearwhy.parallel.resources import library_threads
from hearwhy.recognition.whisper import Whisper
from hearwhy.views.spectrogram import spectrogram

CPU = torch.device("cpu")
TINY = "openai/whisper-tiny"
PRETRAINED = (TINY, "facebook/wav2vec2-base-960h")
SMALL = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 32,
    "conv_dim": [16] * 7,
}


@pytest.fixture(scope="module", params=[*PRETRAINED, "hubert", "wavlm"])
def checkpoint(request, tmp_path_factory):
    if request.param in PRETRAINED:
        return request.param
    folder = tmp_path_factory.mktemp("encoder")
    torch.manual_seed(0)
    transformers.AutoModelForCTC.from_config(transformers.AutoConfig.for_model(request.param, **SMALL)).save_pretrained(
        folder
    )
    return str(folder)


def test_a_long_recording_is_windowed_and_never_cut():
    audio = phrase().with_samples(np.tile(phrase().samples, 30))
    seconds = np.concatenate([views["spectrogram"].time.centres for views in FrontEnd().windows(audio)])
    assert audio.duration > 25 and seconds[-1] == pytest.approx(audio.duration, abs=0.011)
    np.testing.assert_allclose(np.diff(seconds), 0.01)


def test_whisper_matches_transformers():
    samples = 0.1 * np.random.default_rng(0).standard_normal(30 * RATE).astype(np.float32)
    samples[:400] = samples[-400:] = 0  # the two pad the ends differently
    power = torch.stft(torch.tensor(samples), 400, 160, window=torch.hann_window(400), return_complex=True).abs() ** 2
    features = transformers.WhisperFeatureExtractor()(samples, sampling_rate=RATE, return_tensors="pt").input_features
    view = 10 * torch.log10(power[None, :, :-1] + 10 ** ((features.min().item() * 4 - 4) + 1.6))
    with torch.no_grad():
        theirs = (
            transformers.WhisperModel.from_pretrained(TINY).encoder(features, output_hidden_states=True).hidden_states
        )
        ours = load_encoder(TINY, 2)[1]({"spectrogram": view, "frames": torch.tensor([3000])})
    for layer in (1, 2):
        assert torch.cosine_similarity(ours[layer][0], theirs[layer][0]).median() > 0.9999


def test_whispers_decoder_matches_transformers():
    theirs = transformers.WhisperForConditionalGeneration.from_pretrained(TINY)
    decoder = Whisper(TINY, CPU).decoder
    states = torch.randn(1, 40, theirs.config.d_model, generator=torch.Generator().manual_seed(0))
    prompt = [50258, 50259, 50359, 50363]
    with torch.no_grad():
        memory = decoder.remember(states, torch.zeros(1, 40))
        (written,) = write_greedily(decoder, memory, [prompt], end=-1, most=[6])
        tokens = torch.tensor([prompt + written.tokens[:-1]])
        scores = theirs(encoder_outputs=(states,), decoder_input_ids=tokens).logits[0, len(prompt) - 1 :]
    best = scores.log_softmax(dim=-1).max(dim=-1)
    assert written.tokens == best.indices.tolist()
    np.testing.assert_allclose(written.log_probabilities, best.values, atol=1e-3)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this build of torch has no oneDNN")
def test_a_dense_layer_is_linear_and_reaches_onednn_on_one_thread(monkeypatch):
    monkeypatch.setattr("hearwhy.networks.parts.dense.PREFERS_ONEDNN", True)
    layer = Dense(384, 32)
    tokens = torch.randn(2, 40, 384)
    with library_threads(1), torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        mixed = layer(tokens)
    assert "aten::mkldnn_convolution" in {each.key for each in profile.key_averages()}
    torch.testing.assert_close(mixed, torch.nn.functional.linear(tokens, layer.weight, layer.bias), atol=1e-4, rtol=0)


def test_texts_are_embedded_as_transformers_does():
    embedder = TextEmbedder()
    tokens = torch.tensor([embedder.tokenizer.encode("a fork").ids])
    with torch.no_grad():
        theirs = transformers.BertModel.from_pretrained(TEXT_EMBEDDER)(tokens).last_hidden_state.mean(dim=1)[0]
    np.testing.assert_allclose(
        embedder(["a fork", "a longer text, which pads it"])[0], theirs / theirs.norm(), atol=1e-5
    )


def test_wav2vec_hears_the_waveform_again():
    view = spectrogram(phrase(hoarse=True), phase=True)
    sound = waveform(torch.tensor(view.values), torch.tensor(view.companions["phase"])).numpy()
    assert np.corrcoef(sound, phrase(hoarse=True).samples[: len(sound)])[0, 1] > 0.999


def test_padding_changes_nothing_and_gradients_reach_the_spectrogram(checkpoint):
    spec, encoder = load_encoder(checkpoint, 2)
    network = PooledEncoder(PooledSpec(encoders=(spec,), pooling=("all", "loud"), outputs=2), [encoder]).eval()
    windows = [list(FrontEnd(phase=network.needs_phase).windows(phrase(n).crop(0, 0.41 + 0.15 * n))) for n in range(3)]
    alone = [next(embed(network, [each])) for each in windows]
    np.testing.assert_allclose(list(embed(network, windows)), alone, atol=2e-3)
    inputs = collate(windows[0], CPU)
    (gradient,) = torch.autograd.grad(
        network.embed(inputs | {"spectrogram": inputs["spectrogram"].requires_grad_()})[0, -1], inputs["spectrogram"]
    )
    assert gradient.isfinite().all() and gradient.abs().sum() > 0


@pytest.mark.usefixtures("one_example")
def test_any_encoder_learns_and_scores_equally_after_saving(checkpoint, corpus, tmp_path):
    corpus = write_rows(tmp_path / "few.csv", read_rows(corpus / "manifest.csv")[::2])
    result = hearwhy.study(
        corpus, tmp_path / "run", encoder=checkpoint, folds=2, audit=False, reasons=False, augment="none"
    )
    if checkpoint in PRETRAINED:
        assert result.metrics["uar"].value > 0.85
    model = load_model(result.model, CPU)
    trained_on = hearwhy.predict(result.model, corpus)  # random weights do not generalise, but their head must fit
    assert (
        np.mean([each.prediction == row["label"] for each, row in zip(trained_on, read_rows(corpus), strict=True)])
        > 0.7
    )
    save_model(model, tmp_path / "again")
    before, after = (
        each.predict([Utterance(phrase(999))]).scores for each in (model, load_model(tmp_path / "again", CPU))
    )
    np.testing.assert_array_equal(before, after)
    for shared in (result.model / "card.json", result.folder / "report.html"):
        assert str(tmp_path.parent) not in shared.read_text("utf-8")


def test_pickled_weights_are_never_loaded(tmp_path):
    transformers.AutoConfig.for_model("wav2vec2", **SMALL).save_pretrained(tmp_path)
    (tmp_path / "pytorch_model.bin").write_bytes(b"a pickle")
    with pytest.raises(InputError, match="pickled weights are never loaded"):
        load_encoder(str(tmp_path), 1)


def test_a_model_is_safetensors_and_json(trained):
    assert sorted(path.name for path in trained.model.iterdir()) == ["card.json", "weights.safetensors"]
    assert read_json(trained.model / "card.json")["format"] == 1


@pytest.mark.parametrize(("change", "cause"), [({"format": 99}, "later hearwhy"), ({"weights_sha256": "0"}, "damaged")])
def test_a_model_that_cannot_be_trusted_is_refused(trained, tmp_path, change, cause):
    (tmp_path / "weights.safetensors").write_bytes((trained.model / "weights.safetensors").read_bytes())
    (tmp_path / "card.json").write_text(json.dumps(read_json(trained.model / "card.json") | change))
    with pytest.raises(InputError, match=cause):
        load_model(tmp_path, CPU)
