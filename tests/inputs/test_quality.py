"""The verdict on a take: its faults are found, and a poor voice is not among them."""

from dataclasses import replace

import numpy as np
import pytest
from support import RATE, SHARED, needs_shared, phrase, read_rows

import hearwhy
from hearwhy.audio import augment
from hearwhy.audio.decode import read_audio
from hearwhy.audio.resample import resample
from hearwhy.audio.simulate import Voice, vowel
from hearwhy.audio.simulate_tasks import Pace, ddk_train
from hearwhy.core.errors import NoSpeech
from hearwhy.core.recording import Recording
from hearwhy.data.prepare import prepare

DDK = SHARED / "ddk" / "ddk_example.wav"


def quality(source, task=""):
    return prepare(Recording("take", source, task=task or "")).quality


def in_noise(audio):
    padded = audio.with_samples(np.pad(audio.samples, RATE // 2))
    return augment.add_noise(padded, np.random.default_rng(0), snr_db=8)


@pytest.mark.parametrize(
    ("change", "problems"),
    [
        (lambda audio: audio, ()),
        (lambda audio: audio.with_samples(audio.samples.clip(-0.08, 0.08)), ("clipping",)),
        (in_noise, ("noise",)),
        (lambda audio: audio.crop(0, 0.28), ("too-short",)),
        (lambda audio: resample(resample(audio, 8000), RATE), ("bandwidth",)),
    ],
)
def test_quality_problems(change, problems):
    assert quality(change(phrase(hoarse=True))).problems == problems


@pytest.mark.parametrize("voice", [Voice(breathiness=1), Voice(jitter_pct=10, shimmer_pct=25)])
def test_a_poor_voice_without_a_pause_is_not_called_noisy(voice):
    audio = vowel(voice, 3).audio.crop(0.3, 2.7)
    fading = audio.with_samples(audio.samples * np.geomspace(1, 0.25, len(audio.samples)))
    fading = augment.add_noise(fading, np.random.default_rng(0), snr_db=35, slope=0)
    (row,) = hearwhy.measure(fading, task="vowel")
    assert not row.quality and "noise was not judged" in row.quality_note


def test_a_take_is_too_short_for_its_own_task():
    short = vowel(Voice(), 0.4).audio
    assert [quality(short, task).problems for task in ("vowel", "naming")] == [("too-short",), ()]


@pytest.mark.parametrize(
    ("audio", "own", "sounds_like"),
    [
        (vowel(Voice(), 2).audio, "vowel", "one held sound"),
        (ddk_train(Voice(), "pataka", Pace(5, 15))[0], "pataka", "repeated syllables"),
    ],
)
def test_a_sound_fits_its_own_task_alone(audio, own, sounds_like):
    for task in ("vowel", "pataka", "speech"):
        found = quality(audio, task)
        assert (found.problems, found.sounds_like) == (((), "") if task == own else (("wrong-task",), sounds_like))


@needs_shared
@pytest.mark.parametrize("corpus", ["pvqd", "parkinson"])
def test_real_takes_pass_and_are_flagged_under_another_task(corpus):
    rows = read_rows(SHARED / corpus / "manifest.csv")
    if corpus == "pvqd":
        rows = [each for each in rows if float(each["severity"]) >= 50]
    others = {"vowel": "pataka", "speech": "pataka", "pa": "vowel", "ta": "speech"}
    false_flags = []
    found = []
    for each in rows:
        audio = read_audio(SHARED / corpus / each["file"], rate=RATE)
        false_flags.append(bool({"noise", "bandwidth", "wrong-task"} & set(quality(audio, each["task"]).problems)))
        found.append("wrong-task" in quality(audio, others[each["task"]]).problems)
    assert np.mean(false_flags) <= 0.03 and np.mean(found) >= 0.9


@needs_shared
@pytest.mark.parametrize("name", ["boiler", "washing_machine"])
@pytest.mark.parametrize("task", ["vowel", "speech", "pa", ""])
def test_a_machine_is_no_take(name, task):
    for start in range(0, 25, 5):
        recording = Recording(name, SHARED / "noise" / f"{name}.flac", start=start, end=start + 5)
        clip = prepare(replace(recording, task=recording.task or task))
        assert isinstance(clip, NoSpeech) or "wrong-task" in clip.quality.problems


@needs_shared
def test_the_real_trial_is_wide_band():
    assert not quality(read_audio(DDK, start=2.7, end=7.1), "pa").problems


@pytest.fixture(scope="module")
def pataka():
    trial = hearwhy.measure(DDK, task="ddk")[-1]
    return read_audio(DDK, start=trial.start - 0.3, end=trial.end + 0.6, rate=RATE)


@needs_shared
def test_talk_and_a_breath_before_a_trial_are_no_syllables(pataka):
    talk = read_audio(SHARED / "pvqd" / "audio" / "BL01-speech.flac", end=4.0, rate=RATE)
    breath = augment.telephone_band(pataka.with_samples(np.random.default_rng(0).standard_normal(round(0.7 * RATE))))
    breath = breath.with_samples(breath.samples * np.hanning(len(breath.samples)) ** 0.5)
    (plain,) = hearwhy.measure(pataka, task="pataka")
    for before, level in ((talk, 1), (breath, 0.4)):
        samples = np.concatenate([before.samples * level * pataka.rms / before.rms, pataka.samples])
        (row,) = hearwhy.measure(samples, rate=RATE, task="pataka")
        assert row.values["ddk_syllables"] == 30 and not row.quality
        assert row.values["ddk_syllable_sd_ms"] == pytest.approx(plain.values["ddk_syllable_sd_ms"], rel=0.1)


@needs_shared
@pytest.mark.parametrize("seed", range(3))
def test_an_echo_loses_no_syllables_unnoticed(pataka, seed):
    for seconds in (0.3, 0.6):
        echoing = augment.add_reverberation(pataka, np.random.default_rng(seed), rt60_s=seconds, direct_db=0)
        (row,) = hearwhy.measure(echoing, task="pataka")
        assert row.values["ddk_syllables"] == pytest.approx(30, abs=1) or row.quality == ("reverberation",)


@needs_shared
@pytest.mark.parametrize("comes_first", [True, False])
def test_talk_beside_a_vowel_is_left_out_and_named(comes_first):
    held = read_audio(SHARED / "pvqd" / "audio" / "BL01-vowel.flac")
    talk = read_audio(SHARED / "pvqd" / "audio" / "LA9014-speech.flac", end=2.0)
    parts = [talk.samples * held.rms / talk.rms, np.zeros(held.rate // 2), held.samples]
    (alone,) = hearwhy.measure(held, task="vowel")
    (row,) = hearwhy.measure(np.concatenate(parts if comes_first else parts[::-1]), rate=held.rate, task="vowel")
    assert "is talk, and was left out" in row.reason and not row.quality and not alone.note
    for name in ("cpps_db", "f0_mean_hz"):
        assert row.values[name] == pytest.approx(alone.values[name], rel=0.01)


def test_the_pieces_of_a_vowel_that_breaks_stay_the_persons():
    audio = vowel(Voice(jitter_pct=4, shimmer_pct=12, breathiness=0.3), 4).audio
    seconds = np.arange(len(audio.samples)) / audio.rate
    is_on = (seconds < 1.5) | (seconds % 0.5 < 0.25)
    (row,) = hearwhy.measure(audio.samples * is_on, rate=audio.rate, task="vowel")
    assert not row.note and row.end > 3.7 and row.values["voice_breaks"] >= 3


@needs_shared
@pytest.mark.parametrize("name", ["p0c9a-2017-pa", "p265b-2017-pa", "p9954-2017-pa"])
def test_talk_after_a_slow_train_is_no_part_of_it(name):
    train = read_audio(SHARED / "parkinson" / "audio" / f"{name}.flac", rate=RATE)
    talk = read_audio(SHARED / "pvqd" / "audio" / "LA9014-speech.flac", end=2.0, rate=RATE)
    (alone,) = hearwhy.measure(train, task="pa")
    samples = np.concatenate([train.samples, np.zeros(RATE // 2), talk.samples * train.rms / talk.rms])
    (row,) = hearwhy.measure(samples, rate=RATE, task="pa")
    assert row.values["ddk_syllables"] == alone.values["ddk_syllables"] and not row.quality


@needs_shared
def test_speech_in_a_live_room_is_flagged():
    dry = read_audio(SHARED / "pvqd" / "audio" / "BL01-speech.flac", rate=RATE)
    wet = augment.add_reverberation(dry, np.random.default_rng(0), rt60_s=0.8, direct_db=0)
    assert [quality(each, "speech").problems for each in (dry, wet)] == [(), ("reverberation",)]


@needs_shared
def test_the_pieces_of_a_failing_vowel_are_no_talk():
    files = [SHARED / "pvqd" / "audio" / "BL06-vowel.flac", *SHARED.glob("voiced/**/voice145.flac")]
    assert [row.note for row in hearwhy.measure(files, task="vowel")] == ["", ""]
