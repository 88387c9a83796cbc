"""Language codes, between users, Whisper and eSpeak NG."""

import re
from pathlib import Path

import espeakng_loader
import pytest
import torch
from langcodes import Language
from support import spoken
from tiny_checkpoints import recogniser
from transformers.models.whisper.tokenization_whisper import LANGUAGES

import hearwhy
from hearwhy.align import espeak
from hearwhy.data.languages import language_code
from hearwhy.recognition.sounds import phones_of
from hearwhy.recognition.whisper import Whisper

VOICES = Path(espeakng_loader.get_data_path(), "lang")
WITHOUT_DICTIONARY = {"fo", "kaa", "xex"}


@pytest.fixture(scope="module")
def whisper(tmp_path_factory):
    return Whisper(str(recogniser(tmp_path_factory.mktemp("whisper"))), torch.device("cpu"))


def token_for(whisper, given):
    whisper.require_language(language_code(given))
    return whisper.tokenizer.id_to_token(whisper.prompt(language_code(given))[1]).strip("<|>")


def voice_for(given):
    espeak.require_language(given)
    return Path(espeak._voice_for(given).decode()).name


def test_each_of_whispers_languages_gets_its_own_token(whisper):
    for code in LANGUAGES:
        in_chat = Language.get(language_code(code), normalize=False).to_alpha3()
        assert token_for(whisper, code) == token_for(whisper, in_chat) == code


@pytest.mark.parametrize(
    ("given", "token"),
    [("nb", "no"), ("nb-NO", "no"), ("fil", "tl"), ("jv", "jw"), ("cmn", "zh"), ("zh-yue", "yue"), ("iw", "he")],
)
def test_whisper_takes_a_languages_other_codes(whisper, given, token):
    assert token_for(whisper, given) == token


def test_each_of_espeaks_languages_gets_a_voice_that_speaks_it():
    speakers = {}
    for file in filter(Path.is_file, VOICES.rglob("*")):
        for code in re.findall(r"(?m)^language\s+(\S+)", file.read_text(encoding="latin-1")):
            speakers.setdefault(code, set()).add(file.name)
    for code in speakers.keys() - WITHOUT_DICTIONARY:
        assert voice_for(code) in speakers[code], code
    for code in LANGUAGES.keys() & speakers.keys() - WITHOUT_DICTIONARY:
        assert voice_for(language_code(code)) in speakers[code], code


@pytest.mark.parametrize(
    ("given", "voice"),
    [
        ("en", "en-US"),
        ("English", "en-US"),
        ("en-CA", "en-US"),
        ("en_GB", "en"),
        ("en-AU", "en"),
        ("es-AR", "es-419"),
        ("pt-BR", "pt-BR"),
        ("de-AT", "de"),
        ("deu", "de"),
        ("Italian", "it"),
        ("zh", "cmn"),
        ("zh-Hans-CN", "cmn"),
        ("no", "nb"),
    ],
)
def test_a_dialect_gets_the_nearest_voice(given, voice):
    assert voice_for(given) == voice


def test_words_sound_unlike_in_a_language_that_espeak_cannot_say():
    for language in ("fo", "tl"):
        assert phones_of("hundur", language) != phones_of("ketta", language)


def test_naming_is_scored_in_the_given_dialect():
    sound = spoken(0.3, "hello", 0.3)
    british, american = (hearwhy.transcribe(sound, language=each, target="marlow")[0] for each in ("en-GB", "en"))
    assert british.language == american.language == "en"
    assert "ɹ" in " ".join(american.naming.phones) and "ɹ" not in " ".join(british.naming.phones)
