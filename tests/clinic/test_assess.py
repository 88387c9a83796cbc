"""`assess` and `progress`, on simulated people."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from support import SHARED, codes, needs_shared, phrase, read_json, read_rows, save, spoken, write_rows

import hearwhy
from hearwhy.assessment.findings import AssessmentFindings
from hearwhy.audio.simulate import Voice, vowel
from hearwhy.audio.simulate_tasks import Pace, ddk_train
from hearwhy.measures.norms import Conditions, Control, built_in_norms, derive_norms, find_norm
from hearwhy.networks.hub import Unavailable

PERSON = {"sex": "m", "age": 45, "language": "en"}


def visit(folder, day, rates, **about):
    """One trial of "pa" at each rate."""
    rows = [
        {"file": str(save(folder / f"{day}-{at}.wav", ddk_train(Voice(), "pa", Pace(rate, 12), seed=at)[0]))}
        for at, rate in enumerate(rates)
    ]
    manifest, options = write_rows(folder / f"{day}.csv", rows), {"person": "P1", **PERSON, **about}
    hearwhy.assess(manifest, folder / f"visit{day}", task="pa", date=f"2026-01-{day:02d}", **options)
    return folder / f"visit{day}"


def rate_change(progress):
    return next(each.change for each in progress.series if each.name == "ddk_rate_per_s")


def test_a_slow_take_is_flagged_and_no_severity_is_claimed(run, tmp_path):
    file = save(tmp_path / "take.wav", ddk_train(Voice(), "pataka", Pace(3, 12))[0])
    options = [each for name, value in PERSON.items() for each in (f"--{name}", value)]
    assert run("assess", file, "--task", "pataka", "--person", "<b>P1", *options, "--out", tmp_path / "out")[0] == 0
    found = read_json(tmp_path / "out" / "findings.json")
    assert found["tasks"][0]["results"]["ddk_rate_per_s"]["standing"] == "low" and found["decision"] is None
    assert "below the usual range" in found["narrative"]["articulation"]
    for name in ("report.html", "patient.html"):
        page = (tmp_path / "out" / name).read_text(encoding="utf-8")
        assert page.count("not a medical device") == 1 and "<b>P1" not in page and "does not rate" in page


def test_without_estimates_it_needs_neither_torch_nor_a_network(tmp_path):
    file = save(tmp_path / "a.wav", vowel(Voice(), 2).audio)
    script = f"""
import sys, hearwhy
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit(event))
hearwhy.assess({str(file)!r}, {str(tmp_path / "out")!r}, task="vowel", estimates=False)
assert "torch" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_two_people_are_not_made_one_report(corpus):
    with pytest.raises(hearwhy.InputError, match="person"):
        hearwhy.assess(corpus, task="speech")


def test_a_model_adds_its_opinion_and_other_peoples_cases(trained, corpus, tmp_path):
    found = hearwhy.assess(phrase(901, hoarse=True), tmp_path, task="speech", model=trained)
    assert found.decision.prediction == "hoarse" and 1 <= len(found.decision.reasons) <= 3
    assert found.shown_cases == 3 and "person0" not in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "person0" not in (trained.folder / "private" / "cases.json").read_text(encoding="utf-8")
    known = hearwhy.assess(corpus / "person001_0.wav", task="speech", model=trained, cases=99)
    assert len(known.cases) == 23


def test_a_range_holds_only_where_it_was_taken():
    taken, norms = Conditions(task="pataka", language="en", band="wide"), built_in_norms()
    assert not isinstance(find_norm(norms, "ddk_rate_per_s", taken, "m", 45), str)
    for other, age in ((Conditions(task="pataka", language="fi"), 45), (taken, 5), (taken, None)):
        assert isinstance(find_norm(norms, "ddk_rate_per_s", other, "m", age), str)


def test_a_derived_range_needs_forty_speakers_and_holds_95_percent():
    taken, random = Conditions(task="vowel", language="en", band="wide"), np.random.default_rng(0)
    controls = [Control(f"s{n}", "f", 32, taken, {"cpps_db": random.normal(15, 1)}) for n in range(400)]
    assert not derive_norms(controls[:39], "own") and not derive_norms([replace(e, speaker="s") for e in controls], "")
    norm = find_norm(derive_norms(controls, "own"), "cpps_db", taken, "f", 32)
    assert (norm.low["cpps_db"], norm.high["cpps_db"]) == pytest.approx((13.04, 16.96), abs=0.4)


def test_a_change_is_real_only_beyond_a_known_error(run, tmp_path):
    first, same, faster = (
        visit(tmp_path, day, [rate - 0.1, rate, rate + 0.1]) for day, rate in ((1, 4), (2, 4.05), (3, 7))
    )
    assert rate_change(hearwhy.progress([first, same])).real is False
    assert rate_change(hearwhy.progress([faster, first])).direction == "better"
    single = [visit(tmp_path, 4, [4]), visit(tmp_path, 5, [5])]
    assert rate_change(hearwhy.progress(single)).real is False
    assert rate_change(hearwhy.progress(single, error="ddk_rate_per_s=0.5:A source")).real is True
    assert run("progress", first, faster, "--out", tmp_path / "trend")[0] == 0
    assert read_rows(tmp_path / "trend" / "progress.csv")
    assert "a change for the better" in (tmp_path / "trend" / "patient.html").read_text(encoding="utf-8")
    with pytest.raises(hearwhy.InputError, match="P2"):
        hearwhy.progress([first, visit(tmp_path, 6, [4], person="P2")])


