"""`measure` as a user meets it: tables, trials, and TextGrids that go out and come back."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from praatio import textgrid
from support import phrase, read_rows, save, write_rows

import hearwhy
from hearwhy.audio.simulate import Voice, vowel
from hearwhy.audio.simulate_tasks import Pace, ddk_train
from hearwhy.core.errors import InputError
from hearwhy.measures.parts import joined
from hearwhy.measures.readings import Readings


@pytest.fixture
def take(tmp_path):
    first, second = (ddk_train(Voice(), task, Pace(5, count))[0] for task, count in (("pa", 9), ("ka", 12)))
    samples = np.concatenate([first.samples, np.zeros(first.rate), second.samples])
    return save(tmp_path / "take.wav", first.with_samples(samples))


def without_a_syllable(source, target, form="long_textgrid", encoding="utf-8"):
    grid = textgrid.openTextgrid(str(source), False)
    grid.getTier("syllables").deleteEntry(grid.getTier("syllables").entries[3])
    grid.save(str(target), form, True)
    target.write_text(target.read_text(encoding="utf-8"), encoding=encoding)


def counts(rows):
    return [row.values["ddk_syllables"] for row in rows]


def test_a_batch_goes_on_and_says_what_it_left_out(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "=a.wav", vowel(Voice(150)).audio)
    (tmp_path / "empty.wav").touch()
    status, _, errors = run(
        "measure", "=a.wav", "empty.wav", "--task", "vowel", "--calibration-db", 94, "--out", "m.csv"
    )
    good, bad = read_rows(tmp_path / "m.csv")
    assert status == 0 and "empty.wav" in errors
    assert (good["file"], good["reason"], float(good["f0_mean_hz"])) == ("'=a.wav", "", pytest.approx(150, abs=1))
    assert float(good["level_db_spl"]) == pytest.approx(74, abs=0.3)
    assert (bad["cpps_db"], bad["reason"]) == ("", "the file is empty")
    assert "--overwrite" in run("measure", "=a.wav", "--task", "vowel", "--out", "m.csv")[2]


def test_a_manifest_gives_tasks_and_pairs_the_vowel(tmp_path):
    save(tmp_path / "a.wav", vowel(Voice(), 3.2, rate=44_100).audio)
    save(tmp_path / "s.wav", phrase(rate=44_100))
    rows = [("a.wav", "007", "Vowel"), ("s.wav", "007", "sentence"), ("s.wav", "008", "")]
    manifest = write_rows(
        tmp_path / "m.csv", [dict(zip(("file", "speaker", "task"), row, strict=True)) for row in rows]
    )
    with pytest.raises(InputError, match="--task"):
        hearwhy.measure(manifest)
    result = hearwhy.measure(manifest, task="speech")
    assert [(row.task, "avqi" in row.values) for row in result] == [
        ("vowel", False),
        ("speech", True),
        ("speech", False),
    ]


def test_trials_are_named_only_when_the_count_fits(take):
    assert [(row.task, row.trial) for row in hearwhy.measure(take, task="ddk")] == [("ddk", 1), ("ddk", 2)]
    assert [row.task for row in hearwhy.measure(take, trials="pa, KA")] == ["pa", "ka"]
    too_many = hearwhy.measure(take, trials="pa,ta,ka")
    assert {row.task for row in too_many} == {"ddk"} and "3 trials were named but 2 found" in too_many[0].reason
    for wrong in ({"trials": "pa,ba"}, {"trials": "pa", "task": "vowel"}, {"task": "vowl"}):
        with pytest.raises(InputError):
            hearwhy.measure(take, **wrong)


@pytest.mark.parametrize(("form", "encoding"), [("long_textgrid", "utf-16"), ("short_textgrid", "utf-8-sig")])
def test_a_corrected_textgrid_is_read_back_and_never_overwritten(take, tmp_path, form, encoding):
    out = tmp_path / "m.csv"
    first = hearwhy.measure(take, out, trials="pa,ka")
    grid = Path(first[0].textgrid)
    assert counts(first) == [9, 12] and hearwhy.measure(take, out, task="ddk", overwrite=True)[0].segmenter == "signal"
    hearwhy.measure(take, out, trials="pa,ka", overwrite=True)
    without_a_syllable(grid, grid, form, encoding)
    corrected = grid.read_bytes()
    again = hearwhy.measure(take, out, task="ddk", overwrite=True)
    assert counts(again) == [8, 12] and [(row.task, row.segmenter) for row in again] == [
        ("pa", "textgrid"),
        ("ka", "textgrid"),
    ]
    assert grid.read_bytes() == corrected
    save(take, ddk_train(Voice(), "ta", Pace(4, 7))[0])
    assert counts(hearwhy.measure(take, out, task="ddk", overwrite=True)) == [7]


def test_a_textgrid_beside_the_audio_or_in_the_manifest(take, tmp_path):
    exported = hearwhy.measure(take, task="ddk", textgrids=tmp_path / "grids")[0].textgrid
    without_a_syllable(exported, tmp_path / "mine.TextGrid")
    (tmp_path / "bad.TextGrid").write_text("no grid")
    rows = [{"file": "take.wav", "textgrid": name} for name in ("mine.TextGrid", "bad.TextGrid", "none.TextGrid")]
    *good, damaged, absent = hearwhy.measure(write_rows(tmp_path / "m.csv", rows), task="ddk")
    assert counts(good) == [8, 12] and "damaged" in damaged.reason and "cannot be read" in absent.reason
    (tmp_path / "mine.TextGrid").rename(tmp_path / "take.TextGrid")
    assert counts(hearwhy.measure(take, task="ddk")) == [8, 12]
    save(take, ddk_train(Voice(), "ta", Pace(4, 7))[0])
    assert "after the sound's end" in hearwhy.measure(take, task="ddk")[0].reason


def test_every_column_is_described(run, take):
    status, listing, _ = run("measure", "--list")
    assert status == 0 and all(f"\n{name} " in listing for name in hearwhy.measure(take, task="ddk")[0].values)


def test_measuring_loads_no_torch(take):
    script = f"import hearwhy, sys; hearwhy.measure({str(take)!r}, task='ddk'); assert 'torch' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_very_long_recording_is_measured_in_parts_to_the_same_effect(monkeypatch):
    audio = phrase(0).with_samples(np.concatenate([phrase(seed).samples for seed in range(12)]))
    whole = hearwhy.measure(audio, task="speech")[0].values
    monkeypatch.setattr("hearwhy.measures.parts.WHOLE_UP_TO_S", 5)
    monkeypatch.setattr("hearwhy.measures.parts.PART_S", 5)
    parted = hearwhy.measure(audio, task="speech")[0].values
    assert parted != whole and parted.keys() == whole.keys()
    for name in ("duration_s", "f0_mean_hz", "f0_sd_st", "cpps_db", "hnr_db", "level_dbfs", "speech_rate_per_s"):
        assert parted[name] == pytest.approx(whole[name], rel=0.03), name


def test_a_value_that_every_part_withholds_still_reaches_a_model():
    parts = [(Readings(withheld={"jitter_pct": each}), np.zeros(3)) for each in (4.0, 6.0)]
    assert joined(parts).withheld == {"jitter_pct": 5.0}
