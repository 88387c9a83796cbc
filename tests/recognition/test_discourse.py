"""Discourse, from our transcript and from the clinician's."""

import pytest
from support import read_json, save, spoken, timed, write_rows

import hearwhy
from hearwhy.core.tier import Span, Tier
from hearwhy.data.chat import write_chat
from hearwhy.data.chat_words import parsed_chat
from hearwhy.data.textgrid import write_textgrid
from hearwhy.inference.discourse import _with_all_changes, discourse_measures
from hearwhy.inference.typed_transcript import read_typed
from hearwhy.report.measurement_table import measurement_rows

STORY = """@UTF8
@Begin
@Languages:\teng
@Participants:\tPAR Participant, INV Investigator
@ID:\teng|test|PAR|61;|female|Broca||Participant|||
@ID:\teng|test|INV|||||Investigator|||
@Media:\tstory, audio
*PAR:\t&-um the [/] the boy is (.) falling . \x150_3000\x15
%mor:\tdet|the n|boy aux|be part|fall .
*INV:\tand what else ? \x153000_4000\x15
*PAR:\t<she is> [/] she is &+wa washing the xxx dishes . \x154000_7000\x15
%mor:\tpro|she aux|be part|wash det|the n|dish .
@End
"""


@pytest.fixture
def story(tmp_path):
    (tmp_path / "corrected.cha").write_text(STORY, encoding="utf-8")
    return save(tmp_path / "story.wav", spoken("the boy is falling", 4, "she is washing the dishes", 0.5))


def test_discourse_is_measured_from_the_clinicians_chat_as_pylangacq_counts(story, tmp_path):
    (row,) = hearwhy.measure(tmp_path / "corrected.cha", task="discourse")
    (named,) = hearwhy.measure(story, task="discourse", transcript=tmp_path / "corrected.cha")
    assert row.values == named.values and row.transcript_from == "chat"
    assert row.values["mlu_words"] == parsed_chat(STORY).mluw(participant="PAR")[0] == 4.5
    assert (row.values["fillers"], row.values["repetitions"], row.values["words"]) == (1, 2, 9)
    assert discourse_measures(row.utterances, 1)["mattr"] == pytest.approx(7 / 9)
    assert row.values["words_per_min"] == pytest.approx(60 * 9 / row.values["duration_s"], abs=0.01)
    assert measurement_rows([row])[0]["words_per_min"] == row.values["words_per_min"]


def test_a_hurried_transcript_gives_the_same_figures_or_a_reason(story, tmp_path):
    slips = {
        "clean": STORY,
        "ansi": STORY.replace("boy is", "boy’s is"),
        "marks-lost": STORY.replace("\x15", "").replace("*INV:\tand what else ? 3000_4000\n", ""),
        "bare-filler": STORY.replace("&-um", "um"),
        "other-take": STORY.replace("_7000", "_60000"),
        "empty": "",
        "no-star": STORY.replace("*PAR:\t<she", "PAR:\t<she"),
    }
    for name, text in slips.items():
        (tmp_path / f"{name}.cha").write_text(text, encoding="cp1252")
    rows = [{"file": story.name, "task": "Picture description", "chat": f"{name}.cha"} for name in slips]
    *read, other, empty, no_star = hearwhy.measure(write_rows(tmp_path / "slips.csv", rows))
    assert {(each.values["words"], each.values["fillers"]) for each in read} == {(9, 1)}
    assert "this take's" in other.reason and "words" not in other.values and "header" in empty.reason
    assert "Line 11" in no_star.reason and "words" not in no_star.values
    (tmp_path / "typed.txt").write_text("Um, the the boy.\r\nHe fell.", encoding="utf-16")
    (typed,) = hearwhy.measure(story, task="story", transcript=tmp_path / "typed.txt")
    assert (typed.values["words"], typed.values["repetitions"], typed.values["mlu_words"]) == (4, 1, 2)
    with pytest.raises(hearwhy.InputError, match="does not exist"):
        hearwhy.measure(story, task="story", transcript="said/chat/story")


def test_a_long_search_for_a_word_is_no_noise():
    quick, slow = (hearwhy.measure(spoken(0.5, "right", gap, "left", 0.5), task="naming")[0] for gap in (1, 12))
    assert quick.quality == slow.quality == ()


def test_our_transcript_is_corrected_as_a_textgrid_and_the_measures_follow(story, run, tmp_path):
    assert run("assess", story, "--task", "discourse", "--language", "en", "--out", tmp_path / "visit")[0] == 0
    (ours,) = read_json(tmp_path / "visit" / "findings.json")["recordings"][0]["measurements"]
    assert ours["transcript_from"] == "recogniser" and len(ours["utterances"]) == 2
    assert "uncorrected" in (tmp_path / "visit" / "note.txt").read_text("utf-8")
    hearwhy.transcribe(story, tmp_path / "said", language="en")
    grid = tmp_path / "said" / "textgrids" / "story.TextGrid"
    grid.write_text(grid.read_text("utf-8").replace(" is ", " um is is ", 1), encoding="utf-8")
    (row,) = hearwhy.measure(story, task="discourse", transcript=grid, language="en")
    assert (row.transcript_from, row.values["fillers"], row.values["repetitions"]) == ("textgrid", 1, 1)
    assert row.values["words"] == ours["values"]["words"]


