"""What `clinic-measures` learns from 51 speakers, beside ridge regression. Each model is scored on all the others."""

import random
from dataclasses import replace

import numpy as np
import torch
from common import DATA, header, row

from hearwhy.core.outcome import Outcome
from hearwhy.data.corpus import read_corpus
from hearwhy.data.prepare import prepare
from hearwhy.experiment.learners import learner_for
from hearwhy.experiment.pipelines import load_pipeline
from hearwhy.model.peers import People
from hearwhy.recipe.loading import amended, load_recipe
from hearwhy.training.learner import Part
from hearwhy.training.metrics import all_metrics
from hearwhy.training.weights import training_weights

TRAINED_ON = 51  # as in a fold of 64
DRAWS = 16
TWO = Outcome("label", "classes", ("a", "b"), "b")
NETWORK = load_recipe("clinic-measures")[1]
RECIPES = {
    "`clinic-measures`": NETWORK,
    "With the other CLINIC recipes' training": amended(NETWORK, "training", learning_rate=3e-4, trust_held_out_from=0),
    "`measures`": amended(load_recipe("measures")[1], "network", sex=True),
}


def sample(name, count, task):
    corpus = read_corpus(DATA / name)
    recordings = list({each.speaker: each for each in corpus if each.task == task}.values())
    random.Random(0).shuffle(recordings)
    return replace(corpus, recordings=tuple(recordings[:count]))


def scores(recipe, corpus, truth):
    clips = list(map(prepare, corpus))
    found = []
    for draw in range(DRAWS):
        trained, tested = np.split(np.random.default_rng(draw).permutation(len(truth)), [TRAINED_ON])
        learner = learner_for(load_pipeline("", recipe, corpus, TWO, torch.device("cpu"), seed=draw), TWO, clips, draw)
        weights = training_weights(TWO, truth[trained])
        model = learner.fit(
            Part(trained, truth[trained], np.arange(TRAINED_ON), weights, People.unknown(TRAINED_ON))
        ).model
        said = model.decide(learner.embeddings(model, tested)).scores
        metrics = all_metrics(TWO, np.ones((1, len(tested))), truth[tested], said)
        found.append([metrics["uar"][0], metrics["auc"][0]])
    return np.mean(found, axis=0).tolist()


if __name__ == "__main__":
    svd = sample("svd", 260, "")
    pvqd = sample("pvqd", 140, "vowel")
    is_pathological = np.array([label != "healthy" for label in svd.column("label")], dtype=int)
    is_severe = np.array([float(rating) > 20 for rating in pvqd.column("severity")], dtype=int)
    header("Recipe", "svd: UAR", "AUC", "pvqd's vowels: UAR", "AUC")
    for title, recipe in RECIPES.items():
        row(title, *scores(recipe, svd, is_pathological), *scores(recipe, pvqd, is_severe))
