"""Discourse, from our transcript and from the clinician's."""

import pytest
from support import read_json, save, spoken, write_rows

import hearwhy
from hearwhy.data.chat_words import parsed_chat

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
    assert row.values["mattr"] == pytest.approx(7 / 9, abs=1e-3)
    assert row.values["words_per_min"] == pytest.approx(60 * 9 / row.values["duration_s"], abs=0.01)


def test_a_hurried_transcript_gives_the_same_figures_or_a_reason(story, tmp_path):
    slips = {
        "clean": STORY,
        "ansi": STORY.replace("boy is", "boy’s is"),
        "marks-lost": STORY.replace("\x15", "").replace("*INV:\tand what else ? 3000_4000\n", ""),
        "bare-filler": STORY.replace("&-um", "um"),
        "other-take": STORY.replace("_7000", "_60000"),
        "empty": "",
    }
    for name, text in slips.items():
        (tmp_path / f"{name}.cha").write_text(text, encoding="cp1252")
    rows = [{"file": story.name, "task": "Picture description", "chat": f"{name}.cha"} for name in slips]
    *read, other, empty = hearwhy.measure(write_rows(tmp_path / "slips.csv", rows))
    assert {(each.values["words"], each.values["fillers"]) for each in read} == {(9, 1)}
    assert "this take's" in other.reason and "words" not in other.values and "header" in empty.reason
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
