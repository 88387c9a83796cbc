"""Verbatim transcripts: repeats, restarts, fillers and their CHAT codes."""

from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal
from support import RATE, SHARED, needs_shared, read_rows, spoken, timed

import hearwhy
from hearwhy.audio.decode import read_audio
from hearwhy.audio.endpoints import speech_only
from hearwhy.audio.voice_activity import Activity
from hearwhy.core.audio import Audio
from hearwhy.core.disfluency import main_tier, utterances_of
from hearwhy.core.pretrained import RECOGNISER
from hearwhy.core.tier import Span
from hearwhy.core.words import Word, plain
from hearwhy.data.chat_words import words_said
from hearwhy.networks.parts.decoder import Written
from hearwhy.recognition.bits import Bit, doubtful_bits, speaking_level
from hearwhy.recognition.restarts import possible_restarts
from hearwhy.recognition.verbatim import _in_order, restored
from hearwhy.recognition.whisper import Whisper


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


def in_bits(*spans, stands_alone=True):
    silence = Audio(np.zeros(6 * RATE, dtype=np.float32), RATE)
    return [Bit(Span(start, end), silence.crop(start, end + 0.1), stands_alone) for start, end in spans]


def text_of(words):
    return " ".join(each.text for each in words)


def test_a_restart_stays_where_the_second_hearing_made_nothing_out():
    bits = in_bits((0, 0.75), (1.8, 2.95))
    heard = [[], timed("the spot is", 1.8)]
    assert text_of(restored(timed("the spot 1 the spot is", 0), bits, heard, "en")) == "the spot the spot is"


@given(st.lists(st.tuples(st.floats(0, 3), st.floats(0, 1)), max_size=6))
def test_each_word_keeps_some_time_of_its_own(times):
    words = _in_order([Word("uh", start, start + length, 0.5) for start, length in times])
    assert len(words) == len(times) and all(round(each.end, 3) > round(each.start, 3) for each in words)
    assert all(one.end <= other.start for one, other in pairwise(words))


def test_a_border_between_words_just_beside_a_pause_moves_into_it():
    activity = Activity.of(spoken("no", 0.8, "go on"))
    (pause,) = activity.silences()
    edges = [pause.start - 0.03, pause.end + 0.2]
    assert activity.without_slivers(edges) == [pause.middle, edges[1]]
    assert activity.without_slivers([edges[0], pause.end - 0.1]) == [edges[0], pause.end - 0.1]


def test_a_word_that_lies_across_a_pause_is_heard_again_on_both_sides():
    audio = spoken(3, "no", 0.8, "mow", 3)
    first, second = Activity.of(audio).stretches()
    for end, start, bits in ((first.end, second.start, 0), (second.start + 0.15, second.start + 0.15, 2)):
        words = [Word("no", first.start, end, 1), Word("mow", start, second.end, 1)]
        assert sum(map(len, doubtful_bits(audio, words, "en", -20))) == bits


def test_a_word_that_was_timed_before_its_sound_is_not_written_twice():
    first = [Word("left", 0.1, 0.25, 0.6), Word("go", 0.25, 1.05, 0.5), Word("up", 1.05, 1.9, 0.7)]
    heard = [[Word("go", 0.8, 1.2, 0.9)], [Word("up", 1.5, 1.9, 0.9)]]
    assert text_of(restored(first, in_bits((0.8, 1.2), (1.5, 1.9)), heard, "en")) == "left go up"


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


def restarts_in(*pieces):
    return list(possible_restarts(pieces, lambda _: Audio(np.zeros(5 * RATE, dtype=np.float32), RATE)))


def hearing(words, scores):
    return SimpleNamespace(
        words=words,
        language="en",
        rivals=lambda: ["you"],
        score=lambda texts: np.array([scores.get(each, -20.0) for each in texts]),
        expectation=lambda texts: np.zeros(len(texts)),
    )


@pytest.mark.parametrize(("neighbour_score", "wanted"), [(-1.0, "my mama."), (-3.0, "my mom.")])
def test_a_doubtful_restart_takes_its_neighbours_words_only_if_they_fit_as_well(neighbour_score, wanted):
    doubtful = [replace(each, confidence=0.4) for each in timed("my mom.", 0.5)]
    words = [*doubtful, *timed("my mama makes lemon muffins", 2)]
    (restart,) = restarts_in(words)
    scores = {"my mom": -2.0, "my mama": neighbour_score}
    assert text_of(restart.reread(hearing(doubtful, scores))) == wanted


def test_one_word_never_takes_the_place_of_four():
    doubtful = [replace(each, confidence=0.4) for each in timed("how are you now", 2)]
    assert not restarts_in([*timed("morning", 0.5), *doubtful])


@pytest.mark.parametrize(
    ("first", "again", "wanted"),
    [("stop", "", "stop"), ("stop", "stop", "stop"), ("stop", "write", "right"), ("xxx", "", "right")],
)
def test_a_neighbours_word_replaces_only_one_that_sounds_like_it_or_was_not_made_out(first, again, wanted):
    (restart,) = restarts_in([*timed("right", 0.5), Word(first, 2, 2.4, 0.3)])
    assert text_of(restart.reread(hearing(timed(again), {"right": -10.0}))) == wanted


def test_a_restart_never_reaches_from_one_piece_into_the_next():
    words = [replace(each, confidence=0.4) for each in timed("my mom")]
    pieces = [words[:1], [words[1], *timed("my mama makes lemon muffins", 2.5)]]
    assert {len(each.words) for each in restarts_in(*pieces)} == {1}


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
