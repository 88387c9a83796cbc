"""`rerun`: a study again, from its results.json."""

from pathlib import Path

from hearwhy.core.arguments import Frame, PathLike, takes_paths
from hearwhy.core.errors import InputError
from hearwhy.experiment.flow import StudyResult, run_study
from hearwhy.experiment.options import ScoreOptions, StudyOptions
from hearwhy.experiment.results import Score
from hearwhy.experiment.reuse.scoring import run_score
from hearwhy.experiment.reuse.stored import results_file, stored_call
from hearwhy.report.notebook import WithReport


@takes_paths("run", "out", "corpus", "test", "speakers", "features")
def rerun(
    run: PathLike | WithReport,
    out: PathLike,
    *,
    corpus: PathLike | Frame | None = None,
    test: PathLike | Frame | None = None,
    speakers: PathLike | Frame | None = None,
    features: PathLike | Frame | None = None,
    allow_changes: bool = False,
    device: str = "auto",
    jobs: int | None = None,
    cluster: str | None = None,
    overwrite: bool = False,
) -> StudyResult | Score:
    """Run a study, or a score, again with the options and the recipes that its results record.

    Args:
        run: The result, its folder, or its results.json.
        out: Another folder, for the new results.
        corpus: Where the corpus lies now, if it has moved.
        test: The same for the test corpus.
        speakers: The same for the sheet of speakers.
        features: The same for the table of features.
        allow_changes: Whether to go on if the corpus or a checkpoint is no longer the same.
        device: `cpu`, `cuda`, or `auto`, which takes a CUDA GPU when there is one.
        jobs: How many cores to use. Without it, all.
        cluster: The address of a Dask scheduler to spread the work over.
        overwrite: Whether to replace earlier results in `out`.

    Example:
        >>> hearwhy.rerun("run", "again", corpus="/data/moved/manifest.csv")
    """
    file = results_file(run)
    if Path(out).resolve() == file.parent.resolve():
        raise InputError(f"{out} holds the results that are to be repeated. Choose another --out.")
    call = stored_call(file)
    arguments = dict(call.options, out=out, device=device, jobs=jobs, cluster=cluster, overwrite=overwrite)
    moved = {"corpus": corpus, "test": test, "speakers": speakers, "features": features}
    arguments.update({name: given for name, given in moved.items() if given is not None})
    if call.command == "score":
        return run_score(ScoreOptions.checked(arguments), None if allow_changes else call)
    return run_study(StudyOptions.checked(arguments), call, must_match=not allow_changes)
