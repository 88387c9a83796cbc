"""The built-in ratings, the ranges by age, the note for the chart and the patient's page."""

import re

import numpy as np
import pytest
from support import SHARED, codes, needs_shared, phrase, read_json, read_rows, save, spoken, write_rows

import hearwhy
from hearwhy.assessment import voice_ratings
from hearwhy.audio.decode import read_audio
from hearwhy.audio.simulate import Voice, vowel
from hearwhy.core.cape_v import SENTENCES
from hearwhy.measures.norms import Conditions, built_in_norms, find_norm
from hearwhy.model.built_in import BUILT_IN
from hearwhy.narrative.built_in import write_built_in
from hearwhy.narrative.checker import check
from hearwhy.narrative.facts import facts_of
from hearwhy.narrative.language import language_codes, load_language
from hearwhy.networks.hub import Unavailable

WOMAN = {"task": "vowel", "sex": "f", "age": 68, "person": "P1", "estimates": False}


def held(**voice):
    audio = vowel(Voice(**{"f0_hz": 190} | voice), 2, rate=22_050).audio
    hiss = 0.025 * audio.rms * np.random.default_rng(0).standard_normal(len(audio.samples))
    return audio.with_samples((audio.samples + hiss).astype(np.float32))


def pvqd_visit(folder, speaker, **options):
    rows = [each for each in read_rows(SHARED / "pvqd" / "manifest.csv") if each["speaker"] == speaker]
    manifest = write_rows(folder / f"{speaker}.csv", [each | {"file": SHARED / "pvqd" / each["file"]} for each in rows])
    return hearwhy.assess(manifest, folder / speaker, **options)


