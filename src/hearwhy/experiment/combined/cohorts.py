"""The same steps for a cohort of recordings and for one of people."""

from hearwhy.evaluation.measure_relevance import InputEffect, input_effects
from hearwhy.experiment.cohort import Cohort
from hearwhy.experiment.combined.inputs import combined_embeddings, combined_learner, combined_vectors, vectors
from hearwhy.experiment.combined.people import CombinedCohort
from hearwhy.experiment.learners import embeddings_of, learner_for
from hearwhy.experiment.pipelines import Pipeline
from hearwhy.measures.catalogue import MEASURES
from hearwhy.model.model import Decisions, Model
from hearwhy.model.peers import People
from hearwhy.training.learner import Learner
from hearwhy.training.splits import Splits


def cohort_learner(pipeline: Pipeline, cohort: Cohort, seed: int) -> Learner:
    if isinstance(cohort, CombinedCohort):
        return combined_learner(pipeline, cohort, seed)
    return learner_for(pipeline, cohort.outcome, cohort.clips, seed)


def decide(model: Model, cohort: Cohort) -> Decisions:
    """On a cohort outside the study's own."""
    if isinstance(cohort, CombinedCohort):
        return model.decide(combined_embeddings(model, cohort.takes), People.of(cohort.corpus))
    return model.decide(embeddings_of(model, cohort.clips), People.of(cohort.corpus))


def effects_of_inputs(pipeline: Pipeline, cohort: Cohort, splits: Splits, models: list[Model]) -> list[InputEffect]:
    """For a model of measures or features that explains no single recording."""
    if not pipeline.inputs:
        return []
    names = list(pipeline.inputs) if pipeline.features else [MEASURES[name].title for name in pipeline.inputs]
    if isinstance(cohort, CombinedCohort):
        names = [f"{task}: {name}" for task in pipeline.tasks for name in names]
        table = combined_vectors(pipeline.front_end, pipeline.features, pipeline.rater, cohort.takes)
    else:
        table = vectors(pipeline.front_end, pipeline.features, pipeline.rater, cohort.clips)
    return input_effects(splits, models, table, names)
