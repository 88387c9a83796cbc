"""A recognised word, explained as a class would be."""

from collections.abc import Sequence
from dataclasses import replace

from hearwhy.core.errors import NoSpeech, UnusableAudio
from hearwhy.core.recording import Recording
from hearwhy.core.stft import RATE
from hearwhy.core.words import FILLERS, plain
from hearwhy.data.own_sound import read_sound
from hearwhy.data.prepare import Clip, clip_of
from hearwhy.inference.explanation import Explained, explain_clips
from hearwhy.inference.prediction import Prediction, refusal
from hearwhy.inference.transcription import Transcriber
from hearwhy.model.external import uncalibrated
from hearwhy.recognition.batches import recognise_all
from hearwhy.recognition.recogniser import Heard, Recogniser

OTHER = "any other word"


def explain_word(
    recogniser: Recogniser, recording: Recording, methods: Sequence[str], target: str | None
) -> tuple[Clip | None, Prediction, list[Explained]]:
    """The first word that is no filler, or the target. A target that was not heard is put in that word's place."""
    try:
        sound = read_sound(recording, RATE)
        clip = clip_of(sound)
    except UnusableAudio as error:
        return None, refusal(recording, error), []
    pieces = Transcriber(recogniser, enhance=recogniser.enhances).pieces(sound)
    recognised = recognise_all(recogniser, enumerate(pieces))
    places = ((heard, position) for _, heard in recognised for position in range(len(heard.words)))
    best = min(places, key=lambda place: _rank(place, target), default=None)
    if best is None:
        return None, refusal(recording, NoSpeech("no word was recognised")), []
    heard, position = best
    said_word = heard.words[position].text
    is_other = _is_other(said_word, target)
    word = target if is_other and target else said_word.strip(".,!?")
    network = heard.word_score(position, word if is_other else None)
    model = uncalibrated(network, [word, OTHER], recogniser.front_end)
    piece = replace(clip, start=heard.audio.offset, end=heard.audio.end, excluded=(), held=heard.audio)
    chances = model.predict([piece.utterance()]).scores[0].round(6).tolist()
    reason = ""
    if is_other or len(heard.words) > 1:
        reason = f"it heard “{' '.join(each.text for each in heard.words)}”"
    said = Prediction(
        file=recording.file,
        start=recording.start,
        end=recording.end,
        prediction=OTHER if is_other else word,
        status="ok",
        reason=reason,
        probabilities=dict(zip((word, OTHER), chances, strict=True)),
        quality=clip.quality.problems,
        quality_note=clip.quality.note,
    )
    return piece, said, next(explain_clips(model, [(piece, said)], methods, target=word))


def _rank(place: tuple[Heard, int], target: str | None) -> tuple[bool, bool, float]:
    """The target comes first, then what is no filler, then the earliest."""
    heard, position = place
    word = heard.words[position]
    return _is_other(word.text, target), plain(word.text) in FILLERS, word.start


def _is_other(word: str, target: str | None) -> bool:
    if not target:
        return False
    return plain(word) != plain(target)
