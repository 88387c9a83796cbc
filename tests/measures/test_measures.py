"""The measures against known values, and against Praat."""

from dataclasses import replace

import numpy as np
import parselmouth
import pytest
from hypothesis import given
from hypothesis import strategies as st
from parselmouth.praat import call
from support import RATE, SHARED, needs_shared, phrase

import hearwhy
from hearwhy.audio.augment import add_noise, add_silence
from hearwhy.audio.decode import read_audio
from hearwhy.audio.endpoints import speech_only
from hearwhy.audio.simulate import FORMANTS_HZ, Voice, speak, vowel
from hearwhy.audio.simulate_tasks import MELODIES, Pace, cry, ddk_train
from hearwhy.core.tasks import TASKS
from hearwhy.core.tier import Span
from hearwhy.measures.agreement import agreement
from hearwhy.measures.avqi import avqi
from hearwhy.measures.catalogue import MEASURES, measures_of
from hearwhy.measures.cry import cry_pitch
from hearwhy.measures.take import MeasureInput, measure_take

PERIODIC = ("f0_mean_hz", "f0_sd_st", "hnr_db", "jitter_local_pct", "shimmer_local_pct")
RANDOM = np.random.default_rng(0)


def measured(audio, task="vowel", **options):
    (row,) = hearwhy.measure(audio, task=task, **options)
    return row


def assert_as_praat(audio, task):
    """By the first method, which is Praat's plain track. The present one keeps that wherever no frame strays."""
    speech = speech_only(audio)
    (plain,) = measure_take(MeasureInput(speech, task, method=1))
    values = plain.readings.values | plain.readings.withheld
    (present,) = measure_take(MeasureInput(speech, task))
    if np.array_equal(present.contour, plain.contour):
        assert {name: present.readings.values[name] for name in PERIODIC} == {name: values[name] for name in PERIODIC}
    sound = parselmouth.Sound(speech.samples.astype(float), speech.rate)
    pitch, limits = sound.to_pitch(), (0, 0, 0.0001, 0.02, 1.3)
    pulses, cepstrogram = (
        call([sound, pitch], "To PointProcess (cc)"),
        call(sound, "To PowerCepstrogram", 60, 0.002, 5000, 50),
    )
    cpps = call(cepstrogram, "Get CPPS", "no", 0.01, 0.001, 60, 330, 0.05, "Parabolic", 0.001, 0, "Straight", "Robust")
    assert values["cpps_db"] == pytest.approx(cpps, abs=0.1)
    assert values["hnr_db"] == pytest.approx(call(sound.to_harmonicity_cc(), "Get mean", 0, 0), abs=0.1)
    theirs = {
        "f0_mean_hz": call(pitch, "Get mean", 0, 0, "Hertz"),
        "f0_sd_st": call(pitch, "Get standard deviation", 0, 0, "semitones"),
        "jitter_local_pct": 100 * call(pulses, "Get jitter (local)", *limits),
        "shimmer_local_pct": 100 * call([sound, pulses], "Get shimmer (local)", *limits, 1.6),
    }
    assert {name: values[name] for name in theirs} == pytest.approx(theirs, rel=0.01)


@pytest.mark.parametrize(("rate", "hoarse"), [(8000, True), (16_000, False), (44_100, True)])
def test_simulated_speech_agrees_with_praat(rate, hoarse):
    assert_as_praat(phrase(3, hoarse=hoarse, rate=rate), "speech")


@needs_shared
@pytest.mark.parametrize(("folder", "task", "step"), [("svd/native", "speech", 5), ("voiced/audio", "vowel", 40)])
def test_real_voices_agree_with_praat(folder, task, step):
    for path in sorted((SHARED / folder).glob("*.flac"))[::step]:
        assert_as_praat(read_audio(path), task)


@pytest.mark.parametrize("f0_hz", [62, 110, 220, 440])
def test_the_pitch_is_recovered_from_deep_voices_to_children(f0_hz):
    assert measured(vowel(Voice(f0_hz)).audio).values["f0_mean_hz"] == pytest.approx(f0_hz, rel=0.005)


def test_known_jitter_shimmer_noise_and_formants_are_recovered():
    def held(**voice):
        return measured(
            vowel(Voice(**{"jitter_pct": 0, "shimmer_pct": 0, "breathiness": 0} | voice), 3, rate=44_100).audio
        ).values

    assert held(jitter_pct=1)["jitter_local_pct"] == pytest.approx(1, rel=0.2)  # formants ring on across cycles
    assert held(shimmer_pct=5)["shimmer_local_pct"] == pytest.approx(5, rel=0.2)
    assert held(breathiness=0.03)["hnr_db"] == pytest.approx(15.1, abs=1.5)
    clear = held(f0_hz=100, breathiness=0.001)
    assert (clear["f1_hz"], clear["f2_hz"]) == pytest.approx(FORMANTS_HZ["a"][:2], rel=0.06)
    assert clear["phonation_time_s"] == pytest.approx(3, abs=0.06) and clear["voice_breaks"] == 0
    assert clear["cpps_db"] > held(f0_hz=100, breathiness=0.3)["cpps_db"] + 5


def test_pauses_and_rate_of_speech():
    starts = [0.1, 0.35, 0.6, 1.3, 1.55, 2.5, 2.75, 3.0]
    values = measured(speak(Voice(), [Span(at, at + 0.2, "ta") for at in starts]).audio, "speech").values
    assert (values["pauses"], values["voice_breaks"]) == (2, 7)
    assert (values["pause_mean_s"], values["speech_rate_per_s"]) == pytest.approx((0.625, 8 / 3.1), rel=0.06)


