"""`transcribe` and trained recognisers, on eSpeak's voice."""

import numpy as np
import pytest
from support import RATE, SHARED, edited_recipe, needs_shared, read_json, read_rows, save, spoken, write_rows

import hearwhy
from hearwhy.audio import augment
from hearwhy.audio.resample import resample
from hearwhy.data.chat import read_chat

CHAT = """@UTF8
@Begin
@Languages:\teng
@Participants:\tPAR Participant, INV Investigator
@ID:\teng|test|PAR|61;|female|Broca||Participant|||
@ID:\teng|test|INV|||||Investigator|||
@Media:\ttalk, audio
*INV:\twhat is this ? \x150_900\x15
*PAR:\t&-um the [/] the window . \x151000_2500\x15
@End
"""


def test_timed_words_go_to_a_table_a_textgrid_and_chat(run, tmp_path):
    file = save(tmp_path / "talk.wav", spoken(1, "good morning", 24, "thank you very much", 1))
    assert run("transcribe", file, "--out", tmp_path, "--language", "en")[0] == 0
    assert "morning" in (text := read_rows(tmp_path / "transcripts.csv")[0]["text"]) and "very much" in text
    first, second = read_json(tmp_path / "transcripts.json")["transcripts"][0]["utterances"]
    assert first[0]["start"] == pytest.approx(1, abs=0.15) and 25 < second[0]["start"] < 26.5
    assert "morning" in (tmp_path / "textgrids" / "talk.TextGrid").read_text("utf-8")
    (tmp_path / "chat" / "talk.cha").rename(tmp_path / "talk.cha")
    assert "very much" in read_chat(tmp_path / "talk.cha").recordings[1].columns["transcript"]


def test_silence_noise_and_a_tone_yield_no_text():
    noise, time = np.random.default_rng(0).standard_normal(2 * RATE), np.arange(2 * RATE) / RATE
    said = hearwhy.transcribe([0 * noise, 0.05 * noise, 0.1 * np.sin(2000 * time)], rate=RATE)
    assert [(each.text, each.status) for each in said] == [("", "no-speech")] * 3


def test_a_closed_list_has_none_of_these():
    said = hearwhy.transcribe(
        [spoken(0.3, each, 0.3) for each in ("seven", "thank you very much")], words=["seven", "stop"], language="en"
    )
    assert [(each.text, each.status) for each in said] == [("seven", "ok"), ("", "none-of-these")]


def test_naming_scores_the_person_and_never_the_clinician(tmp_path):
    file = str(save(tmp_path / "take.wav", spoken(1.5, "house", 1)))
    rows = [
        {"target": "home|house", "prompt_time": 0.5},
        {"target": "house"},
        {"target": "horse"},
        {"target": "house", "clinician_spans": "1.3-2.5"},
    ]
    manifest = write_rows(tmp_path / "naming.csv", [{"file": file, "language": "en"} | each for each in rows])
    timed, untimed, near, prompted = (each.naming for each in hearwhy.transcribe(manifest))
    assert timed.correct and timed.latency_s == pytest.approx(1, abs=0.15)
    assert untimed.correct and untimed.latency_s is None
    assert not near.correct and near.phones and not prompted.correct


def test_reading_gives_the_share_understood():
    (said,) = hearwhy.transcribe(spoken(0.5, "thank you very much", 0.5), target="thank you very much indeed")
    assert said.naming.understood == pytest.approx(0.8)


def test_a_speakers_own_way_is_learned_from_a_few_takes(tmp_path):
    habits, takes = {"water": "wawa", "biscuit": "bicky"}, []
    for word, form in habits.items():
        for at, pause in enumerate((0.2, 0.3, 0.4)):
            takes.append(
                {"file": str(save(tmp_path / f"{word}{at}.wav", spoken(pause, form, 0.3))), "transcript": word}
            )
    options = {"words": list(habits), "language": "en", "adapt": write_rows(tmp_path / "takes.csv", takes)}
    said = hearwhy.transcribe([spoken(0.5, each, 0.5) for each in habits.values()], **options)
    assert [each.text for each in said] == list(habits)


def test_chat_is_a_corpus_of_the_participant(tmp_path):
    save(tmp_path / "talk.wav", spoken(3))
    (tmp_path / "talk.cha").write_text(CHAT, encoding="utf-8")
    (row,) = read_chat(tmp_path / "talk.cha")
    assert (row.start, row.end, row.columns["sex"]) == (1, 2.5, "f") and "window" in row.columns["transcript"]
    (tmp_path / "talk.cha").write_text(CHAT.replace("*PAR:", "PAR"), encoding="utf-8")
    with pytest.raises(hearwhy.InputError, match="line 9"):
        hearwhy.transcribe(tmp_path / "talk.cha")


@needs_shared
def test_real_chat_files_read_or_say_why_not():
    files, refused = sorted((SHARED / "chat").rglob("*.cha")), []
    for each in files:
        try:
            read_chat(each)
        except hearwhy.InputError as error:
            refused.append(str(error))
    assert len(refused) <= 0.05 * len(files) and all("ine " in each for each in refused)


@pytest.fixture(scope="module")
def words(tmp_path_factory):
    folder, rows, random = tmp_path_factory.mktemp("words"), [], np.random.default_rng(0)
    for speaker in range(16):
        for word in ("yes", "no", "stop"):
            audio = spoken(0.1, word, 0.1)
            audio = resample(type(audio)(audio.samples, RATE + 300 * (speaker - 8)), RATE)
            file = save(folder / f"{speaker}-{word}.wav", augment.add_noise(audio, random, snr_db=35))
            rows.append({"file": str(file), "speaker": f"voice{speaker}", "transcript": word, "simulated": "yes"})
    return write_rows(folder / "manifest.csv", rows)


def test_a_recogniser_is_trained_saved_used_and_explained(words, run, tmp_path):
    recipe = edited_recipe(tmp_path / "recipe", "speech-transformer", epochs=30)
    study, file = tmp_path / "study", words.with_name("3-stop.wav")
    assert run("study", words, "--label", "transcript", "--recipe", recipe, "--folds", 2, "--out", study)[0] == 0
    results, page = read_json(study / "results.json"), (study / "report.html").read_text(encoding="utf-8")
    assert results["metrics"]["wer"]["value"] < 0.2 and results["simulated"] and "voice3" not in page
    assert len(read_rows(study / "speakers.csv")) == 16
    assert hearwhy.transcribe(file, model=study)[0].text == "stop"
    (why,) = hearwhy.explain(study, file, tmp_path / "why").explanations
    assert why.target == "stop" and why.regions


@pytest.mark.parametrize("name", ["speech-transformer-gtso", "speech-transformer-scratch", "word-resnet"])
def test_the_papers_other_recipes_run(words, tmp_path, name):
    recipe = edited_recipe(tmp_path / "recipe", name, epochs=2)
    hearwhy.study(words, tmp_path / "study", label="transcript", recipe=recipe, folds=2, audit=False, contest=0)
    losses = read_json(tmp_path / "study" / "results.json")["learning"][0]["training_loss"]
    assert len(losses) == 2 and np.isfinite(losses).all()
