"""The built-in ratings and ranges on pvqd's speakers, with everything fitted without them."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import torch
from common import DATA, header, manifest, read_csv, row
from planting import rooms

import hearwhy
from hearwhy.audio.endpoints import runs, speech_only
from hearwhy.core.cape_v import SENTENCES
from hearwhy.core.words import plain
from hearwhy.data.corpus import read_corpus
from hearwhy.data.labels import find_outcome
from hearwhy.data.leaks import find_duplicates
from hearwhy.data.prepare import prepare_all
from hearwhy.experiment.cohort import gather_cohort
from hearwhy.experiment.learners import learner_for
from hearwhy.experiment.pipelines import load_pipeline
from hearwhy.measures.norms import Conditions, find_norm
from hearwhy.model.batching import embed
from hearwhy.model.built_in import RATINGS
from hearwhy.recipe.loading import load_recipe
from hearwhy.training.splits import fit_each
from voice.fitting import (
    RANGED,
    TASK_SETS,
    fit_blend,
    fit_ranges,
    fit_severity_norms,
    pvqd_people,
    references,
    with_measures,
)
from voice.make import FOLDS, RECIPE

RATE = 16_000
BOTH = "vowel+speech"
random = np.random.default_rng(0)


def with_longer_pauses(audio):
    """A second of faint noise, as from a room, in the place of each digital silence between the sentences."""
    pieces = []
    start = 0
    for first, last in runs(np.abs(audio.samples) < 1e-5):
        if last - first > 0.2 * audio.rate:
            pieces += [audio.samples[start:first], 0.005 * audio.rms * random.standard_normal(audio.rate)]
            start = last
    return audio.with_samples(np.concatenate([*pieces, audio.samples[start:]]).astype(np.float32))


class Trial:
    """One rating's models, each of which has not heard its own part of the speakers."""

    def __init__(self, corpus, clips, copies, people, rating, *, seed=0, by_site=False):
        outcome = find_outcome(corpus, rating, regression=True, positive=None)
        cohort = gather_cohort(corpus, clips, outcome)
        splits = cohort.splits(copies, folds=FOLDS, seed=seed)
        if by_site:
            sites = [each.recording.columns["site"] for each in clips]
            splits = replace(splits, folds=np.unique(sites, return_inverse=True)[1])
        pipeline = load_pipeline("voice", load_recipe(RECIPE)[1], corpus, outcome, torch.device("cpu"))
        learner = learner_for(pipeline, outcome, clips, 0)
        self.models = [fit.model for fit in fit_each(learner, splits, [own for own, _ in splits.train_test], None)]
        self.embeddings = learner.embeddings(self.models[0], np.arange(len(clips)))
        self.row_folds = splits.folds
        places = {(each.recording.speaker, each.recording.task): at for at, each in enumerate(clips)}
        self.rows = {task: np.array([places[each.speaker, task] for each in people]) for task in RANGED}
        self.folds = splits.folds[self.rows["speech"]]
        self.truth = np.array([each.ratings[rating] for each in people])

    def estimates(self, embeddings):
        said = np.array([model.decide(embeddings).predicted for model in self.models])
        return said[self.row_folds, np.arange(len(embeddings))].clip(0, 100)

    def rated(self, tasks, embeddings=None):
        """Each person's value, low and high. The blend too is fitted to the other folds, as they were recorded."""
        plain = self.estimates(self.embeddings)
        heard = plain if embeddings is None else self.estimates(embeddings)
        found = np.zeros((len(self.truth), 3))
        for fold in np.unique(self.folds):
            known = self.folds != fold
            blend = fit_blend({task: plain[self.rows[task]][known] for task in tasks.split("+")}, self.truth[known])
            for at in np.flatnonzero(~known):
                rating = blend.rating({task: heard[self.rows[task][at]] for task in tasks.split("+")})
                found[at] = rating.value, rating.low, rating.high
        return found.T

    def report(self, name, rated, ages):
        value, low, high = rated
        covered = (low <= self.truth) & (self.truth <= high)
        error = f"{np.abs(value - self.truth).mean():.2f}"
        row(
            name,
            np.corrcoef(value, self.truth)[0, 1],
            error,
            f"{covered.mean():.0%}",
            f"{covered[ages > 60].mean():.0%}",
        )


def outside(norms, task, values, sex, age):
    """By measure, for those that have a range."""
    conditions = Conditions(task=task, text=plain(SENTENCES) if task == "speech" else "", language="en", band="full")
    flags = {}
    for name, value in values.items():
        norm = find_norm(norms, name, conditions, sex, age)
        if not isinstance(norm, str):
            low, high = norm.bounds(name, age)
            flags[task, name] = (low is not None and value < low) or (high is not None and value > high)
    return flags


