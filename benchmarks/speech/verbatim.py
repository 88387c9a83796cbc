"""Whether repeats and fillers are kept, and what that costs on fluent sentences. With `speed`, the time."""

import re
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import DATA, header, manifest, row
from rapidfuzz.distance import Levenshtein

import hearwhy
from hearwhy.audio.decode import read_audio
from hearwhy.audio.endpoints import speech_only
from hearwhy.core.audio import Audio
from hearwhy.core.pretrained import RECOGNISER
from hearwhy.core.words import FILLERS, plain, plain_words

RATE = 16_000
EVERY = 5
TIMED = 8
LEAD_S = 0.05
random = np.random.default_rng(0)


class Part(NamedTuple):
    text: str
    audio: Audio
    times: int


def said(sounds):
    return hearwhy.transcribe(sounds, language="en")


def spliced(pieces):
    """With gaps of 0.1 to 2 s, most of them short, in faint noise."""
    gaps = (np.zeros(round(RATE * np.exp(random.uniform(np.log(0.1), np.log(2))))) for _ in pieces)
    samples = np.concatenate(
        [part for piece, gap in zip(pieces, gaps, strict=True) for part in (gap, piece.samples / piece.rms)]
    )
    return Audio((0.05 * (samples + 0.002 * random.standard_normal(len(samples)))).astype(np.float32), RATE)


def fluent(rows):
    transcripts = said([each["file"] for each in rows])
    header("pvqd's sentences, by severity", "Speakers", "Word error rate")
    for name, (least, most) in {
        "All": (0, 101),
        "Under 15": (0, 15),
        "15 to 50": (15, 50),
        "50 and over": (50, 101),
    }.items():
        own = [
            (plain_words(each["transcript"]), plain_words(heard.text))
            for each, heard in zip(rows, transcripts, strict=True)
            if least <= float(each["severity"]) < most
        ]
        row(name, len(own), sum(Levenshtein.distance(*pair) for pair in own) / sum(len(wanted) for wanted, _ in own))
    return transcripts


def repeated_words():
    """Three of one speaker's words, each said once to three times."""
    by_speaker = defaultdict(dict)
    for each in manifest("commands"):
        by_speaker[each["speaker"]][each["transcript"]] = each["file"]
    for own in [each for each in by_speaker.values() if len(each) >= 3][:30]:
        counts = zip(own, random.permutation([1, 2, 3]).tolist(), strict=False)
        parts = [Part(word, speech_only(read_audio(Path(own[word]), rate=RATE)), times) for word, times in counts]
        yield spliced([part.audio for part in parts for _ in range(part.times)]), parts


def restarted_sentences(rows, transcripts):
    """A sentence, after its first two or three words once or twice."""
    for each, heard in zip(rows, transcripts, strict=True):
        words = [word for utterance in heard.utterances for word in utterance]
        texts = [plain(word.text) for word in words]
        for opening, length in (("the blue spot", 8), ("we were away", 6), ("my mama", 5)):
            size = len(opening.split())
            at = next((at for at in range(len(texts)) if " ".join(texts[at : at + size]) == opening), None)
            if at is None or at + length > len(words) or random.random() < 0.65:
                continue
            audio = read_audio(Path(each["file"]), rate=RATE)
            start = audio.crop(words[at].start - LEAD_S, words[at + size - 1].end)
            whole = audio.crop(words[at].start - LEAD_S, words[at + length - 1].end)
            times = int(random.integers(1, 3))
            yield spliced([*[start] * times, whole]), [Part(opening, start, times + 1)]


def kept(name, trials):
    """A repeat counts only if all its words are right. Some are misheard even when they are said once."""
    sounds, wanted = zip(*trials, strict=True)
    tallies = {"all": np.zeros(3, dtype=int), "those heard right on their own": np.zeros(3, dtype=int)}
    for heard, parts in zip(said(list(sounds)), wanted, strict=True):
        alone = said([part.audio.with_samples(np.pad(part.audio.samples, RATE // 4)) for part in parts])
        for part, once in zip(parts, alone, strict=True):
            times = len(re.findall(rf"\b{part.text}\b", plain(heard.text)))
            counts = [max(0, min(times, part.times) - 1), part.times - 1, max(0, times - part.times)]
            tallies["all"] += counts
            if plain(once.text) == part.text:
                tallies["those heard right on their own"] += counts
    for which, (found, total, invented) in tallies.items():
        row(f"{name}: {which}", f"{found} of {total}", invented)


def speed(rows):
    """One at a time for the pipeline, which gains nothing from batches on a CPU."""
    import transformers

    transformers.logging.set_verbosity_error()
    pipeline = transformers.pipeline("automatic-speech-recognition", RECOGNISER)
    sounds = [read_audio(Path(each["file"]), rate=RATE) for each in rows[:TIMED]]
    runs = {
        "hearwhy": said,
        "transformers": lambda own: [
            pipeline(each.samples, generate_kwargs={"language": "en", "num_beams": 1}) for each in own
        ],
    }
    header("Seconds", f"{TIMED} readings of the six sentences", "Their first sentences")
    for name, run in runs.items():
        run([sounds[0].crop(0, 1)])
        seconds = []
        for own in (sounds, [each.crop(0, 2.5) for each in sounds]):
            start = time.perf_counter()
            run(own)
            seconds.append(time.perf_counter() - start)
        row(name, *seconds)


def main(rows):
    transcripts = fluent(rows)
    header("Spliced", "Repeats kept", "Repeats invented")
    kept("Real words", repeated_words())
    kept("pvqd's sentences, restarted", restarted_sentences(rows, transcripts))
    (talk,) = said(DATA / "aligned" / "acoustic_corpus.wav")
    fillers = sum(word in FILLERS for word in plain_words(talk.text))
    print(f"\nacoustic_corpus.wav: {fillers} fillers, and {len(talk.utterances)} utterances.\n{talk.text}")


if __name__ == "__main__":
    readings = [each for each in manifest("pvqd") if each["task"] == "speech"][::EVERY]
    (speed if "speed" in sys.argv else main)(readings)
