"""`explain`: what in a voice a saved model's decision comes from, and where in seconds and hertz."""

from collections.abc import Sequence
from pathlib import Path

from hearwhy.align.transcripts import with_transcripts
from hearwhy.core.arguments import PathLike, several, takes_paths
from hearwhy.core.version import VERSION
from hearwhy.data.files_read import files_read
from hearwhy.data.inputs import Inputs, read_inputs
from hearwhy.data.known_columns import cell_notices
from hearwhy.experiment.results import Explanations
from hearwhy.inference.explainers import class_explainer, word_explainer
from hearwhy.inference.explanation import Explained, ExplainFindings
from hearwhy.inference.recognisers import is_recogniser
from hearwhy.inference.saved_model import ModelSource, described, open_model
from hearwhy.model.model import Model
from hearwhy.model.storage import locate_model
from hearwhy.narrative.explanation import tell_explanation
from hearwhy.parallel.resources import quiet_numpy, using
from hearwhy.report.exhibits import exhibits_page
from hearwhy.report.explanation_files import write_explanation
from hearwhy.results.output import optional_folder, write_files
from hearwhy.results.progress_bar import tracked
from hearwhy.results.sentences import ExplanationWords

FILES = ("report.html", "explanations.json", "maps/", "textgrids/")
MOST_SHOWN = 40  # each holds three sounds, and the page must still open


@takes_paths("model", "inputs", "out")
def explain(
    model: ModelSource,
    inputs: Inputs,
    out: PathLike | None = None,
    *,
    method: str | Sequence[str] = (),
    target: str | None = None,
    reasons: bool = True,
    transcript: str | None = None,
    language: str | None = None,
    task: str | None = None,
    sex: str | None = None,
    age: float | None = None,
    rate: int | None = None,
    channel: int | None = None,
    sheet: str | None = None,
    device: str = "auto",
    jobs: int | None = None,
    cluster: str | None = None,
    overwrite: bool = False,
) -> Explanations:
    """Find the traits of the voice that a decision rests on, and a tested map of where it lies in the sound.

    Args:
        model: A study, its folder or its model's, a built-in model's name, or a wrapped module.
        inputs: Audio files, folders, manifests, a DataFrame, or arrays at `rate`.
        out: The folder for the page, the maps and the TextGrids. Without it, nothing is written.
        method: One method or several, or `all`. Without it, the model's own.
        target: The class to explain, if not the predicted one; `higher` or `lower` for a number; for a recogniser, a
            word.
        reasons: Whether to find the traits too, or only the maps.
        transcript: What is said, for relevance by phone, in the rows that give none.
        language: The language of the rows that name none, such as `en`.
        task: The task of the rows that name none, such as `vowel` or `speech`.
        sex: `f` or `m`, for the rows that give none.
        age: In years, for the rows that give none.
        rate: The sample rate of arrays, in hertz.
        channel: The channel to use, counted from 1.
        sheet: The sheet to read, where a workbook has several that list recordings.
        device: `cpu`, `cuda`, or `auto`, which takes a CUDA GPU when there is one.
        jobs: How many cores to use. Without it, all.
        cluster: The address of a Dask scheduler to spread the work over.
        overwrite: Whether to replace earlier results in `out`.

    Returns:
        `Explanations`, which holds what `explanations.json` holds, and has `folder` and `page`.

    Example:
        >>> (why,) = hearwhy.explain("run", "new.wav", "why").explanations
        >>> why.reasons[0].trait, why.regions[0]
    """
    recordings = described(read_inputs(inputs, rate=rate, channel=channel, sheet=sheet), task, sex, age)
    target = None if target is None else str(target)
    named = list(dict.fromkeys(several(method)))
    folder = None if isinstance(model, Model) else locate_model(model)
    if folder and is_recogniser(folder):
        explainer = word_explainer(folder, device, named, target)
        recordings = [each.with_defaults(transcript=transcript, language=language) for each in recordings]
    else:
        saved = open_model(model, device)
        saved.require_readable(recordings, task)
        explainer = class_explainer(saved, named, target, reasons=reasons)
        recordings = with_transcripts(recordings, transcript, language)
    explanations = []
    refused = []
    shown: list[list[tuple[Explained, ExplanationWords]]] = []
    with (
        using(jobs, cluster),
        quiet_numpy(),
        optional_folder(out, "explain", FILES, overwrite=overwrite, inputs=files_read([inputs], recordings)) as stage,
    ):
        results = tracked(explainer.explained(recordings), "Explaining", len(recordings))
        for number, (clip, prediction, explained) in enumerate(results, start=1):
            if clip is None:
                refused.append(prediction)
                continue
            for each in explained:
                explanations.append(write_explanation(each, clip, number, stage) if stage else each.explanation)
            if sum(map(len, shown)) < MOST_SHOWN:
                shown.append([(each, tell_explanation(each.explanation, explainer.outcome)) for each in explained])
        findings = ExplainFindings(
            hearwhy=VERSION,
            simulated=explainer.simulated,
            explanations=explanations,
            refused=refused,
            warnings=[*explainer.warnings, *cell_notices(recordings)],
        )
        page = exhibits_page(shown, simulated=explainer.simulated, findings=findings)
        if stage:
            write_files(stage, {"explanations.json": findings, "report.html": page})
    return Explanations(**dict(findings), folder=Path(out) if out else None, page=page)
