"""Where AST and ViT put a tone planted at a known time; and the speed of relevance beside the AST paper's way.

Training takes most of the time. The two studies' folders, if given, are used in its place.
"""

import re
import sys
import time
from pathlib import Path

import numpy as np
import soundfile
import torch
import transformers
from common import header, manifest, read_json, row, scratch, study, write_manifest

import hearwhy
from hearwhy.attribution.methods import attribute
from hearwhy.attribution.probe import probing
from hearwhy.attribution.regions import find_regions, smoothed
from hearwhy.attribution.target import target_for
from hearwhy.core.audio import Audio
from hearwhy.model.storage import load_model

RATE, TONE_S, SECONDS = 16_000, 0.15, 2.0
TRAINED, EXPLAINED = 60, 24
QUICK = {"batch": 8, "select_by": '"loss"'}  # so that a few epochs hold enough steps
METHODS = {"vit": ("gradient-rollout", "lrp", "integrated-gradients"), "ast": ("gradient-rollout",)}
CHECKPOINT = "google/vit-base-patch16-224"
rows = list({each["speaker"]: each for each in manifest("svd")}.values())
random = np.random.default_rng(0)


def sound(first, seconds, start=None):
    """Real speech of this length, with the tone if it has a start."""
    samples = np.concatenate(
        [soundfile.read(each["file"], dtype="float32")[0] for each in rows[first : first + 1 + int(seconds)]]
    )
    samples = samples[: round(seconds * RATE)]
    if start is not None:
        time = np.arange(len(samples)) / RATE
        samples = samples + np.clip(
            np.minimum(time - start, start + TONE_S - time) / 0.005, 0, 1
        ) * 2 * samples.std() * np.sin(6000 * np.pi * time)
    return Audio(samples.astype(np.float32), RATE)


def relevance(model, audio, method="gradient-rollout"):
    with probing(model.network) as probe:
        return attribute(probe, [list(model.card.front_end.windows(audio))], [target_for(model.card, 1)], [method])[0][
            0
        ]


def error_ms(model, audio, start, method):
    found = relevance(model, audio, method)
    top = find_regions(smoothed(found), found.axes, top_hz=8000)[0]
    return 1000 * ((top.start + top.end) / 2 - start - TONE_S / 2)


def quick_vit():
    text = hearwhy.recipes("vit-mel")
    for key, value in QUICK.items():
        text = re.sub(rf"(?m)^{key} = .*$", f"{key} = {value}", text)
    (path := scratch() / "vit-mel.toml").write_text(text, encoding="utf-8")
    return path


def papers_way():
    """transformers' AST on the padded input, with every gradient and the full matrices. Its weights do not matter."""
    model = transformers.ASTForAudioClassification(transformers.ASTConfig(attn_implementation="eager")).eval()
    start = time.perf_counter()
    inputs = transformers.ASTFeatureExtractor()(sound(0, SECONDS).samples, sampling_rate=RATE, return_tensors="pt")
    outputs = model(**inputs, output_attentions=True)
    for each in outputs.attentions:
        each.retain_grad()
    outputs.logits[0, 1].backward()
    product = torch.eye(outputs.attentions[0].shape[-1])
    for each in outputs.attentions:
        product = product + (each.grad * each.detach())[0].clamp(min=0).mean(dim=0) @ product
    return time.perf_counter() - start


def studies():
    folder, made = scratch(), []
    for index in range(TRAINED):
        audio = sound(3 * index, SECONDS, random.uniform(0.1, 1.7) if index % 2 else None)
        soundfile.write(folder / f"{index}.wav", audio.samples, RATE, "FLOAT")
        made.append({"file": folder / f"{index}.wav", "speaker": index, "label": "tone" if index % 2 else "plain"})
    corpus, options = write_manifest(made), ("--encoder", CHECKPOINT, "--folds", 2, "--no-audit", "--contest", 0)
    for recipe, epochs in ((quick_vit(), 6), ("ast-frozen", 20)):
        yield study(corpus, "--recipe", recipe, "--epochs", epochs, *options)[0]


header("Recipe", "UAR", "Method", "Hits", "Mean signed error (ms)", "Drift (ms per s)", "Error at 55 s of 60 (ms)")
starts = np.linspace(0.15, 1.7, EXPLAINED)
for out in map(Path, sys.argv[1:] or studies()):
    model, uar = load_model(out, torch.device("cpu")), read_json(out / "results.json")["metrics"]["uar"]["value"]
    for method in METHODS[model.card.network.kind]:
        errors = np.array([error_ms(model, sound(300 + 3 * n, SECONDS, at), at, method) for n, at in enumerate(starts)])
        hits, late = np.abs(errors) < 1000 * TONE_S, error_ms(model, sound(500, 60, 55), 55, method)
        figures = errors[hits].mean(), np.polyfit(starts[hits], errors[hits], 1)[0], late
        row(model.card.recipe, uar, method, f"{hits.sum()} of {EXPLAINED}", *(f"{each:+.0f}" for each in figures))

begun = time.perf_counter()
relevance(model, sound(0, SECONDS))
ours, theirs = time.perf_counter() - begun, papers_way()
header("AST relevance of 2 s", "hearwhy (s)", "The paper's way (s)", "Speed")
row("", ours, theirs, f"{theirs / ours:.0f}×")
