"""What `explain` does with each recording, for a classifier and for a recogniser."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hearwhy.attribution.methods import METHODS, require_method, spread_explaining, supported_methods, usual_methods
from hearwhy.attribution.target import target_for
from hearwhy.core.errors import InputError, unknown
from hearwhy.core.outcome import Outcome
from hearwhy.core.recording import Recording
from hearwhy.core.words import plain
from hearwhy.data.languages import language_of
from hearwhy.data.prepare import Clip
from hearwhy.inference.cautions import SIMULATED, model_cautions
from hearwhy.inference.explanation import Explained, explain_clips, with_reasons
from hearwhy.inference.prediction import Prediction
from hearwhy.inference.recognisers import open_recogniser
from hearwhy.inference.saved_model import SavedModel
from hearwhy.inference.word_explanation import explain_word
from hearwhy.model.model import Model
from hearwhy.parallel.workers import in_turn
from hearwhy.recognition.recogniser import Recogniser
from hearwhy.results.records import Notice

TOGETHER_S = 60.0
Result = tuple[Clip | None, Prediction, list[Explained]]


@dataclass(frozen=True, eq=False)
class Explainer:
    """`explained` gives a result for each recording, in order."""

    explained: Callable[[Sequence[Recording]], Iterator[Result]]
    outcome: Outcome
    simulated: bool
    warnings: list[Notice]


def class_explainer(saved: SavedModel, named: Sequence[str], target: str | None, *, reasons: bool) -> Explainer:
    network = saved.model.network
    card = saved.model.card
    methods = named or usual_methods(network, card.method)
    if named == ["all"]:
        methods = supported_methods(network, unasked=True)
    for name in methods:
        require_method(name, network)
    target_for(card, 0, target)  # an unknown target is refused before any work is done

    def explained(recordings: Sequence[Recording]) -> Iterator[Result]:
        spread = spread_explaining(network, methods)
        together_s = TOGETHER_S if spread is in_turn else 0
        batches = _batches(saved.predict_clips(recordings), together_s)
        results = spread(partial(_classes, saved.model, methods, target, reasons), batches)
        return (result for batch in results for result in batch)

    return Explainer(explained, card.outcome, card.simulated, model_cautions(card))


def word_explainer(folder: Path, device: str, named: Sequence[str], target: str | None) -> Explainer:
    usable = [name for name, each in METHODS.items() if each.needs == "explained_view"]
    recogniser = open_recogniser(folder, device)
    methods = named or usable[:1]
    if named == ["all"]:
        methods = usable
    for name in methods:
        if name not in usable:
            raise unknown("method that a recogniser supports named", name, usable)
    if target is not None and not plain(target):
        raise InputError("--target must be a word, for a recogniser.")
    explained = partial(in_turn, partial(_word, recogniser, methods, target))
    warnings = [SIMULATED] if recogniser.simulated else []
    return Explainer(explained, Outcome("word", "classes"), recogniser.simulated, warnings)


def _word(recogniser: Recogniser, methods: Sequence[str], target: str | None, recording: Recording) -> Result:
    if language := language_of(recording):
        recogniser.require_language(language)
    return explain_word(recogniser, recording, methods, target)


def _batches(
    predicted: Iterator[tuple[Clip | None, Prediction]], seconds: float
) -> Iterator[list[tuple[Clip | None, Prediction]]]:
    batch = []
    for each in predicted:
        batch.append(each)
        if sum(clip.quality.speech_s for clip, _ in batch if clip) >= seconds:
            yield batch
            batch = []
    if batch:
        yield batch


def _classes(
    model: Model, methods: Sequence[str], target: str | None, reasons: bool, batch: list[tuple[Clip | None, Prediction]]
) -> list[Result]:
    explained = explain_clips(model, [(clip, said) for clip, said in batch if clip], methods, target=target)
    results: list[Result] = []
    for clip, said in batch:
        own = next(explained) if clip else []
        results.append((clip, said, with_reasons(model, clip, own) if clip and reasons else own))
    return results
