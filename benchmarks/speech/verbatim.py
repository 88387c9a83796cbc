"""Whether repeats and fillers are kept, and what that costs on fluent sentences. With `speed`, the time."""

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
from hearwhy.audio.endpoints import short_time_power, speech_only
from hearwhy.core.audio import Audio
from hearwhy.core.disfluency import main_tier
from hearwhy.core.pretrained import RECOGNISER
from hearwhy.core.words import FILLERS, UNINTELLIGIBLE, plain, plain_words

RATE = 16_000
EVERY = 5
TUNED_SPEAKERS = 70  # the thresholds were set on so many of commands, and on two fifths of pvqd
TIMED = 8
LEAD_S = 0.05
random = np.random.default_rng(0)


class Part(NamedTuple):
    """One that `is_repeated` is said again at the start of the next."""

    text: str
    audio: Audio
    is_repeated: bool


def said(sounds):
    return hearwhy.transcribe(sounds, language="en")


def spliced(parts):
    """With gaps of 0.1 to 2 s, most of them short, in faint noise. Also the middle of each gap between two parts."""
    gaps = [np.zeros(round(RATE * np.exp(random.uniform(np.log(0.1), np.log(2))))) for _ in parts]
    pieces = [own for part, gap in zip(parts, gaps, strict=True) for own in (gap, part.audio.samples / part.audio.rms)]
    ends = np.cumsum([len(each) for each in pieces]) / RATE
    samples = np.concatenate(pieces)
    noisy = 0.05 * (samples + 0.002 * random.standard_normal(len(samples)))
    return Audio(noisy.astype(np.float32), RATE), parts, (ends[1:-1:2] + ends[2::2]) / 2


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


def is_cut_off(audio):
    """Some of the corpus's files begin or end in the middle of their word."""
    power = short_time_power(audio.with_samples(np.trim_zeros(audio.samples)), RATE // 100)
    return max(power[0], power[-1]) > power.max() / 10


def words_by_speaker():
    by_speaker = defaultdict(dict)
    for each in manifest("commands"):
        audio = read_audio(Path(each["file"]), rate=RATE)
        if not is_cut_off(audio):
            by_speaker[each["speaker"]][each["transcript"]] = speech_only(audio)
    return [each for each in by_speaker.values() if len(each) >= 3][TUNED_SPEAKERS:]


def different_words():
    """All of one speaker's words, each once."""
    for own in words_by_speaker():
        yield spliced([Part(word, own[word], False) for word in random.permutation(list(own)).tolist()])


def repeated_words():
    """Three of one speaker's words, each said once to three times."""
    for own in words_by_speaker():
        counts = zip(random.permutation(list(own)).tolist(), random.permutation([1, 2, 3]).tolist(), strict=False)
        yield spliced([Part(word, own[word], left > 1) for word, times in counts for left in range(times, 0, -1)])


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
            yield spliced([*[Part(opening, start, True)] * times, Part(opening, whole, False)])


def kept(name, trials):
    """A repeat is kept if its words are written, and then again at the start of the next part. They may be misheard."""
    sounds, wanted, borders = zip(*trials, strict=True)
    repeats = found = right = invented = 0
    for heard, parts, between in zip(said(list(sounds)), wanted, borders, strict=True):
        written = [[] for _ in parts]
        for word in (word for utterance in heard.utterances for word in utterance):
            written[np.searchsorted(between, (word.start + word.end) / 2)] += plain_words(word.text)
        for part, own, following in zip(parts, written, written[1:], strict=False):
            is_kept = part.is_repeated and bool(own) and UNINTELLIGIBLE not in own and following[: len(own)] == own
            found += is_kept
            right += is_kept and " ".join(own) == part.text
        spoken = sum(part.is_repeated for part in parts)
        repeats += spoken
        invented += max(0, sum(main_tier(each).count("[/]") for each in heard.utterances) - spoken)
    row(name, repeats, found, right, invented)


def speed(rows):
    """One at a time for the pipeline, which gains nothing from batches on a CPU."""
    import transformers

    transformers.logging.set_verbosity_error()
    pipeline = transformers.pipeline("automatic-speech-recognition", RECOGNISER)
    sounds = [read_audio(Path(each["file"]), rate=RATE) for each in rows[::EVERY][:TIMED]]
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


def main(readings):
    fluent(readings[::EVERY])
    header("Spliced", "Repeats", "Kept", "With every word right", "Invented")
    kept("Real words", repeated_words())
    untuned = readings[2::EVERY] + readings[3::EVERY]
    kept("pvqd's sentences, restarted", restarted_sentences(untuned, said([each["file"] for each in untuned])))
    kept("Different words", different_words())
    (talk,) = said(DATA / "aligned" / "acoustic_corpus.wav")
    fillers = sum(word in FILLERS for word in plain_words(talk.text))
    print(f"\nacoustic_corpus.wav: {fillers} fillers, and {len(talk.utterances)} utterances.\n{talk.text}")


if __name__ == "__main__":
    readings = [each for each in manifest("pvqd") if each["task"] == "speech"]
    (speed if "speed" in sys.argv else main)(readings)
