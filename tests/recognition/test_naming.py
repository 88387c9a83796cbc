"""The rules of naming, and hearing each try."""

from types import SimpleNamespace

import numpy as np
import pytest
from support import RATE, SHARED, needs_shared, read_rows, timed

import hearwhy
from hearwhy.audio.decode import read_audio
from hearwhy.audio.endpoints import speech_only
from hearwhy.core.audio import Audio
from hearwhy.core.recording import Recording
from hearwhy.core.tier import Span
from hearwhy.core.words import plain
from hearwhy.inference.answers import score_naming
from hearwhy.inference.transcript import Tally
from hearwhy.recognition.naming import Attempt, with_article_parted
from hearwhy.recognition.naming_rules import plurals
from hearwhy.recognition.tries import places_to_cut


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
    assert scored("tennis racket|racket", "They rack it.", chance=0.9).verdict == "listen"


def test_a_longer_alternative_within_a_description_is_no_answer():
    naming = scored("extinguisher|fire extinguisher", "You use the fire extinguisher on it.", chance=0.9)
    assert (naming.verdict, naming.error_type) == ("wrong", "description")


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


def test_a_plural_is_formed_as_english_does():
    assert plurals(["knife", "cherry", "key", "box", "field mouse"]) == [
        "knives",
        "cherries",
        "keys",
        "boxes",
        "field mice",
    ]
