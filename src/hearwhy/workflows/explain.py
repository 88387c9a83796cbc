"""`explain`: where in a recording, in seconds and hertz, a saved model's decision comes from."""

import os
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from hearwhy.attribution.methods import require_method, supported_methods, usual_methods
from hearwhy.attribution.target import target_for
from hearwhy.core.recording import Recording
from hearwhy.core.tier import Span, Tier
from hearwhy.core.version import VERSION
from hearwhy.corpora.inputs import Inputs, read_inputs
from hearwhy.corpora.textgrid import write_textgrid
from hearwhy.findings.explanation import Explained, ExplainFindings, Explanation, explain_clips
from hearwhy.findings.prediction import Prediction
from hearwhy.findings.screening import Clip
from hearwhy.findings.words import ExplanationWords
from hearwhy.narrative.cautions import model_cautions
from hearwhy.narrative.explanation import tell_explanation
from hearwhy.report.exhibits import exhibits_page
from hearwhy.workflows.output import output_folder, safe_stem
from hearwhy.workflows.predict import ModelSource, SavedModel, described, open_model
from hearwhy.workflows.progress import tracked
from hearwhy.workflows.results import Explanations
from hearwhy.workflows.transcripts import with_transcripts

FILES = ("report.html", "explanations.json")
MOST_SHOWN = 40  # each holds three sounds, and the page must still open
TOGETHER_S = 60.0


def explain(
    model: ModelSource,
    inputs: Inputs,
    out: str | os.PathLike[str] | None = None,
    *,
    method: str | Sequence[str] = (),
    target: str | None = None,
    transcript: str | None = None,
    language: str | None = None,
    task: str | None = None,
    sex: str | None = None,
    rate: int | None = None,
    channel: int | None = None,
    device: str = "auto",
    overwrite: bool = False,
) -> Explanations:
    """A tested relevance map for each recording and method. With `out`, also the page, the maps and TextGrids.

    `target` is the class to explain, by default the predicted one. For a number it is `higher` or `lower`.
    """
    saved, recordings = open_model(model, device), described(read_inputs(inputs, rate=rate, channel=channel), task, sex)
    recordings = with_transcripts(recordings, transcript, language)
    card, target = saved.model.card, None if target is None else str(target)
    methods = list(
        dict.fromkeys(
            [method] if isinstance(method, str) else method or usual_methods(saved.model.network, card.method)
        )
    )
    if methods == ["all"]:
        methods = supported_methods(saved.model.network, unasked=True)
    for name in methods:
        require_method(name, saved.model.network)
    target_for(card, 0, target)
    explanations, refused = [], []
    shown: list[list[tuple[Explained, ExplanationWords]]] = []
    with output_folder(Path(out), "explain", FILES, overwrite=overwrite) if out else nullcontext() as stage:
        results = tracked(_explained(saved, recordings, methods, target), "Explaining", len(recordings))
        for number, (clip, prediction, explained) in enumerate(results, start=1):
            if clip is None:
                refused.append(prediction)
                continue
            explanations += [_saved(each, clip, number, stage) if stage else each.explanation for each in explained]
            if sum(map(len, shown)) < MOST_SHOWN:
                shown.append([(each, tell_explanation(each.explanation, card.outcome)) for each in explained])
        findings = ExplainFindings(
            hearwhy=VERSION,
            simulated=card.simulated,
            explanations=explanations,
            refused=refused,
            warnings=model_cautions(card),
        )
        page = exhibits_page(shown, simulated=card.simulated, findings=findings)
        if stage:
            (stage / "explanations.json").write_text(findings.model_dump_json(indent=1), encoding="utf-8")
            (stage / "report.html").write_text(page, encoding="utf-8")
    return Explanations(**dict(findings), folder=Path(out) if out else None, page=page)


def _explained(
    saved: SavedModel, recordings: Sequence[Recording], methods: Sequence[str], target: str | None
) -> Iterator[tuple[Clip | None, Prediction, list[Explained]]]:
    """In order, about a minute of speech at a time."""
    heard = saved.hear(recordings)
    for first in heard:
        batch = [first]
        while sum(clip.quality.speech_s for clip, _ in batch if clip) < TOGETHER_S and (more := next(heard, None)):
            batch.append(more)
        explained = explain_clips(saved.model, [(clip, said) for clip, said in batch if clip], methods, target=target)
        yield from ((clip, said, next(explained) if clip else []) for clip, said in batch)


def _saved(explained: Explained, clip: Clip, number: int, folder: Path) -> Explanation:
    explanation, attribution = explained.explanation, explained.attribution
    if attribution is None:
        return explanation
    name = f"{number:04d}-{safe_stem(explanation.file)}-{explanation.method}"
    files = {"map": f"maps/{name}.npz", "textgrid": f"textgrids/{name}.TextGrid"}
    for path in files.values():
        (folder / path).parent.mkdir(exist_ok=True)
    rows, time = attribution.axes
    arrays = {
        "relevance": attribution.values,
        "variance": attribution.variance,
        "seconds": time.centres,
        "hertz" if rows.unit == "Hz" else "rows": rows.centres,
    }
    np.savez_compressed(folder / files["map"], allow_pickle=False, **{k: v for k, v in arrays.items() if v is not None})
    # Regions may overlap in time, which the intervals of one tier cannot.
    tiers = [Tier("speech", (Span(clip.start, clip.end, explanation.target),))] + [
        Tier(f"region {rank}", (Span(region.start, region.end, f"{region.label} ({region.share:.0%})"),))
        for rank, region in enumerate(explanation.regions, start=1)
    ]
    if aligned := explanation.alignment:
        units = {"words": aligned.words, "phones": aligned.phones}
        tiers += [Tier(kind, tuple(Span(u.start, u.end, u.label) for u in own)) for kind, own in units.items() if own]
    write_textgrid(folder / files["textgrid"], tiers, end=(clip.recording.start or 0) + clip.quality.file_s)
    return explanation.model_copy(update=files)
