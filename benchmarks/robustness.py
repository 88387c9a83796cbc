"""The default svd model, out of fold: in conditions that it never trained on, and at every age."""

import sys

import numpy as np
import torch
from common import DATA, header, row
from planting import rooms
from scipy import signal

from hearwhy.audio import augment
from hearwhy.audio.decode import read_audio
from hearwhy.audio.endpoints import speech_only
from hearwhy.data.corpus import read_corpus
from hearwhy.data.labels import find_outcome
from hearwhy.data.leaks import find_duplicates
from hearwhy.data.prepare import prepare_all
from hearwhy.experiment.cohort import gather_cohort
from hearwhy.experiment.learners import learner_for
from hearwhy.experiment.pipelines import load_pipeline
from hearwhy.model.batching import embed
from hearwhy.model.model import Decisions
from hearwhy.model.peers import People
from hearwhy.recipe.loading import amended, load_recipe
from hearwhy.training.splits import fit_each

SEEDS = range(5)
RATE = 16_000
BOILER, WASHER = (read_audio(path, rate=RATE) for path in sorted((DATA / "noise").glob("*.flac")))
random = np.random.default_rng(0)


def noise(recording, snr_db):
    def add(audio):
        padded = audio.with_samples(np.pad(audio.samples, RATE // 3))
        return augment.add_real_noise(padded, random, recording, snr_db=snr_db)

    return add


def microphone_and_opus(audio):
    band = (random.uniform(100, 200), random.uniform(5000, 7000))
    samples = signal.sosfilt(signal.butter(2, band, "bandpass", fs=RATE, output="sos"), audio.samples)
    for _ in range(2):
        resonance = signal.iirpeak(random.uniform(800, 5000), 2, fs=RATE)
        samples = samples + random.uniform(-0.5, 1.2) * signal.lfilter(*resonance, samples)
    return augment.lossy_coding(audio.with_samples(samples), kbit_per_s=24, codec="opus")


near = rooms((0.3, 0.6), (0.3, 1.0), random, count=60)
CONDITIONS = {
    "As recorded": lambda audio: audio,
    "A room of 0.3 to 0.6 s, at up to 1 m": near,
    "A boiler, at 25 dB SNR": noise(BOILER, 25),
    "A washing machine, at 25 dB SNR": noise(WASHER, 25),
    "Another microphone, and Opus": microphone_and_opus,
    "The telephone band": augment.telephone_band,
    "The room, the boiler, the microphone and Opus": lambda audio: microphone_and_opus(noise(BOILER, 25)(near(audio))),
    "A room of 0.6 to 0.8 s, at 1.5 to 2.4 m": rooms((0.6, 0.8), (1.5, 2.4), random, count=60),
    "The boiler, at 8 dB SNR": noise(BOILER, 8),
}

corpus = read_corpus(DATA / "svd")
outcome = find_outcome(corpus, "label", regression=None, positive=None)
cohort = gather_cohort(corpus, prepare_all(corpus.recordings), outcome)
truth = cohort.truth
people = People.of(cohort.corpus)
all_splits = [cohort.splits(find_duplicates(cohort.clips), folds=5, seed=seed) for seed in SEEDS]


def fold_models(pairs):
    recipe = amended(load_recipe("default")[1], "augmentation", pairs=pairs)
    pipeline = load_pipeline("default", recipe, corpus, outcome, torch.device("cpu"))
    learner = learner_for(pipeline, outcome, cohort.clips, 0)
    return [
        [fit.model for fit in fit_each(learner, splits, [trained for trained, _ in splits.train_test], None)]
        for splits in all_splits
    ]


def decided(by_seed, embeddings, who):
    """For each seed. A model that runs fewer layers reads the start of the deepest one's embedding."""
    found = []
    for splits, models in zip(all_splits, by_seed, strict=True):
        parts = [
            model.decide(embeddings[tested, : model.network.head.in_features], who[tested])
            for model, (_, tested) in zip(models, splits.train_test, strict=True)
        ]
        found.append(Decisions.join(parts)[splits.fold_order])
    return found


def uar(decisions):
    return np.mean([np.mean(decisions.predicted[truth == each] == each) for each in (0, 1)])


def is_ok(decisions):
    return ~decisions.unfamiliar & ~decisions.uncertain


def percent(shares):
    return f"{np.mean(shares):.1%}"


taught = fold_models(int(sys.argv[1]) if sys.argv[1:] else None)
plain = fold_models(0)
deepest = max((model for models in taught + plain for model in models), key=lambda each: each.network.head.in_features)
audios = [clip.audio() for clip in cohort.clips]

header("Condition", "UAR", "Flips", "Flips while `ok`", "`unfamiliar`", "UAR without the pairs")
clean = None
for name, change in CONDITIONS.items():
    sounds = [speech_only(change(audio)) for audio in audios]
    order = np.argsort([-each.duration for each in sounds])
    windows = (deepest.card.front_end.windows(sounds[at]) for at in order)
    embeddings = np.array(list(embed(deepest.network, windows)))[np.argsort(order)]
    found = decided(taught, embeddings, people)
    if clean is None:
        clean = found
        unknown = decided(taught, embeddings, People.unknown(len(truth)))
    flips = [each.predicted != before.predicted for each, before in zip(found, clean, strict=True)]
    row(
        name,
        float(np.mean(list(map(uar, found)))),
        percent(flips),
        percent([flipped & is_ok(each) for flipped, each in zip(flips, found, strict=True)]),
        percent([each.unfamiliar for each in found]),
        float(np.mean(list(map(uar, decided(plain, embeddings, people))))),
    )

header(
    "Who", "Recordings", "Right by the sound", "Right among peers", "Covered", "Wrong and `ok`", "Covered, age unknown"
)
bands = np.digitize(people.ages, [30, 50])
for band, ages in enumerate(("18 to 29", "30 to 49", "50 and over")):
    for index, label in enumerate(outcome.classes):
        rows = (bands == band) & (truth == index)
        row(
            f"{label}, {ages}",
            int(rows.sum()),
            percent([each.predicted[rows] == index for each in clean]),
            percent([np.mean(each.peer_scores[rows & each.has_peers].argmax(axis=1) == index) for each in clean]),
            percent([each.plausible[rows, index] for each in clean]),
            percent([(is_ok(each) & (each.predicted != index))[rows] for each in clean]),
            percent([each.plausible[rows, index] for each in unknown]),
        )
print(f"\n`ok`: {percent(list(map(is_ok, clean)))}; with no age or sex given, {percent(list(map(is_ok, unknown)))}.")
print(f"With a peer decision: {percent([each.has_peers for each in clean])}.")
