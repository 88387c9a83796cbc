"""`study`: from labelled recordings to a validated, audited and explained model."""

from collections.abc import Mapping, Sequence

from hearwhy.core.arguments import Frame, Names, PathLike, takes_paths
from hearwhy.experiment.flow import StudyResult, run_study
from hearwhy.experiment.options import StudyOptions


@takes_paths("corpus", "out", "recipe", "test", "encoder", "intelligibility", "init", "noise", "speakers", "features")
def study(
    corpus: PathLike | Frame,
    out: PathLike,
    *,
    label: str | None = None,
    recipe: PathLike | Sequence[PathLike] | None = None,
    test: PathLike | Frame | None = None,
    speakers: PathLike | Frame | None = None,
    features: PathLike | Frame | None = None,
    where: str | Sequence[str] | Mapping[str, Names] = (),
    keep: Names = (),
    drop: Names = (),
    merge: str | Sequence[str] | Mapping[str, Names] = (),
    positive: str | None = None,
    controls: str | None = None,
    split: str | None = None,
    folds: int | str = 5,
    folds_by: str | None = None,
    repeats: int | None = None,
    combine_tasks: bool = False,
    quick: bool = False,
    seed: int = 0,
    speaker_pattern: str | None = None,
    one_speaker_per_file: bool = False,
    channel: int | None = None,
    sheet: str | None = None,
    test_sheet: str | None = None,
    regression: bool | None = None,
    balance: str | Sequence[str] = (),
    restates: str | Sequence[str] = (),
    audit: bool = True,
    reasons: bool = True,
    stress: int | None = None,
    task: str | None = None,
    measures: bool = False,
    language: str | None = None,
    encoder: PathLike | None = None,
    intelligibility: PathLike | None = None,
    init: PathLike | None = None,
    augment: str | Sequence[str] | None = None,
    noise: PathLike | None = None,
    contest: int | None = None,
    tuned_blocks: int | None = None,
    epochs: int | None = None,
    device: str = "auto",
    jobs: int | None = None,
    cluster: str | None = None,
    overwrite: bool = False,
) -> StudyResult:
    """Train on a corpus, score on speakers the model has not heard, and write the report, the tables and the model.

    Args:
        corpus: A manifest, a folder that holds one, a DataFrame, CHAT transcripts, or a folder of class folders.
        out: The folder for the results.
        label: The column to predict. Without it, the recipe's column or `label`. `transcript` trains a recogniser.
        recipe: A built-in recipe's name or a TOML file. Several share the folds, and are compared.
        test: A corpus of other speakers, on which the final model is scored too.
        speakers: A table with a row for each speaker, whose columns are given to their recordings.
        features: A table of your own features, by `file` or `speaker`. Its recipe joins those that are named.
        where: Conditions that a row must meet, such as `"site!=A"`, `"age>=50"` or `{"task": ["pa", "ta"]}`.
        keep: The only classes to use.
        drop: Classes to leave out.
        merge: Classes to join under a new name, such as `"patient=als,pd"` or `{"patient": ["als", "pd"]}`.
        positive: The class that sensitivity and PPV are about. Of two, the default is the one that is no control.
        controls: The class of the healthy speakers, who give `assess` its ranges, where its name leaves any doubt.
        split: The column that says train, dev or test, or `"none"` to pool all rows. One named `split` needs no naming.
        folds: How many folds the speakers are split into, or `"loso"` to leave out one speaker at a time.
        folds_by: A column whose values are left out in turn, such as sites or given folds.
        repeats: How often the folds are drawn. Without it, 5 for a small study that is fitted in one step, else 1.
        combine_tasks: Whether to make one decision for each person, from their tasks side by side.
        quick: Whether to stop at the scores, predictions and model, with no audit, stress test or explanation.
        seed: Decides the folds, the resamples and the first weights.
        speaker_pattern: A regular expression that finds the speaker in a file's name, such as `^([^_]+)_`.
        one_speaker_per_file: Declares that nobody was recorded twice, for a corpus that names no speakers.
        channel: The channel to use, counted from 1.
        sheet: The sheet to read, where a workbook has several that list recordings.
        test_sheet: The sheet to read of `test`. Without it, `sheet`.
        regression: Whether a numeric label is a number (True) or a class (False). Without it, its values decide.
        balance: Columns to balance between the classes by weighting, such as `"age,sex"`.
        restates: Columns that restate the label or are other outcomes, so that the audit does not call them shortcuts.
        audit: Whether to look for shortcuts and to run the stress tests.
        reasons: Whether to find the traits of the voice that the model listens to.
        stress: How many recordings get the stress tests. Without it, 50 with the audit and none without.
        task: The task to measure in rows that name none, such as `vowel`.
        measures: Whether to measure each recording too, for the similar cases and the ranges of `assess`.
        language: The language of the rows that name none, such as `en`.
        encoder: A checkpoint's name or folder to use in the place of the recipe's. With `none`, a speech
            transformer has no pretrained one.
        intelligibility: A model that rates the rows that have no `intelligibility`, for a recipe of measures.
        init: A model of other speakers whose weights the training starts from. Its recipe becomes the default.
        augment: The augmentations to train with in the place of the recipe's, such as `"pitch-shift"`, or `"none"`.
        noise: A folder with recordings of noise to mix in for training.
        contest: On how many recordings the explanation methods compete.
        tuned_blocks: How many top blocks a tuned AST or a ViT trains.
        epochs: The most epochs that a network trains.
        device: `cpu`, `cuda`, or `auto`, which takes a CUDA GPU when there is one.
        jobs: How many cores to use. Without it, all.
        cluster: The address of a Dask scheduler to spread the work over.
        overwrite: Whether to replace an earlier study's results in `out`.

    Returns:
        A `Study`, or a `Comparison` for several recipes. A recogniser's recipe gives a `RecogniserStudy`, and the
        segmenter's a `SegmenterStudy`. A recogniser among several recipes gives a `WordComparison`. Each holds what
        `results.json` holds, and has `folder`, `to_frame()` and `tables()`.

    Raises:
        InputError: If the corpus, a recipe or an option is at fault, or if no recipe can use an option that is
            given. Nothing is written then.

    Example:
        >>> result = hearwhy.study("corpus", "run", label="diagnosis", balance="age")
        >>> result.metrics["uar"].value, result.warnings
        >>> hearwhy.predict(result, "new.wav")
    """
    return run_study(StudyOptions.checked(locals()))