def test_a_lone_word_has_no_rate_and_no_diversity():
    (row,) = hearwhy.measure(spoken(0.5, "yes", 6), task="discourse", transcript="Yes.")
    assert row.values["words"] == 1 and {"words_per_min", "mattr"} <= row.missing.keys()


@pytest.mark.parametrize(
    ("text", "has_other"),
    [
        ("*PAR:\tThe boy fell.\n*PAR:\tHe cried.", False),
        ("@Begin\n*PAR:\tthe boy fell . 0_900\n%mor:\tdet|the\n*PAR:\the cried .\n@End", False),
        ("The boy fell. [laughs]\nSLP: And then?\nHe (long pause) cried.", True),
        ("Patient: The boy fell.\nClinician: And then?\nTell me more.\nPatient:\nHe cried.", True),
        ("The: boy fell. He cried.", False),
    ],
)
def test_labels_remarks_and_the_clinicians_lines_are_not_the_persons_words(text, has_other):
    assert read_typed(text) == (["the boy fell .", "he cried ."], has_other)


@pytest.mark.parametrize("text", ["Mary: The boy fell.\nTom: And then?", "The boy fell.\nJB: And then?"])
def test_a_label_that_may_be_anybodys_is_asked_about(text):
    with pytest.raises(hearwhy.InputError, match="Write PAR:"):
        read_typed(text)


@pytest.mark.parametrize(("parted_at", "words"), [(3, 4), (4, None)])
def test_words_under_a_textgrids_clinician_tier_are_not_the_persons(parted_at, words, story):
    spans = [Span(at, at + 1, word) for at, word in enumerate("boy is falling. else? washing.".split())]
    parts = [part for part in (spans[:parted_at], spans[parted_at:4], spans[4:]) if part]
    utterances = [Span(part[0].start, part[-1].end, " ".join(each.label for each in part)) for part in parts]
    tiers = [Tier("words", spans), Tier("utterances", utterances), Tier("clinician", [Span(3, 4, "x")])]
    write_textgrid(story.with_suffix(".TextGrid"), tiers, end=7)
    (row,) = hearwhy.measure(story, task="discourse")
    assert row.values.get("words") == words and (words or "Split it" in row.reason)


def test_a_correction_in_either_tier_is_never_lost():
    ours = ["a xxx fell but cares ."]
    one, other, both = ["a boy fell but cares ."], ["a xxx fell but who cares ."], ["a boy fell but who cares ."]
    assert _with_all_changes([ours, one], ours) == one and _with_all_changes([both, one], ours) == both
    with pytest.raises(hearwhy.InputError, match="different ways"):
        _with_all_changes([one, other], ours)


def test_our_chat_counts_as_uncorrected_until_it_is_changed(story):
    path = story.with_suffix(".cha")
    write_chat(path, "story", "en", [timed("the boy is 4 falling")])
    ours = path.read_text("utf-8")
    sources = []
    for text in (ours.replace("\n", "\r\n"), ours.replace("boy", "girl")):
        path.write_text(text, encoding="utf-8-sig", newline="")
        sources += [row.transcript_from for row in hearwhy.measure(story, task="discourse")]
    assert sources == ["recogniser", "chat"]


def test_the_transcript_of_another_sound_is_refused_and_that_of_a_renamed_one_is_not(story, tmp_path):
    other = tmp_path / "later.wav"
    other.write_bytes(story.read_bytes())
    (refused,) = hearwhy.measure(other, task="discourse", transcript=tmp_path / "corrected.cha")
    story.unlink()
    (renamed,) = hearwhy.measure(other, task="discourse", transcript=tmp_path / "corrected.cha")
    assert "words" not in refused.values and renamed.values["words"] == 9
    assert "of 'story'" in refused.reason and "of 'story'" in renamed.reason


def test_there_is_no_rate_while_the_clinicians_turn_counts_as_the_persons_time(story, tmp_path):
    typed = {"file": story.name, "task": "story", "transcript": "The boy is falling.\nSLP: And?\nShe is washing."}
    rows = [typed | {"clinician_spans": spans} for spans in ("", "2-2.5")]
    unmarked, marked = hearwhy.measure(write_rows(tmp_path / "typed.csv", rows))
    assert unmarked.values["words"] == marked.values["words"] == 7
    assert "Mark their spans" in unmarked.missing["words_per_min"] and marked.values["words_per_min"] > 0


@pytest.mark.parametrize("media", ["my story 1", "My story 1.wav"])
def test_the_medias_name_need_not_be_spelled_as_the_file_is(media, story):
    sound = story.rename(story.with_name("my story, 1.wav"))
    sound.with_suffix(".cha").write_text(STORY.replace("story, audio", f"{media}, audio"), encoding="utf-8")
    (row,) = hearwhy.measure(sound, task="discourse")
    assert (row.values["words"], row.note) == (9, "")
