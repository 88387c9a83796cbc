"""`study`: from labelled recordings to a validated, audited and explained model."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hearwhy.core.errors import InputError
from hearwhy.core.outcome import Outcome
from hearwhy.core.recording import Corpus
from hearwhy.corpora.columns import find_column
from hearwhy.corpora.corpus import read_corpus
from hearwhy.corpora.labels import find_outcome, labelled
from hearwhy.findings.corpus_summary import corpus_notices, skip_notices
from hearwhy.findings.cues import Cue, audio_cues, column_cue, metadata_cues
from hearwhy.findings.leaks import copy_notices, find_copies, require_other_audio, require_other_speakers
from hearwhy.findings.shortcuts import try_cue
from hearwhy.model.batching import pick_device
from hearwhy.training.folds import require_speakers, speaker_groups
from hearwhy.workflows.cohort import screen_corpus
from hearwhy.workflows.evaluation import Setting, evaluate
from hearwhy.workflows.learners import load_pipeline
from hearwhy.workflows.output import output_folder
from hearwhy.workflows.progress import tracked
from hearwhy.workflows.recipe import Recipe, load_recipe
from hearwhy.workflows.results import Comparison, Study
from hearwhy.workflows.study_files import file_names, write_comparison, write_study

PathLike = str | os.PathLike[str]
STRESSED = 50


def study(
    corpus: PathLike,
    out: PathLike,
    *,
    label: str = "label",
    recipe: PathLike | Sequence[PathLike] = "default",
    test: PathLike | None = None,
    positive: str | None = None,
    folds: int = 5,
    seed: int = 0,
    speaker_pattern: str | None = None,
    one_speaker_per_file: bool = False,
    channel: int | None = None,
    regression: bool | None = None,
    balance: str | Sequence[str] = (),
    restates: str | Sequence[str] = (),
    audit: bool = True,
    stress: int | None = None,
    encoder: PathLike | None = None,
    device: str = "auto",
    overwrite: bool = False,
) -> Study | Comparison:
    """Train on a corpus, score on speakers the model has not heard, and write the report, the tables and the model.

    The options are those of `hearwhy study --help`. Several recipes share the folds, and give a `Comparison`.
    """
    if folds < 2 or not 0 <= seed < 2**32 or (stress or 0) < 0:
        raise InputError("--folds must be at least 2, --seed from 0 to 4294967295, and --stress not negative.")
    recipes = _recipes(recipe, encoder)
    with output_folder(Path(out), "study", file_names(list(recipes)), overwrite=overwrite) as stage:

        def read(path: PathLike) -> Corpus:
            return read_corpus(
                Path(path), speaker_pattern=speaker_pattern, one_speaker_per_file=one_speaker_per_file, channel=channel
            )

        # Whatever can be wrong without the audio is checked before any is read.
        training = read(corpus)
        outcome = find_outcome(
            training, label, regression=regression, positive=None if positive is None else str(positive)
        )
        training = labelled(training, outcome)
        require_speakers(
            outcome, outcome.encode(training.column(outcome.column)), speaker_groups(training.speakers), folds
        )
        held_out = None if test is None else _test_corpus(read(test), training, outcome)
        balanced, restating = _columns(balance, training, outcome), _columns(restates, training, outcome)
        pipelines = [load_pipeline(name, each, outcome, pick_device(device)) for name, each in recipes.items()]

        setting = _setting(training, held_out, outcome, folds=folds, seed=seed)
        setting = replace(
            setting,
            balance=[_balancing_cue(setting.cohort.corpus, name) for name in balanced],
            stressed=stress if stress is not None else STRESSED * audit,
        )
        if audit:
            cues = metadata_cues(setting.cohort.corpus, outcome.column)
            cues += audio_cues([clip.quality for clip in setting.cohort.clips])
            trials = (try_cue(setting.design, cue, restating) for cue in cues)
            setting = replace(setting, trials=list(tracked(trials, "Trying shortcuts", len(cues))))
        if len(pipelines) == 1:
            return write_study(evaluate(pipelines[0], setting), setting, stage, Path(out))
        return write_comparison({each.name: evaluate(each, setting) for each in pipelines}, setting, stage, Path(out))


def _recipes(given: PathLike | Sequence[PathLike], encoder: PathLike | None) -> dict[str, Recipe]:
    loaded = [load_recipe(each) for each in ([given] if isinstance(given, str | os.PathLike) else given or ["default"])]
    if len({name.casefold() for name, _ in loaded}) < len(loaded):
        raise InputError("Two recipes have the same name, and each needs a folder of its own. Rename or drop one.")
    return {name: each if encoder is None else each.with_encoder(os.fspath(encoder)) for name, each in loaded}


def _test_corpus(test: Corpus, training: Corpus, outcome: Outcome) -> Corpus:
    try:
        find_column(outcome.column, test.column_names)
        test = labelled(test, outcome)
        outcome.encode(test.column(outcome.column))
    except InputError as error:
        raise InputError(f"The --test corpus does not fit the training corpus. {error}") from None
    require_other_speakers(training, test)
    return test


def _columns(given: str | Sequence[str], corpus: Corpus, outcome: Outcome) -> list[str]:
    names = ",".join([given] if isinstance(given, str) else given).split(",")
    columns = list(dict.fromkeys(find_column(name, corpus.column_names) for name in names if name.strip()))
    if outcome.column in columns:
        raise InputError(f"'{outcome.column}' is the label itself. --balance and --restates take other columns.")
    return columns


def _balancing_cue(corpus: Corpus, column: str) -> Cue:
    cue = column_cue(corpus, column)
    if not cue.varies:
        raise InputError(
            f"All recordings have the same '{column}', so there is nothing to balance. Drop it from --balance."
        )
    return cue


def _setting(training: Corpus, held_out: Corpus | None, outcome: Outcome, *, folds: int, seed: int) -> Setting:
    cohort = screen_corpus(training, outcome)
    copies = find_copies(cohort.clips)
    design = cohort.design(copies, folds=folds, seed=seed)
    notices = copy_notices(cohort.clips, copies) + skip_notices(cohort.corpus.skipped)
    notices += corpus_notices(cohort.corpus, cohort.clips, outcome.column)
    test = None if held_out is None else screen_corpus(held_out, outcome)
    if test:
        require_other_audio(cohort.clips, test.clips)
        notices += skip_notices(test.corpus.skipped, where=" of the test corpus")
    return Setting(cohort, design, test, trials=None, balance=(), stressed=0, notices=notices)
