"""From the options of `transcribe` to a recogniser that is ready to transcribe."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from hearwhy.core.arguments import PathLike
from hearwhy.core.errors import InputError
from hearwhy.core.pretrained import RECOGNISER
from hearwhy.core.recording import Recording
from hearwhy.data.inputs import read_inputs
from hearwhy.data.languages import language_of
from hearwhy.data.own_sound import OwnSound, sound_or_error
from hearwhy.inference.transcript import TIME_LIMIT_S, Transcript
from hearwhy.inference.transcription import Transcriber
from hearwhy.model.batching import pick_device
from hearwhy.model.storage import CARD, files_stamp, locate_model
from hearwhy.networks.checkpoints import config_of
from hearwhy.networks.registry import stored_study
from hearwhy.parallel.pacing import parts
from hearwhy.parallel.workers import in_turn
from hearwhy.recognition.adaptation import AdaptationTake, SpeakerAdaptation
from hearwhy.recognition.batches import recognise_all
from hearwhy.recognition.recogniser import Piece, Recogniser
from hearwhy.recognition.trained import load_recogniser
from hearwhy.recognition.whisper import Whisper

WORD_COLUMNS = ("transcript", "target", "word", "label")
TOGETHER = 96


def open_recogniser(source: PathLike | None, device: str) -> Recogniser:
    folder = Path(RECOGNISER) if source is None else locate_model(source)
    return _load(folder, files_stamp(folder), device)


def is_recogniser(folder: Path) -> bool:
    """What is wrong with a model is told when it is loaded."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        if (folder / CARD).is_file():
            return stored_study(json.loads((folder / CARD).read_bytes())) == "transcripts"
        return "WhisperForConditionalGeneration" in config_of(folder.as_posix())["architectures"]
    return False


@lru_cache(maxsize=1)
def _load(folder: Path, _stamp: object, device: str) -> Recogniser:
    if (folder / CARD).is_file():
        return load_recogniser(folder, pick_device(device))
    return Whisper(folder.as_posix(), pick_device(device))


def adapted(
    transcriber: Transcriber,
    manifest: PathLike,
    recordings: Sequence[Recording],
    language: str | None,
    sheet: str | None,
) -> Transcriber:
    """Adapted to each speaker in the manifest. Nobody's takes are used for somebody else."""
    takes = [each.with_defaults(language=language) for each in read_inputs(manifest, sheet=sheet)]
    words = [next((each.columns[name] for name in WORD_COLUMNS if name in each.columns), "") for each in takes]
    if not all(words):
        raise InputError("--adapt needs a manifest that gives each take's word in a `transcript` column.")

    def piece_of(take: Recording) -> Piece:
        sound = sound_or_error(take)
        pieces = list(transcriber.pieces(sound)) if isinstance(sound, OwnSound) else []
        if not pieces:
            cause = "nobody speaks" if isinstance(sound, OwnSound) else sound
            raise InputError(f"The take {take.file} of --adapt cannot be used: {cause}.")
        return replace(max(pieces, key=lambda each: each.audio.duration), literal=True)

    by_speaker = defaultdict(list)
    longest_pieces = ((row, piece_of(take)) for row, take in enumerate(takes))
    for row, heard in recognise_all(transcriber.recogniser, longest_pieces):
        by_speaker[takes[row].speaker].append(AdaptationTake.of(words[row].split("|")[0], heard))
    if any(len({take.word.casefold() for take in own}) < 2 for own in by_speaker.values()):
        raise InputError("--adapt needs takes of at least two words from each speaker, to tell them apart.")
    adaptation = {name: SpeakerAdaptation.learned(own) for name, own in by_speaker.items()}
    speakers = {each.speaker for each in recordings}
    if len(adaptation) == len(speakers) == 1 and "" in {*adaptation, *speakers}:
        # One speaker on each side, and one of them unnamed: they are the same person.
        (only,) = adaptation.values()
        adaptation = dict.fromkeys(speakers, only)
    if not speakers & set(adaptation):
        raise InputError("No speaker of --adapt is among the recordings. Give both the same `speaker` column.")
    return replace(transcriber, adaptation=adaptation)


def transcriber_for(
    recordings: Sequence[Recording],
    model: PathLike | None,
    device: str,
    words: Sequence[str] = (),
    enhance: bool | None = None,
    time_limit_s: float = TIME_LIMIT_S,
) -> Transcriber:
    if not time_limit_s > 0:
        raise InputError("--time-limit is the seconds that a naming answer may take, such as 30.")
    recogniser = open_recogniser(model, device)
    for language in set(map(language_of, recordings)):
        if language:
            recogniser.require_language(language)
    return Transcriber(
        recogniser, words, enhance=recogniser.enhances if enhance is None else enhance, time_limit_s=time_limit_s
    )


def transcribed(transcriber: Transcriber, recordings: Sequence[Recording]) -> Iterator[Transcript]:
    for transcripts in in_turn(transcriber.transcribe, parts(recordings, TOGETHER)):
        yield from transcripts
