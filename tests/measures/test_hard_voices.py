"""Voices and takes for which Praat's usual settings give a wrong number."""

import numpy as np
import pytest
from support import RATE, SHARED, needs_shared, phrase, save, spoken, write_rows

import hearwhy
from hearwhy.audio.augment import add_noise
from hearwhy.audio.simulate import Voice, vowel
from hearwhy.core.audio import Audio


def measured(audio, task="vowel", **options):
    (row,) = hearwhy.measure(audio, task=task, **options)
    return row


def sung(hertz, gain=1.0):
    """Harmonics that follow a pitch, which is given for each sample."""
    phase = 2 * np.pi * np.cumsum(hertz) / RATE
    harmonics = sum(np.sin(number * phase) / number**1.5 for number in range(1, 8))
    hiss = 1e-3 * np.random.default_rng(0).standard_normal(len(phase))
    return Audio((0.1 * (gain(phase) if callable(gain) else gain) * harmonics + hiss).astype(np.float32), RATE)


def with_inserted(audio, samples):
    first, second, third = np.array_split(audio.samples, 3)
    return audio.with_samples(np.concatenate([first, samples, second, samples, third]).astype(np.float32))


@pytest.mark.parametrize("voice", [(), (1.5, 6, 0.1)])
@pytest.mark.parametrize("f0_hz", [50, 56, 590, 650, 1000])
def test_the_pitch_is_right_from_50_to_1000_hz(f0_hz, voice):
    values = measured(vowel(Voice(f0_hz, *voice), 1, rate=22_050).audio).values
    assert values["f0_mean_hz"] == pytest.approx(f0_hz, rel=0.01) and values["f0_sd_st"] < 0.5


def test_subharmonics_are_told_as_such_and_are_no_pitch():
    seconds = np.arange(3 * RATE) / RATE
    doubled = sung(np.full(len(seconds), 220.0), lambda phase: 1 + 0.6 * (seconds > 1.2) * np.sin(phase / 2))
    row = measured(doubled)
    assert row.values["f0_mean_hz"] == pytest.approx(220, rel=0.01) and row.values["f0_sd_st"] < 0.3
    assert row.values["subharmonics_pct"] == pytest.approx(60, abs=5)
    assert "no steady period" in row.missing["jitter_local_pct"] and "shimmer_local_pct" not in row.values


def test_a_vowel_that_is_doubled_throughout_has_its_own_pitch():
    values = measured(sung(np.full(2 * RATE, 200.0), lambda phase: 1 + 0.3 * np.sin(phase / 2))).values
    assert values["f0_mean_hz"] == pytest.approx(200, rel=0.01) and values["subharmonics_pct"] > 90


@needs_shared
def test_hiss_in_real_speech_is_no_pitch():
    values = measured(SHARED / "aligned" / "acoustic_corpus.wav", "speech").values
    assert values["f0_mean_hz"] == pytest.approx(108, abs=2) and values["f0_sd_st"] == pytest.approx(3.4, abs=0.3)


@pytest.mark.parametrize("room", [0, 0.01])
def test_pauses_do_not_make_a_voice_hoarse(room):
    fluent = phrase(2)
    pause = room * fluent.rms * np.random.default_rng(0).standard_normal(RATE)
    before, after = (measured(each, "speech").values for each in (fluent, with_inserted(fluent, pause)))
    assert after["cpps_db"] == pytest.approx(before["cpps_db"], abs=0.3)
    assert not room or after["cpps_with_pauses_db"] < before["cpps_db"] - 2


@pytest.mark.parametrize("below_db", [6, 20])
def test_voiceless_speech_is_no_pause(below_db):
    fluent = phrase(2)
    whisper = vowel(Voice(breathiness=1), 1).audio
    halting = with_inserted(fluent, whisper.samples * fluent.rms / whisper.rms * 10 ** (-below_db / 20))
    assert measured(halting, "speech").values["cpps_db"] < measured(fluent, "speech").values["cpps_db"] - 2


def test_tremor_has_its_rate_and_extent_and_a_steady_voice_has_no_rate():
    seconds = np.arange(3 * RATE) / RATE
    values = measured(sung(180 * 2 ** (0.8 * np.sin(2 * np.pi * 5.5 * seconds) / 12))).values
    assert (values["tremor_rate_hz"], values["tremor_extent_st"]) == pytest.approx((5.5, 0.8), rel=0.07)
    steady = measured(vowel(Voice(), 3).audio)
    assert steady.values["tremor_extent_st"] < 0.1 and steady.values["tremor_rate_hz"] == 0


def test_a_glide_gives_the_range_of_the_voice():
    values = measured(sung(np.geomspace(100, 900, 3 * RATE)), "glide").values
    assert (values["f0_min_hz"], values["f0_max_hz"]) == pytest.approx((100, 900), rel=0.05)


def test_the_best_try_is_the_maximum_phonation_time():
    tries = [vowel(Voice(), seconds, rate=22_050, seed=at).audio for at, seconds in enumerate((3.2, 4, 2))]
    found = hearwhy.assess(tries, task="vowel", sex="m", age=40)
    assert found.tasks[0].results["phonation_time_s"].value == pytest.approx(4, abs=0.1)
    assert "the mean longest hold" not in found.narrative.phonation.lower()


@needs_shared
@pytest.mark.parametrize(("speaker", "by_the_script"), [("PT064", 9.22), ("NYU1009", 2.83)])
def test_the_avqi_is_that_of_its_praat_script(speaker, by_the_script):
    speech, held = (SHARED / "pvqd" / "audio" / f"{speaker}-{task}.flac" for task in ("speech", "vowel"))
    assert measured(speech, "speech", vowel=held).values["avqi"] == pytest.approx(by_the_script, abs=0.02)


def test_a_second_vowel_does_not_lose_the_avqi(tmp_path):
    takes = [vowel(Voice(), 3.2, rate=22_050).audio, vowel(Voice(), 2, rate=22_050).audio, phrase(rate=22_050)]
    rows = [
        {"file": str(save(tmp_path / f"{at}.wav", audio)), "speaker": "P", "task": task}
        for at, (audio, task) in enumerate(zip(takes, ("vowel", "vowel", "speech"), strict=True))
    ]
    manifest = write_rows(tmp_path / "visit.csv", rows)
    index = hearwhy.assess(manifest).tasks[-1].results["avqi"].value
    assert hearwhy.measure(manifest)[-1].values["avqi"] == index


def test_a_vowel_that_fades_to_a_whisper_is_not_flattered():
    clear, whisper = (vowel(Voice(breathiness=each), 1).audio for each in (0.003, 1))
    fading = clear.with_samples(np.concatenate([clear.samples, 0.08 * whisper.samples, clear.samples]))
    assert measured(fading).values["cpps_db"] < measured(clear).values["cpps_db"] - 3


def test_pauses_are_found_in_a_noisy_room():
    speech = spoken("good morning", 0.8, "thank you", 0.8, "very much")
    noisy = add_noise(speech, np.random.default_rng(0), snr_db=15)
    assert [row.values["pauses"] for row in hearwhy.measure([speech, noisy], task="speech")] == [2, 2]
