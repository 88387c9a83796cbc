"""Whether the reasons name a trait that was planted in half of a set of real recordings. It needs sox and FFmpeg.

Arguments: the corpus, `svd` or `pvqd`, and then the traits to plant, if not all.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import planting
import soundfile
import torch
from common import header, manifest, row, scratch, write_manifest

from hearwhy.audio.decode import read_audio
from hearwhy.data.corpus import read_corpus
from hearwhy.data.labels import find_outcome
from hearwhy.data.prepare import prepare_all
from hearwhy.experiment.cohort import gather_cohort
from hearwhy.experiment.learners import learner_for
from hearwhy.experiment.pipelines import load_pipeline
from hearwhy.reasons.person import find_reasons
from hearwhy.reasons.sample import TraitSample
from hearwhy.reasons.shares import find_shares
from hearwhy.recipe.loading import load_recipe
from hearwhy.training.splits import fit_each, out_of_fold

SPEAKERS, EXPLAINED, LONGEST_S = 100, 10, 3.0
USABLE_FROM = 0.8


def sources(corpus):
    if corpus == "svd":
        rows = [each for each in manifest("svd") if each["label"] == "healthy"]
    else:
        rows = [each for each in manifest("pvqd") if each["task"] == "speech" and float(each["severity"]) < 30]
    rows = list({each["speaker"]: each for each in rows}.values())
    return [rows[at] for at in np.random.default_rng(0).permutation(len(rows))[:SPEAKERS]]


def planted(rows, change):
    folder = scratch()
    random = np.random.default_rng(1)
    written = []
    for at, each in enumerate(rows):
        samples = read_audio(Path(each["file"]), rate=planting.RATE).crop(0, LONGEST_S).samples
        if at % 2:
            samples = change(samples, random)
        soundfile.write(folder / f"{at}.wav", 0.5 * samples / np.abs(samples).max(), planting.RATE)
        about = {name: each[name] for name in ("speaker", "sex", "age")}
        written.append({"file": f"{at}.wav", "label": "planted" if at % 2 else "healthy", **about})
    return write_manifest(written, folder / "manifest.csv")


def studied(path):
    """The steps of `study` that the reasons need, since the others would take most of the time."""
    corpus = read_corpus(path)
    outcome = find_outcome(corpus, "label", regression=None, positive=None)
    cohort = gather_cohort(corpus, prepare_all(corpus.recordings), outcome)
    splits = cohort.splits([], folds=5, seed=0)
    pipeline = load_pipeline("default", load_recipe("default")[1], corpus, outcome, torch.device("cpu"))
    learner = learner_for(pipeline, outcome, cohort.clips, 0)
    fits = list(fit_each(learner, splits, [trained for trained, _ in splits.train_test], None))
    decisions = out_of_fold(learner, splits, fits)
    sample = TraitSample.of(splits, cohort.clips)
    models = [
        replace(fit.model, card=fit.model.card.model_copy(update={"typicals": sample.typicals()})) for fit in fits
    ]
    found = find_shares(sample, splits, cohort.clips, models, decisions)
    is_right = decisions.predicted == splits.truth
    tops = []
    for at in np.flatnonzero(is_right & (splits.truth == outcome.index("planted")))[:EXPLAINED]:
        clip = cohort.clips[at]
        own = find_reasons(models[splits.folds[at]], clip.speech(), clip.recording, "planted")
        tops.append(own.reasons[0].trait if own.reasons else "")
    return float(is_right.mean()), found, tops


def report(name, rows, change, wanted):
    accuracy, found, tops = studied(planted(rows, change))
    shares = {each.trait: each.share.value for each in found.reasons}
    strongest = ", ".join(f"{trait} {share:.2f}" for trait, share in list(shares.items())[:3])
    hits = [each in wanted for each in tops]
    others = ", ".join(each for each in tops if each not in wanted)
    unexplained = found.unexplained.value if found.unexplained else ""
    row(name, accuracy, strongest or "none", unexplained, f"{sum(hits)} of {len(hits)}", others)
    return accuracy, shares, hits


def strength_of(trait, size):
    return lambda samples, random: planting.PLANTS[trait][0](samples, size, random)


def slow_and_breathy(below_db):
    return lambda samples, random: planting.breathy(planting.sox(samples, "tempo -s 0.75"), below_db, random)


OTHERS = {
    "two": (slow_and_breathy(24), ("rate", "breathiness")),
    "two-unequal": (slow_and_breathy(16), ("rate", "breathiness")),
    "hum": (lambda x, _: planting.hum(x, 15), ("background",)),
    "tone": (planting.tone, ()),
    "nothing": (lambda x, _: x, ()),
}

if __name__ == "__main__":
    corpus, *names = sys.argv[1:] or ["svd"]
    rows = sources(corpus)
    header(f"Planted in {corpus}", "Accuracy", "Strongest shares", "Unexplained", "Recordings right", "Named instead")
    usable = []
    for name in names or [*planting.PLANTS, *OTHERS]:
        if name in OTHERS:
            report(name, rows, *OTHERS[name])
            continue
        for size in planting.PLANTS[name][1]:
            accuracy, shares, hits = report(f"{name}, {size}", rows, strength_of(name, size), (name,))
            if accuracy >= USABLE_FROM:
                usable.append((name, shares, hits))
    if usable:
        first = sum(next(iter(shares), "") == name for name, shares, _ in usable)
        clean = sum(
            0.7 <= shares.get(name, 0) <= 1.3 and all(share <= 0.2 for trait, share in shares.items() if trait != name)
            for name, shares, _ in usable
        )
        hits = [hit for _, _, own in usable for hit in own]
        print(f"\nOf {len(usable)} studies that reach {USABLE_FROM}, {first} name the planted trait first.")
        print(f"In {clean}, its share is 0.7 to 1.3, and no other is over 0.2.")
        print(f"It is the first reason for {sum(hits)} of {len(hits)} recordings.")