def page_of(found, name):
    return (found.folder / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(("sex", "age"), [("f", 68), ("m", 72), ("f", 18), ("m", 95)])
def test_every_adult_has_a_reference_for_the_leading_measures(sex, age):
    sentences = Conditions(task="speech", text="cape v", language="en", band="full")
    wanted = [(Conditions(task="vowel", band="full"), name) for name in ("f0_mean_hz", "cpps_db", "hnr_db")]
    wanted += [(sentences, name) for name in ("f0_mean_hz", "cpps_db", "avqi")]
    assert all(find_norm(built_in_norms(), name, taken, sex, age).kind == "limit" for taken, name in wanted)


def test_a_range_moves_smoothly_with_age():
    norm = find_norm(built_in_norms(), "f0_mean_hz", Conditions(task="vowel", band="full"), "f", 30)
    highs = [norm.bounds("f0_mean_hz", age)[1] for age in range(20, 90)]
    assert all(0 < step < 3 for step in -np.diff(highs))


def test_a_failing_voice_is_told_so_and_never_put_down_to_chance(tmp_path):
    found = hearwhy.assess(
        held(breathiness=0.5, shimmer_pct=9), tmp_path, note="Breathy.\nTired", own_rating="severity=70", **WOMAN
    )
    assert found.tasks[0].results["hnr_db"].grade == "far" and "chance" not in found.narrative.overall
    patient = page_of(found, "patient.html")
    assert "much less clear than most people" in patient and "wobble" not in patient and " dB" not in patient
    note = page_of(found, "note.txt")
    assert note.count("\n") == 1 and "far below; reference" in note
    assert "Clinician's ratings: severity 70. Impression: Breathy. Tired." in note


def test_the_note_tells_the_change_since_the_same_persons_last_visit(tmp_path):
    first = hearwhy.assess(held(), tmp_path / "first", date="2026-01-05", **WOMAN)
    assert not any(each.is_outside for each in first.compared)
    later = hearwhy.assess(held(breathiness=0.4), tmp_path / "later", date="2026-02-05", previous=first.folder, **WOMAN)
    assert (
        "Since 2026-01-05: sustained /a/ harmonics-to-noise ratio from" in page_of(later, "note.txt")
        and "(worse)" in later.page
    )
    with pytest.raises(hearwhy.InputError, match="a visit of P1"):
        hearwhy.assess(held(), date="2026-02-05", previous=first, **WOMAN | {"person": "P2"})
    with pytest.raises(hearwhy.InputError, match="not before"):
        hearwhy.assess(held(), date="2025-02-05", previous=first, **WOMAN)


def test_the_note_tells_an_unjudged_change_from_nothing_to_compare(tmp_path):
    about = WOMAN | {"task": "soft"}
    first = hearwhy.assess(held(), date="2026-01-05", **about)
    for task, told in (("soft", "no result has a known error"), ("loud", "no result can be compared")):
        later = hearwhy.assess(
            held(f0_hz=220), tmp_path / task, date="2026-02-05", previous=first, **about | {"task": task}
        )
        assert f"Since 2026-01-05: {told}" in page_of(later, "note.txt")


def test_the_note_tells_the_change_in_naming(tmp_path):
    def visit(date, verdicts, **options):
        rows = [
            {"file": save(tmp_path / f"{word}.wav", spoken(0.3, word, 0.3)), "target": word, "correct": verdict}
            for word, verdict in zip(("house", "fork"), verdicts, strict=True)
        ]
        table = write_rows(tmp_path / f"{date}.csv", rows)
        return hearwhy.assess(table, tmp_path / date, task="naming", person="P1", date=date, language="en", **options)

    later = visit("2026-02-05", ("yes", "yes"), previous=visit("2026-01-05", ("yes", "no")))
    assert "naming of the same words from 50% to 100% right" in page_of(later, "note.txt")


def test_an_own_rating_may_have_a_measures_name(tmp_path):
    first = hearwhy.assess(held(), date="2026-01-05", own_rating="mlu_words=3", **WOMAN)
    later = hearwhy.assess(held(), tmp_path, date="2026-02-05", own_rating="mlu_words=5", previous=first, **WOMAN)
    assert "clinician's mlu_words from 3 to 5" in page_of(later, "note.txt")


def test_a_clinics_own_range_comes_first_and_only_for_whom_it_is(tmp_path):
    table = tmp_path / "ours.csv"
    table.write_text("Task;Measure;Low;High;Sex;Min age;Max age\nvowel;f0_mean_hz;200,5;250;weiblich;60;68\n")
    own = hearwhy.assess(held(), norms=table, **WOMAN).tasks[0].results["f0_mean_hz"]
    assert (own.range.kind, own.range.low, own.standing) == ("own", 200.5, "low")
    older = hearwhy.assess(held(), norms=table, **WOMAN | {"age": 69}).tasks[0].results["f0_mean_hz"]
    assert older.range.kind == "limit"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("task,measure,low,maxage\nvowel,cpps_db,9,40", "unknown column maxage"),
        ("task,measure,low\nvowel,cpps,9", "Row 2.*cpps_db"),
        ("task,measure,low\nvowel,cpps_db,nine", "no number"),
        ("task,measure,low,high\nvowel,cpps_db,9,8", "not under"),
        ("task,measure,low,min_age,max_age\nvowel,cpps_db,9,70,60", "over its `max_age`"),
        ("task,measure,low", "no range"),
    ],
)
def test_a_table_of_ranges_is_understood_or_refused(tmp_path, text, cause):
    (tmp_path / "ours.csv").write_text(text)
    with pytest.raises(hearwhy.InputError, match=cause):
        hearwhy.assess(held(), norms=tmp_path / "ours.csv", **WOMAN)


def test_a_cut_off_is_not_called_the_usual_range(tmp_path):
    rows = [
        {"file": str(save(tmp_path / "a.wav", vowel(Voice(breathiness=0.2), 3.2, rate=44_100).audio)), "task": "vowel"},
        {"file": str(save(tmp_path / "s.wav", phrase(hoarse=True, rate=44_100))), "task": "speech"},
    ]
    found = hearwhy.assess(write_rows(tmp_path / "m.csv", rows), age=50, language="nl", estimates=False)
    index = found.tasks[1].results["avqi"]
    assert (index.range.high, index.standing, index.grade) == (2.43, "high", None)
    assert "above a published cut-off" in found.narrative.phonation and "usual range" not in found.narrative.phonation


def test_speech_that_the_models_do_not_know_is_not_rated_and_the_page_says_why():
    found = hearwhy.assess(phrase(), task="speech", language="de", transcript="Guten Morgen", sex="f", age=40)
    assert not found.voice.ratings and "only the English CAPE-V sentences" in found.page
    assert "adults" in hearwhy.assess(held(), **WOMAN | {"age": 9, "estimates": True}).voice.unrated["vowel"]


