"""`score`: a saved model on a labelled corpus."""

from collections.abc import Mapping, Sequence

from hearwhy.core.arguments import Frame, Names, PathLike, takes_paths
from hearwhy.experiment.options import ScoreOptions
from hearwhy.experiment.results import Score
from hearwhy.experiment.reuse.scoring import run_score
from hearwhy.inference.saved_model import HasModel


@takes_paths("model", "corpus", "out", "speakers", "features")
def score(
    model: PathLike | HasModel,
    corpus: PathLike | Frame,
    out: PathLike,
    *,
    label: str | None = None,
    speakers: PathLike | Frame | None = None,
    features: PathLike | Frame | None = None,
    where: str | Sequence[str] | Mapping[str, Names] = (),
    keep: Names = (),
    drop: Names = (),
    merge: str | Sequence[str] | Mapping[str, Names] = (),
    positive: str | None = None,
    seed: int = 0,
    speaker_pattern: str | None = None,
    one_speaker_per_file: bool = False,
    channel: int | None = None,
    sheet: str | None = None,
    restates: str | Sequence[str] = (),
    audit: bool = True,
    task: str | None = None,
    device: str = "auto",
    jobs: int | None = None,
    cluster: str | None = None,
    overwrite: bool = False,
) -> Score:
    """Score a saved model on other speakers, audit that score, and write the report and the predictions.

    Args:
        model: A study, its folder or its model's, a built-in model's name, or a Hugging Face audio classifier.
        corpus: As for `study`. Its classes must be among the model's, which `merge` and `drop` can see to.
        out: The folder for the results.
        label: The column with the truth. Without it, the one that the model learned, or else `label`.
        speakers: A table with a row for each speaker, whose columns are given to their recordings.
        features: The table of features, for a model that was trained on one.
        where: Conditions that a row must meet, such as `"task=pa,ta"`, `"site!=A"` or `{"task": ["pa", "ta"]}`.
        keep: The only classes to use.
        drop: Classes to leave out.
        merge: Classes to join under a new name, such as `"patient=als,pd"` or `{"patient": ["als", "pd"]}`.
        positive: The class that sensitivity and PPV are about. Of two, the default is the one that is no control.
        seed: Decides the resamples.
        speaker_pattern: A regular expression that finds the speaker in a file's name, such as `^([^_]+)_`.
        one_speaker_per_file: Declares that nobody was recorded twice, for a corpus that names no speakers.
        channel: The channel to use, counted from 1.
        sheet: The sheet to read, where a workbook has several that list recordings.
        restates: Columns that restate the label or are other outcomes, so that the audit does not call them shortcuts.
        audit: Whether to look for shortcuts and weak subgroups.
        task: The task to measure in rows that name none, such as `vowel`.
        device: `cpu`, `cuda`, or `auto`, which takes a CUDA GPU when there is one.
        jobs: How many cores to use. Without it, all.
        cluster: The address of a Dask scheduler to spread the work over.
        overwrite: Whether to replace earlier results in `out`.

    Raises:
        InputError: If the model was trained on a speaker or a recording of this corpus, among other faults.

    Example:
        >>> result = hearwhy.score("run/model", "clinic.csv", "scored", merge={"pathological": ["nodules", "palsy"]})
        >>> result.metrics["uar"], result.predictions.to_frame()
    """
    return run_score(ScoreOptions.checked(locals()))
