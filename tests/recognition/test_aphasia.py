"""Verbatim transcripts, the rules of naming, and discourse."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal
from support import RATE, SHARED, needs_shared, read_json, read_rows, save, spoken, write_rows

import hearwhy
from hearwhy.audio.decode import read_audio
from hearwhy.audio.endpoints import speech_only
from hearwhy.core.audio import Audio
from hearwhy.core.disfluency import main_tier, utterances_of
from hearwhy.core.pretrained import RECOGNISER
from hearwhy.core.recording import Recording
from hearwhy.core.tier import Span
from hearwhy.core.words import Word, plain
from hearwhy.data.chat_words import parsed_chat, words_said
from hearwhy.inference.answers import score_naming
from hearwhy.inference.transcript import Tally
from hearwhy.networks.parts.decoder import Written
from hearwhy.recognition.bits import Bit, doubtful_bits, speaking_level
from hearwhy.recognition.naming import Attempt, with_article_parted
from hearwhy.recognition.naming_rules import plurals
from hearwhy.recognition.restarts import possible_restarts
from hearwhy.recognition.tries import places_to_cut
from hearwhy.recognition.verbatim import restored
from hearwhy.recognition.whisper import Whisper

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


def timed(text, start=1.0):
    """A word every 0.4 s. A number is a pause."""
    words = []
    for each in text.split():
        if each.replace(".", "").isdigit():
            start += float(each)
            continue
        words.append(Word(each, start, start + 0.35, 0.9))
        start += 0.4
    return words


def scored(target, text, chance=None, **columns):
    words = timed(text)
    chance = float(target in plain(text)) if chance is None else chance
    heard = Attempt(chance, words[-1].text, words[-1].start, (0, 99))
    recording = Recording("take", None, columns={"target": target, **columns}, prompt_time=0.5)
    return score_naming(recording, words, [heard], "en", 30)


@pytest.mark.parametrize(
    ("target", "text", "first_try"),
    [
        ("umbrella", "An umbrella.", True),
        ("spoon", "Um, I think it's a spoon.", True),
        ("apple", "Apples.", True),
        ("camel", "The camel. Right.", True),
        ("a pair of scissors", "A pair of scissors.", True),
        ("comb", "You use it on your hair. A comb.", True),
        ("umbrella", "Um- umbrella.", True),
        ("horse", "Camel. No. Horse.", False),
        ("volcano", "Bolcano, volcino, volcano.", False),
    ],
)
def test_the_final_answer_counts_with_its_carrier_phrase(target, text, first_try):
    naming = scored(target, text)
    assert (naming.verdict, naming.first_try, naming.error_type) == ("right", first_try, None)


@pytest.mark.parametrize(
    ("target", "text", "error"),
    [
        ("fork", "It's not a fork.", "description"),
        ("spoon", "Fork, knife, spoon, plate.", "semantic"),
        ("plate", "Fork, knife, spoon, plate.", None),
        ("dog", "A cow or a dog.", "semantic"),
        ("comb", "You comb your hair with it. I don't know the name.", "description"),
        ("camel", "Camel. No. Horse.", "semantic"),
        ("pumpkin", "36 Pumpkin.", "no-response"),
        ("anchor", "I don't know.", "no-response"),
        ("cat", "Rat.", "mixed"),
        ("pillow", "Pilot.", "formal"),
        ("hammer", "Cheese.", "unrelated"),
        ("volcano", "Bolcano.", "nonword"),
    ],
)
def test_guesses_denials_and_late_answers_are_never_credited(target, text, error):
    naming = scored(target, text)
    assert naming.verdict == "wrong" and not naming.first_try and naming.error_type
    assert error in (None, naming.error_type) and bool(naming.not_counted) == (target in plain(text))
    assert bool(naming.phones) or error not in ("formal", "mixed", "nonword")
    assert not naming.phones or error not in ("description", "no-response")


def test_what_the_recogniser_cannot_tell_is_counted_apart():
    answers = [
        scored("volcano", "Volcano.", chance=0.3),
        scored("ladder", "Later.", chance=0.9),
        scored("ladder", "xxx"),
        scored("window", "Ten, pen, win.", chance=0.9),
        scored("fork", "Fork.", cue="phonemic"),
        scored("fork", "Fork.", cue="none"),
    ]
    assert [each.verdict for each in answers] == ["listen"] * 4 + ["right"] * 2
    assert str(Tally.of(answers)) == "1 of 2 right, 1 more after a cue, 4 to listen to"


@pytest.mark.parametrize(
    ("chance", "wanted"), [(0.9, ("right", True)), (0.55, ("listen", True)), (0.1, ("listen", False))]
)
def test_a_first_try_that_is_written_as_the_target_must_sound_like_it_too(chance, wanted):
    words = timed("Volcano. 2 Volcano.")
    tries = [
        Attempt(own, "volcano", word.start, (word.start, word.end))
        for word, own in zip(words, (chance, 0.9), strict=True)
    ]
    naming = score_naming(Recording("take", None, columns={"target": "volcano"}), words, tries, "en", 30)
    assert naming.correct and (naming.verdict, naming.first_try) == wanted


@pytest.mark.parametrize(
    ("target", "whole", "phrases", "places"),
    [
        ("volcano", "volcano no volcano", "bolcano|no|volcano", [0]),
        ("fork", "it's not a fork", "it's not a|fork", []),
        ("football", "football", "foot|ball", []),
        ("stop", "stop", "up|stop", [0]),
        ("lemon", "thank you", "lemon|good|thank you", [0, 1]),
    ],
)
def test_an_answer_is_parted_between_whole_tries_and_around_what_was_dropped(target, whole, phrases, places):
    assert places_to_cut(timed(whole), list(map(timed, phrases.split("|"))), [target], "en") == places


@pytest.mark.parametrize(
    ("target", "text", "verdict"),
    [
        ("camel", "I don't think it's a camel.", "wrong"),
        ("camel", "Camel. I don't think that's a camel.", "wrong"),
        ("camel", "It doesn't look like a camel.", "wrong"),
        ("camel", "It isn't a... 1 Camel.", "wrong"),
        ("camel", "It's not a. 2 Um. Camel.", "wrong"),
        ("camel", "It's not. Camel", "listen"),
        ("camel", "It's not her. Camel", "listen"),
        ("camel", "It's Nile. Camel", "listen"),
        ("camel", "Camel. Now.", "listen"),
        ("rainbow", "Rain, 0.4 the...", "listen"),
        ("ice cream", "Nice. 0.4 Cream.", "listen"),
        ("spoon", "Fork. Alright. Spoon.", "listen"),
        ("tiger", "Lionore. 1 A tiger.", "listen"),
        ("pencil", "Pen. Or maybe a pencil.", "listen"),
        ("spoon", "xxx Spoon.", "listen"),
        ("stop", "Stop now", "listen"),
        ("umbrella", "Um, Breller.", "listen"),
        ("volcano", "ball K no", "listen"),
        ("candle", "A sandal.", "wrong"),
        ("camel", "A camel or something.", "right"),
        ("camel", "Something like a camel.", "right"),
        ("spoon", "Alright. Spoon.", "right"),
        ("table", "Chair. Oh, a table.", "right"),
        ("camel", "Now. Camel.", "right"),
        ("camel", "It's not a, 1 it's a camel.", "right"),
        ("camel", "I can't think. 2 A camel.", "right"),
        ("camel", "I don't think it's a horse. A camel.", "right"),
    ],
)
def test_a_denial_holds_over_a_hesitation_and_a_doubtful_one_is_listened_to(target, text, verdict):
    assert scored(target, text).verdict == verdict


def test_a_name_that_is_written_as_a_phrase_is_no_description():
    assert scored("racket", "They rack it.", chance=0.9).verdict == "listen"


@pytest.mark.parametrize(("likelier", "wanted"), [("a lion", "It's A lion."), ("Allian", "It's Allian.")])
def test_an_article_is_parted_from_its_noun_where_that_is_the_likelier_reading(likelier, wanted):
    heard = SimpleNamespace(words=timed("It's Allian."), language="en")
    heard.score = lambda texts: np.array([float(likelier in text) for text in texts])
    words = with_article_parted(heard, ["lion"])
    assert " ".join(each.text for each in words) == wanted and words[-1].end == heard.words[-1].end


def test_the_word_after_a_no_is_the_final_answer_and_a_no_is_never_the_target():
    assert scored("left", "Left. No. Right.").final_answer == "right"
    denied = scored("down", "No", chance=0.99)
    assert (denied.verdict, denied.correct, denied.first_try) == ("listen", False, False)


def test_a_comment_after_a_wrong_answer_may_be_the_target():
    tried = [Attempt(0, "house", 1, (0, 2)), Attempt(0.1, "all right", 3.4, (3, 5))]
    recording = Recording("take", None, columns={"target": "garage"})
    assert score_naming(recording, timed("House. 2 All right."), tried, "en", 30).verdict == "listen"


def test_a_no_that_may_answer_the_clinician_takes_nothing_back():
    words = timed("Lemon. 3 No.")
    recording = Recording("take", None, columns={"target": "lemon"})
    tried = [Attempt(1, "lemon", 1, (0, 2))]
    alone, asked = (score_naming(recording, words, tried, "en", 30, turns) for turns in ([], [Span(2, 4)]))
    assert (alone.verdict, alone.not_counted, alone.error_type, asked.verdict) == (
        "wrong",
        "taken back",
        None,
        "listen",
    )


def test_the_latency_of_a_repeated_answer_is_that_of_its_first():
    assert scored("lemon", "Lemon. 2 Lemon. 2 Lemon.").target_latency_s == 0.5


def test_a_confirmed_score_keeps_its_self_correction_and_an_overruled_one_claims_none():
    confirmed, overruled = (
        scored("candle", text).model_copy(update={"correct": True, "overruled": True})
        for text in ("Sandal. Candle.", "Sandal. Handle.")
    )
    assert confirmed.is_self_corrected and not overruled.is_self_corrected


@needs_shared
def test_a_wrong_word_before_a_pause_is_kept():
    rows = read_rows(SHARED / "commands" / "manifest.csv")
    files = {word: [each["file"] for each in rows if each["transcript"] == word] for word in ("up", "stop")}
    takes = []
    for pair in list(zip(*files.values(), strict=False))[20:28]:
        sounds = [speech_only(read_audio(SHARED / "commands" / file, rate=RATE)) for file in pair]
        takes.append(Audio(0.05 * np.concatenate([np.pad(each.samples / each.rms, 5000) for each in sounds]), RATE))
    assert min(len(each.text.split()) for each in hearwhy.transcribe(takes, target="stop", language="en")) >= 2


@needs_shared
def test_a_name_that_is_broken_by_a_halt_is_heard_whole_on_the_files_clock():
    rows = read_rows(SHARED / "commands" / "manifest.csv")
    sounds = [read_audio(SHARED / "commands" / each["file"], rate=RATE) for each in rows if each["label"] == "go"][:8]
    halts = [int(np.abs(each.samples).argmax()) for each in sounds]
    takes = [
        each.with_samples(np.insert(each.samples, at, np.zeros(4800))) for each, at in zip(sounds, halts, strict=True)
    ]
    heard = hearwhy.transcribe(takes, target="go", language="en")
    right = [at for at, each in enumerate(heard) if each.naming.verdict == "right"]
    assert len(right) >= 5 and all(heard[at].utterances[0][-1].end > halts[at] / RATE + 0.3 for at in right)


def test_speech_that_gave_no_word_is_parted_from_the_answer_before_it():
    assert places_to_cut(timed("down"), [timed("down"), []], ["down"], "en", unheard=[1]) == [0]


def test_a_sound_that_gave_no_word_may_be_the_target():
    recording = Recording("take", None, columns={"target": "up"})
    verdicts = [score_naming(recording, [], [Attempt(chance, "", 1, (1, 2))], "en", 30).verdict for chance in (0.4, 0)]
    assert verdicts == ["listen", "wrong"]


def test_chat_has_an_utterance_a_line_with_its_codes():
    words = timed("Um, I like, I like 1.2 be- beans. Do you?")
    assert list(map(main_tier, utterances_of(words))) == ["&-um <i like> [/] i like (..) &+be beans .", "do you ?"]


@given(st.lists(st.sampled_from(["go", "go.", "left,", "um", "stop?", "0.5", "2.5"]), min_size=1, max_size=12))
def test_the_codes_lose_no_word(tokens):
    words = timed(" ".join(tokens))
    said = [words_said(f"*PAR:\t{main_tier(each)}") for each in utterances_of(words)]
    assert " ".join(said) == plain(" ".join(each.text for each in words))


@pytest.mark.parametrize(
    ("again", "wanted"),
    [
        (["long", "ago", "ago"], "long ago ago"),
        (["long", "ago", "go"], "long ago"),
        (["long", "ago", "um"], "long ago um"),
        (["long", "ago", "blah " * 9], "long ago xxx"),
    ],
)
def test_a_second_hearing_restores_and_does_not_invent(again, wanted):
    silence = Audio(np.zeros(4 * RATE, dtype=np.float32), RATE)
    bits = [Bit(Span(at, at + 0.4), silence.crop(at, at + 0.55), stands_alone=True) for at in (0.0, 0.55, 1.1)]
    heard = [timed(text, 0.55 * at) for at, text in enumerate(again)]
    assert " ".join(each.text for each in restored(timed("long 0.15 ago", 0), bits, heard, "en")) == wanted


def test_a_plural_is_formed_as_english_does():
    assert plurals(["knife", "cherry", "key", "box", "field mouse"]) == [
        "knives",
        "cherries",
        "keys",
        "boxes",
        "field mice",
    ]


def in_bits(*spans, stands_alone=True):
    silence = Audio(np.zeros(6 * RATE, dtype=np.float32), RATE)
    return [Bit(Span(start, end), silence.crop(start, end + 0.1), stands_alone) for start, end in spans]


def text_of(words):
    return " ".join(each.text for each in words)


def test_a_restart_stays_where_the_second_hearing_made_nothing_out():
    bits = in_bits((0, 0.75), (1.8, 2.95))
    heard = [[], timed("the spot is", 1.8)]
    assert text_of(restored(timed("the spot 1 the spot is", 0), bits, heard, "en")) == "the spot the spot is"


def test_a_repeat_that_lies_on_no_sound_is_dropped():
    bits = in_bits((0, 0.5), (1, 1.5))
    heard = [[Word("go", each.span.start, each.span.end, 0.9)] for each in bits]
    assert text_of(restored(timed("go 0.6 go 0.05 go", 0), bits, heard, "en")) == "go go"


def test_a_whispered_word_is_speech_beside_words_as_loud_and_a_rustle_is_not():
    rustle = 1e-4 * np.random.default_rng(0).standard_normal(RATE)
    rustle[4000:10_000] *= 1 + 2000 * np.hanning(6000) ** 2
    whisper = sum(signal.lfilter(*signal.iirpeak(hertz, 8, RATE), rustle) for hertz in (700, 1200, 2600))
    level = speaking_level([spoken("left")]) - 10
    for samples, beside, marked in ((whisper, level, 1), (whisper, speaking_level([]), 0), (rustle, level, 0)):
        assert len(doubtful_bits(Audio(samples.astype(np.float32), RATE), [], "en", beside)) == marked


@pytest.mark.parametrize(
    ("tokens", "loop"), [([7, 8, *[1, 2] * 9, 1], (2, 2)), ([3] * 12, (0, 1)), ([7, 1, 2, 1, 2, 1, 2], None)]
)
def test_a_runaway_loop_is_found_with_its_start_and_its_round(tokens, loop):
    assert Written(tokens, [0.0] * len(tokens), []).loop() == loop


def test_a_runaway_loop_keeps_as_many_rounds_as_were_said():
    word = speech_only(spoken("no"))
    audio = word.with_samples(np.tile(word.samples, 6))
    whisper = Whisper(RECOGNISER, torch.device("cpu"))
    tokens = whisper.tokens(" No" + ", no" * 30)
    kept = whisper._without_runaway(Written(tokens, [0.0] * len(tokens), []), audio, "en")
    assert plain(whisper.tokenizer.decode(kept.tokens)).split() == ["no"] * 6


@pytest.mark.parametrize(("neighbour_score", "wanted"), [(-1.0, "my mama."), (-3.0, "my mom.")])
def test_a_doubtful_restart_takes_its_neighbours_words_only_if_they_fit_as_well(neighbour_score, wanted):
    doubtful = [replace(each, confidence=0.4) for each in timed("my mom.", 0.5)]
    words = [*doubtful, *timed("my mama makes lemon muffins", 2)]
    (restart,) = possible_restarts([words], lambda _: Audio(np.zeros(5 * RATE, dtype=np.float32), RATE))
    scores = {"my mom": -2.0, "my mama": neighbour_score}
    heard = SimpleNamespace(
        words=doubtful,
        score=lambda texts: np.array([scores.get(each, -20.0) for each in texts]),
        expectation=lambda texts: np.zeros(len(texts)),
    )
    assert text_of(restart.reread(heard)) == wanted


def test_a_restart_never_reaches_from_one_piece_into_the_next():
    words = [replace(each, confidence=0.4) for each in timed("my mom")]
    pieces = [words[:1], [words[1], *timed("my mama makes lemon muffins", 2.5)]]
    restarts = possible_restarts(pieces, lambda _: Audio(np.zeros(5 * RATE, dtype=np.float32), RATE))
    assert {len(each.words) for each in restarts} == {1}


@needs_shared
def test_a_machines_noise_yields_no_fillers():
    noise = read_audio(SHARED / "noise" / "washing_machine.flac", rate=RATE)
    assert [each.text for each in hearwhy.transcribe([noise.crop(5, 9), noise.crop(15, 19)])] == ["", ""]


@needs_shared
@pytest.mark.parametrize("take", [20, 33])
def test_real_words_keep_their_repeats(take):
    rows = read_rows(SHARED / "commands" / "manifest.csv")
    text = "go go go left left stop"
    files = {word: [each["file"] for each in rows if each["transcript"] == word][take] for word in text.split()}
    sounds = {word: speech_only(read_audio(SHARED / "commands" / file, rate=RATE)) for word, file in files.items()}
    samples = np.concatenate([np.pad(sounds[word].samples / sounds[word].rms, 2400) for word in text.split()])
    assert plain(hearwhy.transcribe(0.05 * samples, rate=RATE, language="en")[0].text) == text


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