@given(st.floats(0.05, 5), st.floats(0.1, 1.5))
def test_silence_and_gain_change_only_levels(gain, seconds):
    audio = phrase(1).crop(0, 0.6)
    changed = add_silence(audio.with_samples(audio.samples * gain), RANDOM, seconds=seconds)
    before, after = (measured(each.samples, "speech", rate=RATE).values for each in (audio, changed))
    for name in ("level_dbfs", "level_max_dbfs"):
        assert after.pop(name) - before.pop(name) == pytest.approx(20 * np.log10(gain), abs=0.05)
    assert after == pytest.approx(before, rel=0.01, abs=0.02)


def test_what_cannot_be_measured_is_empty_with_a_reason():
    whisper = measured(vowel(Voice(breathiness=1)).audio)
    assert "cpps_db" in whisper.values and "whisper" in whisper.missing["f0_mean_hz"]
    assert not {"f0_mean_hz", "jitter_local_pct", "hnr_db"} & set(whisper.values)
    for seconds in (0.02, 0.1):
        short = measured(vowel(Voice(), seconds).audio)
        assert not short.values and short.reason


def test_avqi_needs_bandwidth_and_a_vowel_and_rises_with_hoarseness():
    def index(hoarse, rate=44_100):
        held = vowel(Voice(120, *((2, 8, 0.3) if hoarse else ())), 3.2, rate=rate).audio
        return measured(phrase(hoarse=hoarse, rate=rate), "speech", vowel=held)

    assert index(True).values["avqi"] > index(False).values["avqi"] + 2
    assert "20 kHz" in index(False, RATE).missing["avqi"]
    assert "--vowel" in measured(phrase(rate=44_100), "speech").missing["avqi"]
    assert avqi(14, 20, 3, 0.3, -20, -10) == pytest.approx(2.8902 * 0.5953)


@pytest.mark.parametrize("rate", [8000, 44_100])
@pytest.mark.parametrize("f0_hz", [300, 450, 700, 1100, 1800])
def test_a_cry_has_no_octave_errors(f0_hz, rate):
    audio, expirations, hertz = cry(f0_hz, list(MELODIES), rate=rate, seed=f0_hz)
    pitch, row = cry_pitch(audio), measured(audio, "cry")
    truth = hertz[(pitch.seconds * rate).astype(int)]
    both = (truth > 0) & (pitch.hertz > 0)
    assert both.sum() > 0.95 * (truth > 0).sum() and np.abs(np.log2(pitch.hertz[both] / truth[both])).max() < 0.1
    assert [span.label for span in row.segments] == list(MELODIES)
    assert [span.start for span in row.segments] == pytest.approx([span.start for span in expirations.spans], abs=0.04)
    assert row.values["cry_hyperphonation_pct"] == pytest.approx(100 * np.mean(hertz[hertz > 0] > 1000), abs=3)


@pytest.mark.parametrize("per_second", [1, 2.5, 5, 8])
@pytest.mark.parametrize("trouble", [{}, {"irregularity": 0.15, "fading_db": 12, "breaths": 2}, {"closure_db": 12}])
def test_known_trains_give_their_syllables_and_rate(per_second, trouble):
    audio, truth = ddk_train(Voice(), "pataka", Pace(per_second, **trouble))
    row = measured(add_noise(audio, np.random.default_rng(0), snr_db=30), "pataka")
    found = agreement(row.segments, truth.spans)
    assert found.f1 == 1 and found.rate_error < 0.02


@pytest.mark.parametrize("seed", range(12))
def test_a_short_closure_in_a_slow_train_parts_its_syllables(seed):
    audio, truth = ddk_train(Voice(), "ka", Pace(1.1, 18, irregularity=0.25, closure_db=18), seed=seed)
    assert agreement(measured(audio, "ka").segments, truth.spans).f1 == 1


def test_slowing_fading_and_pauses_of_a_train():
    values = measured(ddk_train(Voice(), "ta", Pace(6, 30, 0, slowing=0.3, fading_db=12))[0], "ta").values
    assert (values["ddk_slowing_pct"], values["ddk_fading_db"]) == pytest.approx((20, 8.7), rel=0.15)
    assert values["ddk_pause_rate_per_s"] == 0 and "ddk_pause_mean_ms" not in values
    audio, truth = ddk_train(Voice(), "ta", Pace(6, 15, 0, breaths=1))
    pause_ms = 1000 * (truth.spans[8].start - truth.spans[7].end)
    assert measured(audio, "ta").values["ddk_pause_mean_ms"] == pytest.approx(pause_ms, abs=30)
    assert "ddk_pause_mean_ms" not in measured(audio, "ta", shortest_pause=1).values


@needs_shared
@pytest.mark.parametrize("change", ["none", "half speed", "noise"])
def test_the_real_take_has_its_four_trials(change):
    audio = read_audio(SHARED / "ddk" / "ddk_example.wav")
    audio = {
        "none": audio,
        "half speed": replace(audio, rate=audio.rate // 2, source_rate=None),
        "noise": add_noise(audio, np.random.default_rng(0), snr_db=15),
    }[change]
    rows = hearwhy.measure(audio, trials="pa,ta,ka,pataka")
    assert [row.task for row in rows] == ["pa", "ta", "ka", "pataka"]
    assert [row.values["ddk_syllables"] for row in rows] == pytest.approx([15, 15, 15, 30], abs=1)


@pytest.mark.parametrize("task", TASKS)
def test_every_measure_of_a_task_is_described_and_accounted_for(task):
    row = measured(cry(450, ["flat"])[0] if task == "cry" else phrase(), task)
    wanted = {name for name in measures_of(task) if MEASURES[name].needs in (None, "transcript")}
    assert {*row.values, *row.missing} == wanted
    assert all(each.unit and each.meaning and each.settings and each.valid for each in map(MEASURES.get, row.values))
