"""The kinds of visit: which tasks each records, and what the clinician rates."""

from collections.abc import Mapping
from dataclasses import dataclass

from hearwhy.core import cape_v
from hearwhy.narrative.language import language_codes, load_language
from hearwhy.web.fields import Task
from hearwhy.web.records import Person, Visit


@dataclass(frozen=True)
class Protocol:
    """`steps` are its tasks in order, each with the number of takes that it asks for."""

    title: str
    steps: Mapping[Task, int]
    ratings: tuple[str, ...]


CAPE_V = ("severity", "roughness", "breathiness", "strain", "pitch", "loudness")
# What each rating goes up to, and what its ends mean.
SCALES = {
    **dict.fromkeys(CAPE_V, (100, "0 normal, 100 most deviant")),
    "intelligibility": (100, "% of words understood"),
    "naturalness": (100, "0 least, 100 most natural"),
    "communication": (5, "0 no usable speech, 5 hardly impaired"),
}
PROTOCOLS = {
    "voice": Protocol("Voice", {"vowel": 3, "speech": 1, "glide": 1, "soft": 1, "loud": 1}, CAPE_V),
    "motor-speech": Protocol(
        "Motor speech",
        {"vowel": 1, "pa": 2, "ta": 2, "ka": 2, "pataka": 2, "speech": 1, "discourse": 1},
        ("intelligibility", "naturalness"),
    ),
    "aphasia": Protocol("Aphasia", {"naming": 1, "discourse": 1}, ("communication",)),
    "": Protocol("No protocol", {}, CAPE_V),
}
# The texts that have reference ranges, by language: a name, and the words.
STANDARD_TEXTS = {
    "en": ("the CAPE-V sentences", cape_v.SENTENCES),
    "de": ("the Saarbrücken phrase", "Guten Morgen, wie geht es Ihnen?"),
}


def sentence_of(visit: Visit, person: Person) -> str:
    """Nobody is given a text in another language than their own."""
    if visit.sentence is not None:
        return visit.sentence
    if person.language in STANDARD_TEXTS:
        return STANDARD_TEXTS[person.language][1]
    if person.language in language_codes():
        return load_language(person.language).prompts["speech"][1]
    return ""


def ratings_of(visit: Visit) -> dict[str, tuple[int, str]]:
    """Its protocol's, and any that were given under another."""
    names = (*PROTOCOLS[visit.protocol].ratings, *visit.ratings)
    return {name: SCALES[name] for name in names if name in SCALES}