def flags_of(people, parts, severities):
    flags = {}
    for part in set(parts):
        known = [each for each, own in zip(people, parts, strict=True) if own != part]
        norms = [*fit_ranges(known), *fit_severity_norms(known, BOTH, severities)]
        for each in (each for each, own in zip(people, parts, strict=True) if own == part):
            flags[each.speaker] = {}
            for task, values in (each.values | {BOTH: {"severity": severities[each.speaker]}}).items():
                flags[each.speaker] |= outside(norms, task, values, each.sex, each.age)
    return flags


def ranges(people, folds, severities):
    by_fold = flags_of(people, folds.tolist(), severities)
    by_site = flags_of(people, [each.site for each in people], severities)
    header("Rated severity", "Speakers", "With anything outside", "Leaving out their site")
    for name, (least, most) in {"Under 15": (0, 15), "15 to 50": (15, 50.001), "Over 50": (50.001, 101)}.items():
        own = [each.speaker for each in people if least <= each.ratings["severity"] < most]
        row(
            name,
            len(own),
            *(f"{np.mean([any(flags[each].values()) for each in own]):.0%}" for flags in (by_fold, by_site)),
        )
    header("Range", "Reference voices outside, leaving out their site")
    normal = [by_site[each.speaker] for each in references(people)]
    for key in dict.fromkeys(key for each in normal for key in each):
        row(", ".join(key), f"{sum(each.get(key, False) for each in normal)} of {sum(key in each for each in normal)}")
    elderly = [each for each in manifest("parkinson") if each["label"] == "healthy" and each["task"] == "vowel"]
    visits = [hearwhy.assess(each["file"], task="vowel", sex=each["sex"], age=each["age"]) for each in elderly]
    flagged = sum(any(each.is_outside for each in visit.compared) for visit in visits)
    rated = [round(visit.voice.severity.value) for visit in visits if visit.voice.severity]
    print(f"\nOf parkinson's {len(visits)} elderly controls, {flagged} have anything outside. Severities: {rated}")


def avqi(people):
    pairs = [
        (each.values["speech"]["avqi"], each.ratings["severity"]) for each in people if "avqi" in each.values["speech"]
    ]
    row(f"The AVQI, for {len(pairs)}", np.corrcoef(np.transpose(pairs))[0, 1], "", "", "")


def one_rater():
    """Each single rating of the severity, against the mean of the other clinicians'."""
    by_speaker = defaultdict(list)
    for each in read_csv(DATA / "pvqd" / "ratings.csv"):
        if each["scale"] == "severity" and each["rating"]:
            by_speaker[each["speaker"]].append((each["rater"], float(each["rating"])))
    pairs = [
        (rating, np.mean([other for who, other in own if who != rater]))
        for own in by_speaker.values()
        for rater, rating in own
    ]
    row("One clinician", np.corrcoef(np.transpose(pairs))[0, 1], f"{np.abs(np.diff(pairs)).mean():.2f}", "", "")


def main():
    corpus = read_corpus(DATA / "pvqd")
    clips = list(prepare_all(corpus.recordings))
    people = with_measures(pvqd_people())
    ages = np.array([each.age for each in people])
    study = (corpus, clips, find_duplicates(clips), people)
    header("Estimate", "r", "Mean error", "The interval covers", "Over age 60")
    severity = Trial(*study, "severity")
    for tasks in TASK_SETS:
        severity.report(f"Severity, from {tasks}", severity.rated(tasks), ages)
    for seed in (1, 2):
        again = Trial(*study, "severity", seed=seed)
        again.report(f"The same, with seed {seed}", again.rated(BOTH), ages)
    by_site = Trial(*study, "severity", by_site=True)
    by_site.report("Leaving out each site", by_site.rated(BOTH), ages)
    for rating in RATINGS[1:]:
        trial = Trial(*study, rating)
        trial.report(rating.capitalize(), trial.rated(BOTH), ages)
    model = severity.models[0]
    changes = {
        "A room of 0.3 to 0.6 s, at up to 1 m": rooms((0.3, 0.6), (0.3, 1.0), random, count=30),
        "A room of 0.6 to 0.8 s, at 1.5 to 2.4 m": rooms((0.6, 0.8), (1.5, 2.4), random, count=30),
    }
    changes["A second of faint noise between the sentences"] = with_longer_pauses
    for name, change in changes.items():
        windows = (model.card.front_end.windows(speech_only(change(clip.audio()))) for clip in clips)
        severity.report(name, severity.rated(BOTH, np.array(list(embed(model.network, windows)))), ages)
    avqi(people)
    one_rater()
    values = severity.rated(BOTH)[0]
    ranges(people, severity.folds, {each.speaker: value for each, value in zip(people, values, strict=True)})


if __name__ == "__main__":
    main()