def test_without_the_encoder_the_rest_of_the_report_is_the_same(monkeypatch):
    def offline(device):
        raise Unavailable("The hub cannot be reached", "")

    monkeypatch.setattr(voice_ratings, "_models", offline)
    found, without = (hearwhy.assess(held(), **WOMAN | {"estimates": each}) for each in (True, False))
    assert (found.tasks, found.narrative) == (without.tasks, without.narrative)
    assert found.voice.lacks_encoder and "not been downloaded" in found.page


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_model_has_its_credit_and_gives_an_interval_on_its_scale(name):
    card = read_json(BUILT_IN[name] / "card.json")
    assert "Walden" in card["credit"] and not card["simulated"]
    clear, hoarse = hearwhy.predict(name, [held(), held(breathiness=0.5, jitter_pct=3, shimmer_pct=10)])
    assert 0 <= clear.interval[0] <= clear.prediction < hoarse.prediction <= hoarse.interval[1] <= 100


def test_unlike_takes_are_not_averaged_in_silence(tmp_path):
    found = hearwhy.assess([held(), held(breathiness=1)], tmp_path, **WOMAN)
    assert "unlike-takes" in codes(found) and "differ widely" in page_of(found, "note.txt")
    assert "unlike each other" in page_of(found, "patient.html")


def test_the_sentences_in_six_files_are_one_task(tmp_path):
    rows = [
        {"file": str(save(tmp_path / f"{at}.wav", phrase(at))), "transcript": sentence}
        for at, sentence in enumerate(re.split("[.?] ", SENTENCES))
    ]
    manifest = write_rows(tmp_path / "six.csv", [each | {"put_back": "yes"} for each in rows])
    (task,) = hearwhy.assess(manifest, **WOMAN | {"task": "speech"}).tasks
    assert len(task.members) == 6 and task.text.endswith("keep at the peak")


def test_a_built_in_model_calls_the_telephone_band_unfamiliar():
    assert hearwhy.predict("voice-severity", vowel(Voice(), rate=8000).audio)[0].status == "unfamiliar"


@needs_shared
def test_a_change_of_the_estimated_severity_is_told(tmp_path):
    def visit(speaker, date, **options):
        file = SHARED / "pvqd" / "audio" / f"{speaker}-vowel.flac"
        return hearwhy.assess(file, tmp_path / date, date=date, **WOMAN | {"estimates": True}, **options)

    first = visit("SJ2001", "2026-01-05", own_rating="severity=10")
    later = visit("PT008", "2026-02-05", own_rating="Severity=80", previous=first)
    note = page_of(later, "note.txt")
    assert "estimated severity from" in note and "clinician's severity from 10 to 80" in note
    assert "voice problem rose" in page_of(hearwhy.progress([first, later], tmp_path / "trend"), "patient.html")


@needs_shared
def test_real_voices_are_rated_from_both_tasks_with_reasons(tmp_path):
    normal, severe = (pvqd_visit(tmp_path, each) for each in ("BL01", "PT065"))
    assert normal.voice.tasks == ("vowel", "speech") and normal.voice.severity.standing == "within"
    assert severe.voice.severity.low > normal.voice.severity.high and severe.voice.severity.standing == "high"
    assert severe.voice.reasons and "research estimates" in page_of(severe, "note.txt")
    assert "No severity is claimed" not in severe.page and "No model was used" not in page_of(severe, "patient.html")
    for code in language_codes():
        language = load_language(code)
        assert not check(write_built_in(facts_of(severe), language), facts_of(severe), language)


@needs_shared
def test_the_sentences_may_be_named_in_short_and_read_slowly():
    speech = read_audio(SHARED / "pvqd" / "audio" / "BL01-speech.flac")
    is_gap = np.convolve(speech.samples == 0, np.ones(200), "same") == 200
    slow = speech.with_samples(np.repeat(speech.samples, 1 + 4 * is_gap))
    quick, halting = (
        hearwhy.assess(each, task="speech", transcript="CAPE-V", sex="m", age=46) for each in (speech, slow)
    )
    assert quick.tasks[0].results["cpps_db"].standing == "within"
    assert halting.voice.severity.value == pytest.approx(quick.voice.severity.value, abs=4)


@needs_shared
def test_a_barely_voiced_person_is_not_told_of_a_pitch_and_an_uneven_voice_is_not_called_clear(tmp_path):
    aphonic, uneven = (pvqd_visit(tmp_path, each, estimates=False) for each in ("PT004", "PT001"))
    assert all(task.is_unvoiced for task in aphonic.tasks) and "higher" not in page_of(aphonic, "patient.html")
    assert "too uneven" in page_of(uneven, "patient.html") and "as clear as" not in page_of(uneven, "patient.html")
