"""Roughly how long a study will take, from the time of one recording on this machine."""

import sys
import time
from collections.abc import Sequence

import numpy as np
import torch

from hearwhy.experiment.context import StudyContext
from hearwhy.experiment.pipelines import Pipeline
from hearwhy.model.batching import collate

SAID_FROM_S = 120
TRAINING_PASSES = 3  # one forward, and the backward's two
EXAMPLE_PASSES = 350
STRESS_PASSES = 7
CONTEST_PASSES = 2500
QUICK_CONTEST_PASSES = 700


def announce_time(pipelines: Sequence[Pipeline], context: StudyContext) -> None:
    minutes = sum(_seconds(each, context) for each in pipelines) / 60
    if minutes * 60 >= SAID_FROM_S:
        span = f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:.0f} hours"
        message = f"This study may take up to about {span} on this machine."
        if minutes > 30:
            message += " --epochs and --tuned-blocks shorten it, and it resumes if interrupted."
        print(message, file=sys.stderr)


@torch.no_grad()
def _seconds(pipeline: Pipeline, context: StudyContext) -> float:
    """Only for networks with pretrained parts to train over: the others are never slow."""
    network = pipeline.network
    recipe = pipeline.recipe
    clips = context.cohort.clips
    if not network.frozen:
        return 0.0
    typical = clips[int(np.argsort([clip.quality.speech_s for clip in clips])[len(clips) // 2])]
    measures = np.zeros(len(pipeline.front_end.measures), dtype=np.float32) if pipeline.front_end.measures else None
    windows = list(pipeline.front_end.windows(typical.speech(), measures))
    inputs = collate(windows[:1], network.device)
    for _ in range(2):  # the first pass sets things up
        start = time.perf_counter()
        features = network.features(inputs)
        next(iter(features.values())).cpu()
        middle = time.perf_counter()
        network.from_features(features).cpu()
        end = time.perf_counter()
    frozen = len(windows) * (middle - start)
    trained = len(windows) * (end - middle)
    copies = 1 + recipe.augmentation.copies if recipe.augmentation.changes else 1
    shown = len(clips) * len(context.splits.train_test) * context.scheme.repeats * recipe.training.epochs
    if context.balance:
        shown *= 2  # each fold is fitted with the weights and without
    contest = recipe.contest.recordings * (QUICK_CONTEST_PASSES if recipe.contest.quick else CONTEST_PASSES)
    passes = EXAMPLE_PASSES + STRESS_PASSES * min(context.stressed, len(clips)) + contest
    # A batch costs about half as much for each recording as one alone does.
    return frozen * len(clips) * copies + trained * shown * TRAINING_PASSES / 2 + (frozen + trained) * passes
