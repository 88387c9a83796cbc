"""Classifiers and Whispers from elsewhere, against what transformers makes of the same files."""

import shutil

import pytest
import torch
import transformers
from support import RATE, codes, phrase, read_json, save
from tiny_checkpoints import CLASSIFIERS, LABELS, classifier, recogniser, write_json

import hearwhy
from hearwhy.align.espeak import say
from hearwhy.attribution.probe import probing
from hearwhy.attribution.target import target_for
from hearwhy.core.errors import InputError
from hearwhy.core.pretrained import ALIGNER
from hearwhy.model.batching import CPU_BATCH_FRAMES
from hearwhy.model.external import load_external
from hearwhy.networks.hub import required_file
from hearwhy.recognition.batches import recognise_all
from hearwhy.recognition.recogniser import Piece
from hearwhy.recognition.whisper import Whisper
from hearwhy.recognition.whisper_files import language_tokens, load_tokenizer

AST = "audio-spectrogram-transformer"
CPU = torch.device("cpu")
# Unlike group norm, this front end depends on the sound's level.
LEVEL_MATTERS = {"feat_extract_norm": "layer", "conv_bias": True}


def their_logits(model, extractor):
    with torch.no_grad():
        return model(**extractor(phrase().samples, sampling_rate=RATE, return_tensors="pt")).logits[0]


def our_probabilities(folder):
    (said,) = hearwhy.predict(folder, phrase())
    return list(said.probabilities.values())


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_a_checkpoint_from_elsewhere_gives_transformers_own_probabilities(kind, tmp_path, run):
    folder = tmp_path / "theirs"
    theirs = their_logits(classifier(folder, kind), CLASSIFIERS[kind][1]()).softmax(dim=0)
    path = save(tmp_path / "a.wav", phrase(), subtype="FLOAT")
    (said,) = result = hearwhy.predict(folder, path)
    assert list(said.probabilities) == list(LABELS.values()) and result.warnings[0].code == "foreign"
    assert list(said.probabilities.values()) == pytest.approx(theirs.tolist(), abs=1e-4 if kind == AST else 5e-3)
    if kind != "whisper":  # thirty seconds of padding make it slow
        assert run("explain", folder, path, "--out", tmp_path / "why")[0] == 0
        (explanation,) = read_json(tmp_path / "why" / "explanations.json")["explanations"]
        assert explanation["regions"][0]["end"] <= phrase().duration


@pytest.mark.parametrize(
    ("kind", "sizes", "settings"),
    [
        ("wav2vec2", LEVEL_MATTERS, {"do_normalize": False}),
        (AST, {}, {"mean": -8.0, "std": 2.0}),
        (AST, {}, {"do_normalize": False}),
        ("whisper", {"max_source_positions": 100}, {"n_fft": 1024, "hop_length": 320, "chunk_length": 4}),
    ],
)
def test_a_processors_settings_come_before_the_extractors_file(kind, sizes, settings, tmp_path):
    model = classifier(tmp_path, kind, **sizes)
    usual = CLASSIFIERS[kind][1]()
    usual.save_pretrained(tmp_path)
    write_json(tmp_path / "processor_config.json", {"feature_extractor": usual.to_dict() | settings})
    theirs = their_logits(model, type(usual).from_pretrained(tmp_path)).softmax(dim=0)
    assert our_probabilities(tmp_path) == pytest.approx(theirs.tolist(), abs=5e-3)


def test_a_multi_label_head_judges_each_label_alone(tmp_path):
    model = classifier(tmp_path, AST, problem_type="multi_label_classification", max_length=200)
    logits = their_logits(model, transformers.ASTFeatureExtractor(max_length=200))
    assert our_probabilities(tmp_path) == pytest.approx(logits.sigmoid().tolist(), abs=1e-4)
    assert "multi-label" in codes(hearwhy.explain(tmp_path, phrase()))
    target = target_for(load_external(str(tmp_path), CPU).card, 0, "hoarse")
    assert target.score(logits[None]) == logits[1]


@pytest.mark.parametrize(
    ("settings", "rate", "cause"),
    [
        ({"problem_type": "regression"}, RATE, "regression head"),
        ({"id2label": {0: "age"}}, RATE, "regression head"),
        ({"hidden_act": "relu"}, RATE, "not supported: it is no GELU"),
        ({}, 8000, "not supported: it takes sound at 8000 Hz"),
    ],
)
def test_a_classifier_that_would_be_misread_is_refused(settings, rate, cause, tmp_path):
    classifier(tmp_path, AST, **settings)
    write_json(tmp_path / "preprocessor_config.json", {"sampling_rate": rate})
    with pytest.raises(InputError, match=cause):
        hearwhy.predict(tmp_path, phrase())


