"""`transcribe` with no training: single words, word lists, naming and adaptation."""

import sys
from collections import defaultdict

import numpy as np
import soundfile
from common import DATA, HEARWHY, header, manifest, read_csv, row, scratch, timed, write_manifest

import hearwhy
from hearwhy.align.espeak import say
from hearwhy.audio.augment import add_real_noise
from hearwhy.audio.decode import read_audio
from hearwhy.audio.time_stretch import stretch_time
from hearwhy.core.words import plain
from hearwhy.data.textgrid import read_textgrid

RATE = 16_000
ROWS = manifest("commands")
WORDS = sorted({each["label"] for each in ROWS})
NEAR = {"no": "go", "go": "no", "on": "off", "off": "on", "up": "stop", "stop": "up", "down": "no"}
SLIPS = (
    "cat:tat spoon:poon table:pable dog:gog fish:fis candle:cangle pencil:pentil window:winnow tiger:kiger book:boot"
)
NOISES = [read_audio(path, rate=RATE) for path in sorted((DATA / "noise").glob("*.flac"))]
random = np.random.default_rng(0)


def right(texts, rows):
    return float(np.mean([plain(text) == each["label"] for text, each in zip(texts, rows, strict=True)]))


def broken(audio):
    """A halt of 0.25 s at the loudest moment."""
    at = int(np.abs(audio.samples).argmax())
    return audio.with_samples(np.insert(audio.samples, at, np.zeros(RATE // 4)))


AUGMENTATION_NAMES = {
    "as recorded": lambda audio: audio,
    "simulated: at 0.6 of the speed": lambda audio: stretch_time(audio, speed=0.6),
    "simulated: broken by a halt": broken,
    "simulated: in noise at 5 dB": lambda audio: add_real_noise(audio, random, NOISES[random.integers(2)], snr_db=5),
}


def changed(rows, change):
    folder = scratch()
    for index, each in enumerate(rows):
        soundfile.write(folder / f"{index}.wav", change(read_audio(DATA / each["file"])).samples, RATE, "FLOAT")
    return [each | {"file": folder / f"{index}.wav"} for index, each in enumerate(rows)]


def words():
    (listed := scratch() / "words.txt").write_text("\n".join(WORDS))
    timed(HEARWHY, "transcribe", write_manifest(ROWS), "--words", listed, "--out", out := scratch())
    found = read_csv(out / "transcripts.csv")
    header("commands", "With --words", "Free")
    row(len(ROWS), *(right([each[name] for each in found], ROWS) for name in ("text", "heard")))
    others = [each["file"] for each in ROWS[2::6] if each["label"] in WORDS[1::2]]
    rejected = np.mean([not each.text for each in hearwhy.transcribe(others, words=WORDS[::2])])
    print(f"\nWords outside a list of five that are called none of these: {rejected:.0%} of {len(others)}")
    quiet = [noise.crop(start, start + length) for noise in NOISES for start in range(0, 25, 5) for length in (1, 4)]
    quiet += [*NOISES, NOISES[0].with_samples(np.zeros(RATE))]
    print(f"Noises with any word: {sum(bool(each.text) for each in hearwhy.transcribe(quiet))} of {len(quiet)}")


def equal_error(true, false):
    bounds = np.sort(np.concatenate([true, false]))[:, None]
    return float(np.maximum((true < bounds).mean(axis=1), (false >= bounds).mean(axis=1)).min())


def naming():
    header(
        "Naming",
        "Recordings",
        "Equal error",
        "Near misses only",
        "Right: called wrong, listen",
        "Wrong: called right, listen",
    )
    for name, change in AUGMENTATION_NAMES.items():
        rows = changed(ROWS[1::5] if name == "as recorded" else ROWS[1::20], change)
        wrong = [NEAR.get(e["label"]) or random.choice([w for w in WORDS if w != e["label"]]) for e in rows]
        asked = [
            {"file": each["file"], "target": target}
            for each, other in zip(rows, wrong, strict=True)
            for target in (each["label"], other)
        ]
        found = hearwhy.transcribe(write_manifest(asked), language="en")
        true, false = np.reshape([each.naming.p_correct or 0 for each in found], (-1, 2)).T
        near = np.array([each["label"] in NEAR for each in rows])
        shares = (
            equal_error(true, false),
            equal_error(true[near], false[near]),
        )
        of_true, of_false = np.reshape([each.naming.verdict for each in found], (-1, 2)).T
        calls = (
            f"{np.mean(said == bad):.1%}, {np.mean(said == 'listen'):.1%}"
            for said, bad in ((of_true, "wrong"), (of_false, "right"))
        )
        row(name, len(rows), *(f"{each:.1%}" for each in shares), *calls)
    header("Simulated by eSpeak", "Called right", "Listen")
    for at, kind in enumerate(("the target", "one phone wrong")):
        pairs = [(pair.split(":"), voice) for pair in SLIPS.split() for voice in ("", "+f3", "+m3")]
        sounds = [(say(pair[at], "en", voice).audio, pair[0]) for pair, voice in pairs]
        found = [
            hearwhy.transcribe(a.with_samples(np.pad(a.samples, 4000)), target=t, language="en")[0] for a, t in sounds
        ]
        row(
            kind,
            *(f"{sum(each.naming.verdict == said for each in found)} of {len(found)}" for said in ("right", "listen")),
        )


def enhancement():
    header("With --words", "Plain", "--enhance")
    for name in ("as recorded", "simulated: in noise at 5 dB"):
        files = [each["file"] for each in changed(ROWS[2::8], AUGMENTATION_NAMES[name])]
        found = (hearwhy.transcribe(files, words=WORDS, language="en", enhance=each) for each in (False, True))
        row(name, *(right([each.text for each in own], ROWS[2::8]) for own in found))


def adaptation():
    """The keywords are Arabic and their labels English, so every word is said in a way of the speaker's own."""
    takes, labels = defaultdict(list), sorted({each["label"] for each in manifest("keywords")})
    for each in manifest("keywords"):
        takes[each["speaker"], each["label"]] += [each] * (each["speaker"] <= "s06")
    tested = [own[-1] for own in takes.values() if own]
    header("Takes of each word", "Right")
    for count in (0, 1, 3):
        given = write_manifest([each for own in takes.values() for each in own[:count]]) if count else None
        found = hearwhy.transcribe(write_manifest(tested), words=labels, adapt=given, language="en")
        row(count, right([each.text for each in found], tested))


def timing():
    errors = []
    for name in ("mary", "acoustic_corpus"):
        marked = read_textgrid(DATA / "aligned" / f"{name}.TextGrid")["words"].spans
        for word in (
            word for own in hearwhy.transcribe(DATA / "aligned" / f"{name}.wav")[0].utterances for word in own
        ):
            near = [abs(each.start - word.start) for each in marked if plain(each.label) == plain(word.text)]
            errors += [min(near)] if near else []
    print(f"\nMedian error of {len(errors)} word starts: {1000 * np.median(errors):.0f} ms")


for part in sys.argv[1:] or ["words", "naming", "enhancement", "adaptation", "timing"]:
    globals()[part]()
