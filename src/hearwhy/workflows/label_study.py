"""A study of a label: each recipe from its pretrained parts to its files."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import sklearn.model_selection  # noqa: F401  # for the folds, while the workers still read

from hearwhy.core.arguments import PathLike
from hearwhy.core.errors import InputError, UnusableAudio
from hearwhy.findings.screening import Clip
from hearwhy.measures.catalogue import not_given
from hearwhy.model.batching import pick_device
from hearwhy.workflows.evaluation import evaluate
from hearwhy.workflows.forecast import announce_time
from hearwhy.workflows.learned_parts import open_rater, require_unheard
from hearwhy.workflows.pipelines import fitted_to, load_pipeline, started_from
from hearwhy.workflows.plan import Plan
from hearwhy.workflows.predict import open_model
from hearwhy.workflows.recipe_tables import Recipe
from hearwhy.workflows.results import Comparison, Study
from hearwhy.workflows.setting import prepare
from hearwhy.workflows.study_files import write_comparison, write_study


def study_labels(
    plan: Plan,
    recipes: Mapping[str, Recipe],
    screened: Iterable[Clip | UnusableAudio],
    intelligibility: PathLike | None,
    init: PathLike | None,
    device: str,
    stage: Path,
    out: Path,
) -> Study | Comparison:
    rater = None if intelligibility is None else open_rater(intelligibility, device)
    pipelines = [
        load_pipeline(name, each, plan, pick_device(device), rater.model if rater else None)
        for name, each in recipes.items()
    ]
    if rater and not any(each.rater for each in pipelines):
        raise InputError(
            "No recipe of this study reads intelligibility. Drop --intelligibility, or use --recipe clinic."
        )
    start = None if init is None else open_model(init, device)
    pipelines = [started_from(each, start.model) if start else each for each in pipelines]
    setting = prepare(
        plan, screened, next((each.front_end.task for each in pipelines if each.front_end.measures), None)
    )
    if start:
        notices = require_unheard(start, setting.clips, "--init", "Pre-train on other speakers")
        setting = replace(setting, notices=[*setting.notices, *notices])
    if rater:
        unrated = [clip for clip in setting.clips if not_given(clip.recording.columns, ["intelligibility"])]
        notices = require_unheard(rater, unrated, "--intelligibility", "Put their listeners' ratings in the manifest")
        setting = replace(setting, notices=[*setting.notices, *notices])
    pipelines = [fitted_to(each, max(clip.quality.speech_s for clip in setting.cohort.clips)) for each in pipelines]
    announce_time(pipelines, setting)
    if len(pipelines) == 1:
        return write_study(evaluate(pipelines[0], setting), setting, stage, out)
    return write_comparison({each.name: evaluate(each, setting) for each in pipelines}, setting, stage, out)