@pytest.mark.parametrize(("kind", "padded"), [(AST, 1024), ("whisper", 3000)])
def test_batches_are_sized_by_the_padded_length(kind, padded, tmp_path):
    classifier(tmp_path, kind)
    model = load_external(str(tmp_path), CPU)
    views = next(model.card.front_end.windows(phrase()))
    sizes = []
    model.network.head.register_forward_hook(lambda _, __, outputs: sizes.append(len(outputs)))
    with probing(model.network) as probe:
        probe.outputs(views, [probe.view(views).values] * 4)
    assert sum(sizes) == 4 and max(sizes) == CPU_BATCH_FRAMES // padded


def test_a_whisper_that_hears_its_whole_window_gets_few_pieces_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr("hearwhy.networks.whole_whisper.WIDEST_SHORTENED", 8)
    whisper = Whisper(str(recogniser(tmp_path)), CPU)
    sizes = []
    for layer in (whisper.network.encoder.conv1, whisper.decoder.blocks[0].encoder_attn.k_proj):
        layer.register_forward_hook(lambda _, __, outputs: sizes.append(len(outputs)))
    heard = dict(recognise_all(whisper, enumerate([Piece(phrase(), "en")] * 3)))
    assert sizes == [1, 1, 2, 1, 1]  # each is encoded alone, and two are decoded together
    assert heard[0].word_score(0).padded_frames == 3000


def test_a_whisper_without_its_table_of_languages_is_still_multilingual(tmp_path):
    whisper = Whisper(str(recogniser(tmp_path)), CPU)
    whisper.require_language("de")
    assert whisper.tokenizer.id_to_token(whisper.prompt("de")[1]) == "<|de|>"


def test_an_english_only_whisper_refuses_german(tmp_path):
    with pytest.raises(InputError, match="Choose from: en"):
        hearwhy.transcribe(phrase(), model=recogniser(tmp_path, is_multilingual=False), language="de")


def test_a_fine_tunes_own_language_is_the_default(tmp_path):
    (heard,) = Whisper(str(recogniser(tmp_path, language="german")), CPU).recognise([Piece(phrase())])
    assert heard.language == "de"


def test_a_distilled_whisper_ignores_its_parents_alignment_heads(tmp_path):
    stale = recogniser(tmp_path / "stale", alignment_heads=[[1, 0], [7, 0], [1, 17]])
    plain = recogniser(tmp_path / "plain")
    (plain / "generation_config.json").unlink()
    ours, expected = (Whisper(str(each), CPU).recognise([Piece(phrase(), "en")])[0] for each in (stale, plain))
    assert ours.words == expected.words and len(ours.written.attention[0]) == 2


@pytest.mark.parametrize("kept", [(), ("vocab.json", "merges.txt", "added_tokens.json")])
def test_a_fine_tune_without_tokenizer_json_hears_as_its_parent(kept, tmp_path):
    for name in ("config.json", "model.safetensors", *kept):
        shutil.copy(required_file(ALIGNER, name), tmp_path)
    sound = say("guten morgen wie geht es ihnen heute morgen", "de").audio
    ours, parents = (hearwhy.transcribe(sound, model=each, language="de")[0] for each in (tmp_path, ALIGNER))
    assert ours.text == parents.text and "morgen" in ours.text.lower()
    tokenizer = load_tokenizer(str(tmp_path), read_json(tmp_path / "config.json"))
    assert language_tokens(tokenizer, {}) == Whisper(ALIGNER, CPU).languages


@pytest.mark.parametrize("name", ["tokenizer.json", "model.safetensors", "config.json"])
@pytest.mark.parametrize("content", [None, b"\xff{"])
def test_a_broken_whisper_gets_no_advice_for_another_command(name, content, tmp_path):
    (recogniser(tmp_path) / name).unlink()
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match="damaged" if content else name) as error:
        Whisper(str(tmp_path), CPU)
    assert "--" not in str(error.value)


def test_a_checkpoint_of_two_classes_is_scored_without_a_positive_one(corpus, tmp_path):
    classifier(tmp_path / "theirs", AST, id2label={0: "healthy", 1: "hoarse"}, max_length=200)
    hearwhy.score(tmp_path / "theirs", corpus, tmp_path / "scored", audit=False)
    metrics = read_json(tmp_path / "scored" / "results.json")["metrics"]
    assert 0 < metrics["pr_auc"]["value"] <= 1