def test_a_task_that_is_done_again_that_day_is_another_visit():
    def assessed(task, rate):
        return hearwhy.assess(ddk_train(Voice(), task, Pace(rate, 12))[0], task=task, person="P1", date="2026-01-05")

    before, other, after = assessed("pa", 4), assessed("ta", 4), assessed("pa", 7)
    one_visit = hearwhy.progress([before, other, before])
    assert len(one_visit.dates) == 1 and "<svg" not in one_visit.page
    series = next(each for each in hearwhy.progress([before, other, after]).series if each.name == "ddk_rate_per_s")
    assert [(each.visit, round(each.value)) for each in series.points] == [(1, 4), (2, 7)]


def test_a_copy_within_one_visit_is_not_said_to_be_in_several():
    take = ddk_train(Voice(), "pa", Pace(4, 12))[0]
    found = hearwhy.assess([take, take], task="pa", person="P1", date="2026-01-05")
    assert "duplicate" in codes(found) and "duplicate" not in codes(hearwhy.progress(found))
    assert "duplicate" in codes(hearwhy.progress([found, found]))


def test_a_reading_that_no_recogniser_heard_has_no_share_understood(monkeypatch, tmp_path):
    def offline(*_, **__):
        raise Unavailable("The hub cannot be reached", "")

    monkeypatch.setattr("hearwhy.inference.recognisers.transcriber_for", offline)
    row = {"file": save(tmp_path / "read.wav", phrase()), "target": "We were away a year ago", "correct": "yes"}
    found = hearwhy.assess(write_rows(tmp_path / "takes.csv", [row]), task="speech", estimates=False)
    assert "no-recogniser" in codes(found)
    assert "made out" not in found.narrative.articulation and "0% understood" not in found.page


def test_the_clinicians_verdict_on_a_reading_stands_beside_the_recognisers_share(tmp_path):
    text = "We were away a year ago"
    row = {"file": save(tmp_path / "read.wav", spoken(0.3, text, 0.3)), "target": text, "correct": "no"}
    page = hearwhy.assess(
        write_rows(tmp_path / "takes.csv", [row]), tmp_path / "visit", task="speech", estimates=False
    ).page
    assert "the clinician scored 0 of 1 right" in (tmp_path / "visit" / "note.txt").read_text(encoding="utf-8")
    assert "% understood<br><small>The clinician scored it wrong" in page and "by the clinician" not in page


def test_a_naming_take_without_a_target_says_that_it_is_not_scored(tmp_path):
    assert "no-target" in codes(hearwhy.assess(save(tmp_path / "word.wav", spoken(0.3, "lemon", 0.3)), task="naming"))


def test_a_models_reasons_come_from_the_takes_that_agree_with_it(trained, tmp_path):
    files = [save(tmp_path / f"{seed}.wav", phrase(seed, hoarse=seed > 70)) for seed in (70, 71, 72)]
    found = hearwhy.assess(files, task="speech", model=trained.folder, estimates=False, cases=0)
    assert found.decision.votes == {"healthy": 1, "hoarse": 2}
    assert found.decision.reasons and not any("70.wav" in each.file for each in found.decision.reasons)
    assert [f"{seed}.wav</small></h3>" in found.page for seed in (70, 71, 72)] == [False, True, True]


def held(month, **voice):
    sound = vowel(Voice(**voice), 2, seed=month).audio
    return hearwhy.assess(sound, task="vowel", person="P1", date=f"2026-0{month}-01")


def test_a_voice_that_fails_is_called_worse_from_single_takes():
    def changes(*visits):
        return {each.name: each.change for each in hearwhy.progress(visits).series if each.change and each.change.real}

    assert not changes(held(1), held(2))
    assert changes(held(1), held(2, breathiness=0.4, shimmer_pct=8))["cpps_db"].direction == "worse"


def test_values_of_an_earlier_method_are_never_compared():
    stored = held(1).model_dump()
    del stored["recordings"][0]["measurements"][0]["method"]
    followed = hearwhy.progress([AssessmentFindings.model_validate(stored), held(2)])
    compared = {each.name for each in followed.series if each.change}
    assert "level_sd_db" in compared and not {"cpps_db", "f0_mean_hz"} & compared and "other-method" in codes(followed)


@needs_shared
def test_the_real_take_is_told_syllable_by_syllable():
    found = hearwhy.assess(SHARED / "ddk" / "ddk_example.wav", trials="pa,ta,ka,pataka", **PERSON)
    assert all(f"“{each}”" in found.narrative.articulation for each in ("pa", "ta", "ka", "pa-ta-ka"))
